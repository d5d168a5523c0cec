"""`sdgnn.predict`: a label for every node, and an honest estimate of how good it is."""

from typing import Any

import numpy as np
import pandas as pd

from sdgnn.auto.learner import AutoLearner
from sdgnn.auto.memory import FOLDS
from sdgnn.errors import SdgnnError
from sdgnn.graphs.graph import Graph
from sdgnn.tasks import CLASSIFICATION, METRICS
from sdgnn.training.folds import deal
from sdgnn.training.predictions import label_column, prediction_table
from sdgnn.training.problem import Problem
from sdgnn.training.splits import Split


def predict(graph: Graph, seed: int = 0, device: str = "auto") -> pd.DataFrame:
    """Predict every node's class, or its number, with `auto`.

    The labelled nodes are dealt into five folds, and each fold is held out from one fit. A
    labelled node gets the prediction of the fit that never saw its label; an unlabelled node gets
    the mean of all five.

    Returns:
        The columns `id`, `label`, `predicted` and, for classes, `confidence`. `attrs` holds the
        held-out `accuracy` and the `majority` rate, or `r2`, `mae` and the median's `median_mae`;
        and a `summary` of them in one sentence.
    """
    if not isinstance(graph, Graph):
        raise SdgnnError(f"`predict` takes a graph from `read_graph`; got {type(graph).__name__}.")
    return held_out_predictions(Problem(graph, device), seed)


def held_out_predictions(problem: Problem, seed: int) -> pd.DataFrame:
    y, task = problem.y, problem.task
    labelled = task.labelled(y)
    estimates = np.zeros((len(y), problem.width) if problem.classes else len(y))
    for fit in AutoLearner(problem, {}).fit(_folds(y, np.flatnonzero(labelled), seed), keep=False):
        found = task.estimates(fit.scores)
        estimates[fit.split.test] = found[fit.split.test]
        estimates[~labelled] += found[~labelled] / FOLDS
    labels = label_column(y, problem.classes)
    frame = prediction_table(problem.ids, labels, estimates, problem.classes)
    describe = _of_classes if task is CLASSIFICATION else _of_numbers
    frame.attrs = describe(y[labelled], estimates[labelled])
    return frame


def _folds(y: np.ndarray, labelled: np.ndarray, seed: int) -> list[Split]:
    if len(labelled) < 2 * FOLDS:
        raise SdgnnError(f"Predictions need {2 * FOLDS} labelled nodes; found {len(labelled)}.")
    random = np.random.default_rng(seed)
    folds = deal(y, labelled, FOLDS, random)
    splits = []
    for k in range(FOLDS):
        test, val, *rest = folds[k:] + folds[:k]
        train = np.sort(np.concatenate(rest))
        splits.append(Split(train, val, test, 0.6, k, int(random.integers(2**62))))
    return splits


def _of_classes(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    accuracy = METRICS["accuracy"].measure(truth, probabilities)
    majority = float(np.bincount(truth).max() / len(truth))
    return {
        "accuracy": accuracy,
        "majority": majority,
        "summary": f"Held-out accuracy {accuracy:.1%} over {len(truth):,} labelled nodes; "
        f"always guessing the most frequent label gives {majority:.1%}.",
    }


def _of_numbers(truth: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    r2, mae = (METRICS[name].measure(truth, predicted) for name in ("r2", "mae"))
    median_mae = float(np.abs(truth - np.median(truth)).mean())
    ours, plain = (f"{e:,.0f}" if e >= 1000 else f"{e:.3g}" for e in (mae, median_mae))
    return {
        "r2": r2,
        "mae": mae,
        "median_mae": median_mae,
        "summary": f"Held-out mean absolute error {ours} (R² {r2:.2f}) over {len(truth):,} "
        f"labelled nodes; always guessing the median gives {plain}.",
    }
