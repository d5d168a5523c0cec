import numpy as np
import pandas as pd
import pytest

from sdgnn import SdgnnError, read_pubmed, storage
from sdgnn.graphs.store import load_adjacency
from sdgnn.pubmed import plan
from sdgnn.pubmed.citations import filter_collection
from sdgnn.pubmed.journals import find_journal
from sdgnn.pubmed.subgraph import assemble, split_off
from sdgnn.pubmed.synthetic import synthetic_corpus
from tests.pubmed.samples import article, book, chain, deletion, heading, parsed, write
from workflow_scripts import label_papers, select_years

OTHER = {"journal": "J Two", "journal_title": "Two &amp; more", "journal_id": "2985213R"}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "main"


@pytest.fixture
def study(tmp_path, folder):
    """Run the chain up to the per-paper file. Each argument is a file or a list of its entries."""

    def run(*files, years=(2020,), name="main", tree=None, citations=None, **rule):
        records = parsed(tmp_path, *files)
        select_years.main(
            records, list(years), folder / "years.parquet", folder / "journals.parquet"
        )
        if citations:
            filter_collection(citations, records, citations := folder / "citations.parquet")
        rule = plan.label_rule({"pubmed": plan.SYNTHETIC | rule}, name)
        label_papers.main(folder, rule, tree, citations, tmp_path / name)
        return storage.read_parquet(tmp_path / name / "papers.parquet").set_index("pmid")

    return run


def test_the_funnel_accounts_for_every_record(study, folder):
    old = "<Year>2019</Year>"
    baseline = [article(1), article(2), article(3, date=old), article(4), book(5)]
    baseline += [article(6, title="[Not Available]."), article(7, title="", abstract="")]
    baseline += [article(8, abstract=""), article(9, topics=[])]
    baseline += [article(10, topics=[], mesh=heading("Diet", "N", "Y"))]
    papers = study(baseline, [], [article(2, date=old), article(3), deletion(4, 99)])
    assert papers.index.tolist() == [1, 3]
    funnel = storage.read_parquet(folder / "funnel.parquet")
    assert (
        "drops 1 of the corpus's 3 indexed" in storage.read_meta(folder / "funnel.parquet")["note"]
    )
    assert funnel[["step", "dropped", "kept"]].to_numpy().tolist() == [
        ["start", 0, 12],
        ["articles", 1, 11],
        ["not deleted", 1, 10],
        ["latest", 2, 8],
        ["year", 1, 7],
        ["title", 2, 5],
        ["abstract", 1, 4],
        ["indexed", 1, 3],
        ["topic", 1, 2],
    ]


def test_links_need_both_ends_and_count_once(study):
    entries = [article(4, cites=[1]), article(1, cites=[2, 3, 4, 5, 99]), article(2, cites=[3])]
    papers = study([*entries, article(3, date="<Year>2021</Year>")], years=[2020, 2021])
    assert papers["degree"].to_dict() == {1: 3, 2: 2, 3: 2, 4: 1}
    assert papers["structural_diversity"].tolist() == [2, 1, 1, 1]


SEVERAL = "interdisciplinary"


@pytest.mark.parametrize(
    ("rule", "labels"),
    [
        ({}, {1: "single", 2: SEVERAL, 4: SEVERAL}),
        ({"topics": "qualifier"}, {1: SEVERAL, 2: SEVERAL, 4: SEVERAL}),
        ({"label": "count"}, {1: "1", 2: "2", 4: "2"}),
        ({"keep_unlabelled": True}, {1: "single", 2: SEVERAL, 3: "none", 4: SEVERAL}),
        ({"mesh_depth": 2}, {1: "single", 2: "single", 4: "single"}),
        ({"mesh_depth": 3}, {1: "single", 2: SEVERAL, 4: "single"}),
    ],
)
def test_label_rules(study, tmp_path, rule, labels):
    if "mesh_depth" in rule:
        (tmp_path / "mtrees.bin").write_text("Fishes;B01.050\r\n\r\nTrees;B01.650\r\n")
        rule = rule | {"tree": tmp_path / "mtrees.bin"}
    entries = [article(1, mesh=heading("Diet", "N", "Y")), article(2, topics=["Fishes", "Trees"])]
    entries += [article(3, topics=[]), article(4, topics=["Fishes", "Not in the tree"])]
    assert study(entries, **rule)["label"].fillna("none").to_dict() == labels


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (article(1, date="<Year>2022</Year>"), r"pubmed.years: none .* from 2020.* 2022 \(1\)"),
        (book(1), "pubmed.years: .* no dated article"),
        ("", "pubmed.years: .* no dated article"),
        (article(1, abstract=""), "pubmed.years: .* abstract"),
        (article(1, topics=[]), "pubmed.topics: none"),
    ],
    ids=["year", "book", "nothing", "abstract", "topic"],
)
def test_a_study_without_papers_names_the_setting(study, entry, message):
    with pytest.raises(SdgnnError, match=message):
        study([entry])


JOURNALS = pd.DataFrame(
    [
        ("Ecotoxicology", "Ecotoxicology (London, England)", "", "9885956"),
        ("Aging (Albany NY)", "Aging", "Aging (Albany N.Y.)", "0014030"),
        ("Aging (Milano)", "Aging (Milan, Italy)", "", "2985213R"),
        ("J A/B", "The journal of A & B : official organ", "", "3"),
        ("Cells (Bern)", "Cells (Bern)", "", "4"),
        ("Cells (Oslo)", "Cells (Oslo)", "", "5"),
    ],
    columns=["journal", "journal_title", "journal_iso", "journal_id"],
).assign(name=lambda frame: frame["journal"])


@pytest.mark.parametrize(
    ("name", "journal"),
    [
        (" ECOTOXICOLOGY", "Ecotoxicology"),
        ("ecotoxicology (london, england)", "Ecotoxicology"),
        ("aging", "Aging (Albany NY)"),
        ("Aging Albany NY", "Aging (Albany NY)"),
        ("0014030", "Aging (Albany NY)"),
        ("2985213r", "Aging (Milano)"),
        ("Journal of A and B", "J A/B"),
    ],
)
def test_journal_names(name, journal):
    assert find_journal(name, JOURNALS) == journal


@pytest.mark.parametrize(
    ("name", "message"),
    [("Ecotoxicolgy", "Closest journals: 'Ecotoxicology'"), ("Cells", r"may mean 'Cells \(Bern")],
)
def test_unknown_and_ambiguous_journals(name, message):
    with pytest.raises(SdgnnError, match=message):
        find_journal(name, JOURNALS)


def test_a_journal_is_an_induced_subgraph_with_its_own_vectors(study, tmp_path):
    entries = chain(21, 25, **OTHER) | chain(1, 20) | {46: article(46, topics=[], **OTHER)}
    study(list(entries.values()), keep_unlabelled=True)
    split_off(tmp_path / "main", 1, folder := tmp_path / "largest")
    pmids = storage.read_parquet(folder / "texts.parquet")["pmid"].to_numpy()
    shards = [tmp_path / f"{shard}.npz" for shard in range(3)]
    for path, part in zip(shards, (pmids[:0], pmids[1::2], pmids[::2]), strict=True):
        storage.write_arrays(path, pmids=part, vectors=part[:, None].astype(np.float32))
    graph = assemble(folder, shards)
    assert graph.x[:, 0].tolist() == list(map(int, graph.ids)) == list(range(21, 47))
    assert graph.classes == ["single", SEVERAL]
    assert graph.y.tolist() == [0, 1] * 12 + [0, -1]
    assert (graph.num_edges, graph.meta["title"], graph.meta["topics"]) == (24, "J Two", [1, 2])
    split_off(tmp_path / "main", None, tmp_path / "all")
    assert load_adjacency(tmp_path / "all").nnz == 2 * 44


def test_under_nlms_rule_a_rank_means_the_same_journal(study, tmp_path):
    (tree := tmp_path / "mtrees.bin").write_text("Fishes;B01.050\nDiet;G07.203\n")
    by_qualifier = [
        article(n, topics=[], mesh=heading("Diet", "N", "Y"), **OTHER) for n in range(50, 80)
    ]
    entries = [*chain(1, 22).values(), *chain(23, 20, **OTHER).values(), *by_qualifier]
    assert len(study(entries)) == 42
    assert len(study(entries, name="nlm", tree=tree)) == 72
    split_off(tmp_path / "nlm", 2, tmp_path / "second")
    meta = storage.read_meta(tmp_path / "second/nodes.parquet")
    assert meta["title"] == "J Two (NLM's rule)"
    assert "drops 0 of the corpus's 72" in meta["note"]
    assert "depth 1 of the MeSH tree mtrees.bin" in meta["note"]


def test_the_citation_file_adds_links(study, tmp_path):
    (collection := tmp_path / "links.csv").write_text("citing,referenced\n1,2\n3,1\n3,4\n")
    entries = [article(1, cites=[2]), article(2), article(3), article(4, topics=[])]
    assert study(entries, citations=collection)["degree"].to_dict() == {1: 2, 2: 1, 3: 1}


def test_a_saved_table_gives_the_labels_of_its_records(study, tmp_path):
    entries = [article(1, mesh=heading("Diet", "N", "Y")), article(2, topics=["Fishes", "Diet"])]
    xml = write(tmp_path / "a.xml", *entries, article(3, topics=[], mesh=heading("Diet", "N", "Y")))
    for saved_under in "qualifier", "descriptor":
        read_pubmed(xml, topics=saved_under).to_parquet(table := tmp_path / "saved.parquet")
        for rule in "qualifier", "descriptor":
            pd.testing.assert_frame_equal(study(table, topics=rule), study(xml, topics=rule))
    read_pubmed(xml).drop(columns="descriptor_topics").to_parquet(table)
    with pytest.raises(SdgnnError, match="lacks the column descriptor_topics"):
        study(table)


def test_a_respelled_journal_stays_one(study):
    entries = [article(1), article(2, journal="j 1", journal_id=""), article(3, journal="J 1")]
    assert study(entries)["journal"].tolist() == ["J 1"] * 3


@pytest.mark.parametrize(
    ("journal", "message"),
    [
        ("two & more", "'J Two' is too small to split: it has 3 labelled"),
        ("J Old", "'J Old' is too small to split: it has 0 labelled"),
        ("J One", "'J One' has one class only"),
        (3, "only 2 journals"),
    ],
)
def test_a_journal_that_cannot_be_split_is_named(study, tmp_path, journal, message):
    old = article(99, journal="J Old", journal_id="1", date="<Year>1999</Year>")
    study([*map(article, range(1, 21)), *chain(21, 3, **OTHER).values(), old])
    with pytest.raises(SdgnnError, match=message):
        split_off(tmp_path / "main", journal, tmp_path / "journal")


def test_the_synthetic_corpus_has_two_journals_with_both_classes(study, tmp_path):
    (tmp_path / "synthetic.xml").write_text(synthetic_corpus())
    papers = study(tmp_path / "synthetic.xml")
    counts = pd.crosstab(papers["journal"], papers["label"])
    assert counts.index.tolist() == plan.SYNTHETIC["journals"]
    assert counts.shape == (2, 2)
    assert counts.to_numpy().min() >= 20


def settings(**pubmed):
    return {"pubmed": {"files": [], "query": None, "years": [2021, 2020], "journals": []} | pubmed}


def test_search_terms():
    found = plan.searches(settings(journals=['Aging (Albany "NY")', "2985213R"]))
    assert [search["term"] for search in found.values()] == [
        '("Aging Albany NY"[ta]) AND (2020[dp] OR 2021[dp])',
        '("2985213R"[jid]) AND (2020[dp] OR 2021[dp])',
    ]
    (search,) = plan.searches(settings(query="a OR b", journals=["X"], years=2020)).values()
    assert search["term"] == "(a OR b) AND (2020[dp])"


def test_fetched_journals_never_pass_for_the_year_subgraph():
    with pytest.raises(SdgnnError, match=r"needs pubmed\.files or pubmed\.query"):
        plan.journal_of(settings(journals=["X"]), plan.CORPUS)
    with pytest.raises(SdgnnError, match="largest journals"):
        plan.searches(settings(journals=4))


def test_a_list_of_pmids_is_fetched_anew_when_it_changes(tmp_path):
    write(tmp_path / "records.xml")
    config, names = settings(files=[str(tmp_path)]), []
    for pmids in "1\n2\n", "1\n3\n":
        (tmp_path / "pmids.txt").write_text(pmids)
        ((name, request),) = plan.downloads(config, plan.local_files(config)[0]).items()
        assert request == {"list": str(tmp_path / "pmids.txt")}
        names.append(name)
    assert names[0] != names[1]
