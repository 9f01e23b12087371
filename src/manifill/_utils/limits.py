"""The stated limits. Past one, work is refused before it starts."""

import psutil

MAX_COLUMNS = 200_000
MAX_CELL_BYTES = 2**20
MAX_CLASSES = 1_000


def check_columns(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Select or merge columns first."
        )


def check_memory(n_bytes: float, what: str) -> None:
    """Refuse ``what`` if it is larger than the machine's whole memory."""
    if n_bytes > 2**28 and n_bytes > (total := psutil.virtual_memory().total):
        raise ValueError(
            f"{what} would need {n_bytes / 1e9:,.1f} GB, and the limit is this machine's "
            f"memory, {total / 1e9:,.1f} GB. Ask for fewer rows, or let "
            "`manifill resample` stream them to a file."
        )
