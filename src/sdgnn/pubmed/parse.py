"""One source file, of any accepted format, as a stream of record tables."""

import hashlib
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.authors_json import read_json
from sdgnn.pubmed.files import checksum_file
from sdgnn.pubmed.formats import ACCEPTED, Format, format_of, opened
from sdgnn.pubmed.medline_text import read_medline
from sdgnn.pubmed.medline_xml import read_xml
from sdgnn.pubmed.paper_table import read_table
from sdgnn.pubmed.records import to_table

_READERS = {
    Format.XML: read_xml,
    Format.MEDLINE: read_medline,
    Format.JSON: read_json,
    Format.PARQUET: read_table,
}
_BATCH = 4096  # records


def _check_md5(path: Path) -> None:
    if not (sibling := checksum_file(path)).exists():
        return
    listed = re.findall(r"\b[0-9a-f]{32}\b", sibling.read_text(errors="replace").lower())
    if not listed:
        raise SdgnnError(f"{sibling.name} holds no MD5 checksum")
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
    if digest.hexdigest() not in listed:
        raise SdgnnError(f"it does not match the checksum in {sibling.name}; download it again")


def parse_file(path: Path) -> Iterator[pa.Table]:
    """The file's entries in order, after a check against the `.md5` beside it, if there is one."""
    kind = format_of(path)
    with opened(path) as file:
        _check_md5(path)
        if kind not in _READERS:
            raise SdgnnError(f"it is none of these: {ACCEPTED}")
        try:
            records = _READERS[kind](file)
            while batch := list(islice(records, _BATCH)):
                yield to_table(batch)
        except pa.ArrowException as error:
            raise SdgnnError(str(error)) from None
