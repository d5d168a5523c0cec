"""Reads graphs and their components. Writes the runs of `auto`, and its predictions."""


rule auto:
    """Cheap candidates, weighted on validation nodes. The log says which, for each split."""
    input:
        GRAPH,
        components=COMPONENTS,
        changed=changed("auto"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        "results/logs/auto/{protocol}/{dataset}/{method}.log",
    wildcard_constraints:
        method="auto",
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=code("auto.py"),
        key=key("auto"),
    resources:
        **requests("auto", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/auto.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --components={input.components:q}"
        " --settings={params.settings:q}"
        " --out={output.table:q}"
        " --scores={output.scores:q}"
        " --log={log:q}" + RECEIPT


rule predict:
    """A label and a confidence for every node, with a held-out estimate of the accuracy."""
    input:
        GRAPH,
        components=COMPONENTS,
        changed=changed("predict"),
    output:
        "results/predictions/{dataset}.parquet",
    log:
        "results/logs/predict/{dataset}.log",
    params:
        seed=config["seed"],
        device=config["device"],
        code=code("predict.py"),
        key=key("predict"),
    threads: 5
    resources:
        **requests("predict", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/predict.py"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --components={input.components:q}"
        " --seed={params.seed:q}"
        " --device={params.device:q}"
        " --out={output:q}"
        " --log={log:q}" + RECEIPT
