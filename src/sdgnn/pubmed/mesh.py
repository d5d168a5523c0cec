"""The MeSH tree, from NLM's descriptor XML or an `mtrees` file."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pandas as pd
from lxml import etree

from sdgnn import storage
from sdgnn.errors import SdgnnError
from sdgnn.pubmed.formats import opened
from sdgnn.pubmed.medline_xml import SAFE

log = logging.getLogger("sdgnn")

_NUMBER = r"[A-Z]\d+(?:\.\d+)*"
Descriptor = tuple[list[str], list[str]]  # its names, the preferred one first; its tree numbers


@dataclass(frozen=True)
class Tree:
    """Descriptors by number.

    Attributes:
        descriptor: the number of each name, in folded case. An entry term counts as a name, so
            that records from before a descriptor was renamed still find it.
        places: each descriptor's tree numbers.
        source: the file's name.
    """

    descriptor: dict[str, int]
    places: list[list[str]]
    source: str

    def find(self, name: str) -> int:
        """-1 for a descriptor that the tree lacks."""
        return self.descriptor.get(name.casefold(), -1)

    def branches(self, names: Iterable[str], depth: int) -> list[str]:
        """Every branch that these descriptors lie in. Those that the tree lacks are left out."""
        found = (self.places[number] for number in map(self.find, names) if number >= 0)
        return sorted({branch(place, depth) for places in found for place in places})


def branch(place: str, depth: int) -> str:
    """Of the tree number C01.748.214: C at depth 1, C01 at 2, C01.748 at 3."""
    return ".".join(place.split(".")[: depth - 1]) or place[0]


def _from_xml(file: IO[bytes]) -> Iterator[Descriptor]:
    try:
        for _, record in etree.iterparse(file, tag="DescriptorRecord", **SAFE):
            names = record.xpath("(DescriptorName | ConceptList/*/TermList/Term)/String/text()")
            places = [(number.text or "").strip() for number in record.iterfind("*/TreeNumber")]
            if names and (places := [place for place in places if re.fullmatch(_NUMBER, place)]):
                yield [name.strip() for name in names], places
            record.clear()
    except etree.XMLSyntaxError as error:
        raise SdgnnError(f"it is not NLM's descriptor XML ({error.msg})") from None


def _from_mtrees(file: IO[bytes]) -> Iterator[Descriptor]:
    places: dict[str, list[str]] = {}
    with io.TextIOWrapper(file, "utf-8-sig") as text:
        for number, line in enumerate(text, 1):
            if match := re.fullmatch(rf"(.+);\s*({_NUMBER})", line.strip()):
                places.setdefault(match[1].strip(), []).append(match[2])
            elif line.strip():
                raise SdgnnError(f"line {number} is not `name;tree number`")
    return (([name], numbers) for name, numbers in places.items())


def _descriptors(path: Path) -> pd.DataFrame:
    with opened(path) as file:
        is_xml = file.read(100).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")
        file.seek(0)
        descriptors = list(_from_xml(file) if is_xml else _from_mtrees(file))
        if not descriptors:
            raise SdgnnError("it holds no MeSH descriptor with a tree number")
    return pd.DataFrame(descriptors, columns=["names", "places"])


def _download(address: str) -> tuple[pd.DataFrame, str]:
    """NLM serves only the current year's file, and answers for another with a web page."""
    import requests

    year, problems = date.today().year, []
    urls = (address.replace("{year}", str(each)) for each in (year, year + 1, year - 1))
    for url in dict.fromkeys(urls):
        with TemporaryDirectory() as folder:
            try:
                with (
                    requests.get(url, stream=True, timeout=(20, 180)) as reply,
                    (path := Path(folder, "reply")).open("wb") as file,
                ):
                    reply.raise_for_status()
                    file.writelines(reply.iter_content(2**20))
                return _descriptors(path), url.rpartition("/")[2]
            except (requests.HTTPError, SdgnnError) as error:
                log.info("%s: %s", url, error)
                problems.append(f"{url} is no MeSH tree")
            except requests.RequestException as error:
                problems.append(f"{url} gave no reply ({type(error).__name__})")
                break
    raise SdgnnError(
        f"Could not download the MeSH tree: {'; '.join(problems)}. Set pubmed.mesh to a copy of "
        "NLM's descriptor XML (desc2026.gz, say) or to an mtrees file. The targets "
        "`journals` and `paper` also do without it, given `report: {exclude: [journals_nlm]}`."
    )


def store_tree(source: Path | str, output: Path) -> None:
    """Write the tree of a file, or of an address in which `{year}` is the current MeSH year."""
    if isinstance(source, Path):
        descriptors, name = _descriptors(source), source.name
    else:
        descriptors, name = _download(source)
    storage.write_parquet(output, descriptors, {"source": name})


def read_tree(path: Path) -> Tree:
    """The tree of one of NLM's files, or one from `store_tree`."""
    if path.suffix == ".parquet":
        descriptors, source = storage.read_parquet(path), storage.read_meta(path)["source"]
    else:
        descriptors, source = _descriptors(path), path.name
    numbered = list(enumerate(descriptors["names"]))
    numbers = {name.casefold(): number for number, names in numbered for name in names[1:]}
    numbers |= {names[0].casefold(): number for number, names in numbered}
    return Tree(numbers, list(map(list, descriptors["places"])), source)
