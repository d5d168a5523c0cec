import time

from sdgnn import storage
from sdgnn.protocols import PAPER_RATIOS
from sdgnn.reporting.table import ResultTable


def test_a_whole_accuracy_table(device, snakemake, tmp_path, capsys):
    """Every row and ratio, on a graph that needs no download. The time is shown, not judged."""
    dataset, repeats = ("digits", 2) if device == "cuda" else ("karate", 1)
    config = {"device": device, "ratios": list(PAPER_RATIOS), "repeats": repeats}
    start = time.perf_counter()
    snakemake(tmp_path, f"results/tables/accuracy_{dataset}.tex", config=config)
    seconds = time.perf_counter() - start

    cells = ResultTable.read(tmp_path / f"results/tables/accuracy_{dataset}.parquet").cells
    assert cells["value"].notna().all()
    paths = sorted(tmp_path.glob(f"results/runs/ratios/{dataset}/*.parquet"))
    runs = {path.stem: storage.read_parquet(path) for path in paths}
    assert set(runs) == set(cells["method"])
    for path in paths:
        if path.stem != "majority":
            assert storage.read_meta(path)["settings"]["device"] == device
        if path.stem not in ("majority", "mlp"):  # karate's features alone say nothing
            assert runs[path.stem]["accuracy"].mean() > runs["majority"]["accuracy"].mean()

    with capsys.disabled():
        fits = sum(map(len, runs.values()))
        print(f"\nThe {dataset} table on {device}: {fits} fits, {seconds:.0f} s with start-ups.")
        for method, run in runs.items():
            print(f"{method:>20}: {run['seconds'].mean():.3f} s a fit")
