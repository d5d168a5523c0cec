"""PyG's layers, propagating by one sparse product in place of a message for each edge.

Each takes an `Operator` where PyG takes `edge_index`.
"""

from typing import Any

from torch import Tensor
from torch_geometric import nn as pyg

from sdgnn.models.linear import replace_linear_maps
from sdgnn.ops.operators import Operator
from sdgnn.ops.products import DeferredProduct


def _now(self: Any, operator: Operator, x: Tensor, **_: Any) -> Tensor:
    return operator @ x


def _after_projection(self: Any, operator: Operator, x: Any, **_: Any) -> DeferredProduct:
    return DeferredProduct(operator, x[0] if isinstance(x, tuple) else x)


class _WithOurLinearMaps:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        replace_linear_maps(self)  # type: ignore[type-var]


class GCNConv(_WithOurLinearMaps, pyg.GCNConv):
    propagate = _now


class GCN2Conv(pyg.GCN2Conv):
    propagate = _now


class SGConv(_WithOurLinearMaps, pyg.SGConv):
    propagate = _after_projection


class SAGEConv(_WithOurLinearMaps, pyg.SAGEConv):
    """Call with `(x, x)`."""

    propagate = _after_projection


class GraphConv(_WithOurLinearMaps, pyg.GraphConv):
    propagate = _after_projection


class GINConv(pyg.GINConv):
    """Call with `(x, None)` and A + I, which is ε = 0."""

    propagate = _after_projection
