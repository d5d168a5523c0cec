import numpy as np
import pytest
from scipy import sparse

import sdgnn
from sdgnn.sources.benchmarks import load_benchmark
from sdgnn.training.large_columns import scale_large_columns


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_only_large_columns_change(kind):
    z = np.float32([[3, 2000, 0, 1e30, 0], [-1, 2002, 0, 1e30, 0], [0, 2000, -500, 1e30, 0]])
    z = np.vstack([z, np.float32([15, 2002, 0, 1e30, 0])])
    given = kind(z.copy())
    scaled = scale_large_columns(given)
    expected = [[3, -1, 0, 0, 0], [-1, 1, 0, 0, 0], [0, -1, -1, 0, 0], [15, 1, 0, 0, 0]]
    assert (type(scaled), scaled.dtype) == (type(given), np.float32)
    np.testing.assert_allclose(sparse.csr_array(scaled).toarray(), expected, atol=0.1)
    assert np.array_equal(sparse.csr_array(given).toarray(), z)


def test_a_few_large_values_change_nothing():
    z = np.ones((1000, 2), np.float32)
    z[0] = 100
    assert scale_large_columns(z) is z


def test_evaluate_does_not_collapse_on_large_values(planted):
    graph = planted(nodes=300, features=4)
    raw = graph.x * [1e3, 1e6, 1e9, 1] + [1e4, 1e7, 1e10, 0]
    run = sdgnn.evaluate(sdgnn.embed(raw, graph.edge_index), graph.y, [0.5], 2, device="cpu")
    assert run["accuracy"].min() > 0.9


@pytest.mark.parametrize("strategy", ["dgs0", "sgcn"])
def test_a_benchmarks_embedding_is_left_alone(shared_data, strategy):
    graph = load_benchmark("film", shared_data / "graphs" / "film")  # it has a hub of degree 1,303
    z = sdgnn.embed(graph.x, graph.edge_index, strategy, layers=1)
    assert scale_large_columns(z) is z
