"""The candidates of `auto`, and its two rounds of weighing them."""

import logging
import time
from functools import partial

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from sdgnn.aggregation.components import Components
from sdgnn.aggregation.embedding import Embedding
from sdgnn.aggregation.layers import aggregate
from sdgnn.auto.features import scalings, summary
from sdgnn.auto.ridge import Kernel, ridge
from sdgnn.auto.stacking import stack
from sdgnn.device import resolve
from sdgnn.graphs.graph import Graph, Matrix
from sdgnn.models.base import Inputs
from sdgnn.ops.operators import Operator
from sdgnn.training.classifier import classify
from sdgnn.training.loop import Recipe
from sdgnn.training.runs import Fit
from sdgnn.training.splits import Split

_CLASSIFIER = Recipe(hidden=64, dropout=0.5, weight_decay=5e-4, patience=15)
_PENALTIES = [0.4, 3.0]
_RESTART, _HOPS = 0.15, 6
log = logging.getLogger("sdgnn")


def _plain(matrix: Matrix) -> Embedding:
    return Embedding(matrix, (matrix.shape[1],))


def _gram(x: Operator, v: Tensor) -> Tensor:
    return x.times(x.transposed_times(v))


class Auto:
    """What depends on the graph alone is computed here, once for all splits."""

    def __init__(self, graph: Graph, components: Components, device: str) -> None:
        self.y, self.classes, self.device = graph.y, len(graph.classes), resolve(device)
        scaled = scalings(graph.x)
        inputs = [Inputs(x, self.classes, self.device, graph.adjacency) for x in scaled.values()]
        self.neighbours = inputs[0].normalised
        grams = {name: partial(_gram, data.x) for name, data in zip(scaled, inputs, strict=True)}
        own, smooth = next(iter(grams.values())), self.smooth

        def everything(v: Tensor) -> Tensor:
            near = smooth(v)
            return 0.3 * own(v) + smooth(3 * own(near) + near)

        self.kernels: dict[str, Kernel] = {
            **grams,
            "smoothed features": lambda v: 4 * smooth(own(smooth(v))),
            "edges alone": lambda v: 4 * smooth(smooth(v)),
            "features and edges": everything,
        }
        self.second_kernels: dict[str, Kernel] = {"features": own, "features and edges": everything}

        z = summary(next(iter(scaled.values())))
        smoothed = torch.nn.functional.normalize(smooth(torch.as_tensor(z, device=self.device)))
        self.embeddings = {name: _plain(3 * x) for name, x in scaled.items()} | {
            "smoothed features": _plain(2 * smoothed.cpu().numpy()),
            "SDGNN": _sdgnn(z, graph.adjacency, components),
        }

    def smooth(self, v: Tensor) -> Tensor:
        """Personalised PageRank."""
        h = v
        for _ in range(_HOPS):
            h = torch.lerp(self.neighbours.times(h), v, _RESTART)
        return h

    def fit(self, split: Split) -> Fit:
        """Candidates learn from the training labels; the validation labels stop and weigh them."""
        start = time.perf_counter()
        labels = torch.zeros(len(self.y), self.classes, device=self.device)
        labels[split.train, self.y[split.train]] = 1
        known = labels.sum(1, keepdim=True)

        found = {"class shares": (labels.sum(0) + 0.5).log().expand_as(labels).cpu().numpy()}
        for name, z in self.embeddings.items():
            fits = classify(z, self.y, [split], _CLASSIFIER, self.device.type)
            found[f"MLP on {name}"] = next(fits).scores
        for name, kernel in self.kernels.items():
            fitted = ridge(kernel, known, labels, _PENALTIES)
            for penalty, scores in zip(_PENALTIES, fitted, strict=True):
                found[f"ridge {penalty:g} on {name}"] = scores.cpu().numpy()
        first, _ = stack(found, split.val, self.y[split.val])

        # Second round: the first round's guesses stand in for the labels that are not known.
        guesses = torch.lerp(torch.as_tensor(first, device=self.device).softmax(1), labels, known)
        second = {
            "guesses, smoothed": (self.smooth(guesses) + 0.02).log(),
            "guesses, one hop": (self.neighbours.times(guesses) + 0.02).log(),
        }
        for name, kernel in self.second_kernels.items():
            everyone = torch.ones_like(known)
            second[f"guesses, by {name}"] = ridge(kernel, everyone, guesses, _PENALTIES[-1:])[0]
        found |= {name: scores.cpu().numpy() for name, scores in second.items()}
        final, weights = stack(found, split.val, self.y[split.val])

        chosen = sorted(((w, name) for name, w in weights.items() if w >= 0.005), reverse=True)
        log.info("auto weighs: %s", "; ".join(f"{name} {w:.0%}" for w, name in chosen))
        return Fit(split, final, time.perf_counter() - start)


def _sdgnn(z: np.ndarray, adjacency: csr_array, components: Components) -> Embedding:
    """The summary is signed, so there is no ReLU, and a mean in place of the maximum."""
    return aggregate(
        z, adjacency, components, activation="none", fusion="mean", jumping_knowledge=False
    )
