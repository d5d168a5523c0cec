"""The record that every source of papers is read into."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa

NOT_INDEXED = "none"
# The field that holds a record's topics under the SDGNN paper's rule, and under NLM's.
TOPIC_FIELDS = {"descriptor": "topics", "qualifier": "qualified_topics"}


class Record(NamedTuple):
    """One entry of a file: an `article`, a `book`, or a `deletion` of earlier entries."""

    kind: str
    pmid: int
    version: int = 1
    year: int | None = None
    journal: str = ""  # MEDLINE's abbreviation
    journal_title: str = ""
    journal_iso: str = ""
    journal_id: str = ""
    doi: str = ""
    title: str = ""
    abstract: str = ""
    indexing: str = NOT_INDEXED  # of its MeSH headings: manual, curated, automated or unknown
    topics: tuple[str, ...] = ()  # descriptors flagged as major
    qualified_topics: tuple[str, ...] = ()  # flagged themselves, or through a qualifier
    references: tuple[int, ...] = ()
    reference_list: bool = False  # has one, with PMIDs or without


_TYPES = {
    str: pa.large_string(),
    bool: pa.bool_(),
    int: pa.int64(),
    int | None: pa.int64(),
    tuple[str, ...]: pa.list_(pa.string()),
    tuple[int, ...]: pa.list_(pa.int64()),
}
SCHEMA = pa.schema({name: _TYPES[kind] for name, kind in Record.__annotations__.items()})


def to_table(records: list[Record]) -> pa.Table:
    if not records:
        return SCHEMA.empty_table()
    return pa.table(list(zip(*records, strict=True)), schema=SCHEMA)


is_pmid = re.compile(r"\s*[0-9]{1,18}\s*").fullmatch


def cited(pmid: int, references: Iterable[str]) -> tuple[int, ...]:
    """Distinct PMIDs in order, without the paper's own, the placeholder 0 or other identifiers."""
    found = dict.fromkeys(map(int, filter(is_pmid, references)))
    found.pop(0, None)
    found.pop(pmid, None)
    return tuple(found)
