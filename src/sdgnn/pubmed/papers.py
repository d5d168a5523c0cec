"""The labelled citation graph of the year subgraph, without its texts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from sdgnn import storage
from sdgnn.aggregation.components import find_components
from sdgnn.errors import SdgnnError
from sdgnn.pubmed import citations
from sdgnn.pubmed.batches import read_batches
from sdgnn.pubmed.current import journal_names
from sdgnn.pubmed.funnel import Step, add_step
from sdgnn.pubmed.mesh import Tree
from sdgnn.pubmed.records import NOT_INDEXED, TOPIC_FIELDS

# Each rule's name, and what it asks of a MeSH descriptor.
_RULES = {
    "descriptor": ("the SDGNN paper's rule", "a star on the descriptor itself"),
    "qualifier": ("NLM's rule", "a star on the descriptor or on any of its qualifiers"),
}


@dataclass(frozen=True)
class LabelRule:
    """The `pubmed` settings that decide topics and labels. With a `tree`, branches are counted."""

    topics: str
    mesh_depth: int
    label: str
    keep_unlabelled: bool
    tree: Tree | None

    def label_of(self, topics: int) -> str | None:
        if topics == 0:
            return None
        if self.label == "count":
            return str(topics)
        return "single" if topics == 1 else "interdisciplinary"


@dataclass(frozen=True)
class Study:
    """Papers by ascending PMID, their links, the funnel, and a caption's `note` on labels."""

    papers: pd.DataFrame
    adjacency: csr_array
    funnel: list[Step]
    note: str


def _adjacency(source: Path, collection: Path | None, pmids: np.ndarray) -> csr_array:
    position = citations.Positions(pmids)
    links = citations.from_records(read_batches(source, ["pmid", "references"]), position)
    if collection:
        links = links + citations.from_collection(collection, position)[0]
    return citations.undirected(links)


def _note(rule: LabelRule, indexed: int, without_topic: int) -> str:
    name, star = _RULES[rule.topics]
    fate = "leaves unlabelled" if rule.keep_unlabelled else "drops"
    note = (
        f"A topic is a MeSH heading with {star} ({name}), which {fate} {without_topic:,} of the "
        f"corpus's {indexed:,} indexed papers."
    )
    if rule.tree:
        note += (
            " The label counts the branches that the topics lie in, at depth "
            f"{rule.mesh_depth} of the MeSH tree {rule.tree.source}."
        )
    return note


def label_papers(
    source: Path, journals: pd.DataFrame, rule: LabelRule, collection: Path | None
) -> Study:
    """From the outputs of `select_years` and, if there is one, of `filter_collection`."""
    column = TOPIC_FIELDS[rule.topics]
    columns = ["pmid", "journal", "year", "indexing", column]
    table = pa.concat_tables(read_batches(source, columns)).sort_by("pmid")
    indexed = pc.not_equal(table["indexing"], NOT_INDEXED).to_numpy()
    topics = table[column].to_pylist()
    starred = np.array(list(map(bool, topics)))
    if not starred.any():
        raise SdgnnError(
            f"pubmed.topics: none of the {len(table):,} papers of pubmed.years has a topic under "
            f"the rule {rule.topics!r}; {indexed.sum():,} of them have MeSH headings."
        )
    name, star = _RULES[rule.topics]
    steps = [
        ("indexed", ~indexed, "no MeSH headings"),
        ("topic", indexed & ~starred, f"indexed, but without {star} ({name})"),
    ]
    labelled = starred
    if tree := rule.tree:
        partly = sum(min(map(tree.find, names), default=0) < 0 for names in topics)
        topics = [tree.branches(names, rule.mesh_depth) for names in topics]
        labelled = np.array(list(map(bool, topics)))
        reason = f"none of its topics is in the MeSH tree ({partly:,} have a topic that is not)"
        steps.append(("branches", starred & ~labelled, reason))

    funnel = storage.read_meta(source)["funnel"]
    for step, lacking, reason in steps:
        if rule.keep_unlabelled:
            add_step(funnel, step, 0, f"{lacking.sum():,} kept without a label: {reason}")
        else:
            add_step(funnel, step, lacking.sum(), reason)

    papers = table.select(["pmid", "journal", "year"]).to_pandas()
    papers["journal"] = papers["journal"].map(journal_names(journals))
    papers["topics"] = topics
    papers["label"] = pd.array([rule.label_of(len(names)) for names in topics], dtype="str")
    papers = papers[labelled | rule.keep_unlabelled].reset_index(drop=True)
    adjacency = _adjacency(source, collection, papers["pmid"].to_numpy())
    papers["degree"] = np.diff(adjacency.indptr)
    papers["structural_diversity"] = find_components(adjacency).diversity
    return Study(papers, adjacency, funnel, _note(rule, indexed.sum(), np.sum(indexed & ~starred)))
