import pytest

from sdgnn import read_graph


@pytest.fixture
def read_files(tmp_path, monkeypatch):
    """Read a graph from the content of `nodes.csv` and `edges.csv`."""
    monkeypatch.chdir(tmp_path)

    def run(nodes, edges, label="topic", **options):
        for name, text in ("nodes.csv", nodes), ("edges.csv", edges):
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_graph("nodes.csv", "edges.csv", label, **options)

    return run
