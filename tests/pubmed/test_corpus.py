import random
from collections import Counter
from itertools import permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

from sdgnn import storage
from sdgnn.pubmed.citations import filter_collection
from sdgnn.pubmed.corpus import exports
from sdgnn.pubmed.corpus.diversity import TopicDiversity
from sdgnn.pubmed.corpus.groups import MEASURES, summarise
from sdgnn.pubmed.files import find_files
from sdgnn.pubmed.mesh import Tree, read_tree
from tests.pubmed.samples import article, book, deletion, heading, parsed
from workflow_scripts import corpus_papers, corpus_summary

TREE = "Fishes;B01.050.150\nBirds;B01.050.160\nDiet;G07.203\nDiet;E02.642\n"
DIVERSITIES = ["variety", "balance", "disparity", "rao_stirling"]
TITLE = "=1+1 <b>&amp; x</b>"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "mtrees.bin").write_text(TREE)

    def run(*files, tree=tmp_path / "mtrees.bin", citations=None):
        records = parsed(tmp_path, *files)
        if citations:
            filter_collection(citations, records, citations := tmp_path / "filtered.parquet")
        papers = tmp_path / "papers.parquet"
        corpus_papers.main(records, tree, 1, citations, papers, tmp_path / "links.parquet")
        return storage.read_parquet(papers).set_index("pmid")

    return run


def page_of(folder, searches=()):
    tables = [folder / f"{name}.parquet" for name in ("journals", "totals", "years")]
    page = folder / "index.html"
    corpus_summary.main(folder / "papers.parquet", ["<notes>.ris"], searches, *tables, page)
    return page.read_text(encoding="utf-8")


def test_worked_example(corpus):
    papers = corpus(
        [
            article(1),
            article(2, topics=["Fishes", "Birds", "New"]),
            article(3, mesh=heading("Diet", "N", "Y")),
            article(4, topics=["New"]),
            article(5, topics=[], date="", title="", abstract="", journal=""),
        ]
    )
    # Fishes and Birds share three of four levels. Diet is half in E and half in G.
    expected = [
        [1, np.nan, np.nan, 0],
        [1, np.nan, 1 / 4, 1 / 8],
        [3, stats.entropy([2, 1, 1]) / np.log(3), 1, 1 / 2],
        [np.nan] * 4,
        [np.nan] * 4,
    ]
    np.testing.assert_allclose(papers[DIVERSITIES], expected)
    assert papers["topics_not_in_tree"].tolist() == [0, 1, 0, 1, 0]
    assert list(papers["branches"][3]) == ["B", "E", "G"]


def plain_diversities(topics, depth):
    """For one paper, from each of its topics' tree numbers."""

    def path(place):
        return [place[0], *place.split(".")]

    def shared(a, b):
        return sum(a[:level] == b[:level] for level in range(1, min(len(a), len(b)) + 1))

    def distance(one, other):
        pairs = product(map(path, one), map(path, other))
        return min(1 - 2 * shared(a, b) / (len(a) + len(b)) for a, b in pairs)

    shares = Counter()
    for places in topics:
        branches = {tuple(path(place)[:depth]) for place in places}
        shares.update(dict.fromkeys(branches, 1 / len(branches)))
    apart = [distance(*pair) for pair in permutations(topics, 2)]
    balance = stats.entropy([*shares.values()]) / np.log(len(shares)) if len(shares) > 1 else np.nan
    return [len(shares), balance, np.mean(apart or np.nan), sum(apart) / len(topics) ** 2]


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_measures_equal_their_definitions(depth):
    rng = random.Random(depth)

    def place():
        return ".".join([rng.choice(["A01", "A02", "C01"]), *rng.choices("12", k=rng.randrange(5))])

    places = [[place() for _ in range(rng.randint(1, 4))] for _ in range(30)]
    tree = Tree({str(number): number for number in range(30)}, places, "made up")
    papers = [rng.sample(range(30), rng.randint(1, 6)) for _ in range(100)]
    columns = TopicDiversity(tree, depth)(pa.array([list(map(str, own)) for own in papers]))
    expected = [plain_diversities([places[number] for number in own], depth) for own in papers]
    np.testing.assert_allclose(pa.table(columns).to_pandas()[DIVERSITIES], expected)


def test_citations_are_those_among_all_current_records(corpus, tmp_path):
    no_pmids = (
        "<ReferenceList><Reference><Citation>A report.</Citation></Reference></ReferenceList>"
    )
    first = [article(1, cites=[2, 3, 4, 6, 7, 99]), article(2, cites=[4]), article(3, topics=[])]
    first += [article(4, data=no_pmids, date="<Year>1999</Year>"), article(5), book(6), article(7)]
    files = first, [article(2, cites=[1, 3]), deletion(7)]
    columns = ["reference_list", "citations_in", "citations_out", "degree", "structural_diversity"]
    assert corpus(*files)[columns].fillna(-1).T.to_dict("list") == {
        1: ["record", 1, 3, 3, 2],
        2: ["record", 1, 2, 2, 1],
        3: ["none", 2, -1, -1, -1],
        4: ["without PMIDs", 1, -1, -1, -1],
        5: ["none", 0, -1, -1, -1],
    }
    (tmp_path / "links.csv").write_text("citing,referenced\n1,2\n3,4\n5,99\n7,1\n")
    filled = corpus(*files, citations=tmp_path / "links.csv")[columns].T.to_dict("list")
    assert filled[1] == ["record", 1, 3, 3, 1]
    assert filled[3] == ["citation file", 2, 1, 3, 1]
    assert filled[5] == ["citation file", 0, 0, 0, 0]


def test_intervals_and_correlations_equal_scipys():
    rng = np.random.default_rng(0)
    papers = pd.DataFrame({name: rng.random(300) for name in MEASURES})
    papers["degree"] = rng.integers(0, 12, 300).astype(float)
    papers["structural_diversity"] = rng.binomial(
        papers["degree"].astype(int), papers["rao_stirling"]
    )
    papers.loc[::7, "rao_stirling"] = np.nan
    papers["year"] = pd.array([1999, *[2020, None] * 149, 2020])
    rows = summarise(papers, ["year"])
    assert rows["papers"].tolist() == [1, 150, 149]
    assert rows.loc[0, ["balance_low", "partial_correlation"]].isna().all()

    row, own = rows.iloc[2], papers[papers["year"].isna()].dropna(subset="rao_stirling")
    interval = stats.ttest_1samp(own["rao_stirling"], 0).confidence_interval()
    assert [row["rao_stirling_low"], row["rao_stirling_high"]] == pytest.approx(interval)
    own = own.loc[own["degree"] >= 2, ["rao_stirling", "structural_diversity", "degree"]]
    plain = stats.spearmanr(own).statistic
    precision = np.linalg.inv(plain)
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert [row["correlation"], row["partial_correlation"]] == pytest.approx([plain[0, 1], partial])
    assert row["partial_correlation_low"] < partial < row["partial_correlation_high"]


def test_text_stays_text_in_every_export(corpus, tmp_path, monkeypatch):
    odd = TITLE.replace("&", "&amp;").replace("<", "&lt;")
    corpus(
        [
            article(1, cites=[2], title=odd, journal=odd),
            article(2, topics=["Diet", "Birds"], journal_id="2"),
        ]
    )
    papers, links = tmp_path / "papers.parquet", tmp_path / "links.parquet"

    exports.write_graphml(papers, links, tmp_path / "a.graphml")
    graph = nx.read_graphml(tmp_path / "a.graphml")
    assert list(graph.edges) == [("1", "2")]
    assert (graph.nodes["1"]["label"], graph.nodes["2"]["rao_stirling"]) == (TITLE, 0.5)
    assert "structural_diversity" not in graph.nodes["2"]

    exports.write_workbook(papers, tmp_path / "a.xlsx")
    sheet = pd.read_excel(tmp_path / "a.xlsx")
    assert (sheet["title"][0], sheet["topics"][1]) == (TITLE, "Diet; Birds")
    monkeypatch.setattr(exports, "SHEET_ROWS", 1)
    exports.write_workbook(papers, tmp_path / "a.xlsx")
    assert "They are in papers.parquet" in pd.read_excel(tmp_path / "a.xlsx").columns[0]

    page = page_of(tmp_path, ["(<moss>) AND (2020[dp])"])
    assert "(&lt;moss&gt;) AND (2020[dp])" in page
    assert "Citations among them: <b>1</b>" in page
    assert "=1+1 &lt;b&gt;&amp;amp; x" in page
    assert "&lt;notes&gt;.ris" in page


def test_a_page_of_one_bare_record(corpus, tmp_path):
    papers = corpus([article(1, topics=[], date="", journal="")])
    assert papers["citations_in"].isna().all()
    page = page_of(tmp_path)
    assert "No record says what it cites" in page
    assert "Citations among them: <b>unknown</b>" in page
    for absent in "<img", "Without a reference list", "How they relate", "pubmed.years":
        assert absent not in page


def test_long_covid(corpus, shared_data, tmp_path):
    tree = shared_data / "pubmed/mesh/mtrees2022.bin.gz"
    papers = corpus(*find_files(shared_data / "pubmed/long-covid"), tree=tree)
    topics = papers["topic_count"]
    assert (len(papers), sum(topics > 0), sum(topics > 1)) == (6530, 4193, 3118)
    assert (papers["citations_in"].sum(), papers["citations_out"].sum()) == (42145, 42145)
    assert sum(papers["reference_list"] == "none") == 1445

    graph = nx.Graph(storage.read_parquet(tmp_path / "links.parquet").to_numpy().tolist())
    assert graph.number_of_edges() == 42121
    known = read_tree(tree)
    for paper in (
        papers.query("degree > 0 and variety > 0").sample(100, random_state=0).itertuples()
    ):
        neighbourhood = graph.subgraph(graph[paper.Index])
        assert paper.structural_diversity == nx.number_connected_components(neighbourhood)
        places = [known.places[number] for number in map(known.find, paper.topics) if number >= 0]
        measured = [getattr(paper, name) for name in DIVERSITIES]
        np.testing.assert_allclose(measured, plain_diversities(places, 1))
    assert page_of(tmp_path).count("<img") == 5
