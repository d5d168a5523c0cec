"""Reads graphs. Writes GraphSAP's architecture for each split, its runs, and both stages' curves."""

ARCHITECTURE = "results/architectures/{protocol}/{dataset}/{method}/split_{split}.json"
SEARCH_CURVES = "results/architectures/{protocol}/{dataset}/{method}/split_{split}.parquet"
CURVES = "results/curves/{protocol}/{dataset}/{method}.parquet"


def architectures(w):
    """The files to train: one for each split, the user's own, or none for a control."""
    settings = run_settings(w)
    if "search" in settings:
        return expand(ARCHITECTURE, split=range(plan.count_splits(settings["splits"])), **w)
    edited = w.method == "graphsap_edited"
    return [or_exit(plan.edited_architecture, config, w.dataset)] if edited else []


rule search_graphsap:
    """The bi-level search on one split."""
    input:
        GRAPH,
        changed=changed("search_graphsap"),
    output:
        architecture=ARCHITECTURE,
        curves=SEARCH_CURVES,
    log:
        "results/logs/search_graphsap/{protocol}/{dataset}/{method}/split_{split}.log",
    wildcard_constraints:
        method="(?:graphsap|graphsap_gat)" + DEPTH,
        split="[0-9]+",
    params:
        settings=lambda w: as_json(plan.search_settings(run_settings(w), int(w.split))),
        code=code("search_graphsap.py"),
        key=key("search_graphsap"),
    resources:
        **requests("search_graphsap", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/search_graphsap.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --settings={params.settings:q}"
        " --architecture={output.architecture:q}"
        " --curves={output.curves:q}"
        " --log={log:q}" + RECEIPT


rule train_graphsap:
    """Training from scratch."""
    input:
        GRAPH,
        architectures=architectures,
        changed=changed("train_graphsap"),
    output:
        table=RUN,
        scores=SCORES,
        curves=CURVES,
    log:
        "results/logs/train_graphsap/{protocol}/{dataset}/{method}.log",
    wildcard_constraints:
        method="graphsap_edited|(?:" + with_depth("graphsap") + ")" + DEPTH,
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=code("train_graphsap.py"),
        key=key("train_graphsap"),
    resources:
        **requests("train_graphsap", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/train_graphsap.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --architectures {input.architectures:q}"
        " --settings={params.settings:q}"
        " --out={output.table:q}"
        " --scores={output.scores:q}"
        " --curves={output.curves:q}"
        " --log={log:q}" + RECEIPT


use rule choose_baseline_depth as choose_graphsap_depth with:
    wildcard_constraints:
        method=with_depth("graphsap"),
