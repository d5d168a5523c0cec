"""A product with trainable weights, whose left side may be sparse or not yet multiplied."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from sdgnn.ops.dense import linear
from sdgnn.ops.operators import Operator


@dataclass(frozen=True)
class DeferredProduct:
    """`operator @ x`, put off until a linear layer has made `x` narrow: S (X W), not (S X) W."""

    operator: Operator
    x: "Input"


Input = Tensor | Operator | DeferredProduct


def matmul(x: Input, weight: Tensor) -> Tensor:
    if isinstance(x, DeferredProduct):
        return x.operator @ matmul(x.x, weight)
    if isinstance(x, Tensor) and x.is_cpu and x.ndim == 2 and len(x) * weight.numel() >= 2**19:
        return _Matmul.apply(x, weight)
    return x @ weight


class _Matmul(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return linear(x, weight.T)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, weight = ctx.saved_tensors
        # oneDNN copies a transposed first operand, which pays only beside a wider second one.
        inputs, outputs = weight.shape
        if max(inputs, outputs) < 64:
            of_weight = x.T @ grad
        else:
            of_weight = linear(grad.T, x.T).T if outputs <= inputs else linear(x.T, grad.T)
        return linear(grad, weight), of_weight
