"""Results are current by content, whatever the dates, and with or without `.snakemake/`."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest

from sdgnn import storage
from sdgnn.pipeline import fingerprints, receipts
from tests.pubmed.samples import chain, document

ROOT = Path(__file__).parents[2]
RUN = "results/runs/ratios/mine/majority.parquet"
PAPERS = "results/pubmed/main/years.parquet"
CONFIG = {
    "datasets": {"mine": {"nodes": "nodes.csv", "edges": "edges.csv", "label": "kind"}},
    "pubmed": {"files": ["records {1}.xml"]},
    "ratios": [0.5],
    "repeats": 1,
}
YEAR = 365 * 86400


def write_dated(path, content, offset):
    path.write_bytes(content)
    os.utime(path, (time.time() + offset,) * 2)


@pytest.fixture(scope="module")
def built(snakemake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    rows = "".join(f"n{i},{i % 7}.5,{'ab'[i % 2]}\n" for i in range(30))
    write_dated(folder / "nodes.csv", f"id,size,kind\n{rows}".encode(), YEAR)
    (folder / "edges.csv").write_text("source,target\nn0,n1\nn1,n2\n")
    write_dated(folder / "records {1}.xml", document(*chain(1, 5).values()), YEAR)
    snakemake(folder, RUN, PAPERS, config=CONFIG)
    return folder


@pytest.fixture
def copied(built, tmp_path):
    """A copy without `.snakemake/`, in which each result is older than what it was made from."""
    shutil.copytree(
        built, tmp_path, ignore=shutil.ignore_patterns(".snakemake"), dirs_exist_ok=True
    )
    for file in tmp_path.rglob("*"):
        if file.is_file():
            os.utime(file, (2 * time.time() - file.stat().st_mtime + 10,) * 2)
    return tmp_path


def planned(snakemake, folder, **changes):
    result = snakemake(folder, RUN, PAPERS, "-n", config=CONFIG | changes)
    return set(re.findall(r"^(?:local)?rule (\w+):", result.stdout, re.MULTILINE))


def test_a_copy_is_current_until_a_setting_changes(snakemake, copied):
    assert planned(snakemake, copied, seed=1) == {"majority"}
    assert planned(snakemake, copied) == set()


def test_files_replaced_by_older_ones_are_read_again(snakemake, copied):
    edited = (copied / "nodes.csv").read_bytes().replace(b"n3,3.5,b", b"n3,3.5,a")
    write_dated(copied / "nodes.csv", edited, -YEAR)
    write_dated(copied / "records {1}.xml", document(*chain(1, 7).values()), -YEAR)
    snakemake(copied, "results/graphs/mine/nodes.parquet", PAPERS, config=CONFIG)
    assert len(storage.read_parquet(copied / PAPERS)) == 7
    os.utime(copied / RUN, (time.time() + YEAR,) * 2)
    assert planned(snakemake, copied) == {"majority"}


def test_every_rule_but_the_downloads_leaves_a_receipt_and_states_its_needs():
    text = "\n".join(path.read_text() for path in ROOT.glob("rules/*.smk"))
    found = re.findall(r"^rule (\w+):\n((?:    .*\n|\n(?=    ))+)", text, re.MULTILINE)
    with_command = {name: body for name, body in found if "    shell:" in body}
    assert len(with_command) > 25
    for name, body in with_command.items():
        needed = [f'changed("{name}")', f'key("{name}")', "RECEIPT"]
        needed = ["before_download"] if name.startswith("download_") else needed
        for part in (*needed, f'requests("{name}"', "ENVIRONMENT"):
            assert part in body, f"{name} lacks {part}"


@pytest.fixture
def job(tmp_path, monkeypatch):
    """`middle` made from `source`, and `last.parquet` and `last.csv` from `middle`."""
    monkeypatch.chdir(tmp_path)
    Path("source").write_text("source")
    receipts.renew_marker()

    def run(key, source, *outputs):
        outputs = [Path(name) for name in outputs]
        inputs = receipts.begin([Path(source), receipts.NEWER], outputs)
        for output in outputs:
            output.write_text(key)
        receipts.write(key, inputs, outputs)

    run("first", "source", "middle")
    run("second", "middle", "last.parquet", "last.csv")
    return run


def last_is_current(inputs=("middle",)):
    return receipts.check("second", inputs, [Path("last.parquet"), Path("last.csv")])


def test_a_deleted_input_counts_as_what_it_last_held(job):
    Path("middle").unlink()
    assert last_is_current()
    job("other", "source", "middle")
    Path("middle").unlink()
    assert not last_is_current()


def test_a_copied_download_is_not_newer_than_what_was_made_from_it(job):
    os.utime("source", (time.time() + 100,) * 2)
    assert receipts.check("first", ["source"], [Path("middle")])
    assert Path("source").stat().st_mtime <= Path("middle").stat().st_mtime


def test_another_list_of_inputs_is_stale(job):
    assert not last_is_current(["middle", "source"])


def test_a_replaced_result_is_stale_but_a_users_notes_are_kept(job):
    Path("last.csv").write_text("my notes")
    assert last_is_current()
    Path("last.parquet").write_text("from another folder")
    assert not last_is_current()


def test_a_job_that_was_cut_short_leaves_no_receipt(job):
    receipts.begin([Path("middle")], [Path("last.parquet"), Path("last.csv")])
    assert not last_is_current()


def test_a_file_is_read_again_only_once_it_was_touched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reads, sha256 = [], storage.sha256
    monkeypatch.setattr(storage, "sha256", lambda path: reads.append(path) or sha256(path))
    (file := tmp_path / "baseline").write_text("one")
    first = fingerprints.fingerprint(file)
    fingerprints.set_date(file, 10**18)
    assert fingerprints.fingerprint(file) == first and len(reads) == 1

    time.sleep(0.02)  # past the tick of the file system's clock
    file.write_text("two")
    os.utime(file, ns=(10**18, 10**18))
    assert fingerprints.fingerprint(file) != first
