import numpy as np
import pytest
from scipy import sparse

import sdgnn
from sdgnn.aggregation.dbscan import density_clusters
from sdgnn.aggregation.reassign import reassign
from sdgnn.aggregation.rows import Neighbours, frozen, rows

# Node 0 and five neighbours, in the components {1, 2}, {3, 4} and {5}. Node 6 is isolated.
EDGES = np.array([[0, 0, 0, 0, 0, 1, 3], [1, 2, 3, 4, 5, 2, 4]])
KINDS = [np.asarray, sparse.csr_array]


def column(*values):
    return np.array(values, np.float32)[:, None]


def one_list(size):
    return Neighbours(np.array([0, size]), frozen(np.arange(size, dtype=np.uint32)))


def test_components_and_diversity():
    groups = sdgnn.components(EDGES, 7)
    assert [part.tolist() for part in groups[0]] == [[1, 2], [3, 4], [5]]
    assert groups[6] == groups[-1] == []
    assert sdgnn.structural_diversity(EDGES, 7).tolist() == [3, 1, 1, 1, 1, 1, 0]


def test_figure_3():
    x = column(0.7, 0.2, 0.5, 0.4, 0.6, 0.3, 0.9)
    z = sdgnn.embed(x, EDGES, layers=1)
    assert z[0] == pytest.approx([0.7, 0.5])
    assert z[6] == pytest.approx([0.9, 0.9])
    assert sdgnn.embed(x, EDGES).shape == (7, 6)


def test_figure_1():
    x = column(0, 0.4, 0.6, 0.5, 0.6, 0.4, 0)  # the group means are 0.50, 0.55 and 0.40
    assert sdgnn.embed(x, EDGES, layers=1)[0, 1] == pytest.approx(0.55)
    assert sdgnn.embed(x, EDGES, fusion="mean", layers=1)[0, 1] == pytest.approx(1.45 / 3)


def test_an_absent_entry_takes_part_in_the_maximum():
    x = np.zeros((7, 100))
    x[1:6, :2] = [[-1, -1], [-1, -1], [-2, -2], [-2, -2], [0, -3]]
    x = sparse.csr_array(x)
    z = sdgnn.embed(x, EDGES, layers=1, activation="none").toarray()
    assert z[0, 100:102].tolist() == [0, -1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("values", "before", "after"),
    [
        ([0, 1, 3], [0, 1, 1], [0, 1, 1]),  # 1 is as far from 0 as from its own centre, 2
        ([1e-6, 1, 3], [0, 1, 1], [0, 1, 1]),  # nearer, but within the tolerance
        ([1e-4, 1, 3], [0, 1, 1], [0, 0, 1]),
        ([0, 2, 1, 9], [0, 1, 2, 2], [0, 1, 0, 2]),  # tied between others: the first
        ([2, 50, 60, 70, 80, 0, 1, 9], [0, 1, 2, 3, 4, 5, 6, 6], [0, 1, 2, 3, 4, 5, 0, 6]),
        ([0, 1, 9, 10], [0, 1, 1, 2], [0, 0, 2, 2]),  # a group is left empty
    ],
)
def test_the_tie_rule(kind, values, before, after):
    h = rows(kind(column(*values)))
    assert reassign(h, one_list(len(values)), np.array(before, np.int32), 1).tolist() == after


@pytest.mark.parametrize("kind", KINDS)
def test_a_border_point_joins_the_cluster_with_the_first_core_point(kind):
    values = [4, 2, 0, 0, 1, 3, 4, 9]  # 2 borders the core points 1 and 3
    labels = density_clusters(rows(kind(column(*values))), one_list(8), 1.0, 4)
    assert labels.tolist() == [1, 0, 0, 0, 0, 1, 1, -1]


def test_means_that_underflow_leave_no_stored_zeros():
    x = sparse.csr_array(([1e-45], ([1], [70])), shape=(7, 100), dtype=np.float32)
    z = sdgnn.embed(x, EDGES, layers=1)
    assert z[[0]].nnz == 0
    assert z.data.all()


def test_a_hubs_mean_is_exact():
    leaves = np.arange(1, 100_001)
    edges = np.stack([0 * leaves, leaves])
    z = sdgnn.embed(np.full((100_001, 1), 0.1), edges, "dbscan", "mean")
    assert z[0] == pytest.approx([0.1] * 6, rel=1e-6)
