"""What `auto`'s candidates see of a graph. It is computed once for all splits, without labels."""

from typing import NamedTuple

import torch
from torch import Tensor

from sdgnn.aggregation.embedding import Embedding
from sdgnn.aggregation.layers import aggregate
from sdgnn.auto.features import scalings, summary
from sdgnn.device import resolve
from sdgnn.graphs.graph import Matrix
from sdgnn.models.base import Inputs
from sdgnn.ops.operators import to_operator
from sdgnn.training.neighbourhoods import components_of
from sdgnn.training.problem import Problem
from sdgnn.training.runs import State

_RESTART, _HOPS = 0.15, 6


class Kernel(NamedTuple):
    """own · X Xᵀ + smoothed · S X Xᵀ S + edges · S S, for one scaling X and the smoothing S."""

    scaling: str
    own: float = 0
    smoothed: float = 0
    edges: float = 0


class Views:
    """Embeddings for the MLPs, and kernels for ridge regression.

    `learned` is what the scalings took from the features: of this graph, unless it is given.
    """

    def __init__(self, problem: Problem, learned: State | None = None) -> None:
        self.learned, self.device = dict(learned or {}), resolve(problem.device)
        scaled = scalings(problem.x, self.learned)
        main = next(iter(scaled))
        self._features = {name: to_operator(x, self.device) for name, x in scaled.items()}
        self.neighbours = Inputs(scaled[main], 1, self.device, problem.adjacency).normalised

        everything = Kernel(main, own=0.3, smoothed=3, edges=1)
        self.kernels = {name: Kernel(name, own=1) for name in scaled} | {
            "smoothed features": Kernel(main, smoothed=4),
            "edges alone": Kernel(main, edges=4),
            "features and edges": everything,
        }
        self.second_kernels = {"features": Kernel(main, own=1), "features and edges": everything}

        z = summary(scaled[main], self.learned)
        smoothed = torch.nn.functional.normalize(self.smooth(torch.tensor(z, device=self.device)))
        components = problem.cached(components_of)
        # The summary is signed, so there is no ReLU, and a mean in place of the maximum.
        options = {"activation": "none", "fusion": "mean", "jumping_knowledge": False}
        self.embeddings = {name: _plain(3 * x) for name, x in scaled.items()} | {
            "smoothed features": _plain(2 * smoothed.cpu().numpy()),
            "SDGNN": aggregate(z, problem.adjacency, components, None, **options),
        }

    def smooth(self, v: Tensor) -> Tensor:
        """Personalised PageRank."""
        h = v
        for _ in range(_HOPS):
            h = torch.lerp(self.neighbours.times(h), v, _RESTART)
        return h

    def times(self, kernel: Kernel, v: Tensor, weights: dict[str, Tensor] | None = None) -> Tensor:
        """`kernel` times `v`.

        `weights` are the products with Xᵀ, a row for each feature. Those that it lacks are added
        to it, and with those of another graph the result is that graph's linear model on this one.
        """
        x, known = self._features[kernel.scaling], {} if weights is None else weights

        def through_features(term: str, values: Tensor) -> Tensor:
            if term not in known:
                known[term] = x.transposed_times(values)
            return x.times(known[term])

        terms = [kernel.own * through_features("own", v)] if kernel.own else []
        if kernel.smoothed or kernel.edges:
            near = self.smooth(v)
            inner = [kernel.smoothed * through_features("near", near)] if kernel.smoothed else []
            inner += [kernel.edges * near] if kernel.edges else []
            terms.append(self.smooth(_total(inner)))
        return _total(terms)


def _total(terms: list[Tensor]) -> Tensor:
    return sum(terms[1:], start=terms[0])


def _plain(matrix: Matrix) -> Embedding:
    return Embedding(matrix, (matrix.shape[1],))
