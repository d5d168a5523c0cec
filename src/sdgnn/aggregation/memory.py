"""Estimate an embedding's size before the work, and refuse one that cannot fit."""

from math import comb

import numpy as np

from sdgnn.aggregation.options import TWO_HOP, Options
from sdgnn.aggregation.row_kernel import RowKernel
from sdgnn.aggregation.rows import Neighbours, SparseRows, span
from sdgnn.errors import SdgnnError
from sdgnn.machine import available_memory
from sdgnn.ops.intrinsics import bit_count

WORDS = 16  # of 64 bits, in a node's sketch
ADVICE = "Use fewer layers or features, or the workflow, which writes a dense embedding to disk."


def in_gib(size: float) -> str:
    return f"{size / 2**30:,.1f} GiB"


def require_memory(size: float, what: str, advice: str = ADVICE) -> None:
    if size > 1 << 26 and size > (available := available_memory()):
        raise SdgnnError(
            f"{what} would need about {in_gib(size)} of memory, but {in_gib(available)} is "
            f"available. {advice}"
        )


def new_sparse(counts: np.ndarray, width: int) -> SparseRows:
    """An unfilled matrix with these numbers of entries in its rows."""
    indptr = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=indptr[1:])
    size = int(indptr[-1])
    require_memory(8 * size, f"A sparse embedding of {size:,} entries")
    # One allocation, which reaches the size of huge pages sooner than two would.
    indices, data = np.empty((2, size), np.uint32)
    return SparseRows(indptr, indices, data.view(np.float32), width)


@RowKernel
def _sketch_rows(start: int, stop: int, x: Neighbours, sketch: np.ndarray) -> None:
    """Set a bit for each column in use; columns 64 · WORDS apart share one."""
    for v in range(start, stop):
        for p in span(x, v):
            c = x.indices[p]
            sketch[v, c % WORDS] |= np.uint64(1) << np.uint64(c // WORDS % 64)


@RowKernel
def _spread_sketch(
    start: int,
    stop: int,
    graph: Neighbours,
    with_self: bool,
    sketch: np.ndarray,
    out: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Unite the sketches of each node's neighbours, and count the bits of its own."""
    for v in range(start, stop):
        keep = with_self or graph.indptr[v] == graph.indptr[v + 1]
        counts[v] = 0
        for k in range(WORDS):
            counts[v] += bit_count(sketch[v, k])
            out[v, k] = sketch[v, k] if keep else 0
        for entry in span(graph, v):
            for k in range(WORDS):
                out[v, k] |= sketch[graph.indices[entry], k]


def estimate_entries(x: SparseRows, graph: Neighbours, options: Options) -> list[float]:
    """About how many entries the first layer's input and each layer's output have.

    Layer l's output has C(l, k) blocks that hold the columns found k steps from the node.
    """
    size, bits = len(x.indptr) - 1, 64 * WORDS
    sketch, spare = np.zeros((2, size, WORDS), np.uint64)
    _sketch_rows(x.indptr, 1, Neighbours(x.indptr, x.indices), sketch)
    # The number of columns that most likely lies behind each number of set bits.
    columns = np.arange(bits + 1.0)
    if x.width > bits:
        columns = x.width * (1 - (1 - np.minimum(columns, bits - 0.5) / bits) ** (bits / x.width))

    counts, found = np.empty(size, np.int64), []
    two_hop, layers = TWO_HOP in options.groups, len(options.groups)
    for step in range(options.steps + (2 if two_hop else layers) + 1):
        _spread_sketch(
            graph.indptr, 8, graph, two_hop or step < options.steps, sketch, spare, counts
        )
        sketch, spare = spare, sketch
        found.append(float(columns[counts].sum()))
    found = found[options.steps :: 2 if two_hop else 1]
    return [sum(comb(n, k) * found[k] for k in range(n + 1)) for n in range(layers + 1)]
