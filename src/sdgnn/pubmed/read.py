"""PubMed files as one DataFrame."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sdgnn.errors import SdgnnError, unknown
from sdgnn.pubmed import versions
from sdgnn.pubmed.files import Paths, find_files, lists_pmids
from sdgnn.pubmed.paper_table import RULE_ATTRIBUTE, fields_of_columns
from sdgnn.pubmed.parse import parse_file
from sdgnn.pubmed.records import SCHEMA, TOPIC_FIELDS


def _tables(paths: Paths, eutils: Mapping[str, str]) -> Iterator[pa.Table]:
    yield SCHEMA.empty_table()
    for path in find_files(paths):
        if not lists_pmids(path):
            yield from parse_file(path)
            continue
        from sdgnn.pubmed.download import download_listed  # few need an HTTP client
        from sdgnn.pubmed.eutils import NCBI, EUtilities

        with TemporaryDirectory() as name:
            folder = Path(name)
            client = EUtilities(eutils.get("url", NCBI), eutils.get("email"), folder / "lock")
            download_listed(client, path, folder / "records.xml.gz", folder / "report.json")
            yield from parse_file(folder / "records.xml.gz")


def _year_set(years: int | Iterable[int]) -> pa.Array:
    try:
        return pa.array(list(years) if isinstance(years, Iterable) else [years], pa.int64())
    except (TypeError, ValueError):
        raise SdgnnError(f"years must be a year or a list of years, not {years!r}.") from None


def read_pubmed(
    paths: Paths,
    *,
    topics: str = "qualifier",
    years: int | Iterable[int] | None = None,
    columns: Sequence[str] | None = None,
    eutils: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """A row for each PMID, after replacements and deletions, in ascending order.

    Args:
        paths: files, folders or patterns of PubMed XML, MEDLINE text, lists of PMIDs, the
            website's CSV, Parquet tables with the columns below, or the SDGNN authors' JSON.
            Books are skipped.
        topics: `qualifier` is NLM's rule: a MeSH descriptor with a star on itself or on any of
            its qualifiers. `descriptor` is the SDGNN paper's: with a star on itself.
        years: keep only the papers of these publication years.
        columns: keep only these. What `years` and `columns` leave out is never held in memory.
        eutils: the `url` and `email` for E-utilities, which complete a list of PMIDs or a CSV.

    Returns:
        The columns `pmid`, `year` (missing if the record has none), `journal`, `title`,
        `abstract`, `topics`, `references` (PMIDs), `doi`, `indexing`, and the topics under the
        other rule, as `descriptor_topics` or `qualifier_topics`. Topics and references are lists.
    """
    if topics not in TOPIC_FIELDS:
        raise unknown("rule for topics", topics, TOPIC_FIELDS)
    fields = fields_of_columns(topics)
    asked = [columns] if isinstance(columns, str) else fields if columns is None else columns
    names = list(dict.fromkeys(asked))
    for name in names:
        if name not in fields:
            raise unknown("column", name, fields)
    year_set = None if years is None else _year_set(years)

    identities, in_years, kept = [], [], []
    for table in _tables(paths, eutils or {}):
        # A record of another year may yet replace one of these.
        identities.append(table.select(versions.COLUMNS))
        wanted = np.ones(len(table), bool)
        if year_set is not None:
            wanted = pc.is_in(table["year"], year_set).to_numpy()
        in_years.append(wanted)
        kept.append(table.select([fields[name] for name in names]).filter(wanted))
    entries, wanted = pa.concat_tables(identities), np.concatenate(in_years)
    rows = np.flatnonzero(versions.fates(entries)[wanted] == versions.Fate.CURRENT)
    rows = rows[np.argsort(entries["pmid"].to_numpy()[wanted][rows])]

    frame = pd.DataFrame(index=pd.RangeIndex(len(rows)))
    for name, whole in zip(names, pa.concat_tables(kept).columns, strict=True):
        column = whole.take(rows)
        if pa.types.is_list(column.type):
            frame[name] = pd.Series(column.to_pylist(), dtype=object)
        else:
            frame[name] = (
                column.to_pandas().astype("Int64") if name == "year" else column.to_pandas()
            )
    frame.attrs[RULE_ATTRIBUTE] = topics
    return frame
