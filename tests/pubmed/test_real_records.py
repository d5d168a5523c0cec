"""Counts of real corpora, as an independent parser found them."""

import pyarrow as pa
import pytest

from sdgnn.pubmed.files import find_files
from sdgnn.pubmed.mesh import read_tree
from sdgnn.pubmed.parse import parse_file
from sdgnn.pubmed.versions import Fate, fates

# Records, then what `counts` returns, then undirected links.
TOTALS = {
    "long-covid": [6530, 6530, 5602, 4193, 4053, 2933, 4193, 42145, 42121],
    "covid-2020": [238, 238, 191, 58, 36, 16, 58, 7, 7],
    "authors-2020": [2011, 2011, 2011, 2011, 2011, 1037, 2011, 159, 157],
    "release-excerpts/2020": [57, 54, 52, 28, 12, 6, 28, 0, 0],
    "release-excerpts/2022": [63, 58, 52, 27, 21, 16, 27, 0, 0],
    "release-excerpts/2024": [60, 60, 49, 35, 17, 10, 35, 0, 0],
    "release-excerpts/2026": [60, 60, 56, 26, 26, 25, 26, 0, 0],
    "corner-cases/biopython-pubmed1": [2, 2, 1, 2, 2, 1, 2, 0, 0],
    "corner-cases/biopython-pubmed4": [1, 1, 1, 1, 1, 0, 1, 0, 0],
    "corner-cases/biopython-pubmed5": [1, 1, 1, 0, 0, 0, 0, 0, 0],
    "corner-cases/biopython-pubmed6": [1, 1, 1, 0, 0, 0, 0, 0, 0],
    "corner-cases/medline16n0902": [604, 604, 526, 94, 41, 13, 94, 1, 1],
    "corner-cases/metapub-28731372": [1, 1, 1, 1, 1, 0, 1, 0, 0],
    "corner-cases/pubmed20n1015-excerpt": [756, 754, 695, 0, 0, 0, 0, 0, 0],
}
YEARS = {
    "long-covid": {
        2024: [2154, 1924, 1336, 1336, 1181, 1336, 1146],
        2023: [2087, 1800, 1356, 1356, 987, 1356, 2377],
        2022: [1647, 1395, 1065, 1036, 601, 1065, 3123],
        2020: [35, 18, 22, 18, 9, 22, 4],
    },
    "covid-2020": {2020: [238, 191, 58, 36, 16, 58, 7]},
    "authors-2020": {2020: [2011, 2011, 2011, 2011, 1037, 2011, 159]},
    "release-excerpts/2020": {
        2019: [46, 44, 20, 10, 5, 20, 0],
        2018: [6, 6, 6, 1, 1, 6, 0],
        2000: [1, 1, 1, 1, 0, 1, 0],
    },
    "release-excerpts/2022": {
        2021: [54, 48, 24, 19, 14, 24, 0],
        2020: [2, 2, 2, 1, 1, 2, 0],
        2019: [1, 1, 0, 0, 0, 0, 0],
    },
    "release-excerpts/2024": {
        2023: [30, 27, 5, 5, 4, 5, 0],
        2004: [4, 4, 4, 1, 0, 4, 0],
        2005: [4, 4, 4, 1, 0, 4, 0],
    },
    "release-excerpts/2026": {
        2026: [45, 41, 19, 19, 18, 19, 0],
        2025: [12, 12, 5, 5, 5, 5, 0],
        2024: [2, 2, 1, 1, 1, 1, 0],
    },
    "corner-cases/medline16n0902": {
        2015: [494, 417, 20, 16, 9, 20, 0],
        2014: [59, 59, 58, 18, 3, 58, 0],
        2016: [35, 34, 0, 0, 0, 0, 0],
    },
    "corner-cases/pubmed20n1015-excerpt": {
        2019: [710, 658, 0, 0, 0, 0, 0],
        2020: [33, 27, 0, 0, 0, 0, 0],
        2018: [10, 9, 0, 0, 0, 0, 0],
    },
}
# The four largest: name, papers, links.
JOURNALS = {
    "long-covid": [
        ("J Clin Med", 152, 84),
        ("Int J Environ Res Public Health", 109, 40),
        ("Cureus", 101, 17),
        ("Front Immunol", 100, 41),
    ],
    "covid-2020": [
        ("J Med Virol", 10, 0),
        ("Clin Chem Lab Med", 6, 0),
        ("Cureus", 4, 0),
        ("Dig Liver Dis", 4, 0),
    ],
    "authors-2020": [
        ("Elife", 763, 72),
        ("mBio", 548, 54),
        ("BMJ Case Rep", 408, 1),
        ("BMC Med Inform Decis Mak", 292, 10),
    ],
    "release-excerpts/2020": [
        ("F1000Res", 2, 0),
        ("J Chem Phys", 2, 0),
        ("World J Gastroenterol", 2, 0),
        ("ACS Nano", 1, 0),
    ],
    "release-excerpts/2022": [
        ("F1000Res", 2, 0),
        ("Turk J Med Sci", 2, 0),
        ("Alcohol Alcohol", 1, 0),
        ("Alzheimers Dement (N Y)", 1, 0),
    ],
    "release-excerpts/2024": [
        ("Diagnostics (Basel)", 2, 0),
        ("ACS Appl Mater Interfaces", 1, 0),
        ("Acta Hortic", 1, 0),
        ("Acta Pol Pharm", 1, 0),
    ],
    "release-excerpts/2026": [
        ("Sci Rep", 3, 0),
        ("Nat Commun", 2, 0),
        ("Sensors (Basel)", 2, 0),
        ("ACS Environ Au", 1, 0),
    ],
    "corner-cases/medline16n0902": [
        ("J Cataract Refract Surg", 53, 0),
        ("J Biol Chem", 51, 0),
        ("Fertil Steril", 38, 0),
        ("Acta Trop", 33, 0),
    ],
    "corner-cases/pubmed20n1015-excerpt": [
        ("Ying Yong Sheng Tai Xue Bao", 40, 0),
        ("Sci Adv", 27, 0),
        ("Postepy Dermatol Alergol", 23, 0),
        ("J Cancer", 18, 0),
    ],
}


def links(papers):
    pmids = set(papers["pmid"])
    pairs = zip(papers["pmid"], papers["references"], strict=True)
    return [
        (citing, cited) for citing, references in pairs for cited in references if cited in pmids
    ]


def counts(papers):
    """Papers; with an abstract, MeSH, a topic, two, one counting qualifiers; links."""
    topics = papers["topics"].map(len)
    having = papers["abstract"] != "", papers["indexing"] != "none", topics > 0, topics > 1
    qualified = papers["qualified_topics"].map(len) > 0
    return [len(papers), *map(sum, having), sum(qualified), len(links(papers))]


@pytest.mark.parametrize("corpus", TOTALS)
def test_counts(shared_data, corpus):
    files = find_files(shared_data / "pubmed" / f"{corpus}*")
    entries = pa.concat_tables(table for file in files for table in parse_file(file))
    papers = entries.filter(fates(entries) == Fate.CURRENT).to_pandas()
    kinds = entries["kind"].to_pylist()
    undirected = len(set(map(frozenset, links(papers))))
    assert [kinds.count("article"), *counts(papers), undirected] == TOTALS[corpus]
    assert kinds.count("book") == (13 if corpus == "long-covid" else 0)
    for year, expected in YEARS.get(corpus, {}).items():
        assert counts(papers[papers["year"] == year]) == expected
    if corpus in JOURNALS:
        largest = sorted(papers.groupby("journal"), key=lambda group: -len(group[1]))[:4]
        assert [(name, len(own), len(links(own))) for name, own in largest] == JOURNALS[corpus]


def test_mesh_tree(shared_data):
    tree = read_tree(shared_data / "pubmed/mesh/mtrees2022.bin.gz")
    assert (len(tree.places), sum(map(len, tree.places))) == (30_192, 62_317)
    assert len(tree.branches(tree.descriptor, depth=1)) == 16
