"""Ctrl-C stops work that is quadratic in the degrees, even inside one block or one hub."""

import signal
import threading
import time

import numpy as np
import pytest

import sdgnn
from sdgnn.aggregation import row_kernel, smoothing
from sdgnn.aggregation.components import find_components
from sdgnn.aggregation.dbscan import density_clusters
from sdgnn.aggregation.reassign import reassign
from sdgnn.aggregation.rows import Neighbours, frozen, rows
from sdgnn.graphs.arrays import csr


def bipartite(side):
    """The complete bipartite graph, and one node alone."""
    other = np.arange(2 * side, dtype=np.int32).reshape(2, side)[::-1]
    indices = other.repeat(side, axis=0).ravel()
    indptr = np.append(np.arange(2 * side + 1) * side, len(indices))
    return csr(np.ones(len(indices), bool), indices, indptr, 2 * side + 1)


def hub(size):
    """Rows that a k-d tree cannot tell apart, and one node that has them all as neighbours."""
    x = np.random.default_rng(0).choice(np.float32([-1, 1]), (size, 64))
    return rows(x), Neighbours(np.array([0, size]), frozen(np.arange(size, dtype=np.uint32)))


def in_pairs(size):
    return *hub(size), np.arange(size, dtype=np.int32) // 2, 1


# A function, what makes its arguments, and a size at which it would run for ten seconds or more.
CASES = {
    "components": (find_components, lambda size: [bipartite(size)], 3000),
    "two hops": (smoothing.two_hop, lambda size: [bipartite(size)], 2000),
    "reassignment": (reassign, in_pairs, 100_000),
    "density": (density_clusters, lambda size: [*hub(size), 0.1, 3], 100_000),
}


@pytest.fixture
def ctrl_c():
    """A process that was started in the background ignores the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("name", CASES)
def test_an_interrupt_stops_every_thread(name, monkeypatch, ctrl_c):
    function, arguments, size = CASES[name]
    function(*arguments(4))  # compiles
    large, interrupted = arguments(size), []

    def interrupt():
        interrupted.append(time.process_time())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def one_block(indptr, cost):
        if cost > 2:  # not the linear pass before the components
            threading.Timer(0.1, interrupt).start()
        return [(0, len(indptr) - 1)]

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(row_kernel, "_blocks", one_block)
        function(*large)
    assert time.process_time() - interrupted[0] < 1
    assert sdgnn.structural_diversity([[0, 0], [1, 2]], 3).tolist() == [2, 1, 1]


@pytest.mark.parametrize("strategy", ["dgs1", "dbscan", "sgcn_two_hop"])
def test_waiting_for_other_threads_gives_the_same_result(strategy, planted, monkeypatch):
    graph = planted()
    expected = sdgnn.embed(graph.x, graph.edge_index, strategy)
    monkeypatch.setattr(row_kernel, "BRIEF", 0)
    assert np.array_equal(sdgnn.embed(graph.x, graph.edge_index, strategy), expected)
