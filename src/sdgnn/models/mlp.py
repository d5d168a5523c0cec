"""The SDGNN paper's classifier: linear, ReLU, dropout, linear. On raw features it is `mlp`."""

from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.utils.weak import WeakIdKeyDictionary

from sdgnn.models.base import Inputs, Model
from sdgnn.models.linear import Linear
from sdgnn.ops import backend
from sdgnn.ops.activation import activate
from sdgnn.ops.before_dropout import BeforeDropout, is_worthwhile
from sdgnn.ops.operators import Operator, density, to_operator
from sdgnn.ops.tiled import DENSE_ABOVE, Tiled

Block = Operator | BeforeDropout
_MOSTLY_ZERO = 0.15  # share of non-zeros below which it pays more to leave out the zeros


def _density(data: Inputs) -> float:
    return density(data.features)


def _for_tiling(data: Inputs) -> sparse.csr_array | None:
    """The features as CSR, if tiles are the fastest way to multiply them."""
    x = data.features
    if data.device.type not in backend.KERNEL_DEVICES or data.cached(_density) >= DENSE_ABOVE:
        return None
    if not isinstance(x, np.ndarray):
        return x if x.has_sorted_indices else x.sorted_indices()
    pieces = np.array_split(x, 1 + x.size // 2**24)  # converting takes 20 bytes for each entry
    return sparse.vstack([sparse.csr_array(piece) for piece in pieces], format="csr")


def _blocks(data: Inputs, rows: np.ndarray, parts: list[slice], rate: float) -> list[Block]:
    """The `rows` of each part of the features, for a product before dropout at this `rate`."""
    is_dense = isinstance(data.features, np.ndarray) and data.cached(_density) >= _MOSTLY_ZERO
    has_kernels = data.device.type in backend.KERNEL_DEVICES
    if is_dense and has_kernels and is_worthwhile(rate, len(rows), parts[0].stop):
        taken = data.features[rows]  # in one pass, as the features may be a file
        return [BeforeDropout(taken[:, part]) for part in parts]
    if (matrix := data.cached(_for_tiling)) is not None:
        return [Tiled(matrix, rows, part) for part in parts]
    taken = data.features[rows]
    return [to_operator(taken[:, part], data.device) for part in parts]


class MLP(Model):
    """The columns that an embedding repeats are multiplied once, by the sum of their weights.

    Each repeat keeps its own weights and its own Adam state, so this is the same model as one
    linear layer on the full concatenation.
    """

    per_node = replayable = True

    def build(self, data: Inputs, hidden: int, depth: int) -> None:
        data.cached(_for_tiling)
        self.columns = [slice(*ends) for ends in pairwise((0, *data.widths))]
        bound = sum(data.widths) ** -0.5
        self.blocks: Any = nn.ModuleList(
            nn.ParameterList(
                torch.empty(part.stop - part.start, hidden).uniform_(-bound, bound)
                for _ in data.widths[i:]
            )
            for i, part in enumerate(self.columns)
        )
        self.bias = nn.Parameter(torch.empty(hidden).uniform_(-bound, bound))
        self.output = Linear(hidden, data.num_classes)
        self._features = {training: WeakIdKeyDictionary() for training in (True, False)}

    def forward(self, data: Inputs, rows: Tensor) -> Tensor:
        mask, features = self.mask(), self._features[self.training]
        if rows not in features:
            features[rows] = _blocks(data, rows.cpu().numpy(), self.columns, mask.rate)
        weights = (reduce(torch.add, copies) for copies in self.blocks)
        *earlier, last = (
            x.times(weight, mask) if isinstance(x, BeforeDropout) else x @ weight
            for x, weight in zip(features[rows], weights, strict=True)
        )
        rest = reduce(torch.add, earlier) if earlier else None
        return self.output(activate(last, self.bias, rest, mask))
