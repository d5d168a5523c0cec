"""Reads graphs. Writes GraphSAP's architecture for each split, its runs, and both stages' curves."""

from sdgnn.pipeline.paths import ARCHITECTURE, CURVES, SEARCH_CURVES

GRAPHSAP = {name: plan.method(config, name) for name in plan.names(config, "graphsap")}
SEARCHED = one_of(name for name, entry in GRAPHSAP.items() if "architecture" not in entry.options)
EDITED = one_of(name for name, entry in GRAPHSAP.items() if not entry.has_depth)
WITH_DEPTH = with_depth_grid("graphsap", "ratios")
SEARCH = (
    "{PYTHON:q} {SCRIPTS:q}/search_graphsap.py" + GRAPH_FLAG + " --settings={params.settings:q}"
    " --code={params.code:q} --log={log:q}"
)


def search_settings(w):
    return as_json(or_exit(plan.search_settings, run_settings(w), int(w.split)))


def last_search_leg(w):
    legs = or_exit(costs.legs_of_search, config, costs.run_of(w))
    return leg_before(paths.SEARCH_LEG, w, legs)


rule search_leg:
    """Ten minutes of a long search, into its checkpoint."""
    input:
        graph=GRAPH,
        splits=split_files,
        before=lambda w: leg_before(paths.SEARCH_LEG, w, int(w.leg)),
        changed=changed("search_leg"),
    output:
        paths.SEARCH_LEG,
    log:
        paths.log("search_leg/{protocol}/{dataset}/{method}/split_{split}_leg_{leg}"),
    wildcard_constraints:
        method=f"(?:{SEARCHED}){DEPTH}",
        split="[0-9]+",
        leg="[0-9]+",
    params:
        settings=search_settings,
        code=code("search_graphsap.py"),
        seconds=costs.LEG_SECONDS,
        key=key("search_leg"),
    resources:
        **requests("search_leg", gpu=may_use_gpu),
    conda:
        ENVIRONMENT
    shell:
        SEARCH + " --seconds={params.seconds} --output={output:q}" + RECEIPT


rule search_graphsap:
    """The bi-level search on one split."""
    input:
        graph=GRAPH,
        splits=split_files,
        before=last_search_leg,
        changed=changed("search_graphsap"),
    output:
        architecture=ARCHITECTURE,
        curves=SEARCH_CURVES,
    log:
        paths.log("search_graphsap/{protocol}/{dataset}/{method}/split_{split}"),
    wildcard_constraints:
        method=f"(?:{SEARCHED}){DEPTH}",
        split="[0-9]+",
    params:
        settings=search_settings,
        code=code("search_graphsap.py"),
        key=key("search_graphsap"),
    resources:
        **requests("search_graphsap", gpu=may_use_gpu),
    conda:
        ENVIRONMENT
    shell:
        SEARCH + " --output={output.architecture:q} --curves={output.curves:q}" + RECEIPT


rule train_graphsap:
    """Training from scratch."""
    input:
        graph=GRAPH,
        architectures=searched_architectures,
        splits=split_files,
        parts=fitted_parts,
        changed=changed("train_graphsap"),
    output:
        table=RUN,
        scores=SCORES,
        curves=CURVES,
    log:
        paths.log("train_graphsap/{protocol}/{dataset}/{method}"),
    wildcard_constraints:
        method=f"{EDITED}|(?:{WITH_DEPTH}){DEPTH}",
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=method_code,
        edited=edited_architecture,
        key=key("train_graphsap"),
    resources:
        **requests("train_graphsap", gpu=may_use_gpu),
    conda:
        ENVIRONMENT
    shell:
        TRAIN + " --architectures {input.architectures:q} --curves={output.curves:q}" + RECEIPT


use rule choose_baseline_depth as choose_graphsap_depth with:
    wildcard_constraints:
        method=WITH_DEPTH,


localrules:
    choose_graphsap_depth,
