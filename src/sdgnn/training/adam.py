"""torch's fused Adam without `torch.optim.Adam`, which spends a second importing a compiler.

torch does not document the function. tests/training/test_adam.py fails when it changes.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    """`lr` may be changed between steps."""

    def __init__(self, parameters: Sequence[Tensor], lr: float, weight_decay: float) -> None:
        self.lr, self._weight_decay = lr, weight_decay
        self._state = [
            (p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros((), dtype=torch.float32))
            for p in parameters
        ]

    def tensors(self) -> list[Tensor]:
        """The moments and the step counts."""
        return [tensor for _, *own in self._state for tensor in own]

    @torch.no_grad()
    def step(self) -> None:
        """Move the parameters that have a gradient, and clear it."""
        found = [(p, p.grad, *rest) for p, *rest in self._state if p.grad is not None]
        parameters, grads, means, squares, steps = map(list, zip(*found, strict=True))
        adam(
            parameters,
            grads,
            means,
            squares,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.lr,
            weight_decay=self._weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for parameter in parameters:
            parameter.grad = None
