"""Share torch's threads out by whole fits, which scales better than splitting each product."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch
from tqdm import tqdm

from sdgnn.machine import available_memory
from sdgnn.training.runs import Fit
from sdgnn.training.splits import Split


def count_workers(device: torch.device, fits: int, bytes_each: int) -> int:
    """How many fits to run at once: one for each thread, in half of the free memory."""
    room = available_memory() // (2 * bytes_each)
    return max(1, min(torch.get_num_threads(), fits, room)) if device.type == "cpu" else 1


def fit_in_threads(fit: Callable[[Split], Fit], splits: Sequence[Split], workers: int) -> list[Fit]:
    """Each fit has one thread, so the results do not depend on `workers`."""
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
    try:
        # The last splits are the largest: start them first, so that the threads end together.
        started = [pool.submit(fit, split) for split in reversed(splits)]
        bar = tqdm(started, unit="fit", disable=None, delay=1, leave=False)
        return [each.result() for each in bar][::-1]
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
