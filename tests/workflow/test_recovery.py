import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from sdgnn.errors import SdgnnError
from sdgnn.pipeline import recovery, slurm

LOCK = Path(".snakemake/locks/0.output.lock")
RUN = """
import subprocess, sys
from sdgnn.pipeline import recovery
recovery.register(on_slurm=False)
print(subprocess.Popen(["sleep", "60"]).pid, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A live run with a lock and one job."""
    monkeypatch.chdir(tmp_path)
    LOCK.parent.mkdir(parents=True)
    LOCK.write_text("results/graphs/karate/nodes.parquet\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUN], **pipes) as process:
        process.job = psutil.Process(int(process.stdout.readline()))
        yield process
        if process.job.is_running():
            process.job.kill()


def has_ended(job):
    return not psutil.wait_procs([job], timeout=2)[1] or job.status() == psutil.STATUS_ZOMBIE


def kill(process):
    process.kill()
    process.wait()


def test_a_live_run_is_left_alone(run):
    assert recovery.take_over() is None
    assert LOCK.exists() and run.job.status() != psutil.STATUS_ZOMBIE


def test_a_killed_runs_jobs_are_ended_and_its_locks_removed(run):
    kill(run)
    recovery.take_over()
    assert has_ended(run.job) and not LOCK.exists()


def test_another_hosts_locks_stay_until_the_user_removes_them(run, monkeypatch):
    host = socket.gethostname()
    kill(run)  # as a live run looks where locks are local to a host
    monkeypatch.setattr(socket, "gethostname", lambda: "second-login-node")
    assert f"A run on {host} holds locks" in recovery.take_over()
    assert LOCK.exists()
    LOCK.unlink()
    assert recovery.take_over() is None and has_ended(run.job)


def test_a_dry_run_touches_no_lock_and_no_job(run, snakemake, tmp_path):
    kill(run)
    snakemake(tmp_path, "results/graphs/karate/nodes.parquet", "--dry-run")
    assert LOCK.exists() and run.job.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("age", "database", "command", "pause", "refusal"),
    [
        (300, "none", "squeue", 65, None),
        (120, "slurmdbd", "squeue", 65, None),
        (120, "slurmdbd", "sacct", 10, None),
        (120, "slurmdbd", "squeue", 10, "forgets a finished job after 120 s"),
        (120, "none", "squeue", 65, "no accounting database"),
        (300, "none", "sacct", 10, "no accounting database"),
    ],
)
def test_settings_that_could_wait_for_ever_are_refused(
    age, database, command, pause, refusal, tmp_path, monkeypatch
):
    shown = f"AccountingStorageType   = accounting_storage/{database}\nMinJobAge   = {age} sec"
    (tmp_path / "scontrol").write_text(f"#!/bin/sh\necho '{shown}'\n")
    (tmp_path / "scontrol").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    if refusal:
        with pytest.raises(SdgnnError, match=refusal):
            slurm.check_status_queries(command, pause)
    else:
        assert slurm.check_status_queries(command, pause) is None
