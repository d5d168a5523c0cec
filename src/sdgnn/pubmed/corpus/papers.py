"""The table of papers: a row for each current record, whatever its year or its gaps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from sdgnn.aggregation.components import find_components
from sdgnn.errors import SdgnnError
from sdgnn.pubmed import citations
from sdgnn.pubmed.batches import write_batches
from sdgnn.pubmed.corpus.diversity import TopicDiversity
from sdgnn.pubmed.current import Entries, journal_names, scan
from sdgnn.pubmed.mesh import Tree

PAPERS = pa.schema(
    {
        "pmid": pa.int64(),
        "doi": pa.string(),
        "title": pa.string(),
        "journal": pa.string(),
        "year": pa.int64(),
        "topics": pa.list_(pa.string()),
        "indexing": pa.string(),
        "topic_count": pa.int32(),
        "topics_not_in_tree": pa.int32(),
        "branches": pa.list_(pa.string()),
        "variety": pa.int32(),
        "balance": pa.float64(),
        "disparity": pa.float64(),
        "rao_stirling": pa.float64(),
        "reference_list": pa.string(),
        "citations_in": pa.int32(),
        "citations_out": pa.int32(),
        "degree": pa.int32(),
        "structural_diversity": pa.int32(),
    }
)
# The values of `reference_list`. With the first two, it is not known what a paper cites.
REFERENCE_LISTS = ("none", "without PMIDs", "citation file", "record")
_NONE, _WITHOUT_PMIDS, _FILE, _RECORD = range(4)
_COPIED = ["pmid", "doi", "title", "year", "indexing"]
_CITING_AT_ONCE = 2**14


@dataclass(frozen=True)
class _Network:
    """Each paper's place in the citation graph, and the kind of its reference list."""

    lists: np.ndarray
    citations_in: np.ndarray
    citations_out: np.ndarray
    degree: np.ndarray
    structural_diversity: np.ndarray

    @cached_property
    def all_unknown(self) -> bool:
        """Whether no paper says what it cites, so that none is known to be uncited."""
        return bool(self.lists.max() < _FILE)

    def columns(self, rows: slice) -> dict[str, pa.Array]:
        unknown = self.lists[rows] < _FILE
        return {
            "reference_list": pa.array(REFERENCE_LISTS).take(self.lists[rows]),
            "citations_in": pa.array(self.citations_in[rows], mask=unknown & self.all_unknown),
            "citations_out": pa.array(self.citations_out[rows], mask=unknown),
            "degree": pa.array(self.degree[rows], mask=unknown),
            "structural_diversity": pa.array(self.structural_diversity[rows], mask=unknown),
        }


def _links(entries: Entries, collection: Path | None) -> tuple[csr_array, np.ndarray]:
    """Who cites whom, and the kind of each paper's reference list."""
    position = citations.Positions(entries.pmids[entries.current])
    kinds = []

    def noted() -> Iterator[pa.Table]:
        for table in entries.rows(entries.current, ["pmid", "references", "reference_list"]):
            with_pmids = pc.list_value_length(table["references"]).to_numpy() > 0
            listed = np.where(table["reference_list"].to_numpy(), _WITHOUT_PMIDS, _NONE)
            kinds.append(np.where(with_pmids, _RECORD, listed).astype(np.int8))
            yield table

    links = citations.from_records(noted(), position)
    lists = np.concatenate(kinds)
    if collection:
        more, cites = citations.from_collection(collection, position)
        links = links + more
        lists[cites & (lists != _RECORD)] = _FILE
    return links, lists


def _link_tables(links: csr_array, pmids: np.ndarray) -> Iterator[pa.Table]:
    for start in range(0, len(pmids), _CITING_AT_ONCE):
        part = links[start : start + _CITING_AT_ONCE].tocoo()
        yield pa.table([pmids[start + part.row], pmids[part.col]], schema=citations.LINKS)


def _network(entries: Entries, collection: Path | None, output: Path) -> _Network:
    """Also write the citations to `output`."""
    links, lists = _links(entries, collection)
    write_batches(output, citations.LINKS, _link_tables(links, entries.pmids[entries.current]), {})
    citations_out = np.diff(links.indptr)
    citations_in = np.zeros(len(lists), np.int32)
    np.add.at(citations_in, links.indices, np.int32(1))  # bincount would copy them as int64
    adjacency = citations.undirected(links)
    del links  # for all of PubMed, several GB
    diversity = find_components(adjacency).diversity
    return _Network(lists, citations_in, citations_out, np.diff(adjacency.indptr), diversity)


def _lacking(entries: Entries, tree: Tree) -> list[tuple[str, int]]:
    """The commonest topics that the tree lacks, with their numbers of papers."""
    counts: Counter[str] = Counter()
    for table in entries.rows(entries.current, ["qualified_topics"]):
        found = pc.value_counts(pc.list_flatten(table["qualified_topics"]))
        names, numbers = (part.to_pylist() for part in found.flatten())
        counts.update({n: k for n, k in zip(names, numbers, strict=True) if tree.find(n) < 0})
    return counts.most_common(5)


def write_papers(
    records: list[Path], tree: Tree, depth: int, collection: Path | None, papers: Path, links: Path
) -> None:
    """From parsed `records`, write the `papers` in the files' order, and the `links` among them.

    `collection` is from `filter_collection`. Only one batch of text is in memory.
    """
    entries = scan(records)
    if not entries.current.any():
        raise SdgnnError("The PubMed files hold no journal article.")
    network = _network(entries, collection, links)
    diversity, names = TopicDiversity(tree, depth), journal_names(entries.journals)

    def tables() -> Iterator[pa.Table]:
        start = 0
        wanted = [*_COPIED, "journal", "qualified_topics"]
        for table in filter(len, entries.rows(entries.current, wanted)):
            topics = table["qualified_topics"].combine_chunks()
            columns = {name: table[name] for name in _COPIED} | {
                "journal": [names[journal] for journal in table["journal"].to_pylist()],
                "topics": topics,
                "topic_count": pc.list_value_length(topics),
                **diversity(topics),
                **network.columns(slice(start, start + len(table))),
            }
            yield pa.table(columns).select(PAPERS.names).cast(PAPERS)
            start += len(table)

    meta = {
        "funnel": entries.funnel,
        "sources": entries.sources,
        "tree": tree.source,
        "depth": depth,
        "lacking": _lacking(entries, tree),
    }
    write_batches(papers, PAPERS, tables(), meta)
