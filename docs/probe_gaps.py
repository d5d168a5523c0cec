"""Print the figures of reproduction.md: SDGNN's rows, with the data or training changed on purpose.

Run it beside `results/`, after the accuracy tables. These runs look for the causes of gaps; no
setting of the library was chosen by them.
"""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import sparse

import sdgnn
from sdgnn.graphs.graph import Graph, Matrix
from sdgnn.graphs.store import load_graph
from sdgnn.protocols import PAPER_RATIOS
from sdgnn.reporting import published
from sdgnn.training import loop
from sdgnn.training.classifier import classify
from sdgnn.training.evaluate import without_repeats
from sdgnn.training.runs import measure
from sdgnn.training.splits import make_splits


def stored(dataset: str) -> Graph:
    return load_graph(Path("results/graphs", dataset))


def accuracy(
    z: Matrix, graph: Graph, ratios: Sequence[float], repeats: int, seed: int = 0
) -> float:
    return 100 * sdgnn.evaluate(z, graph.y, ratios, repeats, seed)["accuracy"].mean()


def other_edges(dataset: str) -> None:
    """The paper's number of edges: a sample of the real ones, then those on shuffled nodes."""
    graph, random = stored(dataset), np.random.default_rng(0)
    every = np.stack(sparse.triu(graph.adjacency).coords)
    count = int(published.counts("sdgnn", dataset)["edges"])
    fewer = random.choice(every, count, replace=False, axis=1)
    shuffled = random.permutation(graph.num_nodes)[fewer]
    for change, edges in {"fewer edges": fewer, "shuffled edges": shuffled}.items():
        for strategy in ("dgs0", "sgcn_two_hop"):
            found = accuracy(sdgnn.embed(graph.x, edges, strategy), graph, [0.15], 2)
            print(f"{dataset} {strategy} at 15%, {change}: {found:.1f}", flush=True)


def directed(dataset: str) -> None:
    """`sgcn_two_hop` with S built from the raw file's edges, one way only and with their loops."""
    graph = stored(dataset)
    file = Path("results/raw", dataset, "out1_graph_edges.txt")
    edges = np.unique(np.loadtxt(file, int, skiprows=1), axis=0).T
    one = sparse.eye_array(graph.num_nodes)
    looped = sparse.csr_array((np.ones(edges.shape[1]), edges), one.shape) + one
    # Not `normalised`: the released code counts a node's own loop twice.
    scale = sparse.diags_array(looped.sum(1) ** -0.5)
    s = scale @ looped @ scale
    squared = s @ s
    x, near = squared @ graph.x, (squared + squared.T).sign()
    z = sparse.hstack([x, sparse.diags_array(1 / near.sum(1)) @ near @ x], format="csr")
    print(
        f"{dataset} sgcn_two_hop, directed: {accuracy(z, graph, PAPER_RATIOS, 5):.1f}", flush=True
    )


def last_weights() -> AbstractContextManager[object]:
    """Train as the released code does: `_copy` is what keeps and restores the best weights."""
    return mock.patch.object(loop, "_copy")


def other_weights(dataset: str) -> None:
    graph = stored(dataset)
    with last_weights():
        found = accuracy(sdgnn.embed(graph.x, graph.edge_index), graph, [0.15], 2)
    print(f"{dataset} dgs0 at 15%, last weights: {found:.1f}", flush=True)


def other_seeds(dataset: str) -> None:
    """`dgs0` under ten seeds, with the best weights and with the last ones."""
    graph = stored(dataset)
    z = sdgnn.embed(graph.x, graph.edge_index)

    def sweep(weights: str) -> None:
        found = [accuracy(z, graph, PAPER_RATIOS, 5, seed) for seed in range(10)]
        spread = f"{np.mean(found):.1f} ± {np.std(found, ddof=1):.1f}"
        print(f"{dataset} dgs0, {weights}: {spread}, {min(found):.1f} to {max(found):.1f}")

    sweep("best weights")
    with last_weights():
        sweep("last weights")


def smaller_steps(dataset: str) -> None:
    """Six layers of `dgs0`, at a hundredth of the paper's learning rate."""
    graph = stored(dataset)
    z = without_repeats(sdgnn.embed(graph.x, graph.edge_index, layers=6))
    splits = make_splits(graph.y, "ratios", [0.15], 2, 0)
    fits = classify(z, graph.y, splits, loop.Recipe(lr=1e-4), "cpu")
    found = 100 * np.mean([measure(fit, graph.y)["accuracy"] for fit in fits])
    print(f"{dataset} dgs0 at 15%, six layers, lr 0.0001: {found:.1f}", flush=True)


PROBES: dict[str, list[Callable[[str], None]]] = {
    "pubmed": [other_edges, other_weights],
    "coauthor_cs": [other_edges, other_weights],
    "film": [directed],
    "texas": [directed, other_seeds],
    "cora": [smaller_steps],
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PROBES:
        for probe in PROBES[name]:
            probe(name)
