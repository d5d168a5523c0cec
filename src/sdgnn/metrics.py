"""The one table of metrics. To add one, add its entry; runs, tables and `monitor` then have it.

Each equals scikit-learn's, whose import takes longer than many a whole job.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

Measure = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Metric:
    """One way to score predictions.

    Attributes:
        title: the name in captions, as it stands inside a sentence.
        task: the task that it fits, `classification` or `regression`.
        measure: takes the true classes and the probabilities (nodes × classes), or the true and
            the predicted numbers. It gives NaN where the metric is not defined.
        higher_is_better: false for an error.
        share: it lies between 0 and 1, and tables show it as a percentage.
    """

    title: str
    task: str
    measure: Measure
    higher_is_better: bool = True
    share: bool = True


def _counts(truth: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each class, the nodes rightly given it, the nodes that have it, and all given it."""
    guess, size = probabilities.argmax(1), probabilities.shape[1]
    return tuple(np.bincount(of, minlength=size) for of in (truth[truth == guess], truth, guess))


def _accuracy(truth: np.ndarray, probabilities: np.ndarray) -> float:
    return float(np.mean(probabilities.argmax(1) == truth))


def _balanced_accuracy(truth: np.ndarray, probabilities: np.ndarray) -> float:
    hits, actual, _ = _counts(truth, probabilities)
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


def _macro_f1(truth: np.ndarray, probabilities: np.ndarray) -> float:
    hits, actual, guessed = _counts(truth, probabilities)
    seen = actual + guessed > 0
    return float(np.mean(2 * hits[seen] / (actual + guessed)[seen]))


def _by_threshold(positive: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The true and the false positives at each distinct score, from the highest down."""
    order = np.argsort(-score)
    last_of_ties = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    true = np.cumsum(positive[order])[last_of_ties]
    return true, last_of_ties + 1 - true


def _area_under_roc(true: np.ndarray, false: np.ndarray) -> float:
    return float(np.trapezoid(np.append(0, true) / true[-1], np.append(0, false) / false[-1]))


def _precision_by_recall(true: np.ndarray, false: np.ndarray) -> float:
    return float(np.sum(np.diff(true, prepend=0) * true / (true + false)) / true[-1])


def _of_ranking(area: Measure, truth: np.ndarray, probabilities: np.ndarray) -> float:
    """Of two classes, the second is the positive one. Of more, each present one is in turn."""
    present = np.flatnonzero(np.bincount(truth))
    if len(present) < 2:
        return np.nan
    positives = [1] if probabilities.shape[1] == 2 else present
    areas = [area(*_by_threshold(truth == each, probabilities[:, each])) for each in positives]
    return float(np.mean(areas))


def _r2(truth: np.ndarray, predicted: np.ndarray) -> float:
    if len(truth) < 2:
        return np.nan
    left, whole = np.sum((truth - predicted) ** 2), np.sum((truth - truth.mean()) ** 2)
    return float(1 - left / whole) if whole else float(left == 0)


def _mean_absolute_error(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(np.abs(truth - predicted)))


METRICS = {
    "accuracy": Metric("accuracy", "classification", _accuracy),
    "balanced_accuracy": Metric("balanced accuracy", "classification", _balanced_accuracy),
    "macro_f1": Metric("macro-F1", "classification", _macro_f1),
    "roc_auc": Metric("ROC AUC", "classification", partial(_of_ranking, _area_under_roc)),
    "average_precision": Metric(
        "average precision", "classification", partial(_of_ranking, _precision_by_recall)
    ),
    "r2": Metric("R²", "regression", _r2, share=False),
    "mae": Metric(
        "mean absolute error",
        "regression",
        _mean_absolute_error,
        higher_is_better=False,
        share=False,
    ),
}
