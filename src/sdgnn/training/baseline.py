"""A baseline: a class in `sdgnn.models`, through the loop."""

from collections.abc import Iterator, Sequence

import numpy as np

from sdgnn.models.base import Model
from sdgnn.models.registry import import_model
from sdgnn.training.choices import Settings
from sdgnn.training.inputs import model_inputs
from sdgnn.training.learner import Learner
from sdgnn.training.loop import Recipe, fit_all, scores_from
from sdgnn.training.problem import Problem
from sdgnn.training.runs import Fit, State
from sdgnn.training.splits import Split


class Baseline(Learner):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings)
        self.data, self.recipe = problem.cached(model_inputs), Recipe(**settings["training"])

    def build(self) -> Model:
        shape = self.recipe.hidden, self.recipe.dropout, self.settings["depth"]
        return import_model(self.settings["model"])(self.data, *shape, **self.settings["arguments"])

    def fit(self, splits: Sequence[Split], keep: bool) -> Iterator[Fit]:
        y, checkpoints = self.problem.y, self.problem.checkpoints
        return fit_all(lambda _: self.build(), self.data, y, splits, self.recipe, keep, checkpoints)

    def scores(self, state: State) -> np.ndarray:
        return scores_from(state, self.build, self.data)
