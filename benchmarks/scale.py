"""Growth with size, hubs and peak memory. Each case runs in a fresh process."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

import sdgnn
from benchmarks.measure import Row, isolated, seconds
from sdgnn.aggregation.components import find_components
from sdgnn.aggregation.options import STRATEGIES
from sdgnn.aggregation.row_kernel import stopwatch
from sdgnn.aggregation.store import load_embedding
from sdgnn.aggregation.write import write_embedding
from sdgnn.graphs.arrays import to_adjacency
from sdgnn.sources.benchmarks import load_benchmark

FULL_NODES, FULL_EDGES, FULL_WIDTH = 2_846_599, 19_000_000, 768  # the paper's PubMed graph
SIZES, WIDTH, CLASSES = [10_000, 100_000, 1_000_000], 128, 4


def heavy_tailed(size: int) -> np.ndarray:
    """Synthetic edges at the full graph's mean degree: a power law (exponent 3), and triangles."""
    rng = np.random.default_rng(0)
    count = size * FULL_EDGES // FULL_NODES
    closed = count // 5
    source = rng.integers(0, size, count - closed)
    target = (size * rng.random(count - closed) ** 2).astype(np.int64)
    source.sort()
    # Joining the targets of two edges from one source closes a triangle.
    wedges = rng.choice(np.flatnonzero(source[1:] == source[:-1]), closed, replace=False)
    edges = np.hstack([[source, target], [target[wedges], target[wedges + 1]]])
    return rng.permutation(size)[edges]


def fill_features(x: np.ndarray) -> np.ndarray:
    """Noise around each class's mean. Returns the classes."""
    rng = np.random.default_rng(1)
    y = rng.integers(0, CLASSES, len(x))
    rng.standard_normal(dtype=np.float32, out=x)
    means = 0.1 * rng.standard_normal((CLASSES, x.shape[1]), np.float32)
    for start in range(0, len(x), 10_000):
        rows = slice(start, start + 10_000)
        x[rows] = 0.3 * x[rows] + means[y[rows]]
    return y


def edges_to_classifier(size: int) -> dict[str, float]:
    edges, x = heavy_tailed(size), np.empty((size, WIDTH), np.float32)
    y = fill_features(x)
    evaluate = sdgnn.evaluate  # loads torch
    with tempfile.TemporaryDirectory() as folder:
        clock = stopwatch()
        write_embedding(x, sdgnn.components(edges, size), Path(folder))
        embedding = clock()
        runs = evaluate(load_embedding(Path(folder)), y, ratios=[0.05], repeats=1)
        return {"embedding": embedding, "total": clock(), "accuracy": runs["accuracy"].mean()}


def growth() -> Iterator[Row]:
    results = {size: isolated(edges_to_classifier, size) for size in SIZES}
    for small, large in pairwise(SIZES):
        (before, low), (after, high) = results[small], results[large]
        factor, span = large / small, f"{small:,} to {large:,} nodes"
        note = f"baseline: {factor:.0f} times the smaller case"
        for what, key in (("stored embedding", "embedding"), ("trained classifier", "total")):
            yield Row(f"Edge list to {what}, {span}", factor * before[key], after[key], 0.5, note)
        yield Row(f"Peak GiB, {span}", factor * low, high, 1, note)
    largest, peak = results[SIZES[-1]]
    factor = FULL_NODES * FULL_WIDTH / (SIZES[-1] * WIDTH)
    note = (
        f"synthetic, test accuracy {largest['accuracy']:.2f}. Extrapolated, not measured, to "
        f"{FULL_NODES:,} × {FULL_WIDTH} if the file stays cached: "
        f"{factor * largest['embedding'] / 60:.0f} min to embed, "
        f"{factor * largest['total'] / 60:.0f} min in all, "
        f"{FULL_NODES * FULL_WIDTH * 16 / 1e9:.0f} GB of disk"
    )
    yield Row(f"Peak GiB, {SIZES[-1]:,} × {WIDTH}, edge list to classifier", 8, peak, 1, note)


def full_components(size: int) -> Row:
    adjacency = to_adjacency(heavy_tailed(size), size)
    find_components(to_adjacency([[0], [1]], 2))
    weights, columns = adjacency.astype(np.float32), np.ones((size, 16), np.float32)
    vector = columns[:, 0].copy()
    return Row(
        f"Components, {size:,} nodes and {adjacency.nnz // 2:,} edges",
        seconds(lambda: weights @ columns),
        seconds(lambda: find_components(adjacency)),
        1 / 4,
        "synthetic; baseline: one pass that reads 64 bytes of each neighbour (SciPy's A·X); "
        f"reading 4 bytes takes {seconds(lambda: weights @ vector):.2f} s",
    )


def stars(leaves: int) -> list[Row]:
    def timed(draw: str, strategy: str, size: int) -> float:
        x = getattr(np.random.default_rng(0), draw)(size=(size + 1, 32)).astype(np.float32)
        edges = np.stack([np.zeros(size, int), np.arange(1, size + 1)])
        return seconds(partial(sdgnn.embed, x, edges, strategy), repeats=5, budget=60)

    return [
        Row(
            f"`{strategy}`, star of {leaves:,} leaves, 32 {draw} features",
            timed(draw, strategy, leaves // 10),
            timed(draw, strategy, leaves),
            1 / 20,
            f"baseline: {leaves // 10:,} leaves",
        )
        for strategy in ("dgs0", "dbscan")
        for draw in ("normal", "uniform")
    ]


def every_strategy(name: str, data: Path, layers: int) -> None:
    graph = load_benchmark(name, data / "graphs" / name)
    for strategy in STRATEGIES:
        sdgnn.embed(graph.x, graph.edge_index, strategy, layers=layers)


def run(data: Path) -> Iterator[Row]:
    yield from growth()
    yield isolated(full_components, FULL_NODES)[0]
    yield from isolated(stars, 100_000)[0]
    for name, layers in (("coauthor_cs", 2), ("cora", 6)):
        start = time.perf_counter()
        peak = isolated(every_strategy, name, data, layers)[1]
        note = f"`sdgnn.embed`; {time.perf_counter() - start:.0f} s for all {len(STRATEGIES)}"
        yield Row(f"Peak GiB, every strategy, {name}, {layers} layers", 12, peak, 1, note)
