import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import sdgnn
from sdgnn import storage
from sdgnn.aggregation import row_kernel, write
from sdgnn.aggregation.components import load_components, save_components
from sdgnn.aggregation.store import load_embedding
from sdgnn.graphs.arrays import to_adjacency
from sdgnn.graphs.store import load_graph

EDGES = np.random.default_rng(0).integers(0, 60, (2, 150))


def features(density, size=60):
    return sparse.random_array((size, 200), density=density, format="csr", rng=0, dtype="f4")


def whole(embedding):
    last = sparse.csr_array(embedding.matrix).toarray()
    return np.hstack([last[:, :width] for width in embedding.widths])


@pytest.mark.parametrize(("density", "map_from"), [(0.005, 0), (0.5, 0), (0.5, 2**30)])
def test_round_trip(tmp_path, monkeypatch, density, map_from):
    monkeypatch.setattr(write, "MAP_FROM", map_from)
    x = features(density)
    write.write_embedding(x, sdgnn.components(EDGES, 60), tmp_path, layers=3)
    embedding = load_embedding(tmp_path)
    assert isinstance(embedding.matrix, np.memmap if density == 0.5 else sparse.csr_array)
    assert np.array_equal(whole(embedding), sdgnn.embed(x, EDGES, layers=3).toarray())
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("memory", [1, 10_000])
@pytest.mark.parametrize("strategy", ["dgs0", "dgs2", "dbscan"])
def test_a_file_larger_than_memory_holds_the_same_embedding(
    tmp_path, monkeypatch, strategy, memory
):
    x, options = features(0.5).toarray()[:, :8] - 0.1, {"layers": 3, "strategy": strategy}
    expected = sdgnn.embed(x, EDGES, **options)
    np.save(tmp_path / "x.npy", x.astype(np.float32))
    monkeypatch.setattr(write, "MAP_FROM", 0)
    monkeypatch.setattr("sdgnn.aggregation.layers.available_memory", lambda: memory)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    write.write_embedding(mapped, sdgnn.components(EDGES, 60), tmp_path, **options)
    assert np.array_equal(whole(load_embedding(tmp_path)), expected)


@pytest.mark.parametrize("truncate", [True, False])
@pytest.mark.parametrize(
    ("density", "name"), [(0.005, "sparse.npz"), (0.5, "dense.npy"), (0.5, "embedding.json")]
)
def test_a_damaged_file_is_named(tmp_path, density, name, truncate):
    write.write_embedding(features(density), sdgnn.components(EDGES, 60), tmp_path)
    content = bytearray((tmp_path / name).read_bytes())
    content[len(content) // 3] ^= 0xFF
    (tmp_path / name).write_bytes(content[: len(content) // 3] if truncate else content)
    with pytest.raises(sdgnn.SdgnnError, match=f"{name} is damaged"):
        load_embedding(tmp_path)


def test_a_full_disk_is_refused_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "MAP_FROM", 0)
    monkeypatch.setattr(write.shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(sdgnn.SdgnnError, match="GiB of disk"):
        write.write_embedding(features(0.5), sdgnn.components(EDGES, 60), tmp_path)
    assert not list(tmp_path.iterdir())


def test_components_belong_to_their_graph(tmp_path):
    groups, path = sdgnn.components(EDGES, 60), tmp_path / "components.npz"
    save_components(groups, path)
    loaded = load_components(path, groups.adjacency)
    assert np.array_equal(loaded.labels, groups.labels)
    assert np.array_equal(loaded.diversity, groups.diversity)
    with pytest.raises(sdgnn.SdgnnError, match="another graph"):
        load_components(path, to_adjacency(59 - EDGES, 60))


@pytest.mark.parametrize("density", [0.005, 0.5])
@pytest.mark.parametrize("strategy", ["dgs2", "dbscan", "sgcn"])
def test_the_thread_count_changes_nothing(monkeypatch, strategy, density):
    x, edges = features(density, 5000), np.random.default_rng(0).integers(0, 5000, (2, 16_000))
    results = []
    for count in (1, 3):
        monkeypatch.setattr(row_kernel, "threads", lambda count=count: count)
        results.append(sdgnn.embed(x, edges, strategy))
    assert (results[0] != results[1]).nnz == 0


def test_jobs_that_start_together_compile_a_kernel_once(tmp_path):
    script = (
        "import sdgnn; from sdgnn.aggregation.components import _find_components as kernel;"
        "print(sdgnn.structural_diversity([[0, 0], [1, 2]], 3)[0],"
        " len(kernel.compiled.stats.cache_misses), end='')"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    jobs = [
        subprocess.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    assert sorted(job.communicate()[0] for job in jobs) == [b"2 0", b"2 1"]


def test_packing_rows_on_a_processor_without_avx512():
    script = (
        "import numpy as np; from sdgnn.aggregation.convert import to_sparse;"
        "x = np.random.default_rng(0).integers(-1, 2, (9, 70)).astype('f4');"
        "assert (to_sparse(x, [35, 70]).toarray() == np.hstack([x[:, :35], x])).all()"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == 0


def test_the_workflow_embeds_and_reruns_only_what_a_setting_affects(tmp_path, snakemake):
    methods = {"sdgnn_dgs0_mean_depth3": {"fusion": "mean", "layers": 3}}
    methods["sdgnn_dbscan"] = {"strategy": "dbscan"}
    targets = [f"results/embeddings/karate/{method}" for method in methods]
    snakemake(tmp_path, *targets)
    graph = load_graph(tmp_path / "results/graphs/karate")
    for target, options in zip(targets, methods.values(), strict=True):
        expected = sparse.csr_array(sdgnn.embed(graph.x, graph.edge_index, **options)).toarray()
        assert np.array_equal(whole(load_embedding(tmp_path / target)), expected)
        summary = storage.read_json(tmp_path / target / "embedding.json")
        assert summary["settings"].items() >= options.items()
        assert summary["seconds"] > 0

    plan = snakemake(tmp_path, *targets, "--dry-run", config={"sdgnn": {"eps": 0.2}}).stdout
    assert f"output: {targets[1]}" in plan
    assert f"output: {targets[0]}" not in plan
