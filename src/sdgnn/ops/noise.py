"""Random bits that are the same on every device, and the dropout masks made of them.

A draw is one odd 32-bit key. The bits of entry (i, j) are key × row[i] × column[j] modulo 2³²,
where `row` and `column` are fixed tables of random odd numbers. That is multiply-shift hashing: an
entry's bits are uniform, and independent from draw to draw. A kernel gets them by one
multiplication, so no mask is stored, and a matrix gets the same mask whether dense or sparse.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor

Key = int | Tensor  # a tensor while a CUDA graph is recorded, so that each replay has its own
Keys = Callable[[], Key]
_CPU = torch.device("cpu")
_LEAST = -(2**31)


def _from_torch() -> int:
    return int(torch.randint(_LEAST, -_LEAST, ())) | 1


_SOURCE: ContextVar[Keys] = ContextVar("source", default=_from_torch)


def current_keys() -> Keys:
    return _SOURCE.get()


def draw_key() -> Key:
    return current_keys()()


@contextmanager
def keys_from(source: Keys) -> Iterator[None]:
    """In this block and thread, each draw's key is `source()`."""
    before = _SOURCE.set(source)
    try:
        yield
    finally:
        _SOURCE.reset(before)


@contextmanager
def seeded_noise(seed: int) -> Iterator[random.Random]:
    """In this block and thread, the draws follow from `seed`, and not from torch's generator."""
    stream = random.Random(int(seed))
    with keys_from(lambda: _LEAST + stream.getrandbits(32) | 1):
        yield stream


@cache
def _table(axis: int, size: int, device: torch.device) -> Tensor:
    words = np.random.PCG64(axis).random_raw(size // 2).view(np.int32)
    return torch.from_numpy(words | 1).to(device)


def factors(axis: int, length: int, device: torch.device = _CPU) -> Tensor:
    """The first `length` numbers of the table for rows (axis 0) or columns (axis 1)."""
    return _table(axis, max(4096, 1 << (length - 1).bit_length()), device)[:length]


@cache
def factor_array(axis: int, length: int) -> np.ndarray:
    """`factors` for a kernel, as a matrix of one row."""
    return factors(axis, length).numpy()[None]


KernelMask = tuple[np.ndarray, np.ndarray, int, int, float]


@dataclass(frozen=True)
class Mask:
    """One draw of dropout, for a matrix of any shape. Without a rate, it keeps everything."""

    rate: float = 0.0
    key: Key = 1

    @classmethod
    def draw(cls, rate: float, training: bool = True) -> "Mask":
        return cls(rate, draw_key()) if training and rate else KEEP_ALL

    @property
    def threshold(self) -> int:
        """An entry stays if its bits, as a signed number, are at least this."""
        return _LEAST + int(self.rate * 2**32)

    @property
    def scale(self) -> float:
        return 1 / (1 - self.rate)

    def multipliers(self, bits: Tensor) -> Tensor:
        """0 for each dropped entry, and `scale` for the others."""
        return (bits >= self.threshold) * self.scale

    def apply(self, x: Tensor) -> Tensor:
        """The portable form, for a matrix."""
        if not self.rate:
            return x
        rows, columns = (factors(axis, length, x.device) for axis, length in enumerate(x.shape))
        return x * self.multipliers(rows[:, None] * (columns * self.key))

    def for_kernel(self, rows: int, columns: int) -> KernelMask:
        tables = factor_array(0, rows), factor_array(1, columns)
        return *tables, int(self.key), self.threshold, self.scale


KEEP_ALL = Mask()
