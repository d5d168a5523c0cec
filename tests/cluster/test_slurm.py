"""Interruptions on a real Slurm."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
TABLE = "results/tables/accuracy_karate.tex"
CONFIG = {"tables": {"accuracy": {"methods": ["majority", "sdgnn_dgs0"]}}}


def test_after_a_kill_and_a_scancel_the_cluster_gives_the_local_table(
    slurm, profile, snakemake, tmp_path
):
    output, wait_for = slurm
    local, cluster = tmp_path / "local", tmp_path / "a cluster's folder"
    local.mkdir()
    cluster.mkdir()

    # Kill a run while its first job waits in the queue.
    output("scontrol", "update", "PartitionName=cpu", "State=DOWN")
    (cluster / "settings.yaml").write_text(json.dumps(CONFIG))
    command = [sys.executable, "-m", "snakemake", TABLE, "-s", ROOT / "Snakefile"]
    command += ["--profile", profile, "--configfile", "settings.yaml"]
    with subprocess.Popen(command, cwd=cluster) as killed:
        orphan = wait_for(lambda: output("squeue", "--noheader", "--format=%i").strip(), 200)
        killed.kill()

    with ThreadPoolExecutor() as pool:
        run = pool.submit(snakemake, cluster, TABLE, "--profile", profile, config=CONFIG)
        state = ["squeue", "--noheader", "--states=all", f"--jobs={orphan}", "--format=%T"]
        wait_for(lambda: "CANCELLED" in output(*state) or run.done(), 200)
        output("scontrol", "update", "PartitionName=cpu", "State=UP")
        running = ["squeue", "--noheader", "--partition=gpu", "--states=RUNNING", "--format=%i"]
        job = wait_for(lambda: output(*running).strip() or run.done(), 200)
        output("scancel", str(job))
        assert "Cancelled 1 Slurm job" in run.result().stdout
    snakemake(local, TABLE, config=CONFIG)
    assert (cluster / TABLE).read_text() == (local / TABLE).read_text()

    listed = output("squeue", "--noheader", "--states=all", "--sort=i", "--format=%P %T %m %b")
    jobs = [line.split() for line in listed.splitlines()]
    assert [job[1] for job in jobs if job[0] == "cpu"] == ["CANCELLED", "COMPLETED", "COMPLETED"]
    first, retry = (job for job in jobs if job[0] == "gpu")
    assert (first[1], retry[1]) == ("CANCELLED", "COMPLETED") and "gpu:1" in retry[3]
    assert int(retry[2].rstrip("M")) == 2 * int(first[2].rstrip("M")) > 8000


def test_the_profile_lists_every_rule_that_can_use_a_gpu(profile):
    rules = "".join(path.read_text() for path in ROOT.glob("rules/*.smk"))
    listed = yaml.safe_load((profile / "config.yaml").read_text())["set-resources"]
    assert set(listed) == set(re.findall(r'requests\("(\w+)", gpu=', rules))


def test_the_profile_turns_to_sacct_wherever_squeue_could_forget_a_job():
    settings = yaml.safe_load((ROOT / "envs/slurm/config.yaml").read_text())
    assert 180 < 3 * settings["slurm-init-seconds-before-status-checks"] <= 300
