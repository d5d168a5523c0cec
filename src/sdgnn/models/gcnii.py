"""GCNII (Chen et al., 2020). `theta` is its authors' λ, as in PyG."""

from torch import Tensor, nn

from sdgnn.models.base import Inputs, Model
from sdgnn.models.convs import GCN2Conv
from sdgnn.models.linear import Linear


class GCNII(Model):
    def build(self, data: Inputs, hidden: int, depth: int, alpha: float, theta: float) -> None:
        self.input = Linear(data.num_features, hidden)
        self.convs = nn.ModuleList(
            GCN2Conv(hidden, alpha=alpha, theta=theta, layer=layer, normalize=False)
            for layer in range(1, depth + 1)
        )
        self.output = Linear(hidden, data.num_classes)

    def forward(self, data: Inputs, rows: Tensor) -> Tensor:
        h = first = self.input(data.x.dropout(self.rate, self.training)).relu_()
        for conv in self.convs:
            h = conv(self.drop(h), first, data.normalised).relu_()
        return self.output(self.drop(h.index_select(0, rows)))
