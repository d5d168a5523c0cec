"""SDGNN's layers in turn, on dense or sparse rows, whichever suits the result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from sdgnn.aggregation.components import Components
from sdgnn.aggregation.convert import to_dense, to_sparse
from sdgnn.aggregation.dbscan import density_clusters
from sdgnn.aggregation.embedding import Embedding
from sdgnn.aggregation.memory import estimate_entries, in_gib, require_memory
from sdgnn.aggregation.options import COMPONENTS, DENSITY, TWO_HOP, Options
from sdgnn.aggregation.pooling import pool, pool_sparse
from sdgnn.aggregation.reassign import reassign
from sdgnn.aggregation.row_kernel import threads
from sdgnn.aggregation.rows import DenseRows, Neighbours, Rows, neighbours, rows, sparse_rows
from sdgnn.aggregation.smoothing import smooth, two_hop
from sdgnn.errors import SdgnnError
from sdgnn.graphs.arrays import MAX_INDEX
from sdgnn.graphs.graph import Matrix
from sdgnn.machine import available_memory

DENSE_FROM = 0.2  # the share of non-zeros in the last layer from which dense rows are faster
_HELD_SHARE = 0.9  # of the available memory

Allocate = Callable[[tuple[int, int]], np.ndarray]


def _held(matrix: np.ndarray, start: int, width: int) -> DenseRows:
    """Some columns of a file, read into memory if they fit there.

    Pooling reads rows in no order. Writing its output would push them out of the file cache.
    """
    columns = matrix[:, start : start + width]
    if columns.nbytes > _HELD_SHARE * available_memory():
        return rows(matrix, start, width)  # type: ignore[return-value]
    return rows(np.array(columns, order="C"))  # type: ignore[return-value]


class Aggregation:
    """One run of the layers. Creating it chooses the layout and estimates the size, no more."""

    def __init__(self, x: Matrix, adjacency: csr_array, options: Options) -> None:
        self.size, self.features = map(int, x.shape)
        if self.size != adjacency.shape[0]:
            raise SdgnnError(
                f"x has {self.size} rows, but the graph has {adjacency.shape[0]} nodes."
            )
        self.adjacency, self.graph, self.options = adjacency, neighbours(adjacency), options
        self.widths = options.widths(self.features)
        self.x, self.cells = x, self.size * self.widths[-1]
        if sum(self.widths) > MAX_INDEX:
            raise SdgnnError(
                f"The embedding would have {sum(self.widths):,} columns and need up to "
                f"{in_gib(4 * self.size * sum(self.widths))} of memory; the limit is "
                f"{MAX_INDEX:,} columns. Use fewer layers or features."
            )
        self.entries: list[float] = []
        if isinstance(x, np.ndarray):
            sample = x[:: self.size // 64 + 1]
            if np.count_nonzero(sample) < DENSE_FROM / 4 * sample.size:
                x = to_sparse(x, [self.features])
        if not isinstance(x, np.ndarray):
            self.entries = estimate_entries(sparse_rows(x), self.graph, options)
        self.dense = not self.entries or self.entries[-1] >= DENSE_FROM * self.cells
        self.x = self.x if self.dense and not options.steps else x

    def _require(self, output: float) -> None:
        """Refuse the run unless `output` bytes fit beside its working copies."""
        if self.dense:
            copies = min(2, self.options.steps + (not isinstance(self.x, np.ndarray)))
            working = 4.0 * self.size * self.features * copies
        else:
            working = 8 * self.entries[-2]
        working += 16 * self.widths[-1] * threads()  # each thread's accumulators
        require_memory(output + working, f"An embedding of {self.size:,} × {sum(self.widths):,}")

    def _labels(
        self, kind: int | str, h: Rows, graph: Neighbours, components: Components
    ) -> np.ndarray:
        if kind == COMPONENTS:
            return components.labels
        if kind == TWO_HOP:
            return np.zeros(len(graph.indices), np.int32)
        if kind == DENSITY:
            return density_clusters(h, graph, self.options.eps, self.options.min_samples)
        return reassign(h, graph, components.labels, int(kind))

    def _start(self) -> tuple[Matrix, Neighbours]:
        """The first layer's input, and the lists that groups are drawn from."""
        graph = two_hop(self.adjacency) if TWO_HOP in self.options.groups else self.graph
        return smooth(self.x, self.adjacency, self.options.steps, self.dense), graph

    def _dense_layers(self, components: Components, out: np.ndarray) -> np.ndarray:
        """Fill `out`. If it holds the last layer alone, each layer extends the one before."""
        x, graph = self._start()
        source, start, width, stride = x, 0, self.features, int(out.shape[1])
        outgrows_cache = isinstance(out, np.memmap) and out.nbytes > available_memory()
        earlier, clipped = None, self.options.activation == "relu" and x.min(initial=0) < 0
        for layer, kind in enumerate(self.options.groups):
            may_be_file = layer > 0 or not x.flags.owndata
            h = (_held if outgrows_cache and may_be_file else rows)(source, start, width)
            end = start + h.width if layer else 0
            copies = [] if layer and stride == self.widths[-1] else [h.width]
            start = end if copies else 0
            target = DenseRows(np.asarray(out).reshape(-1)[end:], stride, 2 * h.width)
            labels = self._labels(kind, h, graph, components)
            pool(h, graph, labels, self.options, copies, target, earlier)
            earlier = None if layer == 0 and clipped else labels
            source, width = out, 2 * width
            del h  # before the next is read
        return out

    def _sparse_layers(self, components: Components, prefixes: tuple[int, ...] = ()) -> csr_array:
        """The last layer, after its `prefixes`."""
        x, graph = self._start()
        for layer, kind in enumerate(self.options.groups, 1):
            h = sparse_rows(x)
            copies = [*(prefixes if layer == len(self.options.groups) else ()), h.width]
            labels = self._labels(kind, h, graph, components)
            x = pool_sparse(h, graph, labels, self.options, copies)
        return x

    def last_layer(self, components: Components, allocate: Allocate | None = None) -> Matrix:
        """The last layer alone. A dense one goes into the array that `allocate` makes, if given."""
        if not self.dense:
            self._require(8 * self.entries[-1])
            return self._sparse_layers(components)
        self._require(0 if allocate else 4 * self.cells)
        shape = self.size, self.widths[-1]
        out = allocate(shape) if allocate else np.empty(shape, np.float32)
        return self._dense_layers(components, out)

    def concatenated(self, components: Components, sparse: bool) -> Matrix:
        """The whole output, [h1, ..., hL] with Jumping Knowledge."""
        shape = self.size, sum(self.widths)
        size = 8 * sum(self.entries[-len(self.widths) :]) if sparse else 4 * shape[0] * shape[1]
        if sparse != self.dense:
            self._require(size)
            if sparse:
                return self._sparse_layers(components, self.widths[:-1])
            return self._dense_layers(components, np.empty(shape, np.float32))
        self._require(size + (4 * self.cells if self.dense else 8 * self.entries[-1]))
        return (to_sparse if sparse else to_dense)(self.last_layer(components), self.widths)


def aggregate(
    x: Matrix,
    adjacency: csr_array,
    components: Components,
    allocate: Allocate | None = None,
    **options: Any,
) -> Embedding:
    """Embed a checked graph; `options` are those of `sdgnn.embed`.

    The matrix is sparse if under a fifth of it is non-zero and the input is sparse or mostly zero.
    `allocate(shape)` may supply the float32 array for a dense one, such as a memory-mapped file.
    """
    if (len(components), len(components.labels)) != (adjacency.shape[0], adjacency.nnz):
        raise SdgnnError("The components belong to another graph.")
    run = Aggregation(x, adjacency, Options(**options))
    return Embedding(run.last_layer(components, allocate), run.widths)
