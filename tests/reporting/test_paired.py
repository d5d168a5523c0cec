import numpy as np
import pandas as pd
import pytest
from scipy import stats

from sdgnn.protocols import PROTOCOLS
from sdgnn.reporting import paired, verdicts


def gaps(by_ratio):
    found = {(r, k): gap for r, values in by_ratio.items() for k, gap in enumerate(values)}
    return pd.Series(found).rename_axis(["train_ratio", "repeat"])


def overlap(differences, protocol):
    return PROTOCOLS[protocol].overlap(differences.reset_index())


def paired_test(differences, protocol):
    return paired.paired_test(differences, overlap(differences, protocol))


def test_seeds_on_one_split_get_the_plain_t_test():
    values = [0.01, 0.03, 0.02, 0.015, -0.002]
    test, plain = paired_test(gaps({0.05: values}), "public"), stats.ttest_1samp(values, 0)
    assert [test.p, test.p_uncorrected] == pytest.approx([plain.pvalue] * 2)
    assert (test.low, test.high) == pytest.approx(tuple(plain.confidence_interval()))


def test_random_splits_get_the_corrected_variance():
    # Mean 0.02 and s = 0.01, so the error is 0.01 * sqrt(1/3 + 20/60).
    test = paired_test(gaps({0.6: [0.01, 0.02, 0.03]}), "random_60_20_20")
    assert test.p == pytest.approx(2 * stats.t.sf(2 / np.sqrt(2 / 3), 2))


def test_the_uncorrected_test_is_welchs_over_the_ratios():
    quiet, noisy = np.array([0.010, 0.012, 0.011]), np.array([0.05, -0.01, 0.08])
    welch = stats.ttest_ind(quiet, -noisy, equal_var=False)
    test = paired_test(gaps({0.15: quiet, 0.75: noisy}), "ratios")
    assert test.p_uncorrected == pytest.approx(welch.pvalue)


def test_a_trend_over_the_ratios_is_not_noise():
    flat = paired_test(gaps({0.25: [0.04, 0.06], 0.65: [0.04, 0.06]}), "ratios")
    sloped = paired_test(gaps({0.25: [0.00, 0.02], 0.65: [0.08, 0.10]}), "ratios")
    assert sloped.p == pytest.approx(flat.p)


def test_equal_methods_on_overlapping_splits_are_rarely_told_apart():
    """Two methods with the same error rate, on one finite graph: the plain test is fooled."""
    random, ours, plain = np.random.default_rng(0), [], []
    for _ in range(100):
        per_node = (random.random(500) < 0.8).astype(float) - (random.random(500) < 0.8)
        values = [random.permutation(per_node)[:225].mean() for _ in range(30)]
        test = paired_test(gaps({0.45: values}), "ratios")
        ours.append(test.p)
        plain.append(test.p_uncorrected)
    assert np.mean(np.less(ours, 0.05)) <= 0.1 < 0.5 < np.mean(np.less(plain, 0.05))


@pytest.mark.parametrize(
    ("by_ratio", "expected"),
    [
        ({0.6: [0.30, 0.31]}, paired.TOO_FEW),
        ({0.25: [0.3], 0.45: [0.31], 0.65: [0.3]}, paired.TOO_FEW),
        ({0.6: [0.1, 0.1, 0.1]}, paired.TOO_FEW),
        ({0.6: [0.0, 0.0, 0.0]}, paired.SAME),
        ({0.6: [0.02, -0.01, 0.01]}, paired.SAME),
        ({0.6: [0.30, 0.31, 0.29]}, paired.BETTER),
        ({0.6: [-0.30, -0.31, -0.29]}, paired.WORSE),
        ({0.05: [0.02, 0.03, 0.04, 0.03]}, paired.BETTER_HERE),
        ({0.05: [-0.02, -0.03, -0.04, -0.03]}, paired.WORSE_HERE),
    ],
)
def test_outcomes(by_ratio, expected):
    test = paired_test(gaps(by_ratio), "ratios")
    assert paired.outcome(test.difference, test.p, test.p_uncorrected) == expected


def test_a_gap_on_this_graph_alone_is_marked():
    noise = np.array([-0.01, 0, 0.01, 0])
    sizes = {"B": 0.5, "C": 0.03, "D": 0.001}
    comparisons = [
        verdicts.Comparison("G", "A", name, gaps({0.05: noise + size}), overlap=85 / 5)
        for name, size in sizes.items()
    ]
    found = verdicts.judge("Is A best?", "each", comparisons)
    assert verdicts.summary(found).rows == [["G", "A", "B (+50.0); C† (+3.0)", "D (+0.1)"]]
    assert verdicts.sentence(found[1]).startswith("A is better than C on this graph (+3.0")


def test_holm():
    adjusted = paired.holm([0.04, np.nan, 0.01, 0.03, 0.9])
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.9])
