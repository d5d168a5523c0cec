"""A user's torch module as a method: the baselines' splits and loop."""

import inspect
from collections.abc import Iterator, Sequence

import numpy as np

from sdgnn.errors import SdgnnError
from sdgnn.models.base import Model
from sdgnn.models.wrapped import Wrapped
from sdgnn.own_code import import_own, reporting_lines
from sdgnn.training.baseline import Baseline
from sdgnn.training.choices import Settings
from sdgnn.training.problem import Problem
from sdgnn.training.runs import Fit, State
from sdgnn.training.splits import Split


class OwnModel(Baseline):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings)
        model = settings["model"]
        self.name, self.create = getattr(model, "__name__", str(model)), import_own(model)
        sizes = {"in_channels": self.data.num_features, "out_channels": self.data.num_classes}
        self.arguments = sizes | settings["arguments"]
        try:
            inspect.signature(self.create).bind(**self.arguments)
        except TypeError as error:
            called = f"{self.name} is called with the keywords {', '.join(self.arguments)}"
            misplaced = [key for key in settings["training"] if repr(key) in str(error)]
            hint = f" The loop's {misplaced[0]!r} goes under `training`." if misplaced else ""
            raise SdgnnError(f"{called}: {error}.{hint}") from None

    def build(self) -> Model:
        return Wrapped(self.data, self.create(**self.arguments), self.name)

    def fit(self, splits: Sequence[Split], keep: bool) -> Iterator[Fit]:
        with reporting_lines(self.name):
            yield from super().fit(splits, keep)

    def scores(self, state: State) -> np.ndarray:
        with reporting_lines(self.name):
            return super().scores(state)
