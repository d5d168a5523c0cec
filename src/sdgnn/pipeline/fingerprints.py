"""The SHA-256 of files, remembered on disk so that an untouched file is read only once.

A file counts as untouched while its size, inode, modification time and change time stay the same.
Programs can set a modification time back, but not a change time.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.pipeline import paths


def _status(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]


def _memo(file: Path) -> Path:
    return paths.record_of(file, paths.FINGERPRINTS)


def _remember(file: Path, status: list[int], sha256: str) -> None:
    with suppress(OSError):  # the file is then read again next time
        storage.write_json(_memo(file), {"status": status, "sha256": sha256})


def _of_file(file: Path) -> str:
    status = _status(file)
    with suppress(OSError, SdgnnError, KeyError):
        known = storage.read_json(_memo(file))
        if known["status"] == status:
            return known["sha256"]
    sha256 = storage.sha256(file)
    _remember(file, status, sha256)
    return sha256


def fingerprint(path: str | Path) -> str | None:
    """A digest of a file, or of the visible files in a folder; None if there is no such path."""
    path = Path(path).expanduser()
    if path.is_file():
        return _of_file(path)
    if not path.is_dir():
        return None
    visible = sorted(child for child in path.iterdir() if not child.name.startswith("."))
    listing = repr([(child.name, fingerprint(child)) for child in visible])
    return hashlib.sha256(listing.encode()).hexdigest()


def set_date(file: Path, nanoseconds: int) -> None:
    """Change a file's modification time, without that making it be read again."""
    if file.stat().st_mtime_ns != nanoseconds:
        sha256 = _of_file(file)
        with suppress(OSError):  # another user's file
            os.utime(file, ns=(nanoseconds, nanoseconds))
            _remember(file, _status(file), sha256)
