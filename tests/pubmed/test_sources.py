"""PubMed's other exports, the MeSH tree's files, and NIH's citation table."""

import gzip
import zipfile
from datetime import date

import numpy as np
import pytest

from sdgnn import SdgnnError, read_pubmed, storage
from sdgnn.pubmed import citations, eutils, medline_xml
from sdgnn.pubmed.mesh import read_tree, store_tree
from sdgnn.pubmed.pmid_list import read_pmids
from tests.pubmed.samples import article, chain, document, parsed, write

NBIB = """\
PMID- 11
OWN - NLM
DP  - 2020 Nov-Dec
TI  - Moss on old
      walls.
LID - S01 [pii]
LID - 10.1000/moss(1) [doi]
AB  - Café.
TA  - Toy J
MH  - Humans
MH  - *Bryophyta/growth & development
MH  - Construction Materials/analysis/classification/
      *microbiology

PMID- 12
BTI - A book.

PMID- 13
TI  - Ferns.
"""


@pytest.mark.parametrize(
    "text",
    [
        NBIB,
        "\ufeff\n" + NBIB.replace("\n", "\r\n"),
        NBIB.replace("\n\n", "\n\ufeff"),
        "My search\n" + NBIB.replace("\n", " \n\n"),
        NBIB.replace("PMID-", "PMC - PMC1\nPMID-"),
    ],
    ids=["clean", "windows", "appended", "title and empty lines", "PubMed Central"],
)
def test_medline_text(tmp_path, text):
    (tmp_path / "pubmed-moss-set.txt").write_bytes(text.encode())
    moss, ferns = read_pubmed(tmp_path).to_dict("records")
    assert moss == {
        "pmid": 11,
        "year": 2020,
        "journal": "Toy J",
        "title": "Moss on old walls.",
        "abstract": "Café.",
        "topics": ["Bryophyta", "Construction Materials"],
        "references": [],
        "doi": "10.1000/moss(1)",
        "indexing": "unknown",
        "descriptor_topics": ["Bryophyta"],
    }
    assert (ferns["pmid"], ferns["year"], ferns["indexing"]) == (13, None, "none")


@pytest.mark.parametrize(("before", "line"), [("", 2), ("PMID- 1\nTI  - Moss.\n\n", 5)])
def test_a_record_without_a_pmid_is_not_joined_to_another(tmp_path, before, line):
    (tmp_path / "export.nbib").write_text(before + "PMC - PMC2\nTI  - Ferns.\nMH  - *Ferns\n")
    with pytest.raises(SdgnnError, match=f"line {line} is in a record without a PMID"):
        read_pubmed(tmp_path / "export.nbib")


@pytest.mark.parametrize("order", [1, -1])
def test_medline_text_does_not_displace_a_record_with_references(tmp_path, order):
    (text := tmp_path / "export.nbib").write_text(NBIB)
    xml = write(tmp_path / "efetch.xml", article(11, cites=[13]))
    assert read_pubmed([xml, text][::order])["references"].tolist() == [[13], []]


@pytest.mark.parametrize("between", [b"", b"\r\n\xef\xbb\xbf"])
def test_appended_replies_wherever_a_block_ends(tmp_path, between):
    for shift in range(-30, 30, 3):
        first = document(article(1))
        first = document(article(1), " " * (medline_xml._BLOCK - len(first) + shift))
        replies = [first, document(), document(*chain(2, 100).values())]
        (tmp_path / "replies.txt").write_bytes(between.join(replies) + b"\n<!-- end -->")
        assert read_pubmed(tmp_path, columns=["pmid"])["pmid"].tolist() == list(range(1, 102))


def test_a_file_that_is_not_read_is_named(tmp_path, caplog):
    (tmp_path / "export.ris").write_text("TY  - JOUR\nTI  - A title.\n")
    (tmp_path / "links.csv").write_text("1,2\n3,4\n")
    with pytest.raises(SdgnnError, match=r"Not read.*export\.ris, .*links\.csv"):
        read_pubmed(tmp_path, eutils={"url": "unused:"})
    write(tmp_path / "a.xml", article(1))
    assert len(read_pubmed(tmp_path, eutils={"url": "unused:"})) == 1
    assert "export.ris" in caplog.text


CSV = '"PMID","Title","DOI"\r\n"2","On 3,\n4 and 5","10.1/a"\r\n"1","B",""\r\n'


@pytest.mark.parametrize(
    "text",
    [
        "2\r\n\r\n1\r\n2",
        "pmid\n1\n2\n",
        "PMID: 1, PMID: 2",
        "\ufeff" + CSV + "\ufeff" + CSV,
        "My search;\n;\nTitle;PMID\nA, b;1\n;\nC;2.0\n",
    ],
)
def test_lists_of_pmids(tmp_path, text):
    (tmp_path / "list.txt").write_bytes(text.encode())
    assert read_pmids(tmp_path / "list.txt") == [1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\nPMC2\n", "line 2 has 'PMC2'"),
        ("PMID,Title\n,A\n", "line 2 has ''"),
        ("PMID\n", "no PMID"),
    ],
)
def test_a_bad_list_is_named(tmp_path, text, message):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(SdgnnError, match=f"list.txt: .*{message}"):
        read_pmids(tmp_path / "list.txt")


def test_the_websites_csv_is_completed(server, tmp_path, monkeypatch, caplog):
    monkeypatch.delenv("NCBI_API_KEY", raising=False)
    monkeypatch.setitem(eutils.INTERVAL, "keyless", 0)
    server.records = chain(2, 5)
    (tmp_path / "csv-moss-set.csv").write_text(CSV)
    papers = read_pubmed(tmp_path, eutils={"url": server.url})
    assert papers[["pmid", "title"]].to_numpy().tolist() == [[2, "Paper 2."]]
    assert "did not come back: [1]" in caplog.text


DESCRIPTORS = b"""<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset.dtd">
<DescriptorRecordSet LanguageCode="eng">
<DescriptorRecord><DescriptorName><String>Mpox</String></DescriptorName>
 <SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo>
  <DescriptorName><String>Smallpox</String></DescriptorName>
 </DescriptorReferredTo></SeeRelatedDescriptor></SeeRelatedList>
 <TreeNumberList><TreeNumber>C01.925</TreeNumber><TreeNumber>C22.735</TreeNumber></TreeNumberList>
 <ConceptList><Concept><TermList><Term><String>Monkeypox</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord>
<DescriptorRecord><DescriptorName><String>Male</String></DescriptorName></DescriptorRecord>
</DescriptorRecordSet>"""


def test_the_descriptor_xml_is_downloaded_for_whichever_year_is_served(server, tmp_path):
    year = date.today().year
    server.files = {
        f"/desc{year}.gz": b"<!DOCTYPE html><html><p>Not found<br></html>",
        f"/desc{year - 1}.gz": gzip.compress(DESCRIPTORS),
    }
    store_tree(server.url + "desc{year}.gz", tmp_path / "tree.parquet")
    tree = read_tree(tmp_path / "tree.parquet")
    assert tree.source == f"desc{year - 1}.gz"
    assert list(map(tree.find, ["MPOX", "Monkeypox", "Smallpox", "Male"])) == [0, 0, -1, -1]
    assert tree.branches(["Monkeypox", "Male"], 2) == ["C01", "C22"]
    with pytest.raises(SdgnnError, match=r"other\.gz is no MeSH tree. Set pubmed\.mesh"):
        store_tree(server.url + "other.gz", tmp_path / "none.parquet")


LINKS = "citing,referenced\n1,2\n2,2\n3,99\n99,1\n4,1\n1,2\n"


@pytest.mark.parametrize("form", ["plain", "gzip", "zip", "swapped"])
def test_the_citation_table(tmp_path, monkeypatch, form):
    monkeypatch.setattr(citations, "_BLOCK", 6)
    path = tmp_path / ("links.zip" if form == "zip" else "links.csv")
    if form == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("open_citation_collection.csv", LINKS)
    elif form == "swapped":
        rows = (";".join(line.split(",")[::-1]) for line in LINKS.upper().splitlines())
        path.write_bytes(("\ufeff" + "\r\n".join(rows)).encode())
    else:
        path.write_bytes(gzip.compress(LINKS.encode()) if form == "gzip" else LINKS.encode())
    records = parsed(tmp_path, list(map(article, range(1, 6))))
    citations.filter_collection(path, records, output := tmp_path / "links.parquet")
    position = citations.Positions(np.array([1, 2, 3, 4, 5]))
    links, cites = citations.from_collection(output, position)
    assert list(zip(*links.nonzero(), strict=True)) == [(0, 1), (3, 0)]
    assert cites.tolist() == [True, True, True, True, False]
    assert 99 not in storage.read_parquet(output).to_numpy()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "first line is 'a,b'"),
        (LINKS + "1,\n", "invalid value ''"),
        (LINKS + "1", "Expected 2"),
    ],
)
def test_a_bad_citation_table_is_named(tmp_path, text, message):
    (tmp_path / "links.csv").write_text(text)
    with pytest.raises(SdgnnError, match=f"links.csv: .*{message}"):
        citations.filter_collection(
            tmp_path / "links.csv", parsed(tmp_path, [article(1)]), tmp_path / "links.parquet"
        )
