"""Compute an embedding straight into its folder, so that a dense one need not fit in memory."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from sdgnn import storage
from sdgnn.aggregation.components import Components
from sdgnn.aggregation.layers import aggregate
from sdgnn.aggregation.memory import in_gib
from sdgnn.aggregation.options import Options
from sdgnn.aggregation.row_kernel import stopwatch, threads
from sdgnn.aggregation.store import DENSE, SPARSE, SUMMARY
from sdgnn.errors import SdgnnError
from sdgnn.graphs.arrays import to_features

MAP_FROM = 1 << 30  # bytes; a smaller dense embedding is computed in memory, then saved


def _mapped_file(path: Path, shape: tuple[int, int]) -> np.ndarray:
    size, free = 4 * shape[0] * shape[1], shutil.disk_usage(path.parent).free
    if size > free:
        raise SdgnnError(
            f"An embedding of {shape[0]:,} × {shape[1]:,} would need {in_gib(size)} of disk, but "
            f"{path.parent} has {in_gib(free)} free. Use fewer layers or features."
        )
    matrix = np.lib.format.open_memmap(path, "w+", np.float32, shape)
    if hasattr(os, "posix_fallocate"):  # a mapped write to a full disk would kill the process
        with path.open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
    return matrix


def write_embedding(x: Any, components: Components, folder: Path, **options: Any) -> None:
    """Aggregate with the `options` of `sdgnn.embed`, and store the result in `folder`."""
    x = to_features(x)
    (folder / SUMMARY).unlink(missing_ok=True)
    with ExitStack() as files:

        def allocate(shape: tuple[int, int]) -> np.ndarray:
            if 4 * shape[0] * shape[1] < MAP_FROM:
                return np.empty(shape, np.float32)
            return _mapped_file(files.enter_context(storage.atomic(folder / DENSE)), shape)

        clock = stopwatch()
        embedding = aggregate(x, components.adjacency, components, allocate, **options)
        seconds = clock() + components.seconds
    z = embedding.matrix
    if isinstance(z, np.ndarray):
        if not isinstance(z, np.memmap):
            with storage.atomic(folder / DENSE) as partial:
                np.save(partial, z)
        stored = {"layout": "dense", "sha256": storage.sha256(folder / DENSE)}
    else:
        stored = {"layout": "sparse"}
        storage.write_arrays(folder / SPARSE, data=z.data, indices=z.indices, indptr=z.indptr)
    summary = {
        "shape": z.shape,
        "widths": embedding.widths,
        "settings": Options(**options).used(),
        "seconds": seconds,
        "threads": threads(),
    }
    (folder / (SPARSE if isinstance(z, np.ndarray) else DENSE)).unlink(missing_ok=True)
    storage.write_json(folder / SUMMARY, summary | stored)
