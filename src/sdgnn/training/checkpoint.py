"""Where an unfinished fit or search is kept, so that a later job goes on with it, bit for bit."""

import math
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sdgnn import storage
from sdgnn.errors import SdgnnError

if TYPE_CHECKING:
    from torch import Tensor

SAVE_EVERY = 120  # seconds


class OutOfTime(Exception):
    """The job's time is up, and its work is in the checkpoint."""


@dataclass(frozen=True)
class Progress:
    """All that one step of training leaves to the next. Each history has a row for each step."""

    tensors: Sequence["Tensor"]
    noise: random.Random
    histories: Sequence[list[Any]]

    def arrays(self) -> dict[str, np.ndarray]:
        found = {f"tensor_{n}": each.numpy(force=True) for n, each in enumerate(self.tensors)}
        found |= {f"history_{n}": np.array(rows) for n, rows in enumerate(self.histories)}
        return found | {"noise": np.array(self.noise.getstate()[1])}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        for n, tensor in enumerate(self.tensors):
            tensor.detach().copy_(tensor.new_tensor(arrays[f"tensor_{n}"]))
        for n, rows in enumerate(self.histories):
            rows[:] = arrays[f"history_{n}"]
        version, _, gauss = self.noise.getstate()
        self.noise.setstate((version, tuple(arrays["noise"].tolist()), gauss))


class Checkpoint:
    """Without a `file`, nothing is kept. `deadline` is a reading of `time.monotonic`.

    Attributes:
        earlier_seconds, earlier_cpu_seconds: what earlier jobs spent on the steps taken over.
    """

    def __init__(self, file: Path | None = None, deadline: float = math.inf) -> None:
        self._file, self._deadline = file, deadline
        self.earlier_seconds = self.earlier_cpu_seconds = 0.0

    @classmethod
    def beside(cls, result: Path, deadline: float = math.inf) -> "Checkpoint":
        """The checkpoint of the work that will be stored as `result`."""
        return cls(result.with_stem(f"{result.stem}-unfinished"), deadline)

    def steps(self, most: int, progress: Progress) -> Iterator[int]:
        """The numbers, from 1, of the steps still to take. `progress` is saved between them."""
        if self._file is None:
            yield from range(1, most + 1)
            return
        self._resume(self._file, progress)
        began = saved = time.monotonic()
        cpu_began = time.process_time()
        for step in range(len(progress.histories[0]) + 1, most + 1):
            yield step
            now = time.monotonic()
            if step < most and now >= min(saved + SAVE_EVERY, self._deadline):
                storage.write_arrays(
                    self._file,
                    seconds=self.earlier_seconds + now - began,
                    cpu_seconds=self.earlier_cpu_seconds + time.process_time() - cpu_began,
                    **progress.arrays(),
                )
                saved = time.monotonic()
                if now >= self._deadline:
                    raise OutOfTime

    def _resume(self, file: Path, progress: Progress) -> None:
        try:
            arrays = storage.read_arrays(file)
        except (FileNotFoundError, SdgnnError):
            return
        progress.restore(arrays)
        self.earlier_seconds = float(arrays["seconds"])
        self.earlier_cpu_seconds = float(arrays["cpu_seconds"])

    def discard(self) -> None:
        if self._file:
            self._file.unlink(missing_ok=True)


NOT_KEPT = Checkpoint()


def deadline_in(seconds: int) -> float:
    """No deadline for 0 seconds."""
    return time.monotonic() + seconds if seconds else math.inf
