"""PubMed XML, from efetch or NLM's release files, one record at a time."""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from lxml import etree

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.records import NOT_INDEXED, Record, cited, is_pmid

# Neither the DTD that a file names nor any entity is loaded.
SAFE = {"load_dtd": False, "no_network": True, "resolve_entities": False}
_ROOTS = ("PubmedArticleSet", "MedlineCitationSet")
_BLOCK = 2**16
# Where one reply ends, and another was appended to it.
_END = b"</PubmedArticleSet>"
_SEAM = re.compile(_END + rb"\s{0,200}(?:\xef\xbb\xbf)?(?=<(?:\?xml|!DOCTYPE|[A-Za-z]))")
_LONGEST_SEAM = 256

_xpath = partial(etree.XPath, smart_strings=False, regexp=False)
_REFERENCES = _xpath("ReferenceList/descendant::ArticleId[not(@IdType!='pubmed')]/text()")
_DOI = _xpath("string(ArticleIdList/ArticleId[@IdType='doi'])")
_LOCATION = _xpath("string(ELocationID[@EIdType='doi'][not(@ValidYN='N')])")
_CITES = _xpath("CommentsCorrections[@RefType='Cites']/PMID/text()")
_TOPICS = _xpath("MeshHeading/DescriptorName[@MajorTopicYN='Y']/text()")
_QUALIFIED = _xpath("MeshHeading[*/@MajorTopicYN='Y']/DescriptorName/text()")
_DATE = _xpath("string(JournalIssue/PubDate)")


def _text(element: etree._Element | None) -> str:
    """All the text of an element that may hold markup."""
    if element is None:
        return ""
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def _children(element: etree._Element | None) -> dict[str, etree._Element]:
    return {} if element is None else {child.tag: child for child in element}


def _identity(pmid: etree._Element | None, parent: etree._Element) -> tuple[int, int]:
    numbers = _text(pmid), "" if pmid is None else pmid.get("Version", "1")
    if not all(map(is_pmid, numbers)):
        raise SdgnnError(f"the record on line {parent.sourceline} has no valid PMID")
    return int(numbers[0]), int(numbers[1])


def _article(citation: etree._Element, data: etree._Element | None) -> Record:
    """`data` is the `PubmedData` beside the citation."""
    fields = _children(citation)
    article = _children(fields.get("Article"))
    journal = _children(article.get("Journal"))
    medline = _children(fields.get("MedlineJournalInfo"))
    pmid, version = _identity(fields.get("PMID"), citation)
    year = re.search(r"\d{4}", _DATE(article["Journal"])) if journal else None
    sections = article["Abstract"].iterchildren("AbstractText") if "Abstract" in article else ()
    headings = fields.get("MeshHeadingList")
    indexed = headings is not None and len(headings) > 0
    references, doi, listed = [], "", False
    if data is not None:
        references, doi = _REFERENCES(data), _DOI(data)
        listed = any(map(len, data.iterchildren("ReferenceList")))
    if not doi and "ELocationID" in article:
        doi = _LOCATION(fields["Article"])
    if "CommentsCorrectionsList" in fields:
        references += _CITES(fields["CommentsCorrectionsList"])
    return Record(
        "article",
        pmid,
        version,
        year=int(year[0]) if year else None,
        journal=_text(medline.get("MedlineTA")),
        journal_title=_text(journal.get("Title")),
        journal_iso=_text(journal.get("ISOAbbreviation")),
        journal_id=_text(medline.get("NlmUniqueID")),
        doi=doi.strip(),
        title=_text(article.get("ArticleTitle")),
        abstract=" ".join(filter(None, map(_text, sections))),
        indexing=citation.get("IndexingMethod", "manual").lower() if indexed else NOT_INDEXED,
        topics=tuple(dict.fromkeys(_TOPICS(headings))) if indexed else (),
        qualified_topics=tuple(dict.fromkeys(_QUALIFIED(headings))) if indexed else (),
        references=cited(pmid, references),
        reference_list=listed or bool(references),
    )


def _records(element: etree._Element) -> Iterator[Record]:
    """What one child of the root stands for."""
    match element.tag:
        case "PubmedArticle":
            parts = _children(element)
            yield _article(parts.get("MedlineCitation", element), parts.get("PubmedData"))
        case "MedlineCitation":  # the layout until 2016
            yield _article(element, None)
        case "PubmedBookArticle":
            yield Record("book", *_identity(element.find("BookDocument/PMID"), element))
        case "DeleteCitation":
            for pmid in element.iterchildren("PMID"):
                yield Record("deletion", *_identity(pmid, element))
        case "ERROR":
            raise SdgnnError(f"it holds the error message {_text(element)!r}")


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    """The file's bytes, with an empty block after each document in it."""
    held = b""
    while more := file.read(_BLOCK):
        held += more
        while _END in held and (seam := _SEAM.search(held)):
            yield from (held[: seam.start()] + _END, b"")
            held = held[seam.end() :]
        if len(held) > _BLOCK // 2:
            yield held[:-_LONGEST_SEAM]
            held = held[-_LONGEST_SEAM:]
    yield from (held, b"")


def read_xml(file: IO[bytes]) -> Iterator[Record]:
    """The entries of a file in order, in memory that does not grow with its size."""
    blocks = _blocks(file)
    for first in blocks:
        yield from _document(first, blocks)


def _document(block: bytes, blocks: Iterator[bytes]) -> Iterator[Record]:
    # Asking only for the root, then harvesting its finished children, saves a call per element.
    parser = etree.XMLPullParser(["start"], tag=_ROOTS, remove_comments=True, **SAFE)
    root = None
    if re.search(rb"<(!doctype html|html)[\s>]", block[:300], re.IGNORECASE):
        raise SdgnnError("it is an HTML page, not PubMed XML")
    if not block.strip():
        raise SdgnnError("it is empty")
    try:
        while block:
            parser.feed(block)
            for _, root in parser.read_events():  # noqa: B007
                pass
            block = next(blocks)
            if root is None and len(block) > _LONGEST_SEAM:
                raise SdgnnError("it does not begin with <PubmedArticleSet>")
            if root is not None:
                yield from [record for child in root[:-1] for record in _records(child)]
                del root[:-1]
        document = parser.close()
    except etree.XMLSyntaxError as error:
        raise SdgnnError(f"it is not well-formed XML ({error.msg})") from None
    if root is None:
        if (message := document.findtext(".//ERROR")) is not None:
            raise SdgnnError(f"it holds the error message {message.strip()!r}")
        raise SdgnnError(f"it begins with <{document.tag}>, not <PubmedArticleSet>")
    for child in root:
        yield from _records(child)
