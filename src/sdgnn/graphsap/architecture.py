"""Which earlier layers feed each layer and the readout, and through which operation."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sdgnn import storage
from sdgnn.errors import SdgnnError, unknown

OPERATIONS = ("identity", "max", "zero")
_ZERO = OPERATIONS.index("zero")


@dataclass(frozen=True)
class Architecture:
    """`layers[j][i]` is the operation from layer i to layer j. Layer 0 is the projected input."""

    layers: dict[int, dict[int, str]]
    readout: dict[int, str]

    def to_text(self) -> str:
        return json.dumps({"layers": self.layers, "readout": self.readout})

    @classmethod
    def from_text(cls, text: str) -> "Architecture":
        return _parse(json.loads(text))

    def pruned(self) -> "Architecture":
        """Without the layers that feed nothing."""
        used = set(self.readout)
        for j in sorted(self.layers, reverse=True):
            used |= set(self.layers[j]) if j in used else set()
        return Architecture({j: self.layers[j] for j in sorted(used - {0})}, self.readout)


def discretise(alpha: np.ndarray) -> Architecture:
    """Keep each connection's strongest operation.

    `alpha[j - 1, i]` holds the logits from layer i to layer j, and the last row the readout's.
    A layer that would have no input keeps the non-zero operation with the largest weight.
    """
    inputs = {}
    for j, row in enumerate(alpha, start=1):
        logits = row[:j]
        chosen = {i: OPERATIONS[op] for i, op in enumerate(logits.argmax(1)) if op != _ZERO}
        if not chosen:
            log_weights = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
            i, op = divmod(int(log_weights[:, :_ZERO].argmax()), _ZERO)
            chosen = {i: OPERATIONS[op]}
        inputs[j] = chosen
    readout = inputs.pop(len(alpha))
    return Architecture(inputs, readout).pruned()


def control(kind: str, depth: int, seed: int) -> Architecture:
    """What a search should beat: every connection an `identity`, or each drawn at `random`."""
    shape = depth + 1, depth + 1, len(OPERATIONS)
    draw = np.random.default_rng(seed).random(shape)
    return discretise(draw if kind == "random" else np.zeros(shape))


def write_architecture(path: Path, architecture: Architecture) -> None:
    """JSON with a line for each layer."""
    lines = [f'    "{j}": {json.dumps(inputs)}' for j, inputs in architecture.layers.items()]
    layers = ",\n".join(lines)
    storage.write_text(
        path,
        f'{{\n  "format": {storage.FORMAT},\n  "layers": {{\n{layers}\n  }},\n'
        f'  "readout": {json.dumps(architecture.readout)}\n}}\n',
    )


def read_architecture(path: Path) -> Architecture:
    """Read a file that a search wrote or a user edited."""
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        return _parse(
            storage.checked({"format": storage.FORMAT} | _mapping(content, "the file"), path)
        )
    except (ValueError, TypeError) as error:
        raise SdgnnError(f"Architecture {path}: {error}") from error


def _parse(content: dict[str, Any]) -> Architecture:
    if set(content) != {"layers", "readout"}:
        raise SdgnnError(f"expected the keys 'layers' and 'readout', not {sorted(content)}.")
    numbered = {_number(j): v for j, v in _mapping(content["layers"], "'layers'").items()}
    if 0 in numbered:
        raise SdgnnError("layer 0 is the input, and takes no connections.")
    layers: dict[int, dict[int, str]] = {}
    for j in sorted(numbered):
        layers[j] = _inputs(numbered[j], f"layer {j}", {0, *layers})
    return Architecture(layers, _inputs(content["readout"], "the readout", {0, *layers})).pruned()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        raise SdgnnError(f"the key {max(keys, key=keys.count)!r} stands twice.")
    return dict(pairs)


def _mapping(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SdgnnError(f"{what} must be a JSON object, not {value!r}.")
    return value


def _number(key: str) -> int:
    if not key.isdecimal():
        raise SdgnnError(f"{key!r} is not a layer number.")
    return int(key)


def _inputs(value: Any, what: str, earlier: set[int]) -> dict[int, str]:
    inputs = {_number(i): str(op).strip().lower() for i, op in _mapping(value, what).items()}
    inputs = {i: op for i, op in sorted(inputs.items()) if op != "zero"}
    for i, operation in inputs.items():
        if operation not in OPERATIONS:
            raise unknown(f"operation into {what}:", operation, OPERATIONS)
        if i not in earlier:
            raise SdgnnError(f"{what} reads layer {i}, which is not an earlier layer.")
    if not inputs:
        raise SdgnnError(f"{what} has no input.")
    return inputs
