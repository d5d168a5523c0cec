import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import settings

ROOT = Path(__file__).parents[1]

# The inputs are tiny and the test files run side by side, so more threads only contend.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Real benchmark and PubMed files, which the repository does not ship."""
    folder = Path(os.environ.get("SDGNN_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs real data files: set SDGNN_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def snakemake():
    """Run the real workflow in `folder`. The result's `stdout` holds both output streams."""

    def run(folder, *arguments, config=None, check=True, cores=2):
        command = [sys.executable, "-m", "snakemake", *map(str, arguments)]
        command += ["--snakefile", str(ROOT / "Snakefile")]
        if "--profile" not in arguments:  # as on a cluster, where a run has no number of cores
            command += ["--cores", str(cores)]
        if config is not None:
            (folder / "settings.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
            command += ["--configfile", "settings.yaml"]
        result = subprocess.run(
            command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        assert (result.returncode == 0) == check, result.stdout
        return result

    return run


@pytest.fixture(scope="session")
def planted():
    """A synthetic two-class graph whose labels lie in the nodes' `own` features, only in their
    `neighbours`' features, or in `both`."""
    import numpy as np

    from sdgnn.graphs.arrays import to_adjacency
    from sdgnn.graphs.graph import Graph

    def make(signal="both", nodes=120, features=12, seed=0):
        random = np.random.default_rng(seed)
        x = random.normal(size=(nodes, features)).astype(np.float32)
        edges = random.integers(nodes - 2, size=(2, 2 * nodes))  # the last two nodes stay alone
        y = (x[:, 0] > 0).astype(np.int64)
        if signal == "both":
            edges = random.integers(nodes - 2, size=(2, 8 * nodes))
            edges = edges[:, y[edges[0]] == y[edges[1]]]
        adjacency = to_adjacency(edges, nodes)
        if signal == "neighbours":
            y = (adjacency @ x[:, 0] > 0).astype(np.int64)
        return Graph(x, adjacency, y, np.arange(nodes).astype(str), ["no", "yes"])

    return make


@pytest.fixture
def double():
    """Models and operators in float64."""
    import torch

    torch.set_default_dtype(torch.float64)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.fixture(scope="session")
def load_config():
    """The checked configuration for a user's settings, merged as Snakemake does: theirs first."""
    from snakemake.utils import update_config

    from sdgnn.pipeline.config import prefer_user_to_built_in_budgets, validate
    from sdgnn.pipeline.plan import check_names, read_methods
    from sdgnn.sources.catalogue import BENCHMARKS, BUILT_IN

    def load(given):
        config = {}
        for layer in (given, yaml.safe_load((ROOT / "config.yaml").read_bytes()), given):
            update_config(config, layer)
        validate(config, ROOT / "schemas")
        prefer_user_to_built_in_budgets(config, given)
        read_methods(config)
        check_names(config, [*BENCHMARKS, *BUILT_IN, "synthetic_1", "synthetic_2", "pubmed_corpus"])
        return config

    return load


@pytest.fixture
def in_chromium(tmp_path):
    """Open a page. Gives its elements, how many `pictures` loaded, and if it `fits` the window."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    from lxml import html

    probe = b"""<script>onload = () => document.title = JSON.stringify({
        pictures: [...document.images].filter(image => image.naturalWidth > 0).length,
        fits: document.documentElement.scrollWidth <= innerWidth})</script>"""

    def show(page):
        (probed := tmp_path / "probed.html").write_bytes(page.read_bytes() + probe)
        command = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
        command += [f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", probed.as_uri()]
        done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
        shown = html.fromstring(done.stdout)
        return SimpleNamespace(page=shown, **json.loads(shown.findtext(".//title")))

    return show
