"""From what a user typed to the files of a corpus, in the order in which they apply."""

import glob
import logging
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.formats import Format, format_of

log = logging.getLogger("sdgnn")

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

_SUFFIXES = (".xml", ".xml.gz", ".json", ".json.gz", ".parquet", ".nbib")
_RELEASE = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4})\.xml(?:\.gz)?", re.IGNORECASE)


def checksum_file(path: Path) -> Path:
    return path.with_name(path.name + ".md5")


def _natural(path: Path) -> list[str | int]:
    """A key that sorts `batch2` before `batch10`."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]


def _is_source(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES) or format_of(path) is not None


def _expand(entry: str | PathLike[str]) -> tuple[list[Path], list[Path]]:
    """The files to read, and the others in the folders that `entry` names."""
    path = Path(entry).expanduser()
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    found: list[Path] = []
    others: list[Path] = []
    for match in matches:
        if match.is_dir():
            for name in glob.glob("**", root_dir=match, recursive=True):  # noqa: PTH207
                if (file := match / name).is_file() and file.suffix != ".md5":
                    (found if _is_source(file) else others).append(file)
        elif match.suffix != ".md5":
            found.append(match)
    if not found:
        hint = f" {_not_read(others)}" if others else ""
        raise SdgnnError(f"No PubMed file matches {str(entry)!r}.{hint}")
    return sorted(found, key=_natural), others


def _not_read(files: list[Path]) -> str:
    return f"Not read, as they are in no format of PubMed's: {', '.join(map(str, sorted(files)))}."


def _in_order(files: list[Path]) -> list[Path]:
    """NLM's release files take the order of their numbers."""
    releases = {path: match for path in files if (match := _RELEASE.fullmatch(path.name))}
    series = {match[1]: path for path, match in releases.items()}
    if len(series) > 1:
        first, second, *_ = series.values()
        raise SdgnnError(
            f"{first} and {second} belong to two of NLM's yearly releases. A baseline supersedes "
            "all earlier files: keep one year's baseline and updates."
        )
    ordered = iter(sorted(releases, key=lambda path: releases[path][2]))
    return [next(ordered) if path in releases else path for path in files]


def sort_out(entries: Paths) -> tuple[list[Path], list[Path]]:
    """Expand folders and patterns into the files to read, and those in a folder that are not."""
    entries = [entries] if isinstance(entries, str | PathLike) else entries
    expanded = list(map(_expand, entries))
    files = {path.resolve(): path for found, _ in expanded for path in found}
    unread = sorted({path for _, others in expanded for path in others})
    if unread:
        log.warning("%s", _not_read(unread))
    return _in_order(list(files.values())), unread


def find_files(entries: Paths) -> list[Path]:
    return sort_out(entries)[0]


def lists_pmids(path: Path) -> bool:
    """Whether the file only names its records. Those of a baseline are not even opened."""
    return not path.name.lower().endswith(_SUFFIXES) and format_of(path) is Format.PMIDS
