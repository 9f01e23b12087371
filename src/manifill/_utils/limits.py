"""The stated limits. Past one, work is refused before it starts."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np
import psutil

MAX_COLUMNS = 200_000
MAX_CELL_BYTES = 2**20
MAX_LINE_CHARACTERS = 2**26
MAX_CLASSES = 1_000

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def check_columns(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Select or merge columns first."
        )


def check_memory(n_bytes: float, what: str) -> None:
    """Refuse ``what`` if it is larger than all the memory that this process may use."""
    if n_bytes > 2**28 and n_bytes > (limit := memory_limit()):
        raise ValueError(
            f"{what} would need {n_bytes / 1e9:,.1f} GB, and the limit is this machine's memory "
            f"or that of the container, {limit / 1e9:,.1f} GB. Ask for fewer rows, or let "
            "`manifill resample` stream them to a file."
        )


def memory_limit() -> int:
    """The least of the machine's memory, a container's or batch job's limit, and ``ulimit -v``."""
    limits = [psutil.virtual_memory().total]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    for file in _cgroup_limit_files():
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(file.read_text()))
    return int(min(limit for limit in limits if limit > 0))


def _cgroup_limit_files() -> list[Path]:
    """A limit may be set on this process's control group or on any above it, in version 1 or 2."""
    files = []
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []:
        _, controllers, name = line.split(":", 2)
        own = PurePosixPath(name.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                files.append(_CGROUPS / group / "memory.max")
            elif "memory" in controllers.split(","):
                files.append(_CGROUPS / "memory" / group / "memory.limit_in_bytes")
    return files


def pool_size(n_columns: int) -> int:
    """How many rows of the other classes may be held in memory."""
    return int(np.clip(2**21 // n_columns, 1024, 50_000))
