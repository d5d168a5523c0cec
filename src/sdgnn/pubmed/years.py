"""The year subgraph's papers: current records of the chosen years with a title and an abstract."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.pubmed.batches import write_batches
from sdgnn.pubmed.current import Entries, scan
from sdgnn.pubmed.funnel import add_step
from sdgnn.pubmed.records import SCHEMA

_NO_TITLE = r"^(\[not available\]?\.?\]?)?$"


def _in_years(entries: Entries, years: list[int]) -> np.ndarray:
    keep = entries.current & np.isin(entries.years, years)
    named = ", ".join(map(str, years))
    if not keep.any():
        dated = entries.years[entries.current & (entries.years > 0)]
        common = pd.Series(dated).value_counts().head(5)
        hint = ", ".join(f"{value} ({count:,})" for value, count in common.items())
        hint = f"Their most common years are {hint}." if hint else "They hold no dated article."
        raise SdgnnError(f"pubmed.years: none of the records is from {named}. {hint}")
    dropped = entries.current.sum() - keep.sum()
    add_step(entries.funnel, "year", dropped, f"not published in {named}")
    return keep


def select_years(files: list[Path], years: list[int], papers: Path, journals: Path) -> None:
    """From parsed `files`, in the order in which they apply, write the `papers` of `years`.

    Also write the spellings of all `journals`, of any year. Only one batch of text is in memory.
    """
    entries = scan(files)
    keep = _in_years(entries, years)
    checks = [
        (
            pc.match_substring_regex(table["title"], _NO_TITLE, ignore_case=True).to_numpy(),
            pc.equal(table["abstract"], "").to_numpy(),
        )
        for table in entries.rows(keep, ["title", "abstract"])
    ]
    no_title, no_abstract = map(np.concatenate, zip(*checks, strict=True))
    add_step(entries.funnel, "title", no_title.sum(), "no title, or [Not Available]")
    add_step(entries.funnel, "abstract", np.sum(no_abstract & ~no_title), "no abstract")
    keep[np.flatnonzero(keep)[no_title | no_abstract]] = False
    if not keep.any():
        raise SdgnnError(f"pubmed.years: no paper of {years} has both a title and an abstract.")

    meta = {"funnel": entries.funnel, "sources": entries.sources, "years": years}
    write_batches(papers, SCHEMA, entries.rows(keep), meta)
    storage.write_parquet(journals, entries.journals)
