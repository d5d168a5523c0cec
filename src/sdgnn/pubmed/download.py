"""All records of one PubMed search, or of a list of PMIDs, as one XML file. A download resumes."""

import gzip
import logging
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from tqdm import tqdm

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.pubmed.eutils import EUtilities, delivered
from sdgnn.pubmed.medline_xml import SAFE
from sdgnn.pubmed.pmid_list import read_pmids

log = logging.getLogger("sdgnn")

BATCH = 200


def _received(folder: Path) -> Iterator[tuple[Path, set[int]]]:
    """The intact replies of earlier tries."""
    for path in sorted(folder.glob("[!.]*.xml.gz")):
        try:
            yield path, delivered(gzip.decompress(path.read_bytes()))
        except (SdgnnError, EOFError, zlib.error, gzip.BadGzipFile):
            log.warning("%s is damaged; its records are fetched again.", path)
            path.unlink()


def _join(replies: list[Path], wanted: set[int], output: Path) -> None:
    with storage.atomic(output) as partial, gzip.open(partial, "wb", compresslevel=3) as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write(b'<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n<PubmedArticleSet>\n')
        for path in replies:
            root = etree.fromstring(gzip.decompress(path.read_bytes()), etree.XMLParser(**SAFE))
            for record in root.iterchildren("PubmedArticle", "PubmedBookArticle"):
                if int(record.findtext("*/PMID")) in wanted:
                    file.write(etree.tostring(record, encoding="utf-8"))
        file.write(b"</PubmedArticleSet>\n")


def download(client: EUtilities, term: str, pmids: list[int], output: Path, report: Path) -> None:
    """Write the records of `pmids` to `output`, and to `report` those that did not come back."""
    folder = output.with_name(output.name + ".parts")
    replies = dict(_received(folder))
    missing = set(pmids).difference(*replies.values())
    log.info("%d hits, %d of them fetched earlier.", len(pmids), len(pmids) - len(missing))
    for _ in range(2):  # a record may be unavailable for a moment
        asked = sorted(missing)
        for start in tqdm(range(0, len(asked), BATCH), unit="request", disable=None, delay=1):
            reply, found = client.fetch(asked[start : start + BATCH])
            if new := found & missing:
                path = folder / f"{min(new)}.xml.gz"
                with storage.atomic(path) as partial:
                    partial.write_bytes(gzip.compress(reply, compresslevel=1))
                replies[path] = found
                missing -= new
    if len(missing) == len(pmids):
        raise SdgnnError(f"E-utilities sent none of the {len(pmids):,} records of {term}.")
    if missing:
        log.warning("%d ids did not come back: %s", len(missing), sorted(missing))
    _join(sorted(replies), set(pmids), output)
    storage.write_json(report, {"term": term, "hits": len(pmids), "undelivered": sorted(missing)})
    shutil.rmtree(folder)


def download_listed(client: EUtilities, listing: Path, output: Path, report: Path) -> None:
    """`download` for the PMIDs of a list or a CSV."""
    download(client, listing.name, read_pmids(listing), output, report)
