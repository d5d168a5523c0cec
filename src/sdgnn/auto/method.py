"""The candidates of `auto`, and its two rounds of weighing them."""

import logging
from functools import partial

import numpy as np
import torch
from torch import Tensor

from sdgnn.auto.ridge import ridge
from sdgnn.auto.stacking import combine, weigh
from sdgnn.auto.views import Views
from sdgnn.tasks import CLASSIFICATION, Task, task_of
from sdgnn.training.classifier import classifier_scores, classify
from sdgnn.training.loop import Recipe
from sdgnn.training.runs import State, nested, part
from sdgnn.training.splits import Split

_CLASSIFIER = Recipe(hidden=64, dropout=0.5, weight_decay=5e-4, patience=15)
_PENALTIES = [0.4, 3.0]
Candidates = dict[str, np.ndarray]
log = logging.getLogger("sdgnn")


class Ensemble:
    """The candidates on one graph. A number must come as a standard score."""

    def __init__(self, views: Views, task: Task, nodes: int, width: int) -> None:
        self.views, self.device, self.shape = views, views.device, (nodes, width)
        self.has_classes = task is CLASSIFICATION

    def fit(self, y: np.ndarray, split: Split, keep: bool) -> tuple[np.ndarray, State]:
        """Candidates learn from the training labels; the validation labels stop and weigh them."""
        views, width = self.views, self.shape[1]
        labels, known = self._labels(split.train, y[split.train])
        prior = (labels.sum(0) + 0.5).log() if self.has_classes else labels.new_zeros(1)
        state = {"prior": prior.cpu().numpy(), "labels": y[split.train]}

        found = self._constant(state)
        for name, z in views.embeddings.items():
            (fit,) = classify(z, y, [split], _CLASSIFIER, self.device.type, width, keep)
            found[f"MLP on {name}"] = fit.scores
            state |= nested(f"MLP on {name}", fit.state)
        for name, kernel in views.kernels.items():
            fitted, dual = ridge(partial(views.times, kernel), known, labels, _PENALTIES)
            found |= _by_penalty(name, fitted)
            if keep:
                weights = {"dual": dual[split.train]} if kernel.edges else {}
                views.times(kernel, dual, weights)
                state |= nested(
                    f"ridge on {name}", {k: w.cpu().numpy() for k, w in weights.items()}
                )
        state["first"], _ = weigh(found, split.val, y[split.val], task_of(y))

        found |= self._second_round(combine(found, state["first"]), labels, known)
        state["final"], shares = weigh(found, split.val, y[split.val], task_of(y))
        chosen = sorted(((w, name) for name, w in shares.items() if w >= 0.005), reverse=True)
        log.info("auto weighs: %s", "; ".join(f"{name} {w:.0%}" for w, name in chosen))
        return combine(found, state["final"]), state if keep else {}

    def scores(self, state: State, places: np.ndarray) -> np.ndarray:
        """`places` has each training node's number in this graph, or -1 if it is not there."""
        views, width, here = self.views, self.shape[1], places >= 0
        found = self._constant(state)
        for name, z in views.embeddings.items():
            kept = part(state, f"MLP on {name}")
            scores = classifier_scores(kept, z, _CLASSIFIER, self.device.type, width)
            found[f"MLP on {name}"] = scores
        for name, kernel in views.kernels.items():
            kept = part(state, f"ridge on {name}")
            weights = {key: torch.tensor(w, device=self.device) for key, w in kept.items()}
            dual = torch.zeros(self.shape[0], width * len(_PENALTIES), device=self.device)
            if kernel.edges:
                dual[places[here]] = weights["dual"][torch.tensor(here)]
            found |= _by_penalty(name, views.times(kernel, dual, weights))
        labels = self._labels(places[here], state["labels"][here])
        found |= self._second_round(combine(found, state["first"]), *labels)
        return combine(found, state["final"])

    def _labels(self, nodes: np.ndarray, values: np.ndarray) -> tuple[Tensor, Tensor]:
        """The targets of `nodes` as scores, 0 elsewhere; and a column that is 1 at those nodes."""
        labels = torch.zeros(self.shape, device=self.device)
        known = labels.new_zeros(self.shape[0], 1)
        known[nodes] = 1
        if self.has_classes:
            labels[nodes, values] = 1
        else:
            labels[nodes, 0] = labels.new_tensor(values)
        return labels, known

    def _constant(self, state: State) -> Candidates:
        name = "class shares" if self.has_classes else "the mean"
        return {name: np.broadcast_to(state["prior"], self.shape)}

    def _second_round(self, first: np.ndarray, labels: Tensor, known: Tensor) -> Candidates:
        """The first round's guesses stand in for the labels that are not known."""
        views, scores = self.views, labels.new_tensor(first)
        guesses = torch.lerp(scores.softmax(1) if self.has_classes else scores, labels, known)
        second = {
            "guesses, smoothed": views.smooth(guesses),
            "guesses, one hop": views.neighbours.times(guesses),
        }
        if self.has_classes:
            second = {name: (shares + 0.02).log() for name, shares in second.items()}
        everyone = torch.ones_like(known)
        for name, kernel in views.second_kernels.items():
            fitted, _ = ridge(partial(views.times, kernel), everyone, guesses, _PENALTIES[-1:])
            second[f"guesses, by {name}"] = fitted
        return {name: values.cpu().numpy() for name, values in second.items()}


def _by_penalty(name: str, fitted: Tensor) -> Candidates:
    pairs = zip(_PENALTIES, fitted.chunk(len(_PENALTIES), dim=1), strict=True)
    return {f"ridge {penalty:g} on {name}": scores.cpu().numpy() for penalty, scores in pairs}
