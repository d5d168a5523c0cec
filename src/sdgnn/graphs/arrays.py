"""Check what a caller passes as features and edges, and bring it to one form."""

import sys
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from sdgnn.errors import SdgnnError
from sdgnn.graphs.graph import Matrix
from sdgnn.graphs.sparse_checks import require_well_formed

MAX_INDEX = 2**31 - 1


def is_tensor(value: object) -> bool:
    """Whether `value` is a torch tensor, without loading torch to ask."""
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _from_tensor(tensor: Any, name: str) -> Any:
    import torch

    tensor = tensor.detach().cpu()
    if tensor.layout != torch.strided:
        require_well_formed(tensor, name)
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.float()
    if tensor.layout == torch.strided:
        return tensor.numpy()
    if tensor.dense_dim():
        return tensor.to_dense().numpy()
    if tensor.dtype == torch.float16:
        tensor = tensor.float()
    if tensor.layout == torch.sparse_csr and tensor.ndim == 2:
        parts = tensor.values(), tensor.col_indices(), tensor.crow_indices()
        return sparse.csr_array(tuple(part.numpy() for part in parts), shape=tuple(tensor.shape))
    tensor = tensor.to_sparse_coo().coalesce()
    coordinates = tuple(tensor.indices().numpy())
    return sparse.coo_array((tensor.values().numpy(), coordinates), shape=tuple(tensor.shape))


def _numbers(value: Any, name: str) -> Any:
    """`value` as a NumPy or SciPy array of real numbers."""
    if is_tensor(value):
        value = _from_tensor(value, name)
    elif sparse.issparse(value):
        require_well_formed(value, name)
    if np.ma.is_masked(value):
        raise SdgnnError(f"{name} has masked entries. Fill or remove them first.")
    try:
        array = value if sparse.issparse(value) else np.asarray(value)
        array = array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError) as error:
        raise SdgnnError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise SdgnnError(f"{name} must hold real numbers; got dtype {array.dtype}.")
    return array


def _require_finite(x: Matrix) -> None:
    values = x.ravel() if isinstance(x, np.ndarray) else x.data
    step = 1 << 18
    for start in range(0, len(values), step):
        if not (finite := np.isfinite(values[start : start + step])).all():
            at = start + int(finite.argmin())
            if isinstance(x, np.ndarray):
                node, column = divmod(at, x.shape[1])
            else:
                node, column = int(np.searchsorted(x.indptr, at, "right")) - 1, x.indices[at]
            what = "NaN" if np.isnan(values[at]) else "infinite (or too large for float32)"
            raise SdgnnError(
                f"Features must be finite, but node {node}, column {column} is {what}."
            )


def to_features(x: Any) -> Matrix:
    """A finite float32 matrix from NumPy, SciPy or torch input; sparse input becomes sorted CSR.

    `x` is never changed, but the result may share its memory.
    """
    x = _numbers(x, "The feature matrix x")
    if x.ndim != 2 or x.shape[1] == 0:
        raise SdgnnError(f"Features must be a nodes × features matrix; got shape {x.shape}.")
    with np.errstate(over="ignore"):
        if sparse.issparse(x):
            x = sparse.csr_array(x, dtype=np.float32)
            if not x.has_canonical_format:
                x = x.copy()
                x.sum_duplicates()
        else:
            x = np.ascontiguousarray(x, np.float32)
    _require_finite(x)
    return x


def _node_pairs(edge_index: Any, num_nodes: int) -> np.ndarray:
    edges = _numbers(edge_index, "edge_index")
    if sparse.issparse(edges):
        raise SdgnnError("edge_index must be 2 × E; for an adjacency matrix, pass its nonzero().")
    if edges.size == 0:
        return np.empty((2, 0), np.int64)
    if edges.ndim != 2 or len(edges) != 2:
        hint = " Transpose it." if edges.shape[1:] == (2,) else ""
        raise SdgnnError(f"edge_index must have shape 2 × E; got shape {edges.shape}.{hint}")
    if edges.dtype == bool:
        raise SdgnnError("edge_index must hold integer node ids; got dtype bool.")
    if edges.dtype.kind == "f" and (fractional := edges != np.floor(edges)).any():
        edge, end = np.argwhere(fractional.T)[0]
        raise SdgnnError(f"Node ids must be integers, but edge {edge} names {edges[end, edge]}.")
    if edges.min() < 0 or edges.max() >= num_nodes:
        edge, end = np.argwhere(((edges < 0) | (edges >= num_nodes)).T)[0]
        raise SdgnnError(
            f"Edge {edge} names node {edges[end, edge]}, which is out of range: there are "
            f"{num_nodes} nodes, numbered from 0."
        )
    return edges


def to_adjacency(edge_index: Any, num_nodes: int) -> sparse.csr_array:
    """The symmetric boolean CSR adjacency of 2 × E node numbers, without loops or repeats."""
    if not isinstance(num_nodes, Integral) or not 0 <= num_nodes <= MAX_INDEX:
        raise SdgnnError(f"num_nodes must be an integer from 0 to {MAX_INDEX}; got {num_nodes!r}.")
    source, target = edges = _node_pairs(edge_index, num_nodes)
    # An entry is one 64-bit key, its row in the high half, so one sort orders rows and columns.
    halves = np.empty((2, len(source), 2), "<i4")
    halves[..., 1], halves[..., 0] = edges, edges[::-1]
    keys = halves.view("<i8")[..., 0]
    keys[:, np.flatnonzero(source == target)] = -1
    keys = keys.ravel()
    keys.sort()
    keys = keys[np.searchsorted(keys, 0) :]
    if not (differs := keys[1:] != keys[:-1]).all():
        keys = keys.compress(np.concatenate([[True], differs]))
    indptr = np.searchsorted(keys, np.arange(int(num_nodes) + 1, dtype=np.int64) << 32)
    return csr(np.ones(len(keys), bool), keys.astype(np.int32), indptr, int(num_nodes))


def csr(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, width: int) -> sparse.csr_array:
    """Wrap sorted CSR arrays, keeping 32-bit indices wherever the entry count allows."""
    indptr = indptr.astype(np.int32) if len(data) <= MAX_INDEX else indptr
    matrix = sparse.csr_array((data, indices, indptr), shape=(len(indptr) - 1, width))
    matrix.has_canonical_format = True
    return matrix


def normalised(adjacency: sparse.csr_array) -> sparse.csr_array:
    """S = D^-1/2 (A + I) D^-1/2 in float32, with D the degrees of A + I."""
    looped = adjacency + sparse.eye_array(adjacency.shape[0], dtype=bool, format="csr")
    degree = np.diff(looped.indptr)
    scale = degree**-0.5
    weights = (np.repeat(scale, degree) * scale[looped.indices]).astype(np.float32)
    return sparse.csr_array((weights, looped.indices, looped.indptr), shape=looped.shape)
