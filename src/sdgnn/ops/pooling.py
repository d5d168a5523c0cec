"""The element-wise maximum over the rows that a sparse pattern lists."""

from typing import Any

import torch
from torch import Tensor

from sdgnn.ops import kernels
from sdgnn.ops.intrinsics import lanes_of
from sdgnn.ops.operators import Pattern, array, batch_as_columns

_LANES = 8  # columns compared at once


def winners(pattern: Pattern, x: Tensor) -> Tensor:
    """For each row of `pattern` (none empty) and each column, the first row of `x` that is largest.

    `take(x, winners(pattern, x))` is the maximum.
    """
    return _Winners.apply(pattern, x.detach())


def take(x: Tensor, rows: Tensor) -> Tensor:
    """`x[rows[i, k], k]`."""
    return _Take.apply(x, rows) if x.is_cpu else x.gather(0, rows.long())


def portable_winners(pattern: Pattern, x: Tensor) -> Tensor:
    """`winners` for any device."""
    return torch.embedding_bag(x, pattern.indices, pattern.indptr[:-1], mode=2)[3].int()


class _Winners(torch.autograd.Function):
    @staticmethod
    def forward(pattern: Pattern, x: Tensor) -> Tensor:
        if not x.is_cpu:
            return portable_winners(pattern, x)
        missing = -x.shape[1] % _LANES
        padded = torch.nn.functional.pad(x, (0, missing)) if missing else x
        found = kernels.winners(
            *map(array, (pattern.indptr, pattern.indices, padded)), lanes_of(_LANES)
        )
        return torch.from_numpy(found[:, : x.shape[1]])

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.mark_non_differentiable(output)

    @staticmethod
    def vmap(info: Any, dims: Any, pattern: Pattern, x: Tensor) -> tuple[Tensor, int]:
        return batch_as_columns(lambda wide: winners(pattern, wide), x, dims[1])


class _Take(torch.autograd.Function):
    """`gather` for CPU, where torch's is several times slower than a plain loop."""

    @staticmethod
    def forward(x: Tensor, rows: Tensor) -> Tensor:
        return torch.from_numpy(kernels.gather(array(x), array(rows)))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
        ctx.length, ctx.rows = len(inputs[0]), inputs[1]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(kernels.scatter(array(grad), array(ctx.rows), ctx.length)), None

    @staticmethod
    def vmap(info: Any, dims: Any, x: Tensor, rows: Tensor) -> tuple[Tensor, int]:
        return torch.vmap(lambda x, rows: x.gather(0, rows.long()), dims)(x, rows), 0
