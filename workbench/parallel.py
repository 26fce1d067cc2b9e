"""Runs short tasks on all cores, in a way that Ctrl-C can stop."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from typing import Any, TypeVar

from workbench import progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Each library reads its variable when it first loads.
_THREAD_VARIABLES = ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS")
_limits: list[int] = []
_quota: list[int] = []
_worker = threading.local()


def thread_count() -> int:
    """The threads asked for, or else the cores that this process may use."""
    return _limits[-1] if _limits else usable_cores()


def usable_cores(quota: int | None = None) -> int:
    """Those that this process may run on, within its container's quota, which is remembered once it is given."""
    if quota is not None:
        _quota[:] = [quota]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *_quota])


@contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    """Hold `map_tasks`, and the libraries that are not loaded yet, to this many threads."""
    if threads is None:
        yield
        return
    before = {name: os.environ.get(name) for name in _THREAD_VARIABLES}
    os.environ.update(dict.fromkeys(before, str(threads)))
    _limits.append(threads)
    try:
        yield
    finally:
        _limits.pop()
        for name, value in before.items():
            os.environ.pop(name) if value is None else os.environ.update({name: value})


@contextmanager
def serial_blas() -> Iterator[None]:
    """Our matrices are small or are shared out by `map_tasks`, so BLAS's own threads would only get in the way."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


@contextmanager
def loading_meanwhile(module: str) -> Iterator[None]:
    """Import `module` on another thread, while the block runs SQL. The block must import nothing that it does."""

    def load() -> None:
        # The caller's own import will fail in the same way, where that can be reported.
        with suppress(Exception):
            import_module(module)

    loader = threading.Thread(target=load, daemon=True)
    loader.start()
    try:
        yield
    finally:
        loader.join()


def stop_if_abandoned() -> None:
    """End a task early when its `map_tasks` was interrupted. Long tasks call this between their kernels."""
    if getattr(_worker, "abandoned", None) and _worker.abandoned.is_set():
        raise KeyboardInterrupt


def map_tasks(
    work: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    label: str | None = None,
    then: Callable[[Outcome], None] | None = None,
) -> list[Outcome]:
    """Apply `work` to each task, keeping their order, with a progress bar if there is a label.

    With `then`, each outcome is handed to it in order instead of being kept. The work must release the GIL to
    gain anything, as kernels do. An interrupt waits for the kernels that have started, so keep each under a
    second. Within a task, a further `map_tasks` runs on that task's thread, and shows no progress.
    """
    outcomes: list[Outcome] = []
    is_nested = hasattr(_worker, "abandoned")
    is_serial = is_nested or len(tasks) < 2 or thread_count() < 2
    with (
        progress.task(label, len(tasks)) if label and not is_nested else nullcontext(lambda _: None) as advance,
        nullcontext(map) if is_serial else _pool() as apply,
    ):
        for outcome in apply(work, tasks):
            (then or outcomes.append)(outcome)
            advance(1)
            stop_if_abandoned()
    return outcomes


@contextmanager
def _pool() -> Iterator[Callable[..., Iterator[Any]]]:
    from concurrent.futures import ThreadPoolExecutor

    abandoned = threading.Event()
    pool = ThreadPoolExecutor(thread_count(), initializer=setattr, initargs=(_worker, "abandoned", abandoned))
    try:
        yield pool.map
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
