"""The memory and time that each rule asks for, from the size of its input.

The figures are upper estimates for one CPU core. Each job's log ends with its measured peak.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from sdgnn import methods, storage
from sdgnn.pipeline import plan
from sdgnn.pipeline.config import Config

MB = 1e6
_PLAIN, _TORCH = 600, 1200  # MB for the interpreter and its imports
_RATE = 2e9 * 60  # multiply-adds a minute, allowing for a slow, busy core

# For rules that scale with their input files: fixed MB, MB for each MB, minutes for each MB.
_BY_SIZE = {
    "benchmark_graph": (_PLAIN, 25, 0.05),
    "benchmark_splits": (_PLAIN, 25, 0),
    "built_in_graph": (_PLAIN, 0, 0),
    "choose_baseline_depth": (_PLAIN, 2, 0),
    "choose_graphsap_depth": (_PLAIN, 2, 0),
    "components": (_PLAIN, 8, 0.02),
    "download_benchmark": (_PLAIN, 0, 0),
    "download_pubmed": (_PLAIN, 0, 0),
    "encode_papers": (4000, 10, 30),
    "export_diversity": (_PLAIN, 4, 0.01),
    "export_embedding": (2 * _PLAIN, 3, 0.02),
    "export_predictions": (_PLAIN, 60, 0.2),
    "export_splits": (_PLAIN, 500, 0.2),
    "fetch_encoder": (_PLAIN, 0, 0),
    "figure": (_PLAIN, 10, 0.01),
    "label_papers": (_PLAIN, 12, 0.02),
    "majority": (_PLAIN, 20, 0.05),
    "parse_pubmed": (_PLAIN, 2, 0.05),
    "pubmed_graph": (_PLAIN, 4, 0.01),
    "report_page": (_PLAIN, 10, 0.01),
    "results_page": (_PLAIN, 10, 0.01),
    "select_years": (2 * _PLAIN, 1, 0.01),
    "split_journal": (_PLAIN, 8, 0.01),
    "synthetic_pubmed": (_PLAIN, 0, 0),
    "table": (_PLAIN, 0, 0),
    "tsne": (_PLAIN, 4, 0.01),
    "user_graph": (_PLAIN, 25, 0.05),
}


@dataclass(frozen=True)
class Needs:
    mb: float
    minutes: float


def size_mb(paths: Sequence[str]) -> float:
    """The size of files and folders; FileNotFoundError if one is still to be made."""
    files = (file for path in map(Path, paths) for file in (path, *path.glob("*")))
    return sum(file.stat().st_size for file in files) / MB


@cache
def _counts(nodes: Path, modified: float) -> dict[str, Any]:
    return storage.read_meta(nodes)


def estimate(rule: str, config: Config, wildcards: Any, inputs: Sequence[str]) -> Needs:
    size = size_mb(inputs)
    if rule in _BY_SIZE:
        encodes = rule == "user_graph" and "results/encoder.json" in inputs
        fixed, mb, minutes = _BY_SIZE["encode_papers" if encodes else rule]
        return Needs(fixed + mb * size, minutes * size)

    folder = Path("results/graphs", wildcards.dataset)
    graph = _counts(folder / "nodes.parquet", (folder / "nodes.parquet").stat().st_mtime)
    n, entries, classes = graph["nodes"], 2 * graph["edges"], len(graph["classes"])
    if rule == "embed":
        return _embedding(config, wildcards.method, graph, size_mb([f"{folder}/features.npz"]))
    if rule in ("auto", "predict"):
        fits = 5 if rule == "predict" else _fits(_settings(config, wildcards))
        work = (size * MB / 4 + n * 640) * 64 * 600 + entries * classes * 3000
        each = 3 * size + n * (2000 + 200 * classes) / MB  # `predict` runs its fits at once
        mb = _TORCH + 7 * size + n * 4000 / MB + each * (fits if rule == "predict" else 1)
        return Needs(mb, fits * work / _RATE)

    settings = _settings(config, wildcards)
    if rule == "classify":
        hidden = settings["training"]["hidden"]
        folder = Path("results/embeddings", wildcards.dataset, wildcards.method)
        weights = hidden * sum(storage.read_json(folder / "embedding.json")["widths"])
        mb = _TORCH + 5 * size + 4 * (8 * weights + 8 * n * hidden) / MB
        epoch = size * MB / 4 * hidden / 4 + 10 * weights
        return Needs(mb, _fits(settings) * settings["training"]["epochs"] * epoch / _RATE)

    searching = rule == "search_graphsap"
    recipe = settings["search" if searching else "training"]
    hidden, depth, family = (
        recipe["hidden"],
        settings["depth"] or 64,
        methods.family(wildcards.method),
    )
    states = n * hidden * depth * (30 + (depth if family == "densegcn" else 0))
    attends = family == "gat" or settings.get("layer") == "gat"
    states += entries * depth * (32 if attends else 4 * hidden if family == "combsage" else 2)
    epoch = size * MB / 4 * hidden + 4 * states + n * hidden * depth**2 + entries * hidden * depth
    epoch += n * n * hidden * depth if family == "sat" else 0
    epochs = 5 * recipe["steps"] if searching else _fits(settings) * recipe["epochs"]
    weights = 8 * 4 * graph["features"] * hidden
    return Needs(_TORCH + 12 * size + 4 * (states + weights) / MB, epochs * epoch / _RATE)


def _settings(config: Config, wildcards: Any) -> dict[str, Any]:
    return plan.run_settings(config, wildcards.protocol, wildcards.dataset, wildcards.method)


def _fits(settings: dict[str, Any]) -> int:
    return plan.count_splits(settings["splits"])


def _embedding(config: Config, name: str, graph: dict[str, Any], features_mb: float) -> Needs:
    """Each layer doubles the width, and fills a sparse row in by up to the degree."""
    method, degree = methods.method(name), 2 * graph["edges"] / max(graph["nodes"], 1)
    options = config["sdgnn"] | method.options
    layers = method.depth or options["layers"]
    hops = layers + (options["sgcn_steps"] if options["strategy"].startswith("sgcn") else 0)
    dense = graph["nodes"] * graph["features"] * 4 * 2**layers / MB
    output = min(dense, features_mb * (2 + 2 * degree) ** hops)
    return Needs(_PLAIN + 3 * features_mb + 1.6 * output + graph["edges"] * 60 / MB, output / 100)
