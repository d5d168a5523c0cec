import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from sdgnn.tasks import CLASSIFICATION, REGRESSION


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("decimals", [0, 6], ids=["ties", "distinct"])
def test_metrics_of_classes_are_scikit_learns(classes, decimals):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=200)
    scores = (np.eye(classes)[y] + random.normal(size=(200, classes))).round(decimals)
    shares = CLASSIFICATION.estimates(scores)
    np.testing.assert_allclose(shares, softmax(scores, axis=1))
    guess, ranked = shares.argmax(1), shares[:, 1] if classes == 2 else shares
    assert CLASSIFICATION.measure(y, scores) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, guess),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, guess),
            "macro_f1": metrics.f1_score(y, guess, average="macro"),
            "roc_auc": metrics.roc_auc_score(y, ranked, multi_class="ovr"),
            "average_precision": metrics.average_precision_score(y, ranked),
        },
        abs=1e-12,
    )
    assert CLASSIFICATION.loss(y, scores) == pytest.approx(metrics.log_loss(y, shares))


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_classes_that_no_node_has_are_left_out():
    random = np.random.default_rng(0)
    y, scores = random.integers(3, size=80), random.normal(size=(80, 5)) - [0, 0, 0, 0, 99]
    found, shares = CLASSIFICATION.measure(y, scores), softmax(scores, axis=1)
    both = y, scores.argmax(1)
    assert found["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*both))
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(*both, average="macro"))
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(np.eye(3)[y], shares[:, :3]))
    assert np.isnan(CLASSIFICATION.measure(0 * y, scores)["roc_auc"])


@pytest.mark.parametrize("spread", [0, 1e6])
def test_metrics_of_numbers_are_scikit_learns(spread):
    y, noise = np.random.default_rng(0).normal(size=(2, 50))
    y, guess = spread * y, spread * y + 1e5 * noise
    assert REGRESSION.measure(y, guess[:, None]) == pytest.approx(
        {"r2": metrics.r2_score(y, guess), "mae": metrics.mean_absolute_error(y, guess)}
    )
