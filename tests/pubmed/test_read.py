import gzip
import hashlib
import json

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdgnn import SdgnnError, read_pubmed
from sdgnn.pubmed.versions import Fate, fates
from tests.pubmed.samples import (
    article,
    book,
    chain,
    citation,
    deletion,
    document,
    heading,
    reference,
    write,
)

COMMENTS = (
    "<CommentsCorrectionsList>"
    '<CommentsCorrections RefType="ErratumIn"><PMID>8</PMID></CommentsCorrections>'
    '<CommentsCorrections RefType="Cites"><PMID>9</PMID></CommentsCorrections>'
    "</CommentsCorrectionsList>"
)
MATH = '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML"><mml:mi>x</mml:mi></mml:math>'
SECTIONS = (
    '<AbstractText Label="AIM">CO<sub>2</sub> rose.</AbstractText><AbstractText/>'
    f"<AbstractText>So did {MATH}.</AbstractText><CopyrightInformation>©</CopyrightInformation>"
)
OTHER = "<OtherAbstract><AbstractText>Résumé.</AbstractText></OtherAbstract>"
LISTS = (
    '<ArticleIdList><ArticleId IdType="pubmed">77</ArticleId></ArticleIdList>'
    f"<ReferenceList>{reference(2)}<ReferenceList>{reference(3)}</ReferenceList></ReferenceList>"
    f"<ReferenceList>{reference(4, kind='')}<Reference><Citation>No id.</Citation></Reference>"
    + reference(55, kind=' IdType="pmc"')
    + "</ReferenceList>"
)
DOI = '<ArticleIdList><ArticleId IdType="doi">10.1/a</ArticleId></ArticleIdList>'
UNFLAGGED = "<MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading>"


@pytest.mark.parametrize(
    ("fields", "column", "expected"),
    [
        ({"in_citation": COMMENTS}, "pmid", 1),
        ({"date": "<MedlineDate>1998 Dec-1999 Jan</MedlineDate>"}, "year", 1998),
        ({"date": "<MedlineDate>Winter 2019</MedlineDate>"}, "year", 2019),
        ({"date": "<MedlineDate>Winter</MedlineDate>"}, "year", None),
        ({"in_article": "<ArticleDate><Year>2019</Year></ArticleDate>"}, "year", 2020),
        ({"journal": "Aging (Albany NY)"}, "journal", "Aging (Albany NY)"),
        ({"title": f"<i>E. coli</i> &amp; {MATH}."}, "title", "E. coli & x."),
        ({"title": "", "in_article": "<VernacularTitle>Titel</VernacularTitle>"}, "title", ""),
        ({"abstract": SECTIONS, "in_citation": OTHER}, "abstract", "CO2 rose. So did x."),
        ({"abstract": "", "in_citation": OTHER}, "abstract", ""),
        ({"mesh": UNFLAGGED + heading("Diet", "N", "Y")}, "topics", ["Diet", "Fishes"]),
        ({"mesh": UNFLAGGED + heading("Diet", "N", "Y")}, "descriptor_topics", ["Fishes"]),
        ({}, "indexing", "manual"),
        ({"attributes": ' IndexingMethod="Automated"'}, "indexing", "automated"),
        ({"attributes": ' IndexingMethod="Automated"', "topics": []}, "indexing", "none"),
        (
            {"data": DOI + f"<ReferenceList><Reference>{DOI}</Reference></ReferenceList>"},
            "doi",
            "10.1/a",
        ),
        ({"data": f"<ReferenceList><Reference>{DOI}</Reference></ReferenceList>"}, "doi", ""),
        ({"in_article": '<ELocationID EIdType="doi">10.1/b</ELocationID>'}, "doi", "10.1/b"),
        ({"topics": []}, "topics", []),
        ({"data": LISTS}, "references", [2, 3, 4]),
        ({"cites": [5, 0, 1, 5, "n/a", " 6 "]}, "references", [5, 6]),
        ({"in_citation": COMMENTS, "cites": [2]}, "references", [2, 9]),
        ({}, "references", []),
    ],
)
def test_fields(tmp_path, fields, column, expected):
    (paper,) = read_pubmed(write(tmp_path / "a.xml", article(1, **fields))).to_dict("records")
    assert paper[column] == expected


def test_the_2016_layout(tmp_path):
    text = f"<MedlineCitationSet>{citation(1, in_citation=COMMENTS)}</MedlineCitationSet>"
    (tmp_path / "old.xml").write_text(text)
    assert read_pubmed(tmp_path)["references"].tolist() == [[9]]


def test_updates_apply_by_number_however_they_are_listed(tmp_path):
    versions = article(4, version=3, title="v3"), article(4, version=2, title="v2")
    write(tmp_path / "z/pubmed26n0001.xml", article(1), article(2), article(3), *versions, book(5))
    write(tmp_path / "a/pubmed26n0002.xml", article(1, title="new", topics=[]), deletion(2, 3, 99))
    write(tmp_path / "a/pubmed26n0003.xml", article(3, title="back"))
    papers = read_pubmed([tmp_path / "a/*", tmp_path / "z"]).set_index("pmid")
    assert papers["title"].to_dict() == {1: "new", 3: "back", 4: "v3"}
    assert papers["topics"][1] == []


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["article", "article", "book", "deletion"]),
            st.integers(1, 4),
            st.integers(1, 3),
        ),
        min_size=1,
        max_size=30,
    )
)
def test_fates_equal_applying_the_entries_one_by_one(entries):
    held = {}
    for row, (kind, pmid, version) in enumerate(entries):
        if kind == "deletion":
            held.pop(pmid, None)
        elif kind == "article":
            held[pmid] = max(held.get(pmid, (0, 0)), (version, row))
    table = pa.table(list(zip(*entries, strict=True)), names=["kind", "pmid", "version"])
    current = (fates(table) == Fate.CURRENT).nonzero()[0]
    assert current.tolist() == sorted(row for _, row in held.values())


def test_years_and_columns(tmp_path):
    write(tmp_path / "1.xml", article(3), article(2), article(1), article(4, date=""))
    write(tmp_path / "2.xml", article(2, date="<Year>2021</Year>"))
    papers = read_pubmed(tmp_path, years=2020, columns=["year", "pmid"])
    assert papers.to_dict("split")["data"] == [[2020, 1], [2020, 3]]
    assert read_pubmed(tmp_path, years=range(2021, 2030))["pmid"].tolist() == [2]
    assert read_pubmed(tmp_path, years=[1999], columns="topics").shape == (0, 1)
    for wrong, message in [
        ({"columns": ["titel"]}, "Did you mean 'title'"),
        ({"years": "2020"}, "years must be"),
        ({"topics": "all"}, "descriptor, qualifier"),
    ]:
        with pytest.raises(SdgnnError, match=message):
            read_pubmed(tmp_path, **wrong)


def test_two_releases_are_not_mixed(tmp_path):
    write(tmp_path / "pubmed25n0001.xml", article(1))
    write(tmp_path / "pubmed26n0001.xml", article(1))
    with pytest.raises(SdgnnError, match="yearly releases"):
        read_pubmed(tmp_path)


def test_checksum(tmp_path):
    path = tmp_path / "a.xml.gz"
    path.write_bytes(gzip.compress(document(article(1))))
    digest = hashlib.md5(path.read_bytes()).hexdigest()
    (tmp_path / "a.xml.gz.md5").write_text(f"MD5(a.xml.gz)= {digest}\n")
    assert len(read_pubmed(tmp_path / "*")) == 1
    path.write_bytes(gzip.compress(document(article(2))))
    with pytest.raises(SdgnnError, match=r"checksum in a\.xml\.gz\.md5"):
        read_pubmed(path)


def test_neither_entities_nor_dtds_are_loaded(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    (tmp_path / "a.dtd").write_text("not a DTD")
    doctype = (
        f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path}/a.dtd" '
        f'[<!ENTITY e SYSTEM "{tmp_path}/other.txt">]>'
    )
    body = f"<PubmedArticleSet>{article(1, title='A &e; B')}</PubmedArticleSet>"
    (tmp_path / "a.xml").write_text(doctype + body)
    assert read_pubmed(tmp_path)["title"][0] == "A &e; B"


LONG = document(*chain(1, 300).values())


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + LONG.replace(b"\n", b"\r\n"),
        LONG.replace(b"><", b">\n  <"),
        LONG.decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        gzip.compress(LONG),
    ],
    ids=["windows", "indented", "utf-16", "gzipped"],
)
def test_saved_another_way(tmp_path, content):
    (tmp_path / "clean.xml").write_bytes(LONG)
    (tmp_path / "other [1].XML").write_bytes(content)
    clean = read_pubmed(tmp_path / "clean.xml")
    assert clean["pmid"].tolist() == list(range(1, 301))
    pd.testing.assert_frame_equal(read_pubmed(tmp_path / "other [1].XML"), clean)


BAD = [
    ("a.xml.gz", gzip.compress(LONG)[:-200], "truncated"),
    ("a.xml", LONG[:-200], "not well-formed"),
    ("a.xml", LONG.replace(b"Paper 7.", b"A & B"), "not well-formed.*line 10"),
    ("a.xml", b"<!DOCTYPE html><html><body>Bad gateway<br></body></html>", "HTML page"),
    ("a.xml", b"<eFetchResult><ERROR>Too busy</ERROR></eFetchResult>", "Too busy"),
    ("a.xml", b"<eSearchResult><Count>1</Count></eSearchResult>", "<eSearchResult>"),
    ("a.xml", b"", "empty"),
    ("a.xml", document(article("x")), "line 4 has no valid PMID"),
    ("a.txt", b"1. Nature. 2020.\n\nA title.\nPMID: 1", "none of these: PubMed XML"),
    ("a.nbib", b"PMID- 1\nTI  - A\ntitle.", "line 3 is no field"),
    ("a.nbib", b"PMID- x\nTI  - A title.", "line 1 has no valid PMID"),
    ("a.nbib", b"PMID- 1\nTI  - Caf\xe9.", "not UTF-8"),
    ("a.nbib", b"", "no line begins"),
    ("a.xml", LONG + LONG[:-200], "well-formed XML"),
    ("a.json", b'[{"PMID": "1"}]', "paper 1 lacks"),
    ("a.json", b'[{"PMID"', "line 1"),
    ("a.parquet", b"pmid,year\n1,2020\n", "Parquet"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD, ids=[case[2] for case in BAD])
def test_a_bad_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SdgnnError, match=f"{name}: .*{cause}"):
        read_pubmed(tmp_path / name)


def test_a_pattern_without_files_is_named(tmp_path):
    with pytest.raises(SdgnnError, match=r"matches .*\*\.xml"):
        read_pubmed(tmp_path / "*.xml")


def test_a_table_of_papers(tmp_path):
    bare = article(2, date="", abstract="", topics=[])
    papers = read_pubmed(write(tmp_path / "a.xml", article(1, cites=[2]), bare))
    papers.to_parquet(path := tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(read_pubmed(path), papers)
    papers.astype({"pmid": "str", "year": float}).rename(columns=str.upper).to_parquet(path)
    pd.testing.assert_frame_equal(read_pubmed(path), papers)
    papers.assign(topics="Fishes; Diet").to_parquet(path)
    with pytest.raises(SdgnnError, match="column 'topics'"):
        read_pubmed(path)
    papers.drop(columns="year").to_parquet(path)
    with pytest.raises(SdgnnError, match="lacks the columns year"):
        read_pubmed(path)


def test_the_authors_json(tmp_path):
    paper = {
        "PMID": "1",
        "ArticleTitle": {"i": ["E. coli", {"sub": "2", "#text": "O"}], "#text": "On  and ."},
        "Abstract": ["First.", {"@Label": "AIM", "#text": "Second."}],
        "ArticleDate": "2020",
        "MeSHHeadings": ["#text: Diet"],
        "References": ["1", "2"],
        "Article_Journal": "Elife",
    }
    (tmp_path / "a.json").write_text(json.dumps([paper]))
    row = read_pubmed(tmp_path).iloc[0].tolist()[:7]
    assert row == [1, 2020, "Elife", "On and . E. coli O 2", "First. Second.", ["Diet"], [2]]
