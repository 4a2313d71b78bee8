"""Spreads the commands' slow work on many files over the processor's cores."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_PROCESSES = 4  # as many as a Pi has cores
_ITEMS_A_PROCESS = 12  # with fewer, a process costs more to start than it saves
_LARGE_BLOCK = 16_000_000


def use_one_thread() -> None:
    """Call this before NumPy is imported. Our matrices are small, so more threads would only spin."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def map_in_parallel(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    """Yields the results in order. It uses processes, as measuring holds Python's lock much of the time."""
    processes = min(os.cpu_count() or 1, _MOST_PROCESSES, len(items) // _ITEMS_A_PROCESS)
    if processes < 2:
        yield from map(function, items)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(processes, initializer=_set_up_process) as pool:
        yield from pool.map(function, items)


def _set_up_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the command itself
    # Once a block this large has been freed, glibc keeps freed arrays and does not map each one afresh.
    bytes(_LARGE_BLOCK)
