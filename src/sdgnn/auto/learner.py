"""`auto` as a method."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
import torch

from sdgnn.auto.memory import bytes_of_a_fit
from sdgnn.auto.method import Ensemble
from sdgnn.auto.scale import Scale, scales_to_try
from sdgnn.auto.views import Views
from sdgnn.tasks import CLASSIFICATION
from sdgnn.training.learner import Learner, progress
from sdgnn.training.runs import Fit, State, nested, part
from sdgnn.training.splits import Split
from sdgnn.training.threads import count_workers, fit_in_threads


class AutoLearner(Learner):
    def fit(self, splits: Sequence[Split], keep: bool) -> Iterator[Fit]:
        problem = self.problem
        ensemble = self._ensemble(Views(problem))
        fit = partial(self._fit, ensemble, keep=keep)
        if len(splits) == 1 or torch.get_num_threads() == 1:
            return map(fit, progress(splits))
        bytes_each = bytes_of_a_fit(4 * problem.x.size, len(problem.y), problem.width)
        workers = count_workers(ensemble.device, len(splits), bytes_each)
        return iter(fit_in_threads(fit, splits, workers))

    def scores(self, state: State) -> np.ndarray:
        """A training node's label still counts in a graph that has its id with its features."""
        places = pd.Index(self.problem.ids).get_indexer(state["ids"])
        same = np.isclose(self._fingerprints()[places], state["fingerprints"], 1e-4, 1e-4)
        ensemble = self._ensemble(Views(self.problem, part(state, "features")))
        scores = ensemble.scores(state, np.where(same, places, -1))
        return Scale(*state["scale"]).to_numbers(scores) if "scale" in state else scores

    def _ensemble(self, views: Views) -> Ensemble:
        return Ensemble(views, self.problem.task, len(self.problem.y), self.problem.width)

    def _fit(self, ensemble: Ensemble, split: Split, keep: bool) -> Fit:
        start, problem = time.perf_counter(), self.problem
        if problem.task is CLASSIFICATION:
            scores, state = ensemble.fit(problem.y, split, keep)
        else:
            scores, state = _fit_number(ensemble, problem.y, split, keep)
        if keep:
            state |= nested("features", ensemble.views.learned) | {
                "ids": problem.ids[split.train].astype(str),
                "fingerprints": self._fingerprints()[split.train],
            }
        return Fit(split, scores, time.perf_counter() - start, state=state)

    def _fingerprints(self) -> np.ndarray:
        """One number for each node's features."""
        return self.problem.x @ np.cos(np.arange(self.problem.x.shape[1]))


def _fit_number(
    ensemble: Ensemble, y: np.ndarray, split: Split, keep: bool
) -> tuple[np.ndarray, State]:
    """The scale is chosen by absolute error, as a few nodes would decide the squared one."""
    tried = []
    for scale in scales_to_try(y[split.train]):
        scores, state = ensemble.fit(scale.to_scores(y), split, keep)
        tried.append((scale.to_numbers(scores), state | {"scale": np.array(scale)}))
    return min(tried, key=lambda each: np.abs(each[0][split.val, 0] - y[split.val]).mean())
