"""Runs short tasks on all cores, in a way that Ctrl-C can stop."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from workbench import progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Each library reads its variable when it first loads.
_THREAD_VARIABLES = ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_limits: list[int] = []


def thread_count() -> int:
    if _limits:
        return _limits[-1]
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_limit(threads: int | None) -> Iterator[None]:
    """Hold `map_tasks`, and the libraries that are not loaded yet, to this many threads."""
    if threads is not None:
        os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    _limits.append(threads or thread_count())
    try:
        yield
    finally:
        _limits.pop()


def map_tasks(
    work: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    label: str | None = None,
    then: Callable[[Outcome], None] | None = None,
) -> list[Outcome]:
    """Apply `work` to each task, keeping their order, with a progress bar if there is a label.

    With `then`, each outcome is handed to it in order instead of being kept.

    The work must release the GIL to gain anything, as kernels do. An interrupt waits for the tasks that
    have started, so keep each under a second.
    """
    from concurrent.futures import ThreadPoolExecutor

    outcomes: list[Outcome] = []
    pool = ThreadPoolExecutor(thread_count())
    apply = pool.map if len(tasks) > 1 and thread_count() > 1 else map
    try:
        with progress.task(label, len(tasks)) if label else nullcontext(lambda _: None) as advance:
            for outcome in apply(work, tasks):
                (then or outcomes.append)(outcome)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes
