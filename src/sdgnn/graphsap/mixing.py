"""Every layer's weighted sum of all earlier states, in memory that grows with the depth alone.

The states are the rows of one matrix, so a layer's input is one vector-matrix product, and so is
a state's gradient. Plain autograd would run several operations for each of the L²/2 connections.
"""

from typing import Any

import torch
from torch import Tensor

from sdgnn.ops.dense import linear


class Mixer:
    """The k-th call takes some new states and returns `weights[k]` times all states so far."""

    def __init__(self, weights: Tensor) -> None:
        self._previous = weights
        self._shared = _Shared(weights.detach())

    def __call__(self, new: list[Tensor]) -> Tensor:
        # Chaining the calls makes autograd run them last to first, and the first returns the
        # gradient of `weights`.
        self._previous = _Mix.apply(self._shared, self._previous, *new)
        return self._previous


class _Shared:
    def __init__(self, weights: Tensor) -> None:
        self.weights = weights
        self.calls = self.filled = 0
        self.shape = torch.Size()
        self.states = self.grads = weights.new_empty(0)


class _Mix(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, shared: _Shared, previous: Tensor, *new: Tensor) -> Tensor:
        if not shared.calls:
            shared.shape = new[0].shape
            shared.states = new[0].new_empty(shared.weights.shape[1], new[0].numel())
        ctx.shared, ctx.call = shared, shared.calls
        ctx.new = slice(shared.filled, shared.filled + len(new))
        for row, state in zip(shared.states[ctx.new], new, strict=True):
            row.view(shared.shape).copy_(state)
        shared.calls, shared.filled = shared.calls + 1, ctx.new.stop
        mixed = shared.weights[ctx.call, : shared.filled] @ shared.states[: shared.filled]
        return mixed.view(shared.shape)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        shared, call = ctx.shared, ctx.call
        if call == shared.calls - 1:
            shared.grads = grad.new_empty(shared.calls, grad.numel())
        shared.grads[call].view(shared.shape).copy_(grad)
        new = shared.weights[call:, ctx.new].T @ shared.grads[call:]
        wanted = call == 0 and ctx.needs_input_grad[1]
        of_weights = linear(shared.grads, shared.states) if wanted else None
        return None, of_weights, *new.view(-1, *shared.shape)
