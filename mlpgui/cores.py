"""Sharing the processor's cores between independent fits."""

import contextlib
import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
NICENESS = 10


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def give_way() -> None:
    """Let other threads go before this one and those it starts. Only Linux ranks single threads."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.nice(NICENESS)


def current_core() -> int | None:
    """Only Linux is asked, as only there can a thread `leave_core`."""
    return int(_libc().sched_getcpu()) if sys.platform == "linux" else None


def leave_core(core: int | None) -> None:
    """Move this thread if it is on that core. It may still run on any afterwards.

    In a virtual machine, Linux can leave two busy threads on one core while another is idle.
    """
    if sys.platform == "linux" and core == current_core():
        with contextlib.suppress(OSError):
            allowed = os.sched_getaffinity(0)
            os.sched_setaffinity(0, allowed - {core} or allowed)
            os.sched_setaffinity(0, allowed)


@cache
def _libc() -> ctypes.PyDLL:
    """Its calls keep the interpreter, which would take longer to get back than they do."""
    return ctypes.PyDLL(None)


def in_parallel(work: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> list[Result]:
    """Results in order. A job is drawn only when a thread is free, and none after a failure."""
    waiting, results = enumerate(jobs), {}
    turn, failed = threading.Lock(), threading.Event()

    def serve() -> None:
        try:
            while not failed.is_set():
                with turn:
                    numbered = next(waiting, None)
                if numbered is None:
                    return
                results[numbered[0]] = work(numbered[1])
        except BaseException:
            failed.set()
            raise

    with ThreadPoolExecutor(max(1, workers - 1), "mlpgui-fit") as pool:
        others = [pool.submit(serve) for _ in range(workers - 1)]
        serve()
        for other in others:
            other.result()
    return [results[number] for number in sorted(results)]
