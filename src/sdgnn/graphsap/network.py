"""GraphSAP's network (Eqs. 4 to 8), with mixed connections for the search or fixed ones after."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from sdgnn.graphsap.architecture import OPERATIONS, Architecture
from sdgnn.graphsap.mixing import Mixer
from sdgnn.models.base import Inputs, Model
from sdgnn.models.linear import Linear
from sdgnn.ops.attention import Attention
from sdgnn.ops.noise import keep_scale
from sdgnn.ops.pooling import take, winners
from sdgnn.ops.products import matmul

T = TypeVar("T")


@torch.no_grad()
def _ratio_of_norms(state: Tensor, maximum: Tensor) -> Tensor:
    return state.norm() / maximum.norm().clamp(min=torch.finfo(state.dtype).tiny)


class Network(Model):
    """Identity-mapped layers, each fed by a weighted mean of earlier layers and their maxima.

    Args:
        numbers: each layer's j, which sets its β = log(λ/j + 1).
        connections: the weights of (identity, max) from each of H0, H1, ... (axis 1) into each
            layer and, last, the readout (axis 0). A zero here is a connection that never exists.
        layer: `gcn` propagates by S, `gat` by attention.
    """

    def __init__(
        self,
        data: Inputs,
        hidden: int,
        dropout: float,
        numbers: list[int],
        connections: Tensor,
        layer: str,
        lam: float,
    ) -> None:
        self._betas = [math.log(lam / j + 1) for j in numbers]
        self._attends = layer == "gat"
        self._mixed = connections[:-1].any(0).tolist()
        self._read = connections[-1].bool().tolist()
        self._tape: list[Any] | None = None
        self._position = 0
        super().__init__(data, hidden, dropout, len(numbers))
        self.connections = nn.Buffer(connections)
        self.used = nn.Buffer(connections[:-1].any(0).flatten().nonzero()[:, 0])

    def build(self, data: Inputs, hidden: int, depth: int) -> None:
        self.input = Linear(data.num_features, hidden)
        bound = (3 / hidden) ** 0.5  # Glorot
        self.weights = nn.Parameter(torch.empty(depth, hidden, hidden).uniform_(-bound, bound))
        self.betas = nn.Buffer(torch.tensor(self._betas).view(-1, 1, 1))
        self.attentions = nn.ModuleList(Attention(hidden, 0) for _ in range(depth * self._attends))
        self.output = Linear(sum(map(any, self._read)) * hidden, data.num_classes)

    @classmethod
    def of(
        cls,
        architecture: Architecture,
        data: Inputs,
        hidden: int,
        dropout: float,
        layer: str,
        lam: float,
    ) -> "Network":
        numbers = list(architecture.layers)
        connections = torch.zeros(len(numbers) + 1, len(numbers) + 1, 2)
        for row, inputs in enumerate([*architecture.layers.values(), architecture.readout]):
            for i, operation in inputs.items():
                connections[row, [0, *numbers].index(i), OPERATIONS.index(operation)] = 1
        return cls(data, hidden, dropout, numbers, connections, layer, lam)

    @contextmanager
    def replaying(self, tape: list[Any]) -> Iterator[None]:
        """Record in an empty `tape`, or else reuse, the dropout masks, gates, maxima and scales.

        Passes that share a tape lie on one smooth piece of the loss.
        """
        self._tape, self._position = tape, 0
        try:
            yield
        finally:
            self._tape = None

    def _choice(self, make: Callable[[], T]) -> T:
        if self._tape is None:
            return make()
        if self._position == len(self._tape):
            self._tape.append(make())
        self._position += 1
        return self._tape[self._position - 1]

    def drop(self, x: Tensor) -> Tensor:
        active = self.training and self.rate
        return x * self._choice(lambda: keep_scale(x, self.rate)) if active else x

    def _relu(self, x: Tensor) -> Tensor:
        if self._tape is None:
            return x.relu()
        return x * self._choice(lambda: x.detach().sign().relu_())

    def _maximum(self, data: Inputs, h: Tensor) -> Tensor:
        """Each neighbourhood's maximum, scaled to the norm of `h` so that chains do not grow."""
        maximum = take(h, self._choice(lambda: winners(data.looped.pattern, h)))
        return maximum * self._choice(lambda: _ratio_of_norms(h, maximum))

    def forward(self, data: Inputs, rows: Tensor, connections: Tensor | None = None) -> Tensor:
        """`connections` replaces the stored weights, and must be zero wherever those are."""
        weights = self.connections if connections is None else connections
        into_layers = weights[:-1].flatten(1).index_select(1, self.used)
        mix = Mixer(into_layers / into_layers.sum(1, keepdim=True))
        identity = torch.eye(self.weights.shape[1], device=rows.device)
        maps = torch.lerp(identity.to(self.weights), self.weights, self.betas).unbind()
        shares = weights[-1].flatten().unbind()

        h = self._relu(self.input(self._choice(lambda: data.x.dropout(self.rate, self.training))))
        read = []
        for i, (mixed, is_read) in enumerate(zip(self._mixed, self._read, strict=True)):
            states = [h, self._maximum(data, h)] if mixed[1] or is_read[1] else [h]
            parts = [s.index_select(0, rows) for op, s in enumerate(states) if is_read[op]]
            if len(parts) == 2:
                parts = [torch.addcmul(shares[2 * i] * parts[0], shares[2 * i + 1], parts[1])]
            read += parts
            if i < len(maps):
                h = matmul(self.drop(mix([s for op, s in enumerate(states) if mixed[op]])), maps[i])
                if self._attends:
                    h = self._relu(self.attentions[i](data.looped.pattern, h))
                else:
                    h = self._relu(data.normalised @ h)
        return self.output(self.drop(torch.cat(read, dim=1)))
