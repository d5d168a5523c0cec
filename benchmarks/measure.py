"""What every benchmark shares: the row that it reports and how it measures a call."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Row:
    """One comparison: `baseline / ours` is the speed-up, which should reach `target`."""

    what: str
    baseline: float
    ours: float
    target: float | None = None
    note: str = ""


def seconds(
    call: Callable[[], object],
    repeats: int = 3,
    budget: float = 2.0,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The best time of up to `repeats` calls, stopping once `budget` seconds are spent."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def peak_gib() -> float:
    """This process's peak resident memory so far."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**30 if sys.platform == "darwin" else 2**20)


def _with_peak(case: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    return case(*arguments), peak_gib()


def isolated(case: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """A case's result, and its process's peak resident memory in GiB, mapped files included."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_with_peak, case, *arguments).result()
