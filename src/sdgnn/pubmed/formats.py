"""Which of PubMed's formats a file is in, by its first bytes. Light to import."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any

from sdgnn.errors import SdgnnError


class Format(Enum):
    XML = auto()
    MEDLINE = auto()
    PMIDS = auto()  # a list, or a table with a PMID column
    JSON = auto()
    PARQUET = auto()


ACCEPTED = (
    'PubMed XML, MEDLINE text (the website\'s format "PubMed"), a list of PMIDs or a CSV with a '
    "PMID column, all in UTF-8; a Parquet table of papers; or the SDGNN authors' JSON"
)
HEAD = 4096  # bytes that decide
LISTED_PMID = re.compile(r"(?:PMID:?\s*)?([0-9]{1,9})(?:\.0)?", re.IGNORECASE)
_BY_SUFFIX = {".xml": Format.XML, ".json": Format.JSON, ".parquet": Format.PARQUET}


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if it is gzipped. An error while reading them names the file."""
    try:
        with path.open("rb") as raw:
            file: Any = gzip.open(raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw  # noqa: SIM115
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise SdgnnError(f"Cannot read {path}: it is truncated or damaged ({error}).") from None
    except UnicodeDecodeError:
        raise SdgnnError(f"Cannot read {path}: it is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, OverflowError, OSError, csv.Error) as error:
        raise SdgnnError(f"Cannot read {path}: {str(error).rstrip('.')}.") from None


def pmid_column(line: str) -> tuple[str, int] | None:
    """If `line` is a header with a PMID column: its delimiter, and that column's position."""
    for delimiter in ",;\t|":
        names = [name.strip().casefold() for name in next(csv.reader([line], delimiter=delimiter))]
        for name in ("pmid", "pmids", "pubmed id", "pubmed_id"):
            if name in names:
                return delimiter, names.index(name)
    return None


def listed(line: str) -> list[str]:
    """The entries on a line of a plain list."""
    return re.findall(r"(?:PMID:?\s*)?[^\s,;\"]+", line, re.IGNORECASE)


def _is_list(lines: list[str]) -> bool:
    """PMIDs one below the other, or all on one line. Columns of numbers are something else."""
    rows = list(filter(None, map(listed, lines)))
    if not rows or (len(rows) > 1 and len(rows[0]) > 1):
        return False
    return LISTED_PMID.fullmatch(rows[0][0]) is not None


def format_of(path: Path) -> Format | None:
    """None for a file that is in none of the formats."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".parquet"):
        return _BY_SUFFIX[suffix]
    with opened(path) as file:
        head = file.read(HEAD).decode("utf-8-sig", errors="replace")
    if head.lstrip().startswith("<") and re.search("<(PubmedArticle|MedlineCitation)Set", head):
        return Format.XML
    if re.search(r"(^|\r|\n)PMID- ", head) or suffix == ".nbib":
        return Format.MEDLINE
    lines = head.replace("\0", "\ufffd").splitlines()
    if suffix != ".xml" and (_is_list(lines) or any(map(pmid_column, lines))):
        return Format.PMIDS
    return _BY_SUFFIX.get(suffix)
