"""The settings of an aggregation, and the groups that each strategy uses. Imports nothing heavy."""

import math
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from sdgnn.errors import SdgnnError, unknown

COMPONENTS, DENSITY, TWO_HOP = 0, "density", "two_hop"


class Strategy(NamedTuple):
    """A way to group neighbours. A number counts reassignments from the components."""

    title: str
    first_groups: int | str
    later_groups: int | str
    smooths: bool = False


STRATEGIES = {
    "dbscan": Strategy("DBSCAN", COMPONENTS, DENSITY),
    "dgs0": Strategy("DGS0", COMPONENTS, 1),
    "dgs1": Strategy("DGS1", COMPONENTS, 2),
    "dgs2": Strategy("DGS2", COMPONENTS, 3),
    "feature_only": Strategy("FeatureOnly", 1, 1),
    "sgcn": Strategy("SGCN", COMPONENTS, COMPONENTS, smooths=True),
    "sgcn_two_hop": Strategy("SGCN (two-hop)", TWO_HOP, TWO_HOP, smooths=True),
}
MAX_LAYERS = 30
MAX_SGCN_STEPS = 1000

_NAMES = {"strategy": tuple(STRATEGIES), "fusion": ("max", "mean"), "activation": ("relu", "none")}
_COUNTS = {"layers": (1, MAX_LAYERS), "sgcn_steps": (0, MAX_SGCN_STEPS), "min_samples": (1, 2**31)}


@dataclass(frozen=True)
class Options:
    """The checked keyword arguments of `sdgnn.embed`."""

    strategy: str = "dgs0"
    fusion: str = "max"
    layers: int = 2
    jumping_knowledge: bool = True
    activation: str = "relu"
    sgcn_steps: int = 2
    eps: float = 0.1
    min_samples: int = 3

    def __post_init__(self) -> None:
        for name, known in _NAMES.items():
            if (value := getattr(self, name)) not in known:
                raise unknown(name, value, known)
        for name, (least, most) in _COUNTS.items():
            value = getattr(self, name)
            whole = isinstance(value, Integral) and not isinstance(value, bool)
            if not (whole and least <= value <= most):
                raise SdgnnError(
                    f"{name} must be an integer from {least} to {most}; got {value!r}."
                )
            object.__setattr__(self, name, int(value))
        if not (isinstance(self.eps, Real) and 0 < self.eps < math.inf):
            raise SdgnnError(f"eps must be a positive number; got {self.eps!r}.")
        object.__setattr__(self, "eps", float(self.eps))
        if self.jumping_knowledge not in (True, False):
            raise SdgnnError(
                f"jumping_knowledge must be True or False; got {self.jumping_knowledge!r}."
            )

    @property
    def groups(self) -> list[int | str]:
        """Each layer's kind of groups."""
        _, first, later, _ = STRATEGIES[self.strategy]
        return [first] if first == TWO_HOP else [first, *[later] * (self.layers - 1)]

    @property
    def steps(self) -> int:
        """How many times S is applied to the input."""
        return self.sgcn_steps if STRATEGIES[self.strategy].smooths else 0

    def widths(self, features: int) -> tuple[int, ...]:
        """The widths of the layers that make up the output."""
        widths = tuple(features << layer for layer in range(1, len(self.groups) + 1))
        return widths if self.jumping_knowledge else widths[-1:]

    def used(self) -> dict[str, Any]:
        """The settings that can change this strategy's result."""
        unused = set() if DENSITY in self.groups else {"eps", "min_samples"}
        unused |= set() if STRATEGIES[self.strategy].smooths else {"sgcn_steps"}
        unused |= {"layers"} if TWO_HOP in self.groups else set()
        return {name: value for name, value in asdict(self).items() if name not in unused}
