"""The memory and time that each rule asks for, from the size of its input.

The figures are upper estimates for one CPU core; `costs` has the expected ones. Each job's log
ends with its measured peak.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sdgnn import methods, storage
from sdgnn.aggregation.options import Options
from sdgnn.auto.memory import FOLDS, NETWORK_BYTES, bytes_of_a_fit, shared_bytes
from sdgnn.pipeline import costs, paths, plan
from sdgnn.pipeline.config import Config
from sdgnn.training.choices import Settings, candidates

Counts = dict[str, Any]  # the footer of a stored graph
MB = 1e6
_PLAIN, _TORCH = 600, 1200  # MB for the interpreter and its imports
_SLOWER, _SLOWER_IF_OWN = 3, 10  # times the expected time; that of a user's model is a guess

# For rules that scale with their input files: fixed MB, MB for each MB, minutes for each MB.
_BY_SIZE = {
    "benchmark_graph": (_PLAIN, 25, 0.05),
    "benchmark_splits": (_PLAIN, 25, 0),
    "built_in_graph": (_PLAIN, 0, 0),
    "choose_baseline_depth": (_PLAIN, 2, 0),
    "choose_graphsap_depth": (_PLAIN, 2, 0),
    "components": (_PLAIN, 8, 0.02),
    "corpus_graphml": (_PLAIN, 0, 0.01),
    "corpus_papers": (2 * _PLAIN, 1.4, 0.005),
    "corpus_summary": (_PLAIN, 4, 0.01),
    "corpus_workbook": (3000, 0, 0.01),
    "download_benchmark": (_PLAIN, 0, 0),
    "download_mesh": (_PLAIN, 0, 0),
    "download_pubmed": (_PLAIN, 0, 0),
    "encode_papers": (4000, 10, 30),
    "export_diversity": (_PLAIN, 4, 0.01),
    "export_embedding": (2 * _PLAIN, 3, 0.02),
    "export_splits": (_PLAIN, 500, 0.2),
    "fetch_encoder": (_PLAIN, 0, 0),
    "figure": (_PLAIN, 10, 0.01),
    "filter_citations": (2000, 0, 0.001),
    "gather_reference": (_PLAIN, 0, 0),
    "label_papers": (_PLAIN, 12, 0.02),
    "majority": (_PLAIN, 20, 0.05),
    "parse_pubmed": (_PLAIN, 2, 0.05),
    "pubmed_graph": (_PLAIN, 4, 0.01),
    "read_mesh": (_PLAIN, 0, 0),
    "report_page": (_PLAIN, 10, 0.01),
    "results_page": (_PLAIN, 10, 0.01),
    "select_years": (2 * _PLAIN, 1, 0.01),
    "split_journal": (_PLAIN, 8, 0.01),
    "synthetic_pubmed": (_PLAIN, 0, 0),
    "table": (_PLAIN, 0, 0),
    "take_run": (_PLAIN, 20, 0),
    "tsne": (_PLAIN, 4, 0.01),
    "user_graph": (_PLAIN, 25, 0.05),
}


@dataclass(frozen=True)
class Needs:
    mb: float
    minutes: float


def size_mb(names: Sequence[str]) -> float:
    """The size of files and folders; FileNotFoundError if one is still to be made."""
    files = (file for path in map(Path, names) for file in (path, *path.glob("*")))
    return sum(file.stat().st_size for file in files) / MB


@cache
def _counts(nodes: Path, modified: float) -> dict[str, Any]:
    return storage.read_meta(nodes)


def estimate(rule: str, config: Config, wildcards: Any, inputs: Sequence[str]) -> Needs:
    size = size_mb(inputs)
    if rule in _BY_SIZE:
        encodes = rule == "user_graph" and paths.ENCODER in inputs
        fixed, mb, minutes = _BY_SIZE["encode_papers" if encodes else rule]
        return Needs(fixed + mb * size, 10 + minutes * size)

    named = dict(wildcards.items())
    mb = _memory(rule, config, wildcards, size)
    if _stops_in_time(rule, config, named):
        return Needs(mb, costs.LEG_SECONDS / 60)
    is_own = "method" in named and plan.method(config, named["method"]).kind == "own"
    minutes = costs.of_job(rule, config, named).cpu_seconds / 60
    return Needs(mb, minutes * (_SLOWER_IF_OWN if is_own else _SLOWER))


def _stops_in_time(rule: str, config: Config, wildcards: dict[str, str]) -> bool:
    if rule == "fit_part":
        return costs.time_limit(config, wildcards) > 0
    return rule == "search_leg"


def _memory(rule: str, config: Config, wildcards: Any, size: float) -> float:
    """The MB of a job that embeds, searches or fits, and whose inputs have this `size`."""
    folder = paths.path(paths.GRAPH_DIR, dataset=wildcards.dataset)
    graph = _counts(folder / "nodes.parquet", (folder / "nodes.parquet").stat().st_mtime)
    features_mb = size_mb([f"{folder}/features.npz"])
    if rule == "embed":
        options = Options(**plan.embedding_options(config, wildcards.method))
        output = _embedding_mb(options, graph, features_mb)
        return _PLAIN + 3 * features_mb + 1.6 * output + graph["edges"] * 60 / MB
    if rule == "predict":
        return _auto(graph, size, at_once=FOLDS) + 2000 * graph["nodes"] / MB
    settings = plan.run_settings(config, wildcards.protocol, wildcards.dataset, wildcards.method)
    base = plan.method(config, wildcards.method).base or methods.family(wildcards.method)

    def of_fit(each: Settings) -> float:
        if each["kind"] == "auto":
            return _auto(graph, size, at_once=1)
        if each["kind"] == "own":
            return _own_model(graph)
        if each["kind"] == "sdgnn":
            return _classifier(each, graph, size, features_mb, plan.varies(settings, "embedding"))
        hidden = max(each[stage]["hidden"] for stage in ("search", "training") if stage in each)
        return _network(base, each, hidden, graph, size)

    return max(of_fit(each) for _, each in candidates(settings))


def _auto(graph: Counts, size: float, at_once: int) -> float:
    n, width = graph["nodes"], max(1, len(graph["classes"]))
    shared = shared_bytes(size * MB, n, graph["edges"]) + NETWORK_BYTES * min(1, n / 50_000)
    return _TORCH + 3 * size + (shared + at_once * bytes_of_a_fit(size * MB, n, width)) / MB


def _classifier(
    settings: Settings, graph: Counts, size: float, features_mb: float, varies: bool
) -> float:
    """`size` is that of the stored embedding; one that `varies` is computed in the job."""
    options, hidden = Options(**settings["embedding"]), settings["training"]["hidden"]
    size = _embedding_mb(options, graph, features_mb) if varies else size
    weights = hidden * sum(options.widths(graph["features"]))
    return _TORCH + 5 * size + 4 * (8 * weights + 8 * graph["nodes"] * hidden) / MB


def _network(name: str, settings: Settings, hidden: int, graph: Counts, size: float) -> float:
    n, entries, depth = graph["nodes"], 2 * graph["edges"], settings["depth"] or 64
    states = n * hidden * depth * (30 + (depth if name == "densegcn" else 0))
    heads = settings.get("arguments", {}).get("heads", 8 if settings.get("layer") == "gat" else 0)
    states += entries * depth * (4 * hidden if name == "combsage" else 4 * heads or 2)
    weights = 8 * 4 * graph["features"] * hidden
    return _TORCH + 12 * size + 4 * (states + weights) / MB


def _own_model(graph: Counts) -> float:
    """A guess: dense features, and a message for each edge, as wide as they are and then 128."""
    n, entries, features = graph["nodes"], 2 * graph["edges"], graph["features"]
    return _TORCH + 4 * ((3 * n + entries) * features + (n + entries) * 128 * 8) / MB


def _embedding_mb(options: Options, graph: Counts, features_mb: float) -> float:
    """Each layer doubles the width, and fills a sparse row in by up to the degree."""
    degree = 2 * graph["edges"] / max(graph["nodes"], 1)
    dense = graph["nodes"] * graph["features"] * 4 * 2**options.layers / MB
    return min(dense, features_mb * (2 + 2 * degree) ** (options.layers + options.steps))
