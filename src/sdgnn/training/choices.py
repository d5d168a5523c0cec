"""Settings that are lists, and how validation chooses from them. Imports nothing heavy.

The choice is made split by split: one split's validation nodes are another's test nodes.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import product
from typing import Any, TypeVar

from sdgnn.tasks import METRICS, TASKS

Settings = dict[str, Any]
T = TypeVar("T")


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """A copy of `settings`, with each of `values` at its place, such as `training.lr`."""
    changed = dict(settings)
    for place, value in values.items():
        group, dot, name = place.partition(".")
        changed[group] = changed[group] | {name: value} if dot else value
    return changed


def candidates(settings: Settings) -> Iterator[tuple[dict[str, Any], Settings]]:
    """Each combination of the lists under `choices`, and the settings that it makes."""
    choices = dict(sorted(settings.get("choices", {}).items()))
    rest = {key: value for key, value in settings.items() if key != "choices"}
    for values in product(*choices.values()):
        chosen = dict(zip(choices, values, strict=True))
        yield chosen, with_values(rest, chosen)


def rank(row: Mapping[str, Any], settings: Settings) -> tuple[float, float]:
    """A key under which the best fit's `row` is the least.

    It is the metric that `monitor` names, or else the task's main one. Ties go to the lower loss.
    """
    monitor = settings.get("training", {}).get("monitor")
    names = monitor, *(task.main_metric for task in TASKS.values())
    name = next(name for name in names if name in METRICS and f"val_{name}" in row)
    value = -row[f"val_{name}"] if METRICS[name].higher_is_better else row[f"val_{name}"]
    return math.inf if math.isnan(value) else value, row["val_loss"]


def best_of_each_split(
    settings: Settings,
    fit: Callable[[Settings], Iterable[T]],
    row_of: Callable[[T], Mapping[str, Any]],
) -> list[tuple[dict[str, Any], T]]:
    """The chosen values and their fit. `fit` gives a candidate's fits, a split at a time."""
    best: dict[int, tuple[tuple[float, float], dict[str, Any], T]] = {}
    for chosen, candidate in candidates(settings):
        for split, made in enumerate(fit(candidate)):
            place = rank(row_of(made), settings)
            if split not in best or place < best[split][0]:
                best[split] = place, chosen, made
    return [(chosen, made) for _, chosen, made in best.values()]
