"""From a call's arguments to a run's settings, by way of the workflow's defaults and plan."""

import inspect
import re
from collections.abc import Mapping
from functools import partial
from os import PathLike, fspath
from typing import Any

import numpy as np
from torch import nn

from sdgnn import methods
from sdgnn.errors import SdgnnError, unknown
from sdgnn.graphs.graph import Graph
from sdgnn.methods import Method
from sdgnn.own_code import import_own
from sdgnn.pipeline import entries, plan
from sdgnn.pipeline.defaults import default_config, schema
from sdgnn.pipeline.entries import Entry
from sdgnn.training.choices import Settings
from sdgnn.training.learner import with_device_used


def require_graph(graph: Any, call: str) -> None:
    if not isinstance(graph, Graph):
        raise SdgnnError(
            f"`{call}` takes a graph from `read_graph` or `load_dataset`; "
            f"got {type(graph).__name__}."
        )


def named_entry(method: Any, name: str | None = None) -> tuple[str, Entry]:
    """A row's name and its entry, from a method's name, a class, `file.py:Class` or an entry."""
    entry = dict(method) if isinstance(method, Mapping) else {"model": method}
    keys = schema()["methods"]["additionalProperties"]["properties"]
    for key, value in entry.items():
        if key not in keys:
            raise unknown("key of a method's entry:", key, keys)
        if key != "model":
            entries.check_value(f"A method's {key!r}", value, keys[key])
    model = entry.setdefault("model", name)
    if isinstance(model, partial) and not model.args:
        fixed = {key: [value] for key, value in model.keywords.items()}
        entry |= {"model": model.func, "settings": fixed | entry.get("settings", {})}
        model = model.func
    if isinstance(model, nn.Module):
        raise SdgnnError(
            f"Pass the class {type(model).__name__}, not an instance: each split trains a new one."
        )
    if not (isinstance(model, str) or callable(model)):
        raise SdgnnError(f"A method is a name, a torch module's class or an entry; got {model!r}.")
    if name is None:
        called = model if isinstance(model, str) else getattr(model, "__name__", "model")
        name = re.sub(r"\W", "", called.rpartition(":")[2])
        name = called if called == model and ":" not in called else name
    return name, entry


def setting_names(name: str, entry: Entry) -> set[str]:
    """A method's settings; of a user's model, the loop's and the arguments that its class names."""
    start = entries.start_of(*_without_depth(name, entry))
    names = {key.partition(".")[0] for key in entries.places(start)}
    if start.kind == "own":
        arguments = inspect.signature(import_own(start.model)).parameters.values()
        names |= {a.name for a in arguments if a.kind in (a.POSITIONAL_OR_KEYWORD, a.KEYWORD_ONLY)}
    return names


def set_by(entry: Entry) -> set[str]:
    return {*entry.get("training", {}), *entry.get("settings", {})}


def with_keywords(entry: Entry, keywords: Mapping[str, Any]) -> Entry:
    """`entry` with keyword arguments, which replace its own values."""
    groups = {key: dict(entry.get(key, {})) for key in ("training", "settings")}
    for key, value in keywords.items():
        usual = "training" if key in entries.LOOP else "settings"
        place = next((group for group, values in groups.items() if key in values), usual)
        groups[place][key] = value
    return entry | groups


def planned(name: str, entry: Entry, protocol: str, **general: Any) -> tuple[Method, Settings]:
    """The method and its run's settings. `general` are top-level keys of the config."""
    general = {key: _plain(value) for key, value in general.items()}
    for key, value in general.items():
        entries.check_value(f"`{key}`", value, schema()[key])
    family, entry = _without_depth(name, entry)
    start = entries.start_of(family, entry)
    for group in ("settings", "training"):
        if group in entry and (group, start.kind) != ("settings", "own"):
            entry[group] = _plain(entry[group])
    if family != name and {"depth", "layers"} & set(entry.get("settings", {})):
        raise SdgnnError(f"The name {name} already says how deep it is.")
    config = default_config() | general | {"budgets": {}, "methods": {family: entry}}
    plan.check_methods(config)
    settings = plan.run_settings(config, protocol, "", name)
    if depths := plan.depths(config, protocol, "", name):  # the workflow has a job for each
        settings |= {"depth": depths[0], "depths": depths}
        settings["choices"] = settings.get("choices", {}) | {"depth": depths}
    return plan.method(config, name), with_device_used(settings)


def _without_depth(name: str, entry: Entry) -> tuple[str, Entry]:
    family = methods.family(name)
    return (family, entry | {"model": family}) if entry["model"] == name else (name, dict(entry))


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's, a path as text, and any sequence as a list."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, PathLike):
        return fspath(value)
    return [_plain(each) for each in value] if isinstance(value, list | tuple | range) else value
