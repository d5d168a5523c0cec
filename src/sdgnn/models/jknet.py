"""JK-Net (Xu et al., 2018): GCN layers whose outputs are concatenated."""

import torch
from torch import Tensor, nn

from sdgnn.models.base import Inputs, Model, sizes
from sdgnn.models.convs import GCNConv
from sdgnn.models.linear import Linear
from sdgnn.ops.products import Input


class JKNet(Model):
    def build(self, data: Inputs, hidden: int, depth: int) -> None:
        self.convs = nn.ModuleList(
            GCNConv(*size, normalize=False) for size in sizes(data, hidden, depth, hidden)
        )
        self.output = Linear(depth * hidden, data.num_classes)

    def forward(self, data: Inputs, rows: Tensor) -> Tensor:
        h: Input = data.x
        layers = []
        for conv in self.convs:
            h = self.drop(conv(h, data.normalised).relu_())
            layers.append(h.index_select(0, rows))
        return self.output(torch.cat(layers, dim=1))
