"""GraphSAP as a method: an architecture for each split, then training from scratch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sdgnn.graphsap.architecture import Architecture, control, read_architecture
from sdgnn.graphsap.network import Network
from sdgnn.graphsap.search import SearchRecipe, search
from sdgnn.training.checkpoint import NOT_KEPT, Checkpoint
from sdgnn.training.choices import Settings
from sdgnn.training.inputs import model_inputs
from sdgnn.training.learner import Learner
from sdgnn.training.loop import Recipe, fit_all, scores_from
from sdgnn.training.problem import Problem
from sdgnn.training.runs import Fit, State
from sdgnn.training.splits import Split


def search_split(
    problem: Problem, settings: Settings, split: Split, checkpoint: Checkpoint = NOT_KEPT
) -> tuple[Architecture, np.ndarray]:
    recipe = SearchRecipe(**settings["search"], layer=settings["layer"], lam=settings["lambda"])
    data = problem.cached(model_inputs)
    return search(data, problem.y, split, settings["depth"], recipe, checkpoint)


def kept_architecture(state: State) -> Architecture:
    return Architecture.from_text(str(state["architecture"]))


class GraphSAP(Learner):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings)
        self.data, self.recipe = problem.cached(model_inputs), Recipe(**settings["training"])

    def fit(self, splits: Sequence[Split], keep: bool) -> Iterator[Fit]:
        found = {split.seed: self._architecture(i, split) for i, split in enumerate(splits)}

        def build(split: Split) -> Network:
            return self._network(found[split.seed])

        y, checkpoints = self.problem.y, self.problem.checkpoints
        for fit in fit_all(build, self.data, y, splits, self.recipe, keep, checkpoints):
            text = np.array(found[fit.split.seed].to_text())
            yield replace(fit, state=fit.state | {"architecture": text})

    def scores(self, state: State) -> np.ndarray:
        return scores_from(state, lambda: self._network(kept_architecture(state)), self.data)

    def _architecture(self, number: int, split: Split) -> Architecture:
        settings = self.settings
        if self.problem.architecture_files:
            return read_architecture(self.problem.architecture_files[number])
        if "search" in settings:
            return search_split(self.problem, settings, split)[0]
        if settings["architecture"] == "edited":
            return read_architecture(Path(settings["file"]))
        return control(settings["architecture"], settings["depth"], split.seed)

    def _network(self, architecture: Architecture) -> Network:
        recipe, settings = self.recipe, self.settings
        shape = recipe.hidden, recipe.dropout, settings["layer"], settings["lambda"]
        return Network.of(architecture, self.data, *shape)
