"""TANGNN (E, Zhang, Xia and Xu, 2024): sampled neighbours beside attention over the top m nodes."""

import numpy as np
import torch
from torch import Tensor, nn

from sdgnn.models.base import Inputs, Model
from sdgnn.models.convs import SAGEConv
from sdgnn.models.linear import Linear
from sdgnn.ops.noise import generator
from sdgnn.ops.operators import Sparse
from sdgnn.ops.products import Input

_FIRST_CAP, _LATER_CAP = 5, 10


def sampled_mean(data: Inputs, cap: int, random: np.random.Generator) -> Sparse:
    """The mean over at most `cap` random neighbours of each node."""
    owner = np.repeat(np.arange(data.num_nodes), data.degree)
    shuffled = np.argsort(owner + random.random(len(owner)))
    kept = shuffled[np.arange(len(owner)) - data.adjacency.indptr[owner] < cap]
    weights = np.zeros(len(owner))
    weights[kept] = 1 / np.minimum(data.degree, cap)[owner[kept]]
    return Sparse(data.summed.pattern, torch.as_tensor(weights).to(data.summed.values))


def _fixed_samples(data: Inputs) -> dict[int, Sparse]:
    random = np.random.default_rng(0)
    return {cap: sampled_mean(data, cap, random) for cap in (_FIRST_CAP, _LATER_CAP)}


class TANGNNLayer(nn.Module):
    def __init__(self, inputs: int, hidden: int, top: int) -> None:
        super().__init__()
        self.top = top
        self.first, self.second = SAGEConv(inputs, hidden), SAGEConv(hidden, hidden)
        self.anchor = nn.Buffer(torch.randn(hidden))
        self.attention = nn.TransformerEncoderLayer(hidden, 1, 4 * hidden, dropout=0.0)
        # At full scale, the summary drowns the nodes' own signal before any is learned.
        nn.init.zeros_(self.attention.norm2.weight)

    def summary(self, z: Tensor) -> Tensor:
        """One vector for the whole graph, from the nodes most like the anchor."""
        likeness = torch.cosine_similarity(z.detach(), self.anchor[None])
        return self.attention(z.index_select(0, likeness.topk(min(self.top, len(z)))[1])).mean(0)


class TANGNN(Model):
    def build(self, data: Inputs, hidden: int, depth: int, top: int) -> None:
        data.cached(_fixed_samples)
        widths = [data.num_features, *[2 * hidden] * (depth - 1)]
        self.layers = nn.ModuleList(TANGNNLayer(width, hidden, top) for width in widths)
        self.output = nn.Sequential(
            Linear(2 * hidden, 2 * hidden), nn.ReLU(), Linear(2 * hidden, data.num_classes)
        )
        for module in self.modules():  # six linear maps in a row: keep the signal's variance
            if isinstance(module, Linear):
                nn.init.xavier_uniform_(module.weight, nn.init.calculate_gain("relu"))
                if module.bias is not None:
                    nn.init.zeros_(module.bias)

    def forward(self, data: Inputs, rows: Tensor) -> Tensor:
        x: Input = data.x
        layer: TANGNNLayer
        for i, layer in enumerate(self.layers):  # type: ignore[assignment]
            cap = _LATER_CAP if i else _FIRST_CAP
            if self.training:
                mean = sampled_mean(data, cap, generator())
            else:
                mean = data.cached(_fixed_samples)[cap]
            z = layer.second(self.drop(layer.first((x, x), mean).relu_()), mean).relu_()
            x = h = torch.cat([z, layer.summary(z).expand_as(z)], dim=1)
        return self.output(h.index_select(0, rows))
