"""What is predicted: classes, or a number. Imports NumPy, and torch only for a loss to train on.

Every method gives *scores*, a row for each node: a logit for each class, or the number itself.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from sdgnn.metrics import METRICS, Metric

if TYPE_CHECKING:
    from torch import Tensor


class Task(ABC):
    """A kind of target.

    Attributes:
        name: as in `Graph.task`.
        main_metric: what tables show and validation chooses by, unless another is asked for.
    """

    name: ClassVar[str]
    main_metric: ClassVar[str]

    @property
    def metrics(self) -> dict[str, Metric]:
        return {name: metric for name, metric in METRICS.items() if metric.task == self.name}

    def measure(self, truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
        """Every metric of the task."""
        estimates = self.estimates(scores)
        return {name: metric.measure(truth, estimates) for name, metric in self.metrics.items()}

    def watched(self, monitor: str) -> str:
        """What the setting `monitor` means for this task: one of its metrics, or else `loss`."""
        return monitor if monitor in self.metrics else "loss"

    @abstractmethod
    def labelled(self, y: np.ndarray) -> np.ndarray:
        """A mask of the nodes whose target is known."""

    @abstractmethod
    def width(self, y: np.ndarray) -> int:
        """The fewest scores that a node needs."""

    @abstractmethod
    def estimates(self, scores: np.ndarray) -> np.ndarray:
        """What metrics read, in float64: each class's probability, or the number."""

    @abstractmethod
    def predictions(self, scores: np.ndarray) -> np.ndarray:
        """Each node's class index, or its number."""

    @abstractmethod
    def constant(self, known: np.ndarray, width: int) -> np.ndarray:
        """The best scores for a node of which nothing is known, from some nodes' targets."""

    @abstractmethod
    def units(self, known: np.ndarray) -> tuple[float, float]:
        """The origin and the unit in which a network learns these targets."""

    @abstractmethod
    def loss(self, truth: np.ndarray, scores: np.ndarray) -> float:
        """The mean loss of final scores."""

    @abstractmethod
    def training_loss(self, targets: "Tensor", scores: "Tensor") -> "Tensor":
        """The same loss, to differentiate."""

    @abstractmethod
    def training_score(self, targets: "Tensor", scores: "Tensor") -> "Tensor":
        """The main metric, on the scores' device."""


class Classification(Task):
    name, main_metric = "classification", "accuracy"

    def labelled(self, y: np.ndarray) -> np.ndarray:
        return y >= 0

    def width(self, y: np.ndarray) -> int:
        return int(y.max()) + 1

    def estimates(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(_log_softmax(scores))

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        return scores.argmax(1)

    def constant(self, known: np.ndarray, width: int) -> np.ndarray:
        return np.log(np.bincount(known, minlength=width) + 0.5, dtype=np.float32)

    def units(self, known: np.ndarray) -> tuple[float, float]:
        return 0, 1

    def loss(self, truth: np.ndarray, scores: np.ndarray) -> float:
        return float(-_log_softmax(scores)[np.arange(len(truth)), truth].mean())

    def training_loss(self, targets: "Tensor", scores: "Tensor") -> "Tensor":
        from torch.nn.functional import cross_entropy

        # With the nodes last, torch vectorises over them, and not over a handful of classes.
        losses = cross_entropy(scores.T[None], targets[None], reduction="none")
        return losses.sum() / len(targets)

    def training_score(self, targets: "Tensor", scores: "Tensor") -> "Tensor":
        return (scores.argmax(1) == targets).sum() / len(targets)


class Regression(Task):
    name, main_metric = "regression", "r2"

    def labelled(self, y: np.ndarray) -> np.ndarray:
        return ~np.isnan(y)

    def width(self, y: np.ndarray) -> int:
        return 1

    def estimates(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 0].astype(np.float64)

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        return self.estimates(scores)

    def constant(self, known: np.ndarray, width: int) -> np.ndarray:
        return known.mean(keepdims=True)

    def units(self, known: np.ndarray) -> tuple[float, float]:
        return float(known.mean()), float(known.std()) or 1.0

    def loss(self, truth: np.ndarray, scores: np.ndarray) -> float:
        return float(np.mean((truth - self.estimates(scores)) ** 2))

    def training_loss(self, targets: "Tensor", scores: "Tensor") -> "Tensor":
        return (scores[:, 0] - targets).square().mean()

    def training_score(self, targets: "Tensor", scores: "Tensor") -> "Tensor":
        return 1 - self.training_loss(targets, scores.detach()) / targets.var(correction=0)


def _log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores.astype(np.float64) - scores.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


CLASSIFICATION, REGRESSION = Classification(), Regression()
TASKS: dict[str, Task] = {task.name: task for task in (CLASSIFICATION, REGRESSION)}


def task_of(y: np.ndarray) -> Task:
    """Classes are integers, and numbers are floats."""
    return REGRESSION if y.dtype.kind == "f" else CLASSIFICATION
