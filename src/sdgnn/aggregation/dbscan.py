"""DBSCAN on each node's neighbours, with scikit-learn's labels and memory linear in the degree."""

import numpy as np

from sdgnn.aggregation.kd_tree import NOISE, Tree, build, new_tree, search
from sdgnn.aggregation.row_kernel import HaltingKernel
from sdgnn.aggregation.rows import Neighbours, Rows, longest
from sdgnn.ops.intrinsics import is_set


@HaltingKernel
def _density_clusters(
    start: int,
    stop: int,
    halt: np.ndarray,
    h: Rows,
    graph: Neighbours,
    limit: float,
    min_samples: int,
    all_labels: np.ndarray,
    tree: Tree,
    is_core: np.ndarray,
    queue: np.ndarray,
) -> None:
    for v in range(start, stop):
        nodes = graph.indices[graph.indptr[v] : graph.indptr[v + 1]]
        labels = all_labels[graph.indptr[v] : graph.indptr[v + 1]]
        size, clusters = len(nodes), np.int64(0)
        if size > 2 and size >= min_samples:
            build(tree, h, nodes)
            for point in range(size):
                if is_set(halt):
                    return
                enough = queue[:min_samples]
                near = search(tree, h, nodes, labels, point, limit, np.int64(NOISE), enough)
                is_core[point] = near == min_samples
            for place, seed in enumerate(tree.points[:size]):
                if is_core[seed] and labels[place] == NOISE:
                    queue[0], depth = seed, 1
                    while depth:
                        if is_set(halt):
                            return
                        depth -= 1
                        point = queue[depth]
                        if is_core[point]:
                            rest = queue[depth:]
                            depth += search(tree, h, nodes, labels, point, limit, clusters, rest)
                    clusters += 1
        if clusters == 0:
            for i in range(size):
                labels[i] = 0


def density_clusters(h: Rows, graph: Neighbours, eps: float, min_samples: int) -> np.ndarray:
    """The cluster of each entry of `graph`, or -1 for noise.

    A list of at most two nodes, or of noise alone, is one cluster.
    """
    labels, size = np.full(len(graph.indices), NOISE, np.int32), longest(graph.indptr)

    def scratch() -> tuple[Tree, np.ndarray, np.ndarray]:
        return new_tree(size), np.empty(size, bool), np.empty(size + 1, np.int64)

    settings = eps * eps, min(min_samples, size + 1)
    _density_clusters(graph.indptr, 64, h, graph, *settings, labels, scratch=scratch)
    return labels
