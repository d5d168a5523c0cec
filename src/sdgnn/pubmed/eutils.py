"""A client for NCBI's E-utilities that keeps to the rate limit and takes no reply on trust."""

import io
import logging
import os
import time
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple, TypeVar

import requests
from filelock import FileLock
from lxml import etree

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.medline_xml import SAFE, read_xml

log = logging.getLogger("sdgnn")

T = TypeVar("T")
NCBI = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
CAP = 9999  # ids that one search can list
ATTEMPTS = 6
BACKOFF = 1.0  # seconds before the first retry; it doubles
INTERVAL = {"keyless": 0.37, "key": 0.11}  # seconds: under 3 and 10 requests a second
_DATES = date(1700, 1, 1), date(2999, 12, 31)
# How PubMed reports the parts of a query that it dropped or loosened before it answered.
_NOT_FOUND = {
    "FieldNotFound": "search field",
    "PhraseNotFound": "term",
    "QuotedPhraseNotFound": "quoted phrase",
}


class Hits(NamedTuple):
    """A reply of esearch."""

    total: int
    ids: list[int]  # at most CAP
    translation: str  # the query as PubMed understood it
    not_found: list[str]


def _parse_search(reply: bytes) -> Hits:
    try:
        root = etree.fromstring(reply, etree.XMLParser(**SAFE))
        if (message := root.findtext(".//ERROR")) is not None:
            raise SdgnnError(f"it holds the error message {message.strip()!r}")
        count = int(root.findtext("Count"))
        ids = [int(id.text) for id in root.iterfind("IdList/Id")]
    except SdgnnError:
        raise
    except (etree.XMLSyntaxError, TypeError, ValueError):
        raise SdgnnError("it is not a search result") from None
    if len(ids) < min(count, CAP):
        raise SdgnnError(f"it lists {len(ids)} of {count} hits")
    not_found = [f"the {_NOT_FOUND[part.tag]} {part.text}" for part in root.iter(*_NOT_FOUND)]
    return Hits(count, ids, root.findtext("QueryTranslation", ""), not_found)


def delivered(reply: bytes) -> set[int]:
    """The PMIDs in an efetch reply."""
    return {record.pmid for record in read_xml(io.BytesIO(reply))}


class EUtilities:
    """PubMed's search and records. Clients that name the same `lock` file share the rate limit."""

    def __init__(self, url: str, email: str | None, lock: Path) -> None:
        self._url = url.rstrip("/")
        self._key = os.environ.get("NCBI_API_KEY", "").strip()
        self._identity = {"db": "pubmed", "tool": "sdgnn", "email": email}
        self._lock = FileLock(lock)
        self._session = requests.Session()

    def search(self, term: str) -> list[int]:
        """Every PMID that `term` finds, in ascending order."""
        hits = self._search(term)
        log.info("PubMed read %s as %s, and counts %d hits.", term, hits.translation, hits.total)
        if hits.not_found:
            raise SdgnnError(
                f"PubMed does not know {' or '.join(hits.not_found)}, so its {hits.total:,} hits "
                f"are not those of {term}. Correct or remove that part of pubmed.query, "
                "pubmed.journals or pubmed.years."
            )
        ids = set(hits.ids) if hits.total <= CAP else self._halves(term, ["crdt", "dp"], *_DATES)
        if len(ids) < hits.total:
            raise SdgnnError(
                f"E-utilities counted {hits.total:,} hits for {term}, but listed {len(ids):,}. "
                "PubMed may have changed meanwhile: run again."
            )
        return sorted(ids)

    def _search(self, term: str) -> Hits:
        return self._call("esearch", _parse_search, term=term, retmax=str(CAP))

    def _halves(self, term: str, fields: list[str], first: date, last: date) -> set[int]:
        """Halve a search that passes the cap by the first date field, and one day by the next."""
        middle = first + (last - first) // 2
        ids: set[int] = set()
        for start, end in (first, middle), (middle + timedelta(days=1), last):
            asked = f"({term}) AND {start:%Y/%m/%d}:{end:%Y/%m/%d}[{fields[0]}]"
            hits = self._search(asked)
            if hits.total <= CAP:
                ids.update(hits.ids)
            elif start < end:
                ids |= self._halves(term, fields, start, end)
            elif len(fields) > 1:
                ids |= self._halves(asked, fields[1:], *_DATES)
            else:
                raise SdgnnError(
                    f"{asked} has {hits.total:,} hits, too many to list. Use pubmed.files."
                )
        return ids

    def fetch(self, pmids: list[int]) -> tuple[bytes, set[int]]:
        """The records' XML, and the PMIDs in it: unavailable ones are left out without a word."""
        ids = ",".join(map(str, pmids))
        return self._call("efetch", lambda reply: (reply, delivered(reply)), id=ids, retmode="xml")

    def _call(self, tool: str, parse: Callable[[bytes], T], **fields: str) -> T:
        # Always POST: long lists of ids fit, and the key is in no URL that an error might quote.
        url = f"{self._url}/{tool}.fcgi"
        data = self._identity | fields | {"api_key": self._key or None}
        for attempt in range(1, ATTEMPTS + 1):
            with self._lock:
                time.sleep(INTERVAL["key" if self._key else "keyless"])
            pause, retry = BACKOFF * 2 ** (attempt - 1), True
            try:
                reply = self._session.post(url, data, timeout=(20, 180), allow_redirects=False)
                if (status := reply.status_code) == 200:
                    return parse(reply.content)
                problem = f"HTTP {status}: {' '.join(reply.text.split())}"
                backend_fault = status == 400 and b"<ERROR" in reply.content
                retry = status == 429 or status >= 500 or backend_fault
                if (wait := reply.headers.get("Retry-After", "")).isdecimal():
                    pause = max(pause, min(int(wait), 300))
            except requests.RequestException as error:
                problem = f"no reply ({type(error).__name__})"
            except SdgnnError as error:
                problem = f"a bad reply: {error}"
            problem = (problem.replace(self._key, "[key]") if self._key else problem)[:300]
            if not retry or attempt == ATTEMPTS:
                break
            log.warning("%s gave %s. Trying again in %g s.", url, problem, pause)
            time.sleep(pause)
        raise SdgnnError(f"{url} gave {problem}. Run again to resume, or set pubmed.files.")
