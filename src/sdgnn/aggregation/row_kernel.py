"""Run a kernel over blocks of rows, on plain threads.

Kernels release the GIL and allocate nothing. Between calls the threads sleep, where numba's own
would spin and compete with torch's, and a process may fork afterwards.
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from tqdm import tqdm

from sdgnn.ops.compiler import BARE, kernel

BRIEF = 1 << 28  # operations that take well under a second


def threads() -> int:
    """NUMBA_NUM_THREADS, which defaults to the cores that the process may use."""
    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    """Kept, as starting threads costs a tenth of a small graph's time. A fork gets its own."""
    return ThreadPoolExecutor(size, "sdgnn")


def _kind(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_kind, value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.writeable, value.flags.c_contiguous
    return type(value)


def _blocks(indptr: np.ndarray, cost: int) -> list[tuple[int, int]]:
    """Row ranges of about equal work, a row weighing one more than its entries."""
    rows = len(indptr) - 1
    total = int(indptr[-1]) + rows
    count = min(total * cost >> 18, max(8 * threads(), total * cost >> 26))
    if count < 2:
        return [(0, rows)]
    weight = indptr.astype(np.int64) + np.arange(rows + 1)
    cuts = np.searchsorted(weight, np.arange(count + 1) * total // count).tolist()
    return [(start, stop) for start, stop in pairwise(cuts) if start < stop]


class RowKernel:
    """A compiled `function(start, stop, *arguments, *scratch)` that handles each row by itself.

    Its work is linear in a row's entries, so blocks are short and Ctrl-C is seen between them.
    """

    loading_seconds = 0.0  # spent so far by this process on compiling kernels or loading them

    def __init__(self, function: Callable[..., None]) -> None:
        self.name = function.__name__.strip("_").replace("_", " ")
        self.compiled = kernel(function, **BARE)
        self.loaded: set[Any] = set()

    def _load(self, arguments: tuple[Any, ...]) -> None:
        """Jobs that start together take turns: one compiles, and the others read its cache."""
        if (kind := _kind(arguments)) not in self.loaded:
            start = time.perf_counter()
            folder = self.compiled.stats.cache_path
            with FileLock(Path(folder, f"{self.name}.lock")) if folder else nullcontext():
                self.compiled(0, 0, *arguments)
            self.loaded.add(kind)
            RowKernel.loading_seconds += time.perf_counter() - start

    def __call__(
        self,
        indptr: np.ndarray,
        cost: int,
        *arguments: Any,
        scratch: Callable[[], tuple[Any, ...]] = tuple,
    ) -> None:
        """Run on every row of `indptr`, at roughly `cost` operations per entry.

        `scratch` makes one thread's working arrays.
        """
        self._run(indptr, cost, arguments, scratch, halt=None)

    def _run(
        self,
        indptr: np.ndarray,
        cost: int,
        arguments: tuple[Any, ...],
        scratch: Callable[[], tuple[Any, ...]],
        halt: np.ndarray | None,
    ) -> None:
        """With `halt`, this thread only waits for the others, and sets it if it is interrupted."""
        first = (*arguments, *scratch())
        self._load(first)
        blocks = _blocks(indptr, cost)
        if len(blocks) == 1 and halt is None:
            self.compiled(*blocks[0], *first)
            return
        waiting = iter(blocks)
        brief = int(indptr[-1]) * cost < BRIEF
        bar = None if brief else tqdm(None, self.name, len(blocks), False, disable=None, delay=1)

        def work(arguments: tuple[Any, ...]) -> None:
            for block in waiting:
                self.compiled(*block, *arguments)
                if bar is not None:
                    bar.update()

        pool, extra, others = _pool(os.getpid(), threads()), min(threads(), len(blocks)) - 1, []
        with nullcontext() if bar is None else bar:
            try:
                for _ in range(extra):
                    others.append(pool.submit(work, (*arguments, *scratch())))
                if halt is None:
                    work(first)
                else:
                    others.append(pool.submit(work, first))
                    wait(others)
            finally:
                blocks.clear()  # after an interrupt, the other threads take no further block
                if halt is not None:
                    halt[0] = True
                others = [other for other in others if not other.cancel()]
                wait(others)
        for other in others:
            other.result()


class HaltingKernel(RowKernel):
    """A `function(start, stop, halt, ...)` whose work may grow with the squares of the degrees.

    One block, or one hub, may then take minutes, so it must return soon once `is_set(halt)`.
    """

    def __call__(
        self,
        indptr: np.ndarray,
        cost: int,
        *arguments: Any,
        scratch: Callable[[], tuple[Any, ...]] = tuple,
    ) -> None:
        halt, degrees = np.zeros(1, np.uint8), np.diff(indptr)
        brief = int(degrees @ degrees) * cost < BRIEF  # then waking a thread is not worth it
        self._run(indptr, cost, (halt, *arguments), scratch, None if brief else halt)


def stopwatch() -> Callable[[], float]:
    """A function that gives the seconds from now, less those spent on loading kernels."""
    start = time.perf_counter() - RowKernel.loading_seconds
    return lambda: time.perf_counter() - RowKernel.loading_seconds - start
