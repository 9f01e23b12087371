"""Work in fixed blocks on threads, so that no result depends on how many there are."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from math import log2
from threading import Lock
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Large enough that threads seldom wait on the interpreter, and small enough to stay in cache.
BLOCK_CELLS = 2**18

_FALSE_ALARM = "`sklearn.utils.parallel.delayed` should be used"

_cores = cache(cpu_count)
_controller = cache(ThreadpoolController)
_lock = Lock()
_limits: list[Any] = []
_filters: list[Any] = []


def blocks(n_rows: int, width: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """Cut rows of ``width`` numbers into slices of about ``cells``, a power of two long."""
    size = 2 ** max(round(log2(cells / max(width, 1))), 4)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def _threads(n_jobs: int | None) -> int:
    """Count ``n_jobs`` as scikit-learn does."""
    n_jobs = n_jobs or 1
    return n_jobs if n_jobs > 0 else _cores() + 1 + n_jobs


def thread_map(
    work: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None = -1
) -> list[Result]:
    """Apply ``work`` to every item."""
    threads = min(_threads(n_jobs), len(items))
    if threads <= 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


def read_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Produce the next item on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def threads_worth(n_cells: int) -> AbstractContextManager[Any]:
    """Hold OpenMP to one thread for a small table.

    More gain nothing there, and on a busy machine they wait on each other for minutes.
    """
    return _controller().limit(limits=1 if n_cells < 2**20 else None, user_api="openmp")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread, because its last digits vary with the thread count.

    The limit is the whole process's, so overlapping users undo it in stack order.
    """
    with _lock:
        _limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()


def _show_unless_false(show: Callable[..., None], message: object, *details: Any) -> None:
    if not str(message).startswith(_FALSE_ALARM):
        show(message, *details)


@contextmanager
def warning_filters_restored() -> Iterator[None]:
    """Put the process's warning filters back when the last overlapping user is done.

    scikit-learn swaps them in many calls, and threads that do so at once leave the wrong ones.
    When it finds them empty it raises a false alarm, which no filter alone can then stop.
    """
    with _lock:
        _filters.append(warnings.catch_warnings())
        _filters[-1].__enter__()
        warnings.filterwarnings("ignore", _FALSE_ALARM)
        warnings.showwarning = partial(_show_unless_false, warnings.showwarning)
    try:
        yield
    finally:
        with _lock:
            _filters.pop().__exit__(None, None, None)
