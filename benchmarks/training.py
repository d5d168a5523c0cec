"""The classifier sweep, GCN and GraphSAGE, and a GraphSAP search step, against stock code."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch_geometric.nn import models as pyg

import sdgnn
from benchmarks import reference_training as reference
from benchmarks.measure import Row, seconds
from sdgnn.graphs.arrays import normalised
from sdgnn.graphs.graph import Graph
from sdgnn.graphsap.search import Search, SearchRecipe
from sdgnn.models.base import Inputs
from sdgnn.models.registry import model_class
from sdgnn.sources.benchmarks import load_benchmark
from sdgnn.training.loop import Recipe, fit_one
from sdgnn.training.splits import make_splits

CPU = torch.device("cpu")
RATIOS = [0.05, 0.25, 0.45, 0.65, 0.85]


def classifier_sweep(name: str, graph: Graph, target: float) -> Row:
    z = sdgnn.embed(graph.x, graph.edge_index)
    dense, start = torch.from_numpy(z.toarray()), time.perf_counter()
    theirs = reference.sweep(dense, graph.y, make_splits(graph.y, "ratios", RATIOS, 1, 0))
    baseline, start = time.perf_counter() - start, time.perf_counter()
    ours = sdgnn.evaluate(z, graph.y, RATIOS, repeats=1, device="cpu")
    note = f"accuracy {np.mean(theirs):.3f} and {ours['accuracy'].mean():.3f}"
    return Row(f"Classifier sweep, {name}", baseline, time.perf_counter() - start, target, note)


def baseline_epochs(name: str, graph: Graph, method: str, epochs: int) -> Row:
    recipe = Recipe(epochs=epochs)
    split = make_splits(graph.y, "ratios", [0.45], 1, 0)[0]
    x, edges = torch.from_numpy(graph.x.toarray()), torch.from_numpy(graph.edge_index)
    y, classes = torch.from_numpy(graph.y).long(), len(graph.classes)
    shape = x.shape[1], recipe.hidden, 2, classes, recipe.dropout

    def stock() -> None:
        model = pyg.GCN(*shape, cached=True) if method == "gcn" else pyg.GraphSAGE(*shape)
        reference.fit(model, lambda rows: model(x, edges)[rows], y, split, recipe)

    def ours() -> None:
        data = Inputs(graph.x, classes, CPU, graph.adjacency)
        arguments = data, recipe.hidden, recipe.dropout, 2
        fit_one(lambda _: model_class(method)(*arguments), data, graph.y, split, recipe)

    return Row(f"{method} training, {name}", seconds(stock), seconds(ours), 3, f"{epochs} epochs")


def search_step(graph: Graph) -> Row:
    split = make_splits(graph.y, "random_60_20_20", [], 1, 0)[0]
    data, recipe = Inputs(graph.x, len(graph.classes), CPU, graph.adjacency), SearchRecipe()
    search = Search(data, graph.y, split, 16, recipe)
    x, s = torch.from_numpy(graph.x.toarray()), reference.coo(normalised(graph.adjacency))
    direct = reference.GraphSAP(x, s, torch.from_numpy(graph.y).long(), split, recipe.dropout)
    weights, alpha = reference.graphsap_weights(search.network), search.alpha
    of_alpha, of_weights = torch.optim.Adam([alpha]), torch.optim.Adam(weights)

    def step() -> None:
        (alpha.grad,) = torch.autograd.grad(direct.unrolled_loss(weights, alpha, recipe.lr), alpha)
        of_alpha.step()
        of_weights.zero_grad()
        direct.loss(weights, alpha.detach(), True).backward()
        of_weights.step()

    return Row("GraphSAP search step, depth 16, cora", seconds(step), seconds(search.step, 5), 3)


def run(data: Path) -> Iterator[Row]:
    def load(name: str) -> Graph:
        return load_benchmark(name, data / "graphs" / name)

    sdgnn.evaluate(np.eye(20), np.arange(20) % 2, [0.5], 1)  # torch's imports on first use
    yield search_step(load("cora"))
    for name, epochs in (("cora", 20), ("coauthor_cs", 4)):
        graph = load(name)
        yield from (baseline_epochs(name, graph, method, epochs) for method in ("gcn", "graphsage"))
    for name in ("cora", "citeseer", "acm", "dblp", "film", "pubmed"):
        yield classifier_sweep(name, load(name), 10 if name in ("cora", "citeseer") else 4)
