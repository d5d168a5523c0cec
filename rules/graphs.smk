"""Reads the files named in `datasets`. Writes their graphs."""

from sdgnn.sources.user_datasets import user_datasets

USER_DATASETS = or_exit(user_datasets, config["datasets"])


def has_text(dataset):
    return bool(USER_DATASETS[dataset].arguments.get("text"))


def reading_settings(dataset):
    """The arguments of `read_graph`, with the encoder's only if there is text to embed."""
    arguments = USER_DATASETS[dataset].arguments
    if not has_text(dataset):
        return arguments
    encoder = {key: config["encoder"][key] for key in ("model", "cache", "precision")}
    return arguments | {"encoder": encoder | {"device": config["device"]}}


rule user_graph:
    """Read one of `datasets`."""
    input:
        encoder=lambda w: ENCODER if has_text(w.dataset) else [],
        changed=changed("user_graph"),
    output:
        graph=paths.GRAPH,
    log:
        paths.log("user_graph/{dataset}"),
    wildcard_constraints:
        dataset=one_of(USER_DATASETS),
    params:
        title=lambda w: USER_DATASETS[w.dataset].title,
        graph=paths.GRAPH_DIR,
        settings=lambda w: as_json(reading_settings(w.dataset)),
        content=lambda w: contents(*or_exit(USER_DATASETS[w.dataset].existing_files)),
        code=code("user_graph.py"),
        key=key("user_graph"),
    threads: lambda wildcards: 8 if has_text(wildcards.dataset) else 1
    resources:
        **requests("user_graph", gpu=lambda w: has_text(w.dataset)),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/user_graph.py"
        " --title={params.title:q}"
        " --settings={params.settings:q}"
        " --graph={params.graph:q}"
        " --log={log:q}" + RECEIPT
