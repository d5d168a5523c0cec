"""How every method is fitted, by the workflow's jobs and by the library alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
from tqdm import tqdm

from sdgnn.methods import LEARNERS
from sdgnn.training.choices import Settings, best_of_each_split
from sdgnn.training.problem import Problem
from sdgnn.training.runs import Fit, State, validate
from sdgnn.training.splits import Split


class Learner(ABC):
    """A kind of method on one graph, with one value for each setting.

    `settings` are a run's, as `pipeline.plan.run_settings` makes them.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings

    @abstractmethod
    def fit(self, splits: Sequence[Split], keep: bool) -> Iterator[Fit]:
        """A fit for each split. With `keep`, each has the state that `scores` takes."""

    @abstractmethod
    def scores(self, state: State) -> np.ndarray:
        """Every node's scores, from what was learned on this graph or another. Reads no label."""


def learner_class(settings: Settings) -> type[Learner]:
    """That of the kind that `settings` name. The other kinds are not imported."""
    return resolve_name(LEARNERS[settings["kind"]])


def learner(problem: Problem, settings: Settings) -> Learner:
    return learner_class(settings)(problem, settings)


def fit_splits(
    problem: Problem, settings: Settings, splits: Sequence[Split], keep: bool = False
) -> Iterator[Fit]:
    """A fit for each split: where settings are lists, the best on that split's validation nodes."""
    if not settings.get("choices"):
        yield from learner(problem, settings).fit(splits, keep)
        return
    best = best_of_each_split(
        settings,
        lambda candidate: learner(problem, candidate).fit(splits, keep),
        lambda fit: validate(fit, problem.y),
    )
    yield from (replace(fit, chosen=chosen) for chosen, fit in best)


def with_device_used(settings: Settings) -> Settings:
    """`settings` with `cpu` or `cuda` in place of `auto`. Without a device, it needs no torch."""
    if "device" not in settings:
        return settings
    from sdgnn.device import resolve

    return settings | {"device": resolve(settings["device"]).type}


def progress(splits: Sequence[Split]) -> Iterable[Split]:
    return tqdm(splits, unit="fit", disable=None, delay=1, leave=False)
