"""What the workflow asks of Slurm itself, beside Snakemake's executor."""

import re
import subprocess
import time
from pathlib import Path

from sdgnn.errors import SdgnnError

_LONGEST_PAUSE = 180  # seconds between two of the executor's status checks
_PATIENCE = 300  # seconds for cancelled jobs to leave the queue


def _ask(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except OSError as error:
        raise SdgnnError(f"Could not run Slurm's {command[0]}: {error.strerror}.") from error
    except subprocess.CalledProcessError as error:
        raise SdgnnError(f"Slurm's {command[0]} failed: {error.stderr.strip()}") from error


def queued_jobs(folder: Path) -> list[str]:
    """The waiting and running jobs that Snakemake submitted from `folder`."""
    lines = _ask("squeue", "--all", "--noheader", "--format=%i|%k|%Z").splitlines()
    rows = [line.split("|", 2) for line in lines if line.count("|") >= 2]
    return [
        job
        for job, comment, workdir in rows
        if comment.startswith("rule_") and Path(workdir) == folder.resolve()
    ]


def cancel_jobs(folder: Path) -> int:
    """Cancel `queued_jobs`, and wait until they have ended. Returns their number."""
    jobs, deadline = queued_jobs(folder), time.monotonic() + _PATIENCE
    if jobs:
        _ask("scancel", "--quiet", *jobs)
    while jobs and (left := queued_jobs(folder)):
        if time.monotonic() > deadline:
            raise SdgnnError(
                f"The Slurm jobs {', '.join(left)} of an earlier run in this folder were "
                "cancelled, but have not ended. Run again once they have."
            )
        time.sleep(1)
    return len(jobs)


def check_status_queries(command: str, first_pause: int) -> None:
    """Refuse the settings under which the executor could wait for ever for a finished job.

    Slurm forgets a job `MinJobAge` seconds after its end, unless it has an accounting database.
    The executor asks that database if told to, or if `MinJobAge` is under three first pauses.
    """
    settings = dict(re.findall(r"^(\w+) +=\s+(\S+)", _ask("scontrol", "show", "config"), re.M))
    age = int(settings["MinJobAge"])
    if command == "sacct" or age < 3 * first_pause:
        if settings["AccountingStorageType"] in ("accounting_storage/none", "(null)"):
            raise SdgnnError(
                f"This cluster has no accounting database, and its MinJobAge is {age} s, so "
                "finished jobs would go unseen. That needs `slurm-status-command: squeue` in the "
                f"profile, and a MinJobAge above {_LONGEST_PAUSE} s and at least three times the "
                "profile's `slurm-init-seconds-before-status-checks`."
            )
    elif age <= _LONGEST_PAUSE:
        raise SdgnnError(
            f"This cluster forgets a finished job after {age} s (MinJobAge), which can be before "
            "squeue is asked about it. Set `slurm-status-command: sacct` in the profile."
        )
