"""Check the configuration before any job starts."""

import json
from contextlib import suppress
from functools import reduce
from importlib import import_module
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from sdgnn.errors import SdgnnError, unknown

Config = dict[str, Any]
_BUILT_IN_BUDGETS = ("demo", "published_ten", "published_three", "published_one")


def _fill_enums(schema: Any) -> None:
    """Replace each `enum_from: "module:NAME"` by the names in that collection."""
    if isinstance(schema, dict):
        if "enum_from" in schema:
            module, _, name = schema.pop("enum_from").partition(":")
            schema["enum"] = [*getattr(import_module(module), name), *schema.get("enum", [])]
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            _fill_enums(part)


def load_schema(folder: Path) -> dict[str, Any]:
    """One schema from the files in `folder`, each of which describes some top-level keys."""
    properties: dict[str, Any] = {}
    for path in sorted(folder.glob("*.yaml")):
        properties |= yaml.load(path.read_bytes(), yaml.CSafeLoader)
    _fill_enums(properties)
    return {"type": "object", "properties": properties, "additionalProperties": False}


def validate(config: Config, schemas: Path) -> None:
    """Raise an error that names the first key that is unknown or has a wrong value.

    Numbers that arrived as text, such as `1e-3` or a list after `--config`, become numbers.
    """
    validator = Draft202012Validator(load_schema(schemas))
    for error in list(validator.iter_errors(config)):
        if error.validator == "type" and isinstance(error.instance, str):
            *parents, key = error.absolute_path
            with suppress(ValueError):
                reduce(getitem, parents, config)[key] = json.loads(error.instance.lower())
    error = best_match(validator.iter_errors(config))
    if error is None:
        return
    prefix = "".join(f"{part}." for part in error.absolute_path)
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        raise unknown("config key", f"{prefix}{key}", [prefix + name for name in known])
    wants_list = (error.validator, error.validator_value) == ("type", "array")
    hint = " Write a list in brackets, as in ratios=[0.25,0.55]." if wants_list else ""
    raise SdgnnError(f"Config key {prefix[:-1]!r}: {error.message}.{hint}")


def prefer_user_to_built_in_budgets(config: Config, given: Config) -> None:
    """Let what the user has `given` win over the demo's budget and the other built-in ones."""
    general = {*given, *given.get("graphsap", {})} & {"ratios", "repeats", "depths"}
    built_in = {}
    for name in _BUILT_IN_BUDGETS:
        own, entry = given.get("budgets", {}).get(name, {}), config["budgets"].pop(name)
        built_in[name] = {k: v for k, v in entry.items() if k in own or k not in general}
    config["budgets"] = built_in | config["budgets"]
