"""Turn a typed table into numbers, in a way that a saved model can repeat on other rows."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from sdgnn.errors import SdgnnError


@dataclass(frozen=True)
class Encoding:
    """Each column's mean and spread."""

    columns: list[str]
    means: list[float]
    spreads: list[float]

    @classmethod
    def fit(cls, table: pd.DataFrame) -> "Encoding":
        return cls(list(table), table.mean().tolist(), table.std().replace(0, 1).tolist())

    @property
    def width(self) -> int:
        return len(self.columns)

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        if absent := [name for name in self.columns if name not in table]:
            raise SdgnnError(f"The table lacks the column {absent[0]!r}.")
        return ((table[self.columns] - self.means) / self.spreads).fillna(0).to_numpy(np.float32)

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Encoding":
        return cls(**state)
