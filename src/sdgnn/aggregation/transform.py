"""SDGNN as a PyTorch Geometric transform."""

from dataclasses import asdict
from typing import Any

import torch
from torch_geometric.data import Data
from torch_geometric.transforms import BaseTransform
from torch_geometric.utils import to_edge_index

from sdgnn.aggregation.api import embed
from sdgnn.aggregation.options import Options
from sdgnn.errors import SdgnnError
from sdgnn.graphs.arrays import is_tensor
from sdgnn.graphs.sparse_checks import require_well_formed


def _edges_of(adjacency: Any) -> Any:
    if is_tensor(adjacency) and adjacency.layout != torch.strided:
        require_well_formed(adjacency.detach().cpu(), "data.adj_t")
    return to_edge_index(adjacency)[0]


class SDGNN(BaseTransform):
    """Replace `data.x` by its SDGNN embedding, in a shallow copy of `data`.

    The arguments are those of `sdgnn.embed` after `edge_index`. Edge weights are ignored.
    """

    def __init__(self, strategy: str = "dgs0", *arguments: Any, **options: Any) -> None:
        self.options = Options(strategy, *arguments, **options)

    def forward(self, data: Data) -> Data:
        if not isinstance(data, Data):
            raise SdgnnError(f"SDGNN needs a homogeneous Data graph; got {type(data).__name__}.")
        if data.x is None:
            raise SdgnnError("SDGNN needs node features, but data.x is missing.")
        if data.edge_index is None and "adj_t" not in data:
            raise SdgnnError("SDGNN needs edges, but data.edge_index is missing.")
        edges = _edges_of(data.adj_t) if data.edge_index is None else data.edge_index
        data.x = embed(data.x, edges, **asdict(self.options))
        return data

    def __repr__(self) -> str:
        # PyG compares this text to notice that a processed dataset's pre_transform has changed.
        return f"SDGNN({', '.join(f'{k}={v!r}' for k, v in self.options.used().items())})"
