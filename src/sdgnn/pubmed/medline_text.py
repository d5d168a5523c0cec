"""MEDLINE's tagged text: an `.nbib` file, or the `.txt` of the website's format "PubMed"."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from Bio import Medline

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.records import NOT_INDEXED, Record, is_pmid

_FIELD = re.compile(r"[A-Z][A-Z0-9 ]{3}-( |$)| {6}")
# The format names no version. Below any of XML's, it never displaces a record with references.
_VERSION = 0


def _tidied(lines: Iterable[str]) -> Iterator[str]:
    """The lines from the first record on, with an empty one before each record and nowhere else.

    Biopython would take any other line for a field, and join the records of appended files.
    """
    started = titled = False
    for number, raw in enumerate(lines, 1):
        line = raw.lstrip("\ufeff").rstrip()
        if line.startswith("PMID-"):
            if not is_pmid(line[5:]):
                raise SdgnnError(f"line {number} has no valid PMID")
            started, titled = True, False
            yield from ("\n", f"PMID- {line[5:].strip()}")
        elif line.startswith("PMC - "):  # PubMed Central's export has it above the PMID
            continue
        elif _FIELD.match(line):
            is_title = line.startswith("TI  -")
            if not started or (titled and is_title):
                raise SdgnnError(f"line {number} is in a record without a PMID: {line[:40]!r}")
            titled |= is_title
            yield line
        elif line and started:
            raise SdgnnError(f"line {number} is no field of a MEDLINE record: {line[:40]!r}")
    if not started:
        raise SdgnnError("no line begins with `PMID- `, as a MEDLINE record in UTF-8 does")


def _record(fields: dict[str, Any]) -> Record:
    pmid = int(fields["PMID"])
    if "BTI" in fields:
        return Record("book", pmid)
    year = re.search(r"\d{4}", fields.get("DP", ""))
    identifiers = " ".join([*fields.get("AID", []), fields.get("LID", "")])
    doi = re.search(r"(10\.\S+) +\[doi\]", identifiers)
    # A heading reads `Descriptor/qualifier/qualifier`, with a star before each major part.
    headings = [(text.partition("/")[0].strip("* "), text) for text in fields.get("MH", [])]
    return Record(
        "article",
        pmid,
        _VERSION,
        year=int(year[0]) if year else None,
        journal=fields.get("TA", "").strip(),
        journal_title=fields.get("JT", "").strip(),
        journal_id=fields.get("JID", "").strip(),
        doi=doi[1] if doi else "",
        title=fields.get("TI", "").strip(),
        abstract=fields.get("AB", "").strip(),
        indexing="unknown" if headings else NOT_INDEXED,
        topics=tuple(dict.fromkeys(name for name, text in headings if text.startswith("*"))),
        qualified_topics=tuple(dict.fromkeys(name for name, text in headings if "*" in text)),
    )


def read_medline(file: IO[bytes]) -> Iterator[Record]:
    """The format has no references, and does not say how a paper was indexed."""
    with io.TextIOWrapper(file, "utf-8") as text:
        yield from map(_record, Medline.parse(_tidied(text)))
