"""Predictions as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def label_column(y: np.ndarray, classes: Sequence[str]) -> Any:
    """Class names or numbers, with a gap where there is no label."""
    return y if y.dtype.kind == "f" else pd.array(classes, dtype="str").take(y, allow_fill=True)


def prediction_table(
    ids: np.ndarray, labels: Any, estimates: np.ndarray, classes: Sequence[str]
) -> pd.DataFrame:
    """`id`, `label` and `predicted`; and for classes `confidence`, that class's probability."""
    frame = pd.DataFrame({"id": pd.array(ids, dtype="str"), "label": labels})
    if not classes:
        return frame.assign(predicted=estimates)
    predicted = label_column(estimates.argmax(1), classes)
    return frame.assign(predicted=predicted, confidence=estimates.max(1).round(4))
