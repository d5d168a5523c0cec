"""GIN (Xu et al., 2019): sum aggregation with ε = 0, and a linear classifier."""

from torch import Tensor, nn

from sdgnn.models.base import Inputs, Model, sizes
from sdgnn.models.convs import GINConv
from sdgnn.models.linear import Linear
from sdgnn.ops.products import Input


class GIN(Model):
    def build(self, data: Inputs, hidden: int, depth: int) -> None:
        self.convs = nn.ModuleList(
            GINConv(nn.Sequential(Linear(*size), nn.ReLU(inplace=True), Linear(hidden, hidden)))
            for size in sizes(data, hidden, depth, hidden)
        )
        self.output = Linear(hidden, data.num_classes)

    def forward(self, data: Inputs, rows: Tensor) -> Tensor:
        h: Input = data.x
        for conv in self.convs[:-1]:
            h = self.drop(conv((h, None), data.looped).relu_())
        last = self.convs[-1]((h, None), data.looped).index_select(0, rows)
        return self.output(self.drop(last.relu_()))
