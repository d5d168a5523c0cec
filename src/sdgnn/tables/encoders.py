"""Encoders of one column each. All are plain data, so they can be stored as JSON."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from sdgnn.errors import SdgnnError
from sdgnn.tables.raw import TEXT, Column, as_text, to_column

Block: TypeAlias = np.ndarray | sparse.sparray  # rows × the encoder's width

MOST_CATEGORIES = 256
_TEXTS = 20_000  # about so many texts choose the words
_KNOTS = 64
_REACH = 6.0  # standard deviations beyond which a value is an outlier


def as_numbers(column: pd.Series) -> np.ndarray:
    """float64 with NaN for a gap; a date is its seconds since 1970."""
    if column.dtype.kind == "M":
        return (column - pd.Timestamp(0, tz=column.dt.tz)).dt.total_seconds().to_numpy()
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "if":
        return np.asarray(column.array, np.float64)
    try:
        return column.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise SdgnnError(
            f"The column {column.name!r} must hold numbers or dates, as when the model was fitted."
        ) from None


def _as_words(column: pd.Series) -> Column:
    return as_text(to_column(column))


@dataclass(frozen=True)
class Scaled:
    """A number on a scale of about one, by straight lines through `knots` and their `values`.

    Two values become 0 and 1. Others are standardised: as they are, or by their ranks if the
    column has outliers or a heavy tail. They make two features, the part above the mean and the
    part below it. One centred feature would lose half of its range to a method that starts with a
    ReLU, as SDGNN does, and a shifted one slows every network's training. A gap is 0.
    """

    knots: list[float]
    values: list[float]

    @property
    def width(self) -> int:
        return 2 if self.values[0] < 0 else 1

    @classmethod
    def fit(cls, numbers: np.ndarray) -> Self:
        """From a column's values, sorted and without gaps."""
        count = len(numbers)
        if not count or numbers[0] == numbers[-1]:
            return cls([0.0], [0.0])
        low, high = float(numbers[0]), float(numbers[-1])
        if numbers[numbers.searchsorted(low, "right")] == high:
            return cls([low, high], [0.0, 1.0])
        with np.errstate(over="ignore", invalid="ignore"):
            mean, spread = float(numbers.mean()), float(numbers.std())
        middle = numbers[3 * count // 4] - numbers[count // 4]  # 1.35 spreads of a normal column
        if 0 < spread < middle and max(high - mean, mean - low) < _REACH * spread:
            return cls([mean - _REACH * spread, mean + _REACH * spread], [-_REACH, _REACH])

        from scipy.special import ndtr, ndtri

        places = ndtr(np.linspace(-3, 3, _KNOTS)) * count
        knots = np.unique([low, *numbers[places.astype(int)], high])
        below, up_to = numbers.searchsorted(knots), numbers.searchsorted(knots, "right")
        scores = ndtri((below + up_to) / (2 * count))
        scored = np.interp(numbers[:: max(count // 10_000, 1)], knots, scores)
        scores = (scores - scored.mean()) / max(scored.std(), np.abs(scores).max() / _REACH)
        return cls(knots.tolist(), scores.tolist())

    def transform(self, column: pd.Series) -> Block:
        numbers = as_numbers(column)
        if len(self.knots) == 2:  # several times faster than np.interp
            (start, end), (low, high) = self.knots, self.values
            scaled = ((numbers - start) * ((high - low) / (end - start)) + low).clip(low, high)
        else:
            scaled = np.interp(numbers, self.knots, self.values)
        scaled[np.isnan(numbers)] = 0
        signs = np.array([[1], [-1]], np.float32)[: self.width]
        return np.maximum(signs * scaled.astype(np.float32), 0).T


@dataclass(frozen=True)
class Count:
    """A number that is mostly 0, on a logarithmic scale that keeps 0 and takes `unit` to 1."""

    unit: float
    width = 1

    def transform(self, column: pd.Series) -> Block:
        numbers = as_numbers(column)
        rows = np.flatnonzero(numbers > 0)
        values = np.log2(1 + numbers[rows] / self.unit).astype(np.float32)
        return sparse.csc_array((values, rows, [0, len(rows)]), shape=(len(numbers), 1))


@dataclass(frozen=True)
class Gap:
    """1 where the cell is empty."""

    width = 1

    def transform(self, column: pd.Series) -> Block:
        return column.isna().to_numpy(np.float32)[:, None]


@dataclass(frozen=True)
class Phase:
    """Where in a period of so many `seconds` a date lies, as a sine and a cosine from 0 to 1."""

    seconds: float
    width = 2

    def transform(self, column: pd.Series) -> Block:
        angle = (as_numbers(column) % self.seconds * (2 * np.pi / self.seconds)).astype(np.float32)
        return np.nan_to_num((1 + np.stack([np.sin(angle), np.cos(angle)])) / 2).T


@dataclass(frozen=True)
class OneHot:
    """A feature for each of the commonest values. Any other, and a gap, has none."""

    levels: list[str]

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        counts = _as_words(column).to_pandas().value_counts()
        if len(counts) > MOST_CATEGORIES:
            counts = counts[counts > 1].sort_index().nlargest(MOST_CATEGORIES)
        return cls(sorted(counts.index))

    @property
    def width(self) -> int:
        return len(self.levels)

    def transform(self, column: pd.Series) -> Block:
        level = pc.index_in(_as_words(column), pa.array(self.levels, TEXT))
        starts = np.r_[0, np.cumsum(np.asarray(pc.is_valid(level)))]
        parts = np.ones(starts[-1], np.float32), np.asarray(level.drop_null()), starts
        return sparse.csr_array(parts, shape=(len(column), self.width))


@dataclass(frozen=True)
class Words:
    """The TF-IDF of a text's commonest words."""

    words: list[str]
    idf: list[float]

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        from sdgnn.text.tfidf import Tfidf

        texts = column.dropna().sort_values()
        try:
            found = Tfidf.fit([[text] for text in texts.iloc[:: max(len(texts) // _TEXTS, 1)]])
        except SdgnnError:  # there is no word
            return cls([], [])
        return cls(found.words, found.idf)

    @property
    def width(self) -> int:
        return len(self.words)

    def transform(self, column: pd.Series) -> Block:
        from sdgnn.text.tfidf import Tfidf

        texts = _as_words(column).fill_null("").to_pylist()
        return Tfidf(self.words, self.idf).transform([[text] for text in texts])


@dataclass(frozen=True)
class Vector:
    """A list of numbers in each cell, such as an embedding, as it is. A gap is zeros."""

    width: int

    def transform(self, column: pd.Series) -> Block:
        block, filled = np.zeros((len(column), self.width), np.float32), column.notna().to_numpy()
        if any(np.shape(cell) != (self.width,) for cell in column[filled]):
            raise SdgnnError(f"The column {column.name!r} must hold {self.width} numbers a cell.")
        block[filled] = np.array(column[filled].tolist()).reshape(-1, self.width)
        return np.nan_to_num(block, copy=False)


Encoder = Scaled | Count | Gap | Phase | OneHot | Words | Vector
