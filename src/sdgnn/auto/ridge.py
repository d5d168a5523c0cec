"""Kernel ridge regression by conjugate gradients, which needs products with the kernel alone."""

from collections.abc import Callable

import torch
from torch import Tensor

_ITERATIONS = 15


def ridge(
    kernel: Callable[[Tensor], Tensor], known: Tensor, targets: Tensor, penalties: list[float]
) -> tuple[Tensor, Tensor]:
    """Every node's fitted values, and the dual weights that the kernel turns into them.

    Both have the columns of `targets` once for each penalty.
    `known` is a column of 1 for the nodes whose rows of `targets` count, and otherwise 0.
    """
    centred = known * (targets - (known * targets).sum(0) / known.sum())
    penalty = targets.new_tensor(penalties).repeat_interleave(targets.shape[1])
    residual = direction = centred.repeat(1, len(penalties))
    fitted, size = torch.zeros_like(residual), residual.square().sum(0)
    dual = torch.zeros_like(residual)
    for _ in range(_ITERATIONS):
        spread = kernel(direction)
        change = known * spread + penalty * direction
        step = size / ((direction * change).sum(0) + 1e-20)
        fitted, residual = fitted + step * spread, residual - step * change
        dual.addcmul_(step, direction)
        size, before = residual.square().sum(0), size
        direction = residual + size / (before + 1e-20) * direction
    return fitted, dual
