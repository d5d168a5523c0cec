"""SciPy and torch read wherever a sparse matrix's indices point, so ours must refuse it first."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data

import sdgnn

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")

X = np.array([[1, 0, 2, 0], [0, 5, 0, 0], [3, 0, 0, 0], [0, 0, 4, 6]], np.float32)
EDGES = np.array([[0, 0, 1, 0], [1, 2, 2, 3]])
VALUES = [1.0, 2, 5, 3, 4, 6]
COMPRESSED = [
    ([0, 900_000, 3, 4, 6], [0, 2, 1, 0, 2, 3], "never decrease"),
    ([0, 2, 3, 4, 0], [0, 2, 1, 0, 2, 3], "never decrease"),
    ([1, 2, 3, 4, 6], [0, 2, 1, 0, 2, 3], "start at 0"),
    ([0, 2, 6], [0, 2, 1, 0, 2, 3], "must be 5 integers"),
    ([0, 2, 3, 4, 900_000], [0, 2, 1, 0, 2, 3], "points to 900000 entries"),
    ([0, 2, 3, 4, 6], [0, 2, 1], "3 indices and 6 values"),
    ([0, 2, 3, 4, 6], [0, 2, 1, 0, 2, 900_000], "900000, outside its 4"),
    ([0, 2, 3, 4, 6], [0, -2, 1, 0, 2, 3], "-2, outside its 4"),
]


def refused(x, message):
    with pytest.raises(sdgnn.SdgnnError, match=f"x is a malformed sparse matrix: .*{message}"):
        sdgnn.embed(x, EDGES)


@pytest.mark.parametrize(("indptr", "indices", "message"), COMPRESSED)
def test_compressed_layouts(indptr, indices, message):
    for x in (sparse.csr_array(X), sparse.csc_matrix(X), sparse.bsr_array(X, blocksize=(1, 1))):
        x.indptr, x.indices = np.int32(indptr), np.int32(indices)
        refused(x, message)
    for layout in (torch.sparse_csr, torch.sparse_csc, torch.sparse_bsr, torch.sparse_bsc):
        values = torch.tensor(VALUES)
        if layout in (torch.sparse_bsr, torch.sparse_bsc):
            values = values.view(-1, 1, 1)
        parts = torch.tensor(indptr), torch.tensor(indices), values
        x = torch.sparse_compressed_tensor(*parts, X.shape, layout=layout, check_invariants=False)
        refused(x, message)


@pytest.mark.parametrize("wrong", [-1, 4, 900_000])
def test_coordinates(wrong):
    x = sparse.coo_array(X)
    x.row[2] = wrong
    refused(x, f"row {wrong}, outside")
    where = np.stack(x.coords)
    tensor = torch.sparse_coo_tensor(where, VALUES, X.shape, check_invariants=False)
    refused(tensor, f"row {wrong}, outside")
    with pytest.raises(sdgnn.SdgnnError, match="adj_t is a malformed sparse matrix"):
        sdgnn.SDGNN()(Data(x=torch.tensor(X), adj_t=tensor))
    with pytest.raises(sdgnn.SdgnnError, match="malformed sparse matrix"):
        sdgnn.evaluate(x, [0, 1, 0, 1])


def test_parts_that_do_not_match():
    short, diagonals = sparse.coo_array(X), sparse.dia_array(X)
    lists, beyond = sparse.lil_array(X), sparse.lil_array(X)
    short.data = short.data[:2]
    refused(short, "6 row numbers")
    diagonals.offsets = diagonals.offsets[:1]
    refused(diagonals, "offsets")
    lists.data[0].append(1.0)
    refused(lists, "differ in length")
    beyond.rows[0][1] = 900_000
    refused(beyond, "column 900000")


@pytest.mark.parametrize("layout", ["csr", "csc", "bsr", "coo", "dia", "lil", "dok"])
def test_every_sound_layout_is_read(layout):
    for x in (X, 0 * X):
        z = sdgnn.embed(sparse.csr_array(x).asformat(layout), EDGES)
        assert np.array_equal(z.toarray(), sdgnn.embed(x, EDGES))


def test_sound_tensors_of_blocks_or_whole_rows_are_read():
    x = torch.tensor(X)
    for tensor in (x.to_sparse_bsr((2, 2)), x.to_sparse_bsc((2, 1)), x.to_sparse(1)):
        assert np.array_equal(sdgnn.embed(tensor, EDGES).to_dense(), sdgnn.embed(X, EDGES))
