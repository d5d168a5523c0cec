"""The JSON that the SDGNN authors released: an array of papers, converted from XML by xmltodict."""

import json
from collections.abc import Iterator
from typing import IO, Any

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.records import NOT_INDEXED, Record, cited


def _words(value: Any) -> Iterator[str]:
    """The words of a field. Marked-up ones lost their place in the sentence, so they follow it."""
    if isinstance(value, str):
        yield from value.split()
    elif isinstance(value, list):
        for section in value:
            yield from _words(section)
    elif isinstance(value, dict):
        yield from _words(value.get("#text"))
        yield from _words([part for key, part in value.items() if not key.startswith(("@", "#"))])


def _record(paper: dict[str, Any]) -> Record:
    pmid = int(paper["PMID"])
    topics = tuple(dict.fromkeys(name.removeprefix("#text: ") for name in paper["MeSHHeadings"]))
    return Record(
        "article",
        pmid,
        year=int(paper["ArticleDate"]),
        journal=paper["Article_Journal"].strip(),
        title=" ".join(_words(paper["ArticleTitle"])),
        abstract=" ".join(_words(paper["Abstract"])),
        indexing="unknown" if topics else NOT_INDEXED,
        topics=topics,
        qualified_topics=topics,
        references=cited(pmid, list(map(str, paper["References"]))),
        reference_list=bool(paper["References"]),
    )


def read_json(file: IO[bytes]) -> Iterator[Record]:
    try:
        papers = json.load(file)
    except ValueError as error:
        raise SdgnnError(f"it is not valid JSON ({error})") from None
    if not isinstance(papers, list):
        raise SdgnnError("it is JSON, but not an array of papers")
    for number, paper in enumerate(papers, 1):
        try:
            yield _record(paper)
        except KeyError as error:
            raise SdgnnError(f"paper {number} lacks the key {error}") from None
        except (AttributeError, TypeError, ValueError) as error:
            raise SdgnnError(f"paper {number} is malformed ({error})") from None
