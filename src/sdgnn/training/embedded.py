"""SDGNN as a method: its embedding, then the paper's classifier."""

from collections.abc import Iterator, Sequence

import numpy as np

from sdgnn.aggregation.embedding import Embedding
from sdgnn.aggregation.store import load_embedding
from sdgnn.training.choices import Settings
from sdgnn.training.classifier import classifier_scores, classify
from sdgnn.training.learner import Learner
from sdgnn.training.loop import Recipe
from sdgnn.training.problem import Problem
from sdgnn.training.runs import Fit, State
from sdgnn.training.splits import Split


class EmbedAndClassify(Learner):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings)
        self.z, self.recipe = _embedding(problem, settings), Recipe(**settings["training"])

    def fit(self, splits: Sequence[Split], keep: bool) -> Iterator[Fit]:
        problem = self.problem
        how = self.recipe, problem.device, problem.width, keep, problem.checkpoints
        return classify(self.z, problem.y, splits, *how)

    def scores(self, state: State) -> np.ndarray:
        problem = self.problem
        return classifier_scores(state, self.z, self.recipe, problem.device, problem.width)


def _embedding(problem: Problem, settings: Settings) -> Embedding:
    if problem.embedding_folder:
        return load_embedding(problem.embedding_folder)
    from sdgnn.aggregation.layers import aggregate
    from sdgnn.training.neighbourhoods import components_of

    components = problem.cached(components_of)
    return aggregate(problem.x, problem.adjacency, components, **settings["embedding"])
