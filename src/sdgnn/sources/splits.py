"""A user's own splits: from columns of train, val and test, or from a mask for each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgnn.errors import SdgnnError
from sdgnn.graphs.graph import TEST, TRAIN, UNUSED, VALIDATION
from sdgnn.tables.raw import TEXT, Column, RawTable, first, fold, sample
from sdgnn.tables.typed import type_name, typed_column

MASKS = {"train_mask": TRAIN, "val_mask": VALIDATION, "valid_mask": VALIDATION, "test_mask": TEST}
_PARTS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["val", "valid", "validation", "validate", "dev"], VALIDATION),
    **dict.fromkeys(["test", "testing"], TEST),
    **dict.fromkeys(["none", "unused", "na", "n/a", "nan", "-"], UNUSED),
}


def holds_split(column: Column) -> bool:
    """Whether a column says `train` and `test`, and nothing but the names of parts."""
    if column.type != TEXT or len(names := pc.unique(sample(column))) > len(_PARTS):
        return False
    parts = {_PARTS.get(fold(name)) for name in names.to_pylist()}
    return None not in parts and {TRAIN, TEST} <= parts


def from_columns(nodes: RawTable, columns: list[int]) -> np.ndarray:
    """Splits × nodes, with a split from each column."""
    splits = []
    for at in columns:
        text = nodes.text(at)
        names = pc.unique(text.drop_null())
        for name in names.to_pylist():
            if fold(name) not in _PARTS:
                problem = f"{name[:60]!r} is not train, val or test, nor an empty cell."
                raise nodes.error(first(pc.equal(text, name)), at, problem)
        parts = [_PARTS[fold(name)] for name in names.to_pylist()]
        for part, name in (TRAIN, "train"), (VALIDATION, "val"), (TEST, "test"):
            if part not in parts:
                raise nodes.error(None, at, f"a split needs train, val and test; no row is {name}.")
        splits.append(pa.array(parts, pa.int8()).take(pc.index_in(text, names)).fill_null(UNUSED))
    return np.stack(list(map(np.asarray, splits)))


def read_mask(nodes: RawTable, at: int) -> np.ndarray:
    """A column such as `train_mask`, of truth values or of 0 and 1, or of lists of either."""
    column = typed_column(nodes, at)
    if type_name(column) == "vector" and not column.hasnans:
        return np.stack(column.tolist())
    if type_name(column) not in ("truth value", "number") or not column.dropna().isin([0, 1]).all():
        raise nodes.error(None, at, "a mask must hold true and false, or 1 and 0.")
    return column.to_numpy(bool, na_value=False)


def from_masks(source: str, masks: dict[int, np.ndarray]) -> np.ndarray:
    """Splits × nodes. A mask is a vector that serves every split, or nodes × splits."""
    columns = {part: mask.reshape(len(mask), -1).astype(bool) for part, mask in masks.items()}
    try:
        shape = np.broadcast_shapes(*(mask.shape for mask in columns.values()))
    except ValueError:
        raise SdgnnError(f"{source}: its masks hold different numbers of splits.") from None
    splits = np.full(shape, UNUSED, np.int8)
    for part, mask in columns.items():
        if (twice := mask & (splits != UNUSED)).any():
            raise SdgnnError(
                f"{source}: node {twice.any(axis=1).argmax()} (counting from 0) is in two of the "
                "train, val and test masks. Mend them, or set `split` to [] to leave them out."
            )
        splits[np.broadcast_to(mask, shape)] = part
    return np.ascontiguousarray(splits.T)
