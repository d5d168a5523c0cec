"""The scale on which `auto` learns a number: as it is, or near its logarithm if it is skewed."""

from typing import NamedTuple

import numpy as np

_SKEWED_ABOVE = 2
_FARTHEST = 1e6  # standard deviations, so that a validation label's square fits in float32


class Scale(NamedTuple):
    """Standard scores of y, or of asinh(y / `knee`) if there is a knee.

    Predictions stay between `least` and `most`, the training labels' range on this scale.
    """

    knee: float
    origin: float
    unit: float
    least: float
    most: float

    @classmethod
    def of(cls, known: np.ndarray, knee: float) -> "Scale":
        bent = np.arcsinh(known / knee) if knee else known
        return cls(knee, bent.mean(), bent.std() or 1.0, bent.min(), bent.max())

    def to_scores(self, y: np.ndarray) -> np.ndarray:
        bent = np.arcsinh(y / self.knee) if self.knee else y
        return ((bent - self.origin) / self.unit).clip(-_FARTHEST, _FARTHEST)

    def to_numbers(self, scores: np.ndarray) -> np.ndarray:
        bent = (self.origin + self.unit * scores.astype(np.float64)).clip(self.least, self.most)
        return self.knee * np.sinh(bent) if self.knee else bent


def scales_to_try(known: np.ndarray) -> list[Scale]:
    plain = Scale.of(known, 0)
    if abs(np.mean(plain.to_scores(known) ** 3)) <= _SKEWED_ABOVE:
        return [plain]
    return [plain, Scale.of(known, np.quantile(np.abs(known[known != 0]), 0.1))]
