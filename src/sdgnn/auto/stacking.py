"""Weigh candidates' scores on validation nodes."""

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import log_softmax

from sdgnn.tasks import CLASSIFICATION, Task

# A small validation set should move the weights little from a plain average, and their sum,
# the sharpness of the probabilities, should stay finite when it is classified without error.
_TOWARDS_EQUAL = 1.0
_TOWARDS_SOFT = 0.02
_LEEWAY = 0.3  # for a number: how far a weight is expected to lie from the plain average's


def weigh(
    candidates: dict[str, np.ndarray], val: np.ndarray, labels: np.ndarray, task: Task
) -> tuple[np.ndarray, dict[str, float]]:
    """The factors for `combine` that best predict the `labels` of `val`, and each one's share."""
    held_out = [scores[val] for scores in candidates.values()]
    factors, weights = (_for_classes if task is CLASSIFICATION else _for_numbers)(held_out, labels)
    return factors, dict(zip(candidates, weights / max(weights.sum(), 1e-9), strict=True))


def combine(candidates: dict[str, np.ndarray], factors: np.ndarray) -> np.ndarray:
    parts = zip(factors, candidates.values(), strict=True)
    return np.asarray(sum(np.float32(factor) * scores for factor, scores in parts))


def _for_numbers(held_out: list[np.ndarray], truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    seen, count = np.hstack(held_out).astype(np.float64), len(held_out)
    noise = np.sqrt(np.mean((seen - truth[:, None]) ** 2, axis=0).min())
    pull = max(noise, 1e-6) / _LEEWAY
    wanted = np.append(truth, np.full(count, pull / count))
    weights, _ = nnls(np.vstack([seen, pull * np.eye(count)]), wanted)
    return weights, weights * seen.std(0)


def _for_classes(held_out: list[np.ndarray], labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred = [scores - scores.mean(1, keepdims=True) for scores in held_out]
    spreads = np.array([max(scores.std(), 1e-6) for scores in centred])
    seen = np.stack(centred) / spreads[:, None, None].astype(np.float64)
    truth = np.eye(seen.shape[2])[labels]

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        guess = log_softmax(np.tensordot(weights, seen, 1), axis=1)
        uneven, total = weights - weights.mean(), weights.sum()
        value = -(guess * truth).sum() + _TOWARDS_EQUAL * uneven @ uneven + _TOWARDS_SOFT * total**2
        slope = np.tensordot(seen, np.exp(guess) - truth, 2)
        return value, slope + 2 * (_TOWARDS_EQUAL * uneven + _TOWARDS_SOFT * total)

    count = len(held_out)
    weights = minimize(cost, np.full(count, 1 / count), jac=True, bounds=[(0, None)] * count).x
    return weights / spreads, weights
