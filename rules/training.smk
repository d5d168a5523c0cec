"""Reads graphs and embeddings. Writes runs, and the class scores of one fit of each."""

DEPTH = "_depth[0-9]+"


def run_settings(w):
    return or_exit(plan.run_settings, config, w.protocol, w.dataset, w.method)


def depth_choices(pattern):
    """The files of this method at each depth that validation chooses from."""
    return lambda w: [
        pattern.format(protocol=w.protocol, dataset=w.dataset, method=f"{w.method}_depth{depth}")
        for depth in plan.depths(config, w.protocol, w.dataset, w.method)
    ]


def with_depth(kind):
    """A wildcard constraint for the methods of this kind that take a depth."""
    return one_of(name for name, m in methods.METHODS.items() if m.kind == kind and m.has_depth)


rule classify:
    """The SDGNN paper's classifier on an embedding."""
    input:
        nodes=GRAPH[0],
        embedding=EMBEDDING,
        changed=changed("classify"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        "results/logs/classify/{protocol}/{dataset}/{method}.log",
    wildcard_constraints:
        method=methods.pattern("sdgnn"),
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=code("classify.py"),
        key=key("classify"),
    resources:
        **requests("classify", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/classify.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --embedding={input.embedding:q}"
        " --settings={params.settings:q}"
        " --out={output.table:q}"
        " --scores={output.scores:q}"
        " --log={log:q}" + RECEIPT


rule train_baseline:
    """A baseline at the depth in its name; without one, at the SDGNN paper's two layers."""
    input:
        GRAPH,
        components=lambda w: expand(COMPONENTS, **w) * methods.method(w.method).uses_components,
        changed=changed("train_baseline"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        "results/logs/train_baseline/{protocol}/{dataset}/{method}.log",
    wildcard_constraints:
        method=methods.pattern("baseline"),
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=lambda w: code("train_baseline.py", methods.model_file(w.method)),
        key=key("train_baseline"),
    resources:
        **requests("train_baseline", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/train_baseline.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --components {input.components:q}"
        " --settings={params.settings:q}"
        " --out={output.table:q}"
        " --scores={output.scores:q}"
        " --log={log:q}" + RECEIPT


rule choose_baseline_depth:
    """For each split, the run at the depth with the best validation accuracy."""
    input:
        runs=depth_choices(RUN),
        scores=depth_choices(SCORES),
        changed=changed("choose_baseline_depth"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        "results/logs/choose_depth/{protocol}/{dataset}/{method}.log",
    wildcard_constraints:
        protocol="random_60_20_20|public",
        method=with_depth("baseline"),
    params:
        code=code("choose_depth.py"),
        key=key("choose_baseline_depth"),
    resources:
        **requests("choose_baseline_depth"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/choose_depth.py"
        " --runs {input.runs:q}"
        " --depth-scores {input.scores:q}"
        " --out={output.table:q}"
        " --scores={output.scores:q}"
        " --log={log:q}" + RECEIPT


ruleorder: choose_baseline_depth > train_baseline


rule majority:
    """The most frequent training class."""
    input:
        GRAPH[0],
        changed=changed("majority"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        "results/logs/majority/{protocol}/{dataset}/{method}.log",
    wildcard_constraints:
        method="majority",
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=code("majority.py"),
        key=key("majority"),
    resources:
        **requests("majority"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/majority.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --settings={params.settings:q}"
        " --out={output.table:q}"
        " --scores={output.scores:q}"
        " --log={log:q}" + RECEIPT


rule export_splits:
    """The training, validation and test nodes of a dataset's runs."""
    input:
        GRAPH[0],
        changed=changed("export_splits"),
    output:
        "results/splits/{protocol}/{dataset}.parquet",
    log:
        "results/logs/export_splits/{protocol}/{dataset}.log",
    params:
        settings=lambda w: as_json(plan.split_settings(config, w.protocol, w.dataset, "majority")),
        code=code("export_splits.py"),
        key=key("export_splits"),
    resources:
        **requests("export_splits"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/export_splits.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --settings={params.settings:q}"
        " --out={output:q}"
        " --log={log:q}" + RECEIPT
