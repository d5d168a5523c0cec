"""From edge list to classifier at the size of the SDGNN paper's PubMed graph, on synthetic data.

    python -m benchmarks.paper_size FOLDER [NODES]

FOLDER needs 44 GB for the features and the embedding, and keeps them.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import sdgnn
from benchmarks.measure import peak_gib
from benchmarks.scale import FULL_NODES, FULL_WIDTH, fill_features, heavy_tailed
from sdgnn.aggregation.store import load_embedding
from sdgnn.aggregation.write import write_embedding


@contextmanager
def timed(step: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = peak_gib()
    print(f"{step:28}{wall:7.0f} s{cpu:7.0f} CPU s{peak:6.1f} GiB at most so far", flush=True)


def write_features(file: Path, size: int) -> np.ndarray:
    """Returns the labels."""
    x = np.lib.format.open_memmap(file, "w+", np.float32, (size, FULL_WIDTH))
    y = fill_features(x)
    x.flush()
    return y


def measure(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    edges, y = heavy_tailed(size), write_features(folder / "x.npy", size)
    with timed("components"):
        components = sdgnn.components(edges, size)
    del edges
    with timed("dgs0, to a stored embedding"):
        write_embedding(np.load(folder / "x.npy", mmap_mode="r"), components, folder)
    with timed("verifying it"):
        embedding = load_embedding(folder)
    with timed("one fit, every node scored"):
        runs = sdgnn.evaluate(embedding, y, ratios=[0.05], repeats=1, device="cpu")
    print(runs[["accuracy", "epochs"]].to_string(index=False))


if __name__ == "__main__":
    measure(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else FULL_NODES)
