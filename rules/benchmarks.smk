"""Reads the benchmarks' files, downloaded or mirrored. Writes their raw files and their graphs."""

from sdgnn.protocols import PROTOCOLS
from sdgnn.sources.catalogue import BENCHMARKS, BUILT_IN

# A user's dataset may take the name of a benchmark that the papers do not use.
BENCHMARKS = {name: entry for name, entry in BENCHMARKS.items() if name not in USER_DATASETS}

# Not a rule's `params`: the hashes fix the content, so another mirror reruns nothing.
MIRROR = config["mirror"] or ""


def raw_files(dataset, files):
    return [paths.RAW_FILE.format(dataset=dataset, file=file) for file in files]


def benchmark_downloads():
    """Every raw file. A mirror must have the papers' graphs, and may lack the rest."""
    return [
        paths.RAW_FILE.format(dataset=name, file=file)
        for name, entry in BENCHMARKS.items()
        for file in entry.every_file
        if not MIRROR
        or (entry.papers and file in entry.files)
        or Path(MIRROR, name, file).expanduser().is_file()
    ]


def split_files(w):
    """What a run reads of its splits beside the graph: an input of every rule that splits."""
    entry = BENCHMARKS.get(w.dataset)
    if entry and entry.split_files and PROTOCOLS[w.protocol].needs == "fixed":
        return [paths.FIXED_SPLITS.format(dataset=w.dataset)]
    return []


def benchmark_entry(w):
    """All that the catalogue decides of a graph, beside its files."""
    entry = BENCHMARKS[w.dataset]
    return entry.title, entry.layout, entry.synthetic


rule download_benchmark:
    """Fetch one raw file from its pinned URL or from `mirror`, and check its hash."""
    input:
        before_download,
    output:
        file=paths.RAW_FILE,
    log:
        paths.log("download_benchmark/{dataset}/{file}"),
    wildcard_constraints:
        dataset=one_of(BENCHMARKS),
    params:
        sha256=lambda w: BENCHMARKS[w.dataset].every_file[w.file].sha256,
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
        raw=lambda w: raw_files(w.dataset, BENCHMARKS[w.dataset].files),
        changed=changed("benchmark_graph"),
    output:
        graph=paths.GRAPH,
    log:
        paths.log("benchmark_graph/{dataset}"),
    wildcard_constraints:
        dataset=one_of(BENCHMARKS),
    params:
        raw=paths.RAW_DIR,
        graph=paths.GRAPH_DIR,
        entry=benchmark_entry,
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
        " --raw={params.raw:q}"
        " --graph={params.graph:q}"
        " --log={log:q}" + RECEIPT


rule benchmark_splits:
    """The fixed splits that are published apart from their graph; only `fixed` needs them."""
    input:
        raw=lambda w: raw_files(w.dataset, BENCHMARKS[w.dataset].split_files),
        nodes=paths.NODES,
        changed=changed("benchmark_splits"),
    output:
        splits=paths.FIXED_SPLITS,
    log:
        paths.log("benchmark_splits/{dataset}"),
    wildcard_constraints:
        dataset=one_of(name for name, entry in BENCHMARKS.items() if entry.split_files),
    params:
        raw=paths.RAW_DIR,
        code=code("benchmark_splits.py"),
        key=key("benchmark_splits"),
    resources:
        **requests("benchmark_splits"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/benchmark_splits.py"
        " --dataset={wildcards.dataset:q}"
        " --raw={params.raw:q}"
        " --nodes={input.nodes:q}"
        " --output={output.splits:q}"
        " --log={log:q}" + RECEIPT


rule built_in_graph:
    """Make the karate club or the digits graph, from data that our dependencies ship."""
    input:
        changed=changed("built_in_graph"),
    output:
        graph=paths.GRAPH,
    log:
        paths.log("built_in_graph/{dataset}"),
    wildcard_constraints:
        dataset=one_of(BUILT_IN),
    params:
        graph=paths.GRAPH_DIR,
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
        " --graph={params.graph:q}"
        " --log={log:q}" + RECEIPT
