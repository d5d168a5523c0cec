"""`sdgnn.embed`, from an edge list to the whole output, against the plain reference."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy.sparse import csr_array

import sdgnn
from benchmarks import reference
from benchmarks.measure import Row, seconds
from sdgnn.aggregation.options import STRATEGIES
from sdgnn.graphs.graph import Matrix
from sdgnn.sources.benchmarks import load_benchmark

DATASETS = ["cora", "citeseer", "acm", "dblp", "film", "pubmed"]
# The `sgcn` strategies are bound by memory, and have a baseline of their own.
COMPARED = [name for name, strategy in STRATEGIES.items() if not strategy.smooths]


def compare(what: str, x: Matrix, edges: np.ndarray, strategy: str, target: float) -> Row:
    """Time both, and fail unless their results agree."""
    dense = x if isinstance(x, np.ndarray) else x.toarray()
    start = time.perf_counter()
    expected = reference.embed(dense, edges, strategy)
    baseline = time.perf_counter() - start
    z = sdgnn.embed(x, edges, strategy)
    difference = float(np.abs((z if isinstance(z, np.ndarray) else z.toarray()) - expected).max())
    if not difference <= 1e-5 * np.abs(expected).max():
        raise AssertionError(f"{what}: differs from the reference by {difference}")
    ours = seconds(partial(sdgnn.embed, x, edges, strategy), repeats=5)
    return Row(what, baseline, ours, target, f"largest difference {difference:.0e}")


def components(name: str, edges: np.ndarray, size: int) -> Row:
    baseline = seconds(lambda: reference.components(reference.simple_graph(edges, size)), 1)
    ours = seconds(partial(sdgnn.components, edges, size), repeats=5)
    return Row(f"Components, {name}", baseline, ours, 100, "networkx; both from the edge list")


def sgcn(name: str, x: np.ndarray, edges: np.ndarray) -> Row:
    z = sdgnn.embed(x, edges, "sgcn")
    ours = seconds(partial(sdgnn.embed, x, edges, "sgcn"), repeats=5)
    # Two smoothing steps and two layers each read a row of x's width for every neighbour.
    reads = 4 * edges.shape[1] * x.shape[1] / z.size
    floor = seconds(partial(np.ones_like, z), repeats=5) + reads * seconds(z.max, repeats=5)
    note = (
        f"baseline: one copy of the dense output, {np.count_nonzero(z) / z.size:.0%} non-zero; "
        f"writing it and streaming the neighbours' rows takes one core {floor:.2g} s"
    )
    return Row(f"`sgcn`, {name}", seconds(z.copy, repeats=5), ours, 1 / 3, note)


def run(data: Path) -> Iterator[Row]:
    graphs = {name: load_benchmark(name, data / "graphs" / name) for name in DATASETS}
    pairs = []
    for name, graph in graphs.items():
        for strategy in COMPARED:
            what = f"`{strategy}`, {name}"
            pairs.append(compare(what, csr_array(graph.x), graph.edge_index, strategy, 20))
            yield pairs[-1]
    yield Row(
        f"Aggregation, geometric mean of these {len(pairs)}",
        geometric_mean(row.baseline for row in pairs),
        geometric_mean(row.ours for row in pairs),
        100,
        "sparse in and out; input checks and components included",
    )
    for name, graph in graphs.items():
        yield sgcn(name, csr_array(graph.x).toarray(), graph.edge_index)
    for name, graph in graphs.items():
        yield components(name, graph.edge_index, graph.num_nodes)

    name, graph = next(iter(graphs.items()))
    edges, words = graph.edge_index, csr_array(graph.x).toarray()
    yield compare(f"`dgs0`, {name}, dense in and out", words, edges, "dgs0", 20)
    signed = np.random.default_rng(0).standard_normal((graph.num_nodes, 768), np.float32)
    for strategy in ("dgs0", "dbscan"):
        what = f"`{strategy}`, 768 synthetic signed features on {name}'s edges"
        yield compare(what, signed, edges, strategy, 10)
