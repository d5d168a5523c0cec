"""Every rule runs under the Slurm profile, on tiny synthetic input."""

import re
from pathlib import Path

import pandas as pd

from sdgnn.pipeline import paths
from tests.pubmed.samples import chain

ROOT = Path(__file__).parents[2]
MODEL = """
import torch

class Net(torch.nn.Linear):
    def __init__(self, in_channels, out_channels):
        super().__init__(in_channels, out_channels)

    def forward(self, x, edge_index):
        return super().forward(x)
"""
CONFIG = {
    "datasets": {"mine": {"nodes": "nodes.csv", "edges": "edges.csv", "label": "kind"}},
    "methods": {"own": {"model": "my_model.py:Net", "title": "My net"}},
    "ratios": [0.5],
    "repeats": 1,
    "training": {"epochs": 2},
    "graphsap": {"depths": [1], "search": {"steps": 2}, "training": {"epochs": 2}},
    "tables": {
        "accuracy": {"methods": ["majority", "sdgnn_dgs0", "auto"]},
        "graphsap_overview": {"methods": ["sgc", "graphsap", "own"]},
    },
    "figures": {"tsne_overview": {"methods": ["sdgnn_dgs0"]}},
    "report": {"include": ["accuracy_mine", "graphsap_overview_karate", "tsne_overview_mine"]},
}
TARGETS = [
    "predictions",
    "corpus",
    "results/report.html",
    "results/results.md",
    "results/exports/mine/structural_diversity.csv",
    "results/exports/mine/sdgnn_dgs0.parquet",
    "results/splits/ratios/mine.parquet",
    "results/fits/mine/ratios/sdgnn_dgs1/1_of_1_leg_2.json",
    "results/fits/karate/ratios/graphsap_depth1/split_0_leg_1.json",
    "results/graphs/journal_1/nodes.parquet",
    "results/pubmed/synthetic/synthetic.xml",
]
NEED_REAL_FILES = {"download_benchmark", "benchmark_graph", "benchmark_splits", "read_mesh"}
OF_THE_REFERENCE = {"gather_reference", "take_run"}  # never submitted; see test_reference.py


def finished(result):
    return set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", result.stdout))


def test_every_rule(slurm, profile, snakemake, server, small_model, tmp_path):
    rows = "".join(f"n{i},{i % 7}.5,{'ab'[i % 2]}\n" for i in range(40))
    (tmp_path / "nodes.csv").write_text(f"id,size,kind\n{rows}")
    (tmp_path / "edges.csv").write_text("source,target\nn0,n1\nn1,n2\n")
    (tmp_path / "my_model.py").write_text(MODEL)
    (tmp_path / "links.csv").write_text("citing,referenced\n8,1\n")
    server.files = {"/mtrees.bin": b"Fishes;B01.050\nDiet;G07.203\n"}
    server.records = chain(1, 24, journal="Tiny")
    server.hits = dict.fromkeys(range(1, 25), ("Tiny", {}))
    config = CONFIG | {
        "pubmed": {
            "journals": ["Tiny"],
            "citations": "links.csv",
            "mesh": server.url + "mtrees.bin",
            "eutils": {"url": server.url},
        },
        "encoder": {"model": str(small_model), "shards": 1},
    }
    result = snakemake(tmp_path, *TARGETS, "--profile", profile, "--retries=0", config=config)

    text = "\n".join(path.read_text() for path in ROOT.glob("rules/*.smk"))
    with_command = set(re.findall(r'requests\("(\w+)"', text))
    assert with_command - finished(result) == NEED_REAL_FILES | OF_THE_REFERENCE
    assert "My net" in (tmp_path / "results/tables/graphsap_overview_karate.tex").read_text()
    assert len(pd.read_csv(tmp_path / "results/predictions/mine.csv")) == 40
    again = snakemake(tmp_path, *TARGETS, "--profile", profile, config=config)
    assert "Nothing to be done" in again.stdout


def test_the_rules_that_read_real_files(slurm, profile, snakemake, shared_data, tmp_path):
    targets = ["results/runs/fixed/texas/majority.parquet", paths.MESH_TREE]
    config = {
        "mirror": str(shared_data / "graphs"),
        "pubmed": {"mesh": str(shared_data / "pubmed/mesh/mtrees2022.bin.gz")},
    }
    result = snakemake(tmp_path, *targets, "--profile", profile, config=config)
    assert finished(result) == NEED_REAL_FILES | {"majority"}
