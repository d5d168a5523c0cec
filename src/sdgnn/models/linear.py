"""The linear layer of every model, which also takes sparse and not yet multiplied input."""

from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from sdgnn.ops.products import Input, matmul

M = TypeVar("M", bound=nn.Module)


class Linear(nn.Module):
    """`nn.Linear`, with the weight stored inputs × outputs, the order that sparse rows read."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(outputs).uniform_(-bound, bound)) if bias else None

    def forward(self, x: Input) -> Tensor:
        out = matmul(x, self.weight)
        return out if self.bias is None else out + self.bias


def replace_linear_maps(layer: M) -> M:
    """Replace the linear maps of a PyG layer by `Linear`, keeping their initial values."""
    for name, child in list(layer.named_children()):
        if name.startswith("lin"):
            weight: Any = child.weight
            ours = Linear(1, 1)
            ours.weight = nn.Parameter(weight.detach().T.contiguous())
            ours.bias = child.bias  # type: ignore[assignment]
            setattr(layer, name, ours)
    return layer
