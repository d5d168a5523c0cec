"""The element-wise maximum over the rows that a sparse pattern lists."""

from typing import Any

import torch
from torch import Tensor

from sdgnn.ops import kernels
from sdgnn.ops.intrinsics import lanes_of
from sdgnn.ops.operators import Pattern, array

_LANES = 8  # columns compared at once


def winners(pattern: Pattern, x: Tensor) -> Tensor:
    """For each row of `pattern` (none empty) and each column, the first row of `x` that is largest.

    `take(x, winners(pattern, x))` is the maximum.
    """
    x = x.detach()
    if not x.is_cpu:
        return portable_winners(pattern, x)
    missing = -x.shape[1] % _LANES
    padded = torch.nn.functional.pad(x, (0, missing)) if missing else x
    found = kernels.winners(
        *map(array, (pattern.indptr, pattern.indices, padded)), lanes_of(_LANES)
    )
    return torch.from_numpy(found[:, : x.shape[1]])


def take(x: Tensor, rows: Tensor) -> Tensor:
    """`x[rows[i, k], k]`."""
    return _Take.apply(x, rows) if x.is_cpu else x.gather(0, rows.long())


def portable_winners(pattern: Pattern, x: Tensor) -> Tensor:
    """`winners` for any device."""
    return torch.embedding_bag(x, pattern.indices, pattern.indptr[:-1], mode=2)[3].int()


class _Take(torch.autograd.Function):
    """`gather` for CPU, where torch's is several times slower than a plain loop."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, rows: Tensor) -> Tensor:
        ctx.length, ctx.rows = len(x), rows
        return torch.from_numpy(kernels.gather(array(x), array(rows)))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(kernels.scatter(array(grad), array(ctx.rows), ctx.length)), None
