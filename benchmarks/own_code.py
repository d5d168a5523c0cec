"""Hand-written code and private names of dependencies, each against the stock way that it replaces.

A piece that no longer wins here should go. Times are CPU seconds, on one thread.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.cluster import DBSCAN
from threadpoolctl import threadpool_limits

from benchmarks.measure import Row, seconds
from sdgnn.aggregation.dbscan import density_clusters
from sdgnn.aggregation.rows import Neighbours, frozen, rows
from sdgnn.ops.dense import linear
from sdgnn.training.adam import Adam

cpu_seconds = partial(seconds, clock=time.process_time)

FIRST_STEP = """
import time, torch
start = time.process_time()
from {module} import Adam
weight = torch.ones(4, requires_grad=True)
weight.sum().backward()
Adam([weight], lr=0.01, weight_decay=0.0001).step()
print(time.process_time() - start)
"""


def first_step(module: str) -> float:
    command = [sys.executable, "-c", FIRST_STEP.format(module=module)]
    return float(subprocess.run(command, check=True, capture_output=True).stdout)


def adam() -> Iterator[Row]:
    times = first_step("torch.optim"), first_step("sdgnn.training.adam")
    yield Row("Adam, a job's first step", *times, 2, "baseline: `torch.optim.Adam`")
    weights = [torch.ones(32, 32, requires_grad=True) for _ in range(8)]
    gradient = torch.ones(32, 32)

    def steps(step: Callable[[], object]) -> None:
        for _ in range(1000):
            for weight in weights:
                weight.grad = gradient
            step()

    both = torch.optim.Adam(weights, 0.01, weight_decay=1e-4, fused=True), Adam(weights, 0.01, 1e-4)
    times = (cpu_seconds(partial(steps, optimiser.step)) for optimiser in both)
    yield Row("Adam, 1,000 steps of 8 small weights", *times, 1, "baseline: the same, fused")


def kd_tree(size: int) -> Row:
    x = np.random.default_rng(0).standard_normal((size, 64), np.float32).clip(0)
    x[::4] = x[:40:4][np.arange(len(x[::4])) % 10]  # ten clusters among the noise
    hub = Neighbours(np.array([0, size]), frozen(np.arange(size, dtype=np.uint32)))
    ours, stock = partial(density_clusters, rows(x), hub, 0.1, 3), DBSCAN(0.1, min_samples=3)
    if not np.array_equal(ours(), stock.fit_predict(x)):
        raise AssertionError("the clusters differ from scikit-learn's")
    baseline = min(
        cpu_seconds(partial(stock.set_params(algorithm=algorithm).fit, x))
        for algorithm in ("brute", "kd_tree")
    )
    note = "synthetic, 64 columns; baseline: scikit-learn's faster of brute force and k-d tree"
    return Row(f"DBSCAN of a hub's {size:,} neighbours", baseline, cpu_seconds(ours), 2, note)


def one_dnn() -> Row:
    x, weight = torch.randn(4096, 768), torch.randn(768, 768)
    times = (
        cpu_seconds(partial(each, x, weight), 9) for each in (torch.nn.functional.linear, linear)
    )
    capability = torch.backends.cpu.get_cpu_capability()
    note = f"baseline: torch's default product; {capability} here, and the gain needs AVX512"
    return Row("oneDNN, 4,096 × 768 × 768", *times, 1 if capability == "AVX512" else None, note)


def run(data: Path) -> Iterator[Row]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield from adam()
        yield from map(kd_tree, (1000, 20_000))
        yield one_dnn()
