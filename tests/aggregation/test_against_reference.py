import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sdgnn
from benchmarks import reference
from sdgnn.aggregation import layers
from sdgnn.aggregation.options import STRATEGIES
from sdgnn.graphs.arrays import to_adjacency

FEATURES = {
    "signed": lambda rng, n: rng.normal(size=(n, 19)),
    "ties": lambda rng, n: rng.random((n, 3)) < 0.4,
    "sparse signed": lambda rng, n: rng.integers(-2, 3, (n, 70)) * (rng.random((n, 70)) < 0.3),
    "clustered": lambda rng, n: rng.integers(0, 2, (n, 2)) + rng.normal(0, 0.04, (n, 2)),
}


def random_edges(seed, n):
    """Triangles, a hub, isolated nodes, self-loops and repeats, in shuffled numbering."""
    rng = np.random.default_rng(seed)
    edges = list(nx.powerlaw_cluster_graph(n - 3, 2, 0.5, seed=seed).edges)
    edges += [(0, int(u)) for u in rng.integers(0, n - 3, n // 2)]
    return rng.permutation(n)[np.array(edges).T]


@pytest.fixture
def check(monkeypatch):
    """Compare both layouts, from both kinds of input, with the reference."""

    def compare(x, edges, **options):
        x = x.astype(np.float32)
        expected = reference.embed(x, edges, **options)
        for dense_from in (0, 100):
            monkeypatch.setattr(layers, "DENSE_FROM", dense_from)
            z = sdgnn.embed(sparse.csr_array(x), edges, **options)
            assert sparse.csr_array((z.data, z.indices, z.indptr), z.shape).has_canonical_format
            assert z.data.all()
            np.testing.assert_allclose(z.toarray(), expected, atol=1e-5)
            np.testing.assert_allclose(sdgnn.embed(x, edges, **options), expected, atol=1e-5)
            groups = sdgnn.components(edges, len(x))
            compact = layers.aggregate(x, groups.adjacency, groups, **options)
            assert sparse.issparse(compact.matrix) == bool(dense_from)
            last = sparse.csr_array(compact.matrix).toarray()
            whole = np.hstack([last[:, :width] for width in compact.widths])
            np.testing.assert_allclose(whole, expected, atol=1e-5)

    return compare


@pytest.mark.parametrize("kind", FEATURES)
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy(check, strategy, kind):
    cases = [("max", "relu", 2, True), ("max", "none", 3, True), ("mean", "none", 2, False)]
    cases += [("mean", "relu", 3, True), ("max", "relu", 1, True)]
    for seed, (fusion, activation, depth, jumping) in enumerate(cases):
        x = FEATURES[kind](np.random.default_rng(seed), 40)
        options = {"fusion": fusion, "activation": activation, "jumping_knowledge": jumping}
        check(x, random_edges(seed, 40), strategy=strategy, layers=depth, **options)


@pytest.mark.parametrize("steps", [0, 1, 3])
def test_sgcn_steps(check, steps):
    x = FEATURES["sparse signed"](np.random.default_rng(0), 30)
    check(x, random_edges(0, 30), strategy="sgcn", sgcn_steps=steps)


@pytest.mark.parametrize("min_samples", [1, 3, 6, 1000])
@pytest.mark.parametrize(("width", "eps"), [(2, 0.05), (3, 0.13), (70, 0.2)])
def test_dbscan_at_a_hub(check, width, eps, min_samples):
    rng = np.random.default_rng(width)
    x = rng.random((400, min(width, 3))) @ np.eye(min(width, 3), width)
    x = np.maximum(x + rng.normal(0, 0.015, x.shape), 0)
    x[rng.integers(0, 400, 60)] = x[7]
    star = np.stack([np.zeros(399, int), np.arange(1, 400)])
    check(x, star, strategy="dbscan", fusion="mean", eps=eps, min_samples=min_samples)


@pytest.mark.parametrize("width", [4096, 20_000])
def test_very_wide_sparse_features(check, width):
    x = sparse.random_array((20, width), density=0.002, rng=0).toarray()
    x[3, -1] = x[4, 0] = 1
    check(x, random_edges(0, 20))


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=50))
def test_components(pairs):
    edges = np.array(pairs, int).reshape(-1, 2).T
    graph = reference.simple_graph(edges, 13)
    expected = reference.components(graph)
    assert (to_adjacency(edges, 13).toarray() == nx.to_numpy_array(graph)).all()
    assert [[part.tolist() for part in node] for node in sdgnn.components(edges, 13)] == expected
    assert sdgnn.structural_diversity(edges, 13).tolist() == list(map(len, expected))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_edge_order_repeats_and_direction_do_not_matter(strategy):
    rng = np.random.default_rng(1)
    x, edges = FEATURES["ties"](rng, 50), random_edges(1, 50)
    messy = rng.permutation(np.hstack([edges[::-1], edges[:, ::3], [[5], [5]]]), axis=1)
    assert np.array_equal(sdgnn.embed(x, edges, strategy), sdgnn.embed(x, messy, strategy))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_renumbering_nodes_without_ties_permutes_the_rows(strategy):
    rng = np.random.default_rng(2)
    x, edges, order = FEATURES["signed"](rng, 50), random_edges(2, 50), rng.permutation(50)
    renumbered = sdgnn.embed(x[order], np.argsort(order)[edges], strategy)
    np.testing.assert_allclose(renumbered, sdgnn.embed(x, edges, strategy)[order], atol=1e-6)
