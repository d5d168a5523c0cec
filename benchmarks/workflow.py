"""Start-up, and a whole table through the `sdgnn` command."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
import yaml

from benchmarks import reference, reference_training
from benchmarks.aggregation import COMPARED
from benchmarks.measure import Row, seconds
from sdgnn.protocols import PAPER_RATIOS
from sdgnn.sources.benchmarks import load_benchmark
from sdgnn.training.splits import make_splits

COMMAND = str(Path(sys.executable).with_name("sdgnn"))


def call(folder: str, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def start_up() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        run = partial(call, folder)
        baseline = seconds(lambda: run(sys.executable, "-c", "import torch"))
        for what, command in (
            ("`import sdgnn`", [sys.executable, "-c", "import sdgnn"]),
            ("`sdgnn --help`", [COMMAND, "--help"]),
            ("Dry run of `paper`", [COMMAND, "run", "paper", "--dry-run"]),
        ):
            yield Row(
                what, baseline, seconds(partial(run, *command)), note="baseline: `import torch`"
            )


def table(data: Path) -> Row:
    graph = load_benchmark("cora", data / "graphs" / "cora")
    start = time.perf_counter()
    for strategy in COMPARED:
        z = torch.as_tensor(reference.embed(graph.x.toarray(), graph.edge_index, strategy))
    aggregation, start = time.perf_counter() - start, time.perf_counter()
    reference_training.sweep(z, graph.y, make_splits(graph.y, "ratios", PAPER_RATIOS, 1, 0))
    baseline = aggregation + 5 * len(COMPARED) * (time.perf_counter() - start)

    rows = {"accuracy": {"methods": [f"sdgnn_{strategy}" for strategy in COMPARED]}}
    config = {"mirror": str(data.absolute() / "graphs"), "tables": rows}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sdgnn.yaml").write_text(yaml.safe_dump(config))
        target = "results/tables/accuracy_cora.tex"
        ours = seconds(partial(call, folder, COMMAND, "run", target), repeats=1)
    note = (
        "from raw files, every job's start-up included; the baseline's 225 fits are 9, timed, × 25"
    )
    return Row(f"Cora table, {len(COMPARED)} strategies × 45 fits", baseline, ours, 10, note)


def run(data: Path) -> Iterator[Row]:
    yield from start_up()
    yield table(data)
