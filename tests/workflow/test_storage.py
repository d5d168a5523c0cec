import numpy as np
import pandas as pd
import pytest

from sdgnn import SdgnnError, storage
from sdgnn.graphs.store import load_graph, save_graph

KINDS = {
    "a.json": (lambda path: storage.write_json(path, {"a": 1}), storage.read_json),
    "a.npz": (lambda path: storage.write_arrays(path, a=np.arange(999)), storage.read_arrays),
    "a.parquet": (
        lambda path: storage.write_parquet(path, pd.DataFrame({"a": np.arange(999)})),
        storage.read_parquet,
    ),
}


@pytest.mark.parametrize("name", KINDS)
def test_a_file_from_a_newer_release_is_refused_by_name(tmp_path, monkeypatch, name):
    write, read = KINDS[name]
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", storage.FORMAT + 1)
        write(tmp_path / name)
    with pytest.raises(
        SdgnnError, match=f"{name} has format {storage.FORMAT + 1}, from a newer release"
    ):
        read(tmp_path / name)


@pytest.mark.parametrize("name", KINDS)
def test_a_cut_or_altered_file_is_named(tmp_path, name):
    (write, read), path = KINDS[name], tmp_path / name
    write(path)
    whole = path.read_bytes()
    middle = len(whole) // 3
    for damaged in (whole[:middle], whole[:middle] + b"\x07" * 8 + whole[middle + 8 :]):
        path.write_bytes(damaged)
        with pytest.raises(SdgnnError, match=f"{name} is damaged"):
            read(path)


def test_a_graph_reads_back_whole(planted, tmp_path):
    graph = planted()
    save_graph(graph, tmp_path)
    loaded = load_graph(tmp_path)
    for part in ("x", "edge_index", "y", "ids", "classes"):
        assert np.array_equal(getattr(loaded, part), getattr(graph, part))
