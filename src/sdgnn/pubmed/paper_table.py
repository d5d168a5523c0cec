"""A Parquet table of papers, with the columns that `read_pubmed` returns."""

import json
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.records import NOT_INDEXED, SCHEMA, TOPIC_FIELDS, Record, cited

REQUIRED = ["pmid", "year", "journal", "title", "abstract", "topics", "references"]
RULE_ATTRIBUTE = "topics_rule"  # in `DataFrame.attrs`, which pandas saves with a table


def fields_of_columns(rule: str) -> dict[str, str]:
    """The record's field behind each column of a table whose `topics` follow `rule`."""
    fields = {name: name for name in [*REQUIRED, "doi", "indexing"]}
    others = {f"{other}_topics": field for other, field in TOPIC_FIELDS.items() if other != rule}
    return fields | {"topics": TOPIC_FIELDS[rule]} | others


def _values(column: pa.Array, name: str, field: str) -> list:
    kind = SCHEMA.field(field).type
    try:
        return column.cast(kind).to_pylist()
    except pa.ArrowException as error:
        if column.null_count == len(column):
            return [None] * len(column)
        raise SdgnnError(f"its column {name!r} must be of type {kind} ({error})") from None


def _rule(table: pq.ParquetFile, names: set[str]) -> str:
    """The rule that the column `topics` follows."""
    if "descriptor_topics" in names:
        return "qualifier"
    attributes = json.loads((table.schema_arrow.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    if attributes.get(RULE_ATTRIBUTE) == "qualifier":
        raise SdgnnError(
            "its `topics` follow NLM's rule, and it lacks the column descriptor_topics, which has "
            "them under the SDGNN paper's rule. Save it with that column"
        )
    return "descriptor"


def _distinct(names: list[str | None] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, filter(None, names or ())))))


def _record(row: dict[str, Any]) -> Record:
    qualified = _distinct(row.get("qualified_topics", row["topics"]))
    references = cited(row["pmid"], map(str, row["references"] or ()))
    return Record(
        "article",
        row["pmid"],
        year=row["year"],
        journal=(row["journal"] or "").strip(),
        doi=(row.get("doi") or "").strip(),
        title=(row["title"] or "").strip(),
        abstract=(row["abstract"] or "").strip(),
        indexing=row.get("indexing") or ("unknown" if qualified else NOT_INDEXED),
        topics=_distinct(row["topics"]),
        qualified_topics=qualified,
        references=references,
        reference_list=bool(references),
    )


def read_table(file: IO[bytes]) -> Iterator[Record]:
    """A table with one column of topics has them under both rules."""
    table = pq.ParquetFile(file)
    spelled = {name.strip().casefold(): name for name in table.schema_arrow.names}
    if missing := [name for name in REQUIRED if name not in spelled]:
        raise SdgnnError(f"it lacks the columns {', '.join(missing)}")
    known = fields_of_columns(_rule(table, set(spelled)))
    fields = {name: field for name, field in known.items() if name in spelled}
    for batch in table.iter_batches(4096, columns=[spelled[name] for name in fields]):
        columns = [_values(batch[spelled[name]], name, field) for name, field in fields.items()]
        for values in zip(*columns, strict=True):
            row = dict(zip(fields.values(), values, strict=True))
            if row["pmid"] is not None:
                yield _record(row)
            elif any(values):
                raise SdgnnError(f"the paper {row['title']!r} has no pmid")
