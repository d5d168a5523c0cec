"""A one-node Slurm of the test's own, on loopback."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import yaml

from tests.pubmed.conftest import server  # noqa: F401
from tests.text.conftest import small_model  # noqa: F401

PROFILE = Path(__file__).parents[2] / "envs" / "slurm" / "config.yaml"

CONF = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=3600
KillWait=1
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000 Gres=gpu:2 State=UNKNOWN
PartitionName=cpu Nodes={host} Default=YES
PartitionName=gpu Nodes={host}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found


@pytest.fixture(scope="module")
def slurm():
    """Yields `output` and `wait_for`, with SLURM_CONF pointing at the running cluster."""
    if not all(map(shutil.which, ("slurmctld", "slurmd", "sbatch", "munged"))) or os.geteuid():
        pytest.skip("needs root, and Slurm's and MUNGE's daemons installed")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder, host = Path(name), socket.gethostname().partition(".")[0]
        settings = CONF.format(folder=folder, host=host, ports=[free_port(), free_port()])
        (folder / "slurm.conf").write_text(settings)
        (folder / "gres.conf").write_text(
            "Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n"
        )  # stand-ins, to be asked for
        (folder / "key").write_bytes(secrets.token_bytes(128))
        (folder / "key").chmod(0o600)
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        # The executor hides SLURM_CONF from the `srun` inside a job.
        srun = f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
        (folder / "srun").write_text(srun)
        (folder / "srun").chmod(0o700)
        patch.setenv("PATH", name, prepend=os.pathsep)
        files = {
            "socket": "munge.socket",
            "key-file": "key",
            "pid-file": "pid",
            "seed-file": "seed",
        }
        munged = ["munged", "-Ff", *(f"--{flag}={folder / file}" for flag, file in files.items())]
        daemons = []
        try:
            for command in (munged, ["slurmctld", "-D"], ["slurmd", "-D", "-N", host]):
                daemons.append(subprocess.Popen(command))
                wait_for((folder / "munge.socket").exists)
            wait_for(lambda: "idle" in output("sinfo", "--noheader", "--format=%T"))
            yield output, wait_for
        finally:
            output("scancel", "--user=root")
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    """The shipped profile with its commented settings switched on, polling more often."""
    text = re.sub(r"^# (?=default-res|set-res|  )", "", PROFILE.read_text(), flags=re.MULTILINE)
    settings = yaml.safe_load(text)
    del settings["default-resources"]["slurm_account"]
    settings |= {"slurm-init-seconds-before-status-checks": 1, "seconds-between-status-checks": 1}
    folder = tmp_path_factory.mktemp("profile")
    (folder / "config.yaml").write_text(yaml.safe_dump(settings))
    return folder
