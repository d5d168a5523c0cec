"""Paired tests between methods that were scored on the same splits."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

LEVEL = 0.05
BETTER, WORSE, SAME, TOO_FEW = "better", "worse", "cannot be told apart", "too few splits"
BETTER_HERE, WORSE_HERE = "better on this graph", "worse on this graph"


@dataclass(frozen=True)
class Test:
    """A mean difference over `pairs` splits, its 95% interval and its two-sided p (NaN: none).

    `p_uncorrected` is the p of the plain test, which speaks of this graph's nodes alone.
    """

    difference: float
    pairs: int
    low: float = nan
    high: float = nan
    p: float = nan
    p_uncorrected: float = nan


def paired_test(differences: pd.Series, overlap: float) -> Test:
    """The corrected resampled t-test (Nadeau and Bengio, Machine Learning 52, 2003).

    Random splits of one graph share nodes, so the variance of their mean difference is not
    s²/J but s²(1/J + overlap), and more repeats cannot shrink it to nothing. The protocol
    gives `overlap`, which for random splits is n_test/n_train.
    `differences` is indexed by (train_ratio, repeat). The ratios are fixed by design, so s² is
    pooled within them, and the mean weighs them equally.

    Given the graph, the splits are independent draws, so the plain test does hold for the mean
    over all its splits. It has Satterthwaite's degrees of freedom, as ratios differ in noise.
    """
    by_ratio = differences.groupby(level="train_ratio")
    mean, pairs = float(by_ratio.mean().mean()), len(differences)
    freedom = pairs - by_ratio.ngroups
    if freedom < 2:
        return Test(mean, pairs)
    variance = float(((differences - by_ratio.transform("mean")) ** 2).sum()) / freedom
    if variance < 1e-18:
        # Equal scores are a tie. A gap that never varies shows too few splits to gauge the noise.
        return Test(mean, pairs, 0.0, 0.0, 1.0, 1.0) if abs(mean) < 1e-12 else Test(mean, pairs)
    error = sqrt(variance * (1 / pairs + overlap))
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    p = _two_sided(mean / error, freedom)
    shares = by_ratio.var() / by_ratio.size() / by_ratio.ngroups**2
    freedom_uncorrected = shares.sum() ** 2 / (shares**2 / (by_ratio.size() - 1)).sum()
    p_uncorrected = _two_sided(mean / sqrt(shares.sum()), freedom_uncorrected)
    return Test(mean, pairs, mean - margin, mean + margin, p, p_uncorrected)


def _two_sided(t: float, freedom: float) -> float:
    return 2 * float(stdtr(freedom, -abs(t)))


def holm(p: list[float]) -> list[float]:
    """Holm's adjusted p-values. NaNs, the tests that could not be made, stay NaN."""
    made = pd.Series(p, dtype=float).dropna().sort_values()
    adjusted = (made * np.arange(len(made), 0, -1)).cummax().clip(upper=1)
    return adjusted.reindex(range(len(p))).tolist()


def outcome(gain: float, p: float, p_uncorrected: float) -> str:
    """`gain` is positive if the first side did better."""
    if np.isnan(p):
        return TOO_FEW
    if p < LEVEL:
        return BETTER if gain > 0 else WORSE
    if p_uncorrected < LEVEL:
        return BETTER_HERE if gain > 0 else WORSE_HERE
    return SAME
