"""GAT (Veličković et al., 2018): heads side by side, but averaged in the last layer."""

import torch
from torch import Tensor, nn

from sdgnn.models.base import Inputs, Model, sizes
from sdgnn.models.linear import Linear
from sdgnn.ops.attention import Attention
from sdgnn.ops.products import Input


class GAT(Model):
    def build(self, data: Inputs, hidden: int, depth: int, heads: int) -> None:
        self.heads = heads
        shapes = sizes(data, hidden, depth, heads * data.num_classes)
        self.linears = nn.ModuleList(Linear(*shape, bias=False) for shape in shapes)
        for weight in self.linears.parameters():
            nn.init.xavier_uniform_(weight)
        self.attentions = nn.ModuleList(Attention(width, self.rate, heads) for _, width in shapes)
        widths = [*[hidden] * (depth - 1), data.num_classes]
        self.biases = nn.ParameterList(torch.zeros(width) for width in widths)

    def forward(self, data: Inputs, rows: Tensor) -> Tensor:
        x: Input = data.x
        for i, (linear, attention) in enumerate(zip(self.linears, self.attentions, strict=True)):
            h = attention(data.looped.pattern, linear(x))
            if i < len(self.linears) - 1:
                x = self.drop(nn.functional.elu(h + self.biases[i]))
        return h.index_select(0, rows).unflatten(1, (-1, self.heads)).mean(2) + self.biases[-1]
