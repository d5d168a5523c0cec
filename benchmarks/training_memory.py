"""Peak memory of the deepest search, and of every baseline on a wide graph."""

from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks.measure import Row, isolated
from sdgnn import methods
from sdgnn.aggregation.components import find_components
from sdgnn.graphsap.search import SearchRecipe, search
from sdgnn.models.base import Inputs
from sdgnn.models.registry import model_class
from sdgnn.sources.benchmarks import load_benchmark
from sdgnn.training.loop import Recipe, fit_one
from sdgnn.training.splits import make_splits

DEEP = ["gcn", "gat", "sgc", "jknet", "graphsage", "dagnn", "gcnii", "resgcn", "densegcn"]


def train(data: Path, dataset: str, names: list[str], hidden: int, depth: int) -> None:
    """Two epochs or steps: the second has the optimiser's state too."""
    graph = load_benchmark(dataset, data / "graphs" / dataset)
    labels, classes = find_components(graph.adjacency).labels, len(graph.classes)
    inputs = Inputs(graph.x, classes, torch.device("cpu"), graph.adjacency, None, labels)
    splits = make_splits(graph.y, "random_60_20_20", [], 1, 0)
    for name in names:
        if name == "graphsap":
            search(inputs, graph.y, splits[0], depth, SearchRecipe(steps=2))
        else:
            model = model_class(name)(inputs, hidden, 0.5, depth)
            fit_one(lambda _, m=model: m, inputs, graph.y, splits[0], Recipe(epochs=2))


def run(data: Path) -> Iterator[Row]:
    baselines = [name for name, entry in methods.METHODS.items() if entry.kind == "baseline"]
    for what, limit, case in (
        ("GraphSAP search, depth 64, amazon_photo", 6, ("amazon_photo", ["graphsap"], 32, 64)),
        ("every baseline, depth 2, width 128, coauthor_cs", 8, ("coauthor_cs", baselines, 128, 2)),
        ("GraphSAP's baselines, depth 64, coauthor_cs", 8, ("coauthor_cs", DEEP, 32, 64)),
    ):
        yield Row(f"Peak GiB, {what}", limit, isolated(train, data, *case)[1], 1)
