import numpy as np
import pandas as pd

from sdgnn import storage
from sdgnn.graphs.store import load_graph
from sdgnn.text.encode import encode_texts
from tests.pubmed.samples import chain

NAME = "J {A} & B/C ($HOME's)"


def test_from_eutilities_to_a_graph(snakemake, server, small_model, tmp_path, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    server.records = chain(1, 24, journal=NAME.replace("&", "&amp;"))
    server.hits = dict.fromkeys(range(1, 26), ("b/c", {}))
    config = {
        "pubmed": {"journals": [NAME.lower()], "eutils": {"url": server.url}},
        "encoder": {"model": str(small_model)},
        "device": "cpu",
    }
    result = snakemake(tmp_path, "results/graphs/journal_1/nodes.parquet", config=config)

    graph = load_graph(tmp_path / "results/graphs/journal_1")
    assert (graph.meta["title"], graph.num_nodes, graph.num_edges) == (NAME, 24, 23)
    texts = [(f"Paper {pmid}.", "An abstract.") for pmid in graph.ids]
    np.testing.assert_array_equal(graph.x, encode_texts(texts, str(small_model), None, "cpu"))
    funnel = storage.read_parquet(tmp_path / "results/pubmed/main/funnel.parquet")
    assert funnel.set_index("step")["dropped"]["delivered"] == 1

    assert server.requests[0]["api_key"] == "made-up-key"
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"made-up-key" in content for content in [*written, result.stdout.encode()])


def test_from_a_folder_of_exports_to_the_corpus(snakemake, server, tmp_path):
    server.records, server.files = chain(1, 24), {"/mtrees.bin": b"Fishes;B01.050\nDiet;G07.203\n"}
    (exports := tmp_path / "my exports").mkdir()
    (exports / "pmids.txt").write_text("\n".join(map(str, range(1, 25))))
    (exports / "more.nbib").write_text("PMID- 30\nDP  - 1999\nTI  - Moss.\nMH  - Diet/*methods\n")
    (exports / "notes.doc").write_text("Not a record.")
    (tmp_path / "links.csv").write_text("citing,referenced\n30,1\n")
    pubmed = {"files": ["my exports"], "citations": "links.csv", "journals": 1}
    pubmed |= {"mesh": server.url + "mtrees.bin", "eutils": {"url": server.url}}
    config = {"pubmed": pubmed, "encoder": {"model": "tfidf"}}
    graph = "results/graphs/journal_1_nlm"
    snakemake(tmp_path, "corpus", f"{graph}/nodes.parquet", config=config)

    papers = pd.read_excel(tmp_path / "results/corpus/papers.xlsx", index_col="pmid")
    assert len(papers) == 25
    assert papers.loc[30, ["topics", "reference_list"]].tolist() == ["Diet", "citation file"]
    assert (papers.loc[1, "citations_in"], papers.loc[2, "structural_diversity"]) == (2, 2)
    assert pd.read_excel(tmp_path / "results/corpus/journals.xlsx")["papers"].tolist() == [1, 24]
    assert "notes.doc" in (tmp_path / "results/corpus/index.html").read_text(encoding="utf-8")
    assert load_graph(tmp_path / graph).meta["title"] == "J One (NLM's rule)"
