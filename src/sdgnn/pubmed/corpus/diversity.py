"""How diverse a paper's topics are, by their places in the MeSH tree.

Variety, balance and the Rao-Stirling index follow Stirling (2007), J R Soc Interface 4:707.
"""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.special import entr

from sdgnn.pubmed.mesh import Tree, branch

_PAIRS_AT_ONCE = 2**16


def _starts(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)])


def _ranges(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (i, j) with j below `counts[i]`."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - _starts(counts)[owners]


def _ratio(above: np.ndarray, below: np.ndarray) -> pa.Array:
    """Missing where `below` is 0."""
    return pa.array(above / np.where(below > 0, below, 1), mask=below <= 0)


class TopicDiversity:
    """The measures of one tree, with its branches taken at `depth`."""

    def __init__(self, tree: Tree, depth: int) -> None:
        self.tree = tree
        # The nodes from the category down to each place, padded with -1.
        places = list(chain.from_iterable(tree.places))
        self._depths = np.array([place.count(".") + 2 for place in places])
        self._paths = np.full((len(places), self._depths.max()), -1, np.int32)
        nodes: dict[str, int] = {}
        for path, place in zip(self._paths, places, strict=True):
            ends = [1, *(at for at, mark in enumerate(place) if mark == "."), len(place)]
            path[: len(ends)] = [nodes.setdefault(place[:end], len(nodes)) for end in ends]
        self._place_counts = np.array(list(map(len, tree.places)))
        self._first_places = _starts(self._place_counts)

        own = [sorted({branch(place, depth) for place in places}) for places in tree.places]
        names, columns = np.unique(list(chain.from_iterable(own)), return_inverse=True)
        counts = np.array(list(map(len, own)))
        self._branches = pa.array(names.tolist(), pa.string())
        self._shares = csr_array((np.repeat(1 / counts, counts), columns, _starts(counts)))

    def distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Between descriptors: 1 minus Wu and Palmer's similarity, at their closest places.

        That is the share of their two paths from the category that they do not have in common.
        """
        widths = self._place_counts[second]
        sizes = self._place_counts[first] * widths
        pair, at = _ranges(sizes)
        one = self._first_places[first][pair] + at // widths[pair]
        other = self._first_places[second][pair] + at % widths[pair]
        path = self._paths[one]
        shared = ((path == self._paths[other]) & (path >= 0)).sum(axis=1)
        apart = 1 - 2 * shared / (self._depths[one] + self._depths[other])
        return np.minimum.reduceat(apart, _starts(sizes)[:-1])

    def _distance_sums(self, topics: csr_array) -> np.ndarray:
        """For each paper, over the ordered pairs of its topics."""
        papers, earlier = _ranges(np.diff(topics.indptr))
        entry, partner = _ranges(earlier)
        first, second = topics.indices[entry], topics.indices[entry - 1 - partner]
        sums = np.zeros(topics.shape[0])
        for start in range(0, len(entry), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            apart = self.distances(first[part], second[part])
            sums += np.bincount(papers[entry[part]], 2 * apart, len(sums))
        return sums

    def __call__(self, topics: pa.ListArray) -> dict[str, pa.Array]:
        """Columns for papers with these lists of descriptors. Unknown ones are left out."""
        names = topics.flatten().dictionary_encode()
        numbers = np.array(list(map(self.tree.find, names.dictionary.to_pylist())), np.int64)
        descriptors = numbers[names.indices.to_numpy()]
        papers, _ = _ranges(pc.list_value_length(topics).to_numpy())
        found = descriptors >= 0
        shape = len(topics), len(self.tree.places)
        known = csr_array((found[found], (papers[found], descriptors[found])), shape)
        count = np.diff(known.indptr).astype(np.int64)

        weights = known.astype(float) @ self._shares
        weights.sort_indices()
        variety = np.diff(weights.indptr)
        owners, _ = _ranges(variety)
        entropy = np.bincount(owners, entr(weights.data / count[owners]), len(topics))
        sums = self._distance_sums(known)
        offsets = weights.indptr.astype(np.int32)
        return {
            "topics_not_in_tree": pa.array(np.bincount(papers[~found], minlength=len(topics))),
            "branches": pa.ListArray.from_arrays(offsets, self._branches.take(weights.indices)),
            "variety": pa.array(variety, mask=count == 0),
            "balance": _ratio(entropy, np.log(np.maximum(variety, 1))),
            "disparity": _ratio(sums, count * (count - 1)),
            "rao_stirling": _ratio(sums, count**2),
        }
