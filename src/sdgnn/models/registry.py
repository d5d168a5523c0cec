"""From a baseline's entry in `sdgnn.methods` to its class, importing that model alone."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from sdgnn import methods
from sdgnn.models.base import Model


def import_model(model: str) -> type[Model]:
    """The class `module:class` under `sdgnn.models`."""
    module, _, attribute = model.partition(":")
    return getattr(import_module(f"sdgnn.models.{module}"), attribute)


def model_class(name: str) -> Callable[..., Model]:
    """A baseline at its default settings. Call it with `data, hidden, dropout, depth`."""
    entry = methods.method(name)
    return partial(import_model(entry.model), **entry.defaults)
