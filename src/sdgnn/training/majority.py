"""The baseline that ignores features and edges."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from sdgnn.training.learner import Learner
from sdgnn.training.runs import Fit, State
from sdgnn.training.splits import Split


class Majority(Learner):
    """Every node gets the training nodes' class shares, or their mean."""

    def fit(self, splits: Sequence[Split], keep: bool) -> Iterator[Fit]:
        problem = self.problem
        for split in splits:
            start = time.perf_counter()
            state = {"constant": problem.task.constant(problem.y[split.train], problem.width)}
            yield Fit(split, self.scores(state), time.perf_counter() - start, state=state)

    def scores(self, state: State) -> np.ndarray:
        return np.broadcast_to(state["constant"], (len(self.problem.y), len(state["constant"])))
