"""Reads the benchmarks' files (downloaded or mirrored) and the files named in `datasets`.

Writes results/raw/<dataset>/ and results/graphs/<dataset>/.
"""

from sdgnn.sources.catalogue import BENCHMARKS, BUILT_IN
from sdgnn.sources.user_datasets import user_datasets

USER_DATASETS = or_exit(user_datasets, config["datasets"])

# Not a rule's `params`: the hashes fix the content, so another mirror reruns nothing.
MIRROR = config["mirror"] or ""


def raw_files(dataset):
    return [f"results/raw/{dataset}/{file}" for file in BENCHMARKS[dataset].files]


BENCHMARK_DOWNLOADS = [file for dataset in BENCHMARKS for file in raw_files(dataset)]


def has_text(dataset):
    return bool(USER_DATASETS[dataset].arguments.get("text"))


def reading_settings(dataset):
    """The arguments of `read_graph`, with the encoder's only if there is text to embed."""
    arguments = USER_DATASETS[dataset].arguments
    if not has_text(dataset):
        return arguments
    encoder = {key: config["encoder"][key] for key in ("model", "cache", "precision")}
    return arguments | {"encoder": encoder | {"device": config["device"]}}


rule download_benchmark:
    """Fetch one raw file from its pinned URL or from `mirror`, and check its hash."""
    input:
        before_download,
    output:
        file="results/raw/{dataset}/{file}",
    log:
        "results/logs/download_benchmark/{dataset}/{file}.log",
    wildcard_constraints:
        dataset=one_of(BENCHMARKS),
    params:
        sha256=lambda w: BENCHMARKS[w.dataset].files[w.file].sha256,
    resources:
        **requests("download_benchmark"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/download_benchmark.py"
        " --dataset={wildcards.dataset:q}"
        " --mirror={MIRROR:q}"
        " --output={output.file:q}"
        " --log={log:q}"


rule benchmark_graph:
    """Bring a benchmark's raw files into the one graph format."""
    input:
        raw=lambda w: raw_files(w.dataset),
        changed=changed("benchmark_graph"),
    output:
        graph=GRAPH,
    log:
        "results/logs/benchmark_graph/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(BENCHMARKS),
    params:
        code=code("benchmark_graph.py"),
        key=key("benchmark_graph"),
    resources:
        **requests("benchmark_graph"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/benchmark_graph.py"
        " --dataset={wildcards.dataset:q}"
        " --raw=results/raw/{wildcards.dataset:q}"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --log={log:q}" + RECEIPT


rule built_in_graph:
    """Make the karate club or the digits graph, from data that our dependencies ship."""
    input:
        changed=changed("built_in_graph"),
    output:
        graph=GRAPH,
    log:
        "results/logs/built_in_graph/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(BUILT_IN),
    params:
        code=code("built_in_graph.py"),
        key=key("built_in_graph"),
    resources:
        **requests("built_in_graph"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/built_in_graph.py"
        " --dataset={wildcards.dataset:q}"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --log={log:q}" + RECEIPT


rule user_graph:
    """Read one of `datasets`."""
    input:
        encoder=lambda w: ENCODER if has_text(w.dataset) else [],
        changed=changed("user_graph"),
    output:
        graph=GRAPH,
    log:
        "results/logs/user_graph/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(USER_DATASETS),
    params:
        title=lambda w: USER_DATASETS[w.dataset].title,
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
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --log={log:q}" + RECEIPT
