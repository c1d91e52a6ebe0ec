"""Runs the kernel on several threads while that is measurably faster than on one."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from mlpgui.cores import current_core, leave_core

LEAST_GAIN, HOPED_GAIN = 1.15, 1.45
"""A trial starts from the hope, so that one slow slice does not end it."""
FIRST_WAIT, LONGEST_WAIT = 4, 128
TRIAL_TILES, UNLIMITED_TILES = 3, 1 << 30
"""A trial starts with a short slice, as each meeting may wait out another program's turn."""


class ThreadTeam:
    """Threads that spin while they wait are far slower than one when a core is taken.

    So the team keeps timing itself, drops to one thread when it loses, and tries again
    after a wait that grows with each loss.
    """

    def __init__(self, most: int) -> None:
        self.threads = 1
        self.most = most
        self._pool = ThreadPoolExecutor(most - 1, "mlpgui-team") if most > 1 else None
        self._alone = 0.0
        self._together = 0.0
        self._wait = FIRST_WAIT
        self._until_trial = 2
        self.most_tiles = UNLIMITED_TILES

    def run(self, work: Callable[[int, int], None], rows_done: Callable[[], int]) -> None:
        """Call `work(threads, thread)` on each thread."""
        if self._pool is None:
            work(1, 0)
            return
        before, started = rows_done(), time.perf_counter()
        own_core = current_core()

        def beside(thread: int) -> None:
            leave_core(own_core)
            work(self.threads, thread)

        others = [self._pool.submit(beside, thread) for thread in range(1, self.threads)]
        work(self.threads, 0)
        for other in others:
            other.result()
        self._compare_speeds((rows_done() - before) / (time.perf_counter() - started))

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
        self._pool = None

    def _compare_speeds(self, speed: float) -> None:
        if self.threads == 1:
            self._alone = max(speed, 0.9 * self._alone)
            self._until_trial -= 1
            if self._until_trial == 0:
                self.threads, self._together = self.most, HOPED_GAIN * self._alone
                self.most_tiles = TRIAL_TILES
            return
        self._together += (speed - self._together) / 4
        if self._together < LEAST_GAIN * self._alone:
            self.threads, self._until_trial, self.most_tiles = 1, self._wait, UNLIMITED_TILES
            self._wait = min(4 * self._wait, LONGEST_WAIT)
        else:
            self._wait = max(FIRST_WAIT, self._wait - 1)
            self.most_tiles = min(UNLIMITED_TILES, 2 * self.most_tiles)
