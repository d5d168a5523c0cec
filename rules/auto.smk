"""Reads graphs and their components. Writes the runs of `auto`, and its predictions."""

from sdgnn.auto.memory import FOLDS


rule auto:
    """Cheap candidates, weighted on validation nodes. The log says which, for each split."""
    input:
        graph=GRAPH,
        components=COMPONENTS,
        splits=split_files,
        changed=changed("auto"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        paths.log("auto/{protocol}/{dataset}/{method}"),
    wildcard_constraints:
        method=one_of(plan.names(config, "auto")),
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=method_code,
        key=key("auto"),
    resources:
        **requests("auto", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        TRAIN + " --components={input.components:q}" + RECEIPT


rule predict:
    """A prediction for every node, with a held-out estimate of how good it is."""
    input:
        GRAPH,
        components=COMPONENTS,
        changed=changed("predict"),
    output:
        paths.PREDICTIONS + ".parquet",
    log:
        paths.log("predict/{dataset}"),
    params:
        seed=config["seed"],
        device=config["device"],
        code=code("predict.py"),
        key=key("predict"),
    threads: FOLDS
    resources:
        **requests("predict", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/predict.py" + GRAPH_FLAG +
        " --components={input.components:q}"
        " --seed={params.seed:q}"
        " --device={params.device:q}"
        " --output={output:q}"
        " --log={log:q}" + RECEIPT
