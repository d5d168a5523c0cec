"""A list of PMIDs, or a table with a PMID column such as the CSV of PubMed's website."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.formats import HEAD, LISTED_PMID, listed, opened, pmid_column


def _entries(lines: list[str]) -> Iterator[tuple[int, str]]:
    """What stands in a PMID's place, with the number of its line."""
    for above, line in enumerate(lines[:HEAD]):
        if header := pmid_column(line):
            delimiter, column = header
            rows = csv.reader(
                lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True
            )
            names = next(rows)
            for row in rows:
                if any(map(str.strip, row)) and row != names:  # appended exports repeat the header
                    yield above + rows.line_num, "".join(row[column : column + 1]).strip()
            return
    for number, line in enumerate(lines, 1):
        for entry in listed(line):
            yield number, entry


def read_pmids(path: Path) -> list[int]:
    """The file's distinct PMIDs, in ascending order."""
    pmids = set()
    with opened(path) as file, io.TextIOWrapper(file, "utf-8", errors="replace") as text:
        for number, entry in _entries([line.lstrip("\ufeff") for line in text]):
            if not (match := LISTED_PMID.fullmatch(entry)):
                raise SdgnnError(f"line {number} has {entry[:40]!r} in place of a PMID")
            pmids.add(int(match[1]))
        if not pmids:
            raise SdgnnError("it lists no PMID")
    return sorted(pmids)
