"""The records that hold once all parsed files are applied, read back a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sdgnn import storage
from sdgnn.pubmed import versions
from sdgnn.pubmed.batches import count_rows, read_batches
from sdgnn.pubmed.funnel import Step, add_step, start_funnel
from sdgnn.pubmed.versions import Fate

_JOURNAL = ["journal", "journal_title", "journal_iso", "journal_id"]


@dataclass(frozen=True)
class Entries:
    """A few bytes about each entry of `files`, in their order.

    Attributes:
        current: whether the entry is an article that nothing replaces or deletes.
        years: 0 where there is none.
        journals: every spelling of every journal, with the one `name` that it goes by.
        sources: the digest of each source file.
    """

    files: list[Path]
    current: np.ndarray
    pmids: np.ndarray
    years: np.ndarray
    journals: pd.DataFrame
    funnel: list[Step]
    sources: dict[str, str]

    def rows(self, keep: np.ndarray, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """The entries for which `keep` holds. Files without any are not read."""
        start = 0
        for path in self.files:
            size = count_rows(path)
            mask, start = keep[start : start + size], start + size
            for table in read_batches(path, columns) if mask.any() else ():
                yield table.filter(mask[: len(table)])
                mask = mask[len(table) :]


def _named(catalogue: pd.DataFrame) -> pd.DataFrame:
    """One name for each journal: NLM may respell an abbreviation, and tables vary in case."""
    catalogue = catalogue[catalogue["journal"] != ""]
    latest = catalogue.groupby("journal_id")["journal"].transform("last")
    name = latest.where(catalogue["journal_id"] != "", catalogue["journal"])
    return catalogue.assign(name=name.groupby(name.str.casefold()).transform("last"))


def journal_names(journals: pd.DataFrame) -> dict[str, str]:
    """From a record's `journal` to its `name`."""
    return dict(zip(journals["journal"], journals["name"], strict=True)) | {"": ""}


def scan(files: list[Path]) -> Entries:
    """Apply the replacements and deletions of parsed `files`, in this order."""
    tables, catalogue = [], pd.DataFrame(columns=_JOURNAL, dtype="str")
    for path in files:
        spellings = [catalogue]
        for table in read_batches(path, [*versions.COLUMNS, "year", *_JOURNAL]):
            spellings.append(table.select(_JOURNAL).to_pandas().drop_duplicates(keep="last"))
            kind = table["kind"].dictionary_encode()
            tables.append(table.select(["pmid", "version", "year"]).append_column("kind", kind))
        catalogue = pd.concat(spellings, ignore_index=True).drop_duplicates(keep="last")
    entries = pa.concat_tables(tables)
    fate = versions.fates(entries)

    metas = [storage.read_meta(path) for path in files]
    undelivered = [meta["undelivered"] for meta in metas if "undelivered" in meta]
    funnel = start_funnel(np.sum(fate != Fate.NOTICE), sum(undelivered) if undelivered else None)
    add_step(funnel, "articles", np.sum(fate == Fate.BOOK), "a book or a chapter")
    add_step(funnel, "not deleted", np.sum(fate == Fate.DELETED), "a later deletion names its PMID")
    add_step(funnel, "latest", np.sum(fate == Fate.REPLACED), "another record of its PMID holds")
    return Entries(
        files,
        current=fate == Fate.CURRENT,
        pmids=entries["pmid"].to_numpy(),
        years=entries["year"].fill_null(0).to_numpy(),
        journals=_named(catalogue),
        funnel=funnel,
        sources={name: digest for meta in metas for name, digest in meta["sources"].items()},
    )
