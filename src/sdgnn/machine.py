"""What this machine can spare."""

from contextlib import suppress
from pathlib import Path

import psutil


def available_memory() -> int:
    """Bytes that can be allocated now, within a container's limit if there is one."""
    available = int(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):
        available = min(available, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return available
