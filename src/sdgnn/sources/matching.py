"""Find the id column and the edges' two ends: those whose values match each other.

A *reading* is a way to name nodes and a pair of edge columns. Each is tried on a sample of the
edges. Among those that fit, one that has no unknown node or a more usual name wins; if that
leaves two, the user is asked.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sdgnn.errors import SdgnnError
from sdgnn.sources.ids import (
    INDEX,
    OTHER,
    UNKNOWN,
    USUAL,
    comparable,
    counts_rows,
    has_fractions,
    is_scalar,
    locate,
    seems_distinct,
    standing,
)
from sdgnn.tables.raw import SAMPLE, TEXT, Column, RawTable, listed, share, stacked, words

MOST_UNKNOWN = 0.05  # the share of edges that may name a node which is not there
_FITS = 0.9  # a little less, as it is judged on a sample
_MOST_COLUMNS = 500  # among which the ends are looked for

_END_WORDS = (
    ({"source", "src", "from", "start", "origin"}, {"target", "dst", "dest", "destination", "tgt"}),
    ({"from", "start"}, {"to", "end"}),
    ({"citing", "follower", "sender"}, {"cited", "followee", "followed", "receiver", "recipient"}),
    ({"1", "a", "u", "i"}, {"2", "b", "v", "j"}),
)
_NOT_ENDS = {
    *("weight", "value", "count", "score", "rating", "distance", "dist", "length", "type"),
    *("label", "year", "date", "time", "timestamp", "key", "edge", "edgeid"),
}


@dataclass(frozen=True)
class Key:
    """A way for edges to name nodes: by a `column`, or by their row, counted from `start`."""

    column: int | None = None
    start: int = 0

    def ids(self, nodes: RawTable) -> Column:
        if self.column is None:
            return pa.array(np.arange(len(nodes)) + self.start)
        return nodes.columns[self.column]

    def describe(self, nodes: RawTable) -> str:
        """What it is, and the setting that chooses it."""
        if self.column is None:
            return f"their row's position from {self.start} (numbered_from: {self.start})"
        name = nodes.names[self.column]
        return f"{nodes.column_name(self.column)} (id: {name or repr(name)})"


@dataclass(frozen=True)
class Reading:
    key: Key
    ends: tuple[int, int]
    fit: float = 1.0  # the share of the sampled edges whose two ends are known


def id_columns(nodes: RawTable, taken: set[int]) -> list[int]:
    """The columns that could hold ids, the likeliest first."""
    found = []
    for at, (name, column) in enumerate(zip(nodes.names, nodes.columns, strict=True)):
        if at in taken or not is_scalar(column):
            continue
        if words(name) == ["id"] or (
            seems_distinct(column) and (at == 0 or not has_fractions(column))
        ):
            found.append(at)
    return sorted(found, key=lambda at: (words(nodes.names[at]) != ["id"], -_standing(nodes, at)))


def _standing(nodes: RawTable, column: int | None) -> int:
    return OTHER if column is None else standing(nodes.names[column])


def _named_pairs(edges: RawTable) -> list[tuple[int, int]]:
    """Columns whose names differ as `source` and `target` do, or `id1` and `id2`."""
    names = [words(name.partition("(")[0]) for name in edges.names]
    pairs = []
    for first, second in combinations(range(len(names)), 2):
        for start, end in (first, second), (second, first):
            if len(names[start]) == len(names[end]) and not edges.names[start].isdigit():
                differing = [
                    (a, b) for a, b in zip(names[start], names[end], strict=True) if a != b
                ]
                if len(differing) == 1 and any(
                    differing[0][0] in starts and differing[0][1] in ends
                    for starts, ends in _END_WORDS
                ):
                    pairs.append((start, end))
    return pairs


def _open_columns(edges: RawTable) -> list[int]:
    """The columns that could be ends, without those that number or describe the edges."""
    scalar = [at for at, column in enumerate(edges.columns) if is_scalar(column)]
    named = [
        at
        for at in scalar
        if standing(name := edges.names[at]) != INDEX
        and words(name) != ["id"]
        and not _NOT_ENDS & {*words(name)}
    ]
    return named if len(named) >= 2 else scalar


def _pairs_by_values(
    known: dict[int, np.ndarray], variety: dict[int, int]
) -> list[tuple[int, int]]:
    """Pairs of columns that name nodes. Weights and years may too, but with far fewer values."""

    def is_minor(at: int) -> bool:
        richer = [other for other in known if variety[other] > 2 * variety[at]]
        return len([other for other in richer if other < at or known[at].mean() < _FITS]) >= 2

    matching = [at for at in known if known[at].mean() >= 0.5 and not is_minor(at)]
    return list(combinations(matching, 2))


def _readings(
    nodes: RawTable, edges: RawTable, keys: list[Key], ends: tuple[int, int] | None
) -> list[Reading]:
    named = [ends] if ends else _named_pairs(edges)
    named = [pair for pair in named if all(is_scalar(edges.columns[at]) for at in pair)]
    is_settled = ends or any(words(edges.names[start]) == ["source"] for start, _ in named)
    others = [] if is_settled else _open_columns(edges)
    columns = sorted({*others, *(at for pair in named for at in pair)})
    rows = np.unique(np.linspace(0, len(edges) - 1, 2 * SAMPLE).astype(int))
    cells = [comparable(edges.columns[at].take(rows)) for at in columns]
    variety = {at: pc.count_distinct(c).as_py() for at, c in zip(columns, cells, strict=True)}
    sampled = stacked(cells).unique()

    readings = []
    for key in keys:
        ids = comparable(key.ids(nodes))
        ids = ids.filter(pc.is_in(ids, sampled))  # so that the large column is never hashed
        known = dict(zip(columns, locate(cells, ids) != UNKNOWN, strict=True))
        # Small numbers, as in `goals1` and `goals2`, yield to two columns that name many nodes.
        rich = sorted((variety[at] for at in others if known[at].mean() >= _FITS), reverse=True)
        least = rich[1] / 2 if len(rich) > 1 else 0
        pairs = [
            pair
            for pair in named
            if min(known[at].mean() for at in pair) >= 0.5
            and max(variety[at] for at in pair) >= least
        ]
        pairs = pairs or _pairs_by_values({at: known[at] for at in others}, variety)
        pairs = pairs or named[:1] or list(combinations(others[:2], 2))
        readings += [Reading(key, (a, b), float((known[a] & known[b]).mean())) for a, b in pairs]
    return readings


def _choose(nodes: RawTable, edges: RawTable, fitting: list[Reading], is_array: bool) -> Reading:
    """The one reading that no other beats, or an error that names two."""
    if len(fitting) == 1:
        return fitting[0]
    found = {r: locate([edges.columns[at] for at in r.ends], r.key.ids(nodes)) for r in fitting}

    def merits(reading: Reading) -> tuple[bool, int]:
        by_position = is_array and reading.key.column is None
        is_whole = bool((found[reading] != UNKNOWN).all())
        return is_whole, USUAL if by_position else _standing(nodes, reading.key.column)

    rated = {reading: merits(reading) for reading in fitting}

    def beats(one: Reading, other: Reading) -> bool:
        pairs = zip(rated[one], rated[other], strict=True)
        return rated[one] != rated[other] and all(mine >= theirs for mine, theirs in pairs)

    best, *rivals = (r for r in fitting if not any(beats(other, r) for other in fitting))
    for rival in rivals:
        if np.array_equal(found[best], found[rival]):
            continue
        if best.key != rival.key:
            raise SdgnnError(
                f"{edges.source} may name the nodes of {nodes.source} by "
                f"{best.key.describe(nodes)} or by {rival.key.describe(nodes)}. Set one."
            )
        one, other = (", ".join(edges.names[at] for at in r.ends) for r in (best, rival))
        raise SdgnnError(
            f"{edges.source}: the ends of an edge may be the columns [{one}] or [{other}]. Set "
            "`ends` to one pair."
        )
    return best


def with_first_edge(edges: RawTable, nodes: RawTable, keys: list[Key]) -> RawTable:
    """`edges`, with the row that was taken for its header if that names nodes."""
    if not edges.header_row or len(edges.names) > _MOST_COLUMNS:
        return edges
    if edges.names == list(map(str, range(len(edges.names)))) and len(edges.names) > 1:
        source, target = edges.text(0), edges.text(1)
        again = (pc.and_(pc.equal(source, a), pc.equal(target, b)) for a, b in ("01", "10"))
        if (
            not any(map(share, again))
            and (locate([pa.array([0, 1])], keys[0].ids(nodes)) >= 0).all()
        ):
            raise SdgnnError(
                f"{edges.source}, row {edges.header_row}: 0 and 1 may be an edge or numbered "
                "columns. Set `ends` to [1, 2] if it is an edge, or to [0, 1] if it is the header."
            )
        return edges
    names = pa.array(edges.names, TEXT)
    needed = 2 if _named_pairs(edges) else 1
    for key in keys:
        ids = key.ids(nodes)
        if ids.type == TEXT and pc.sum(pc.is_in(ids, names), min_count=0).as_py() >= needed:
            return edges.headless()
    return edges


def _may_be_a_rank(nodes: RawTable, reading: Reading, by_row: Reading) -> bool:
    """Whether the ids are the row numbers in another order, and neither named nor placed as ids."""
    at = reading.key.column
    if _standing(nodes, at) != OTHER or all(standing(name) == INDEX for name in nodes.names[:at]):
        return False
    places = locate([by_row.key.ids(nodes)], reading.key.ids(nodes))
    return reading.ends == by_row.ends and bool((places != UNKNOWN).all())


def match(
    nodes: RawTable, edges: RawTable, keys: list[Key], ends: tuple[int, int] | None, is_array: bool
) -> Reading:
    """The reading that fits; failing that the likeliest, whose unknown nodes make the error."""
    if not ends and sum(map(is_scalar, edges.columns)) < 2:
        raise SdgnnError(
            f"{edges.source} needs two columns for the ends of each edge, such as 'source' and "
            f"'target'; it has {listed(edges.names)}."
        )
    if not ends and len(edges.names) > _MOST_COLUMNS:
        raise SdgnnError(
            f"{edges.source} has {len(edges.names):,} columns. If it is an adjacency matrix, it "
            "must be square; if it is a table of edges, set `ends`."
        )
    if not len(edges) or (len(keys) == 1 and ends):
        return Reading(keys[0], ends or (0, 1))
    readings = _readings(nodes, edges, keys, ends)
    by_column = [r for r in readings if r.key.column is not None]
    # Row numbers fit nearly any small integers, so they serve only where nothing else is the id.
    has_id = any(
        r.fit >= 0.5 or _standing(nodes, r.key.column) == USUAL or counts_rows(r.key.ids(nodes))
        for r in by_column
    )
    if has_id and not is_array:
        fitting = [r for r in by_column if r.fit >= _FITS]
        by_row = [r for r in readings if r.key.column is None and r.fit >= _FITS]
        rivals = [r for r in by_row if any(_may_be_a_rank(nodes, own, r) for own in fitting)]
        readings = by_column + rivals
    if fitting := [reading for reading in readings if reading.fit >= _FITS]:
        return _choose(nodes, edges, fitting, is_array)
    return max(readings, key=lambda reading: reading.fit)
