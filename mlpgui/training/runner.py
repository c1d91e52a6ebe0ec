"""Drives a trainer at a pace, takes commands from other threads, and publishes snapshots."""

import contextlib
import math
import queue
import threading
import time
from collections.abc import Callable

from mlpgui.cores import leave_core, usable_cores
from mlpgui.errors import Progress
from mlpgui.training.snapshot import Snapshot
from mlpgui.training.trainer import Trainer

PUBLISH_SECONDS, CROWDED_PUBLISH_SECONDS = 0.02, 0.25
"""When training has every core, each frame that is drawn holds it up."""
PUBLISH_SHARE = 0.02
"""The most of its time that training spends on copying weights for the watcher."""
REHEARSAL_SECONDS, RESTED_SECONDS = 0.05, 0.1


class Runner:
    """`pace` is the least number of seconds that the run should take; 0 is full speed.

    One thread calls `drive`. The other methods are for any thread, and only `checkpoint` waits.
    """

    def __init__(self, pace: float = 0.0, *, paused: bool = False) -> None:
        self.paused = paused
        self.paced_seconds_left = 0.0
        self._last_rest = -math.inf
        self._pace = pace
        self._crowds = False
        self._watchers_core: int | None = None
        self._step_until = 0
        self._over = threading.Event()
        self._commands: queue.SimpleQueue[Callable[[Trainer], object]] = queue.SimpleQueue()

    def has_commands(self) -> bool:
        return not self._commands.empty()

    @property
    def has_time_to_spare(self) -> bool:
        """Whether the pace, and not the processor, is what holds the run back."""
        return time.perf_counter() - self._last_rest < RESTED_SECONDS

    @property
    def needs_every_core(self) -> bool:
        """Whether anything else that ran now would hold up the run."""
        return self._crowds and not (self.paused or self.has_time_to_spare or self._over.is_set())

    def watch_from(self, core: int | None) -> None:
        """Training keeps off that core, while there is another."""
        self._watchers_core = core

    def pause(self) -> None:
        self.paused = True
        self._commands.put(lambda trainer: setattr(self, "_step_until", 0))

    def resume(self) -> None:
        self.paused = False
        self._commands.put(self._restart_clock)

    def step(self) -> None:
        """Run to the end of one more epoch, and pause."""

        def one_more(trainer: Trainer) -> None:
            self._step_until = max(self._step_until, trainer.state.epoch) + 1

        self.paused = True
        self._commands.put(one_more)

    def set_pace(self, seconds: float) -> None:
        self._pace = seconds
        self._commands.put(self._restart_clock)

    def change(self, setting: str, value: float) -> None:
        def apply(trainer: Trainer) -> None:
            trainer.change(setting, value)
            self._expected_end = trainer.state.last_epoch
            self._restart_clock(trainer)

        self._commands.put(apply)

    def stop(self) -> None:
        self._commands.put(Trainer.stop)

    def checkpoint(self) -> Snapshot | None:
        """What stopping now would give, taken between two slices. None once `drive` is over."""
        answers: list[Snapshot] = []
        self._commands.put(lambda t: answers.append(t.snapshot(resumable=True, as_stopped=True)))
        while not (answers or self._over.wait(0.002)):
            pass
        return answers[0] if answers else None

    def drive(
        self, trainer: Trainer, progress: Progress, publish: Callable[[Snapshot], None] | None
    ) -> None:
        """Until the run has ended."""
        self._first_epoch = trainer.state.epoch
        self._crowds = trainer.threads >= usable_cores()
        self._expected_end = self._rehearse(trainer) if self._pace else trainer.state.last_epoch
        self._restart_clock(trainer)
        shown, next_publication = -1, 0.0
        while not trainer.finished or self.has_commands():
            progress(trainer.share)
            allowed, wait = self._allowance(trainer.state.epoch)
            now, moment = time.perf_counter(), trainer.state.epoch
            if allowed < 1 and not self.paused:
                self._last_rest = now
            due = now >= next_publication if allowed >= 1 else self.paused or shown != moment
            if publish and due and not self.has_commands() and not trainer.finished:
                publish(trainer.snapshot())
                least = CROWDED_PUBLISH_SECONDS if self.needs_every_core else PUBLISH_SECONDS
                shown = moment
                next_publication = now + max(least, (time.perf_counter() - now) / PUBLISH_SHARE)
            if allowed >= 1 and not self.has_commands():
                if not self._crowds:
                    leave_core(self._watchers_core)
                trainer.advance(allowed)
                continue
            with contextlib.suppress(queue.Empty):
                self._commands.get(timeout=wait)(trainer)

    def close(self) -> None:
        """No further command will be carried out."""
        self._over.set()

    def _rehearse(self, trainer: Trainer) -> int:
        """The epoch at which the run will end, so that one that stops early can be paced too."""
        settings, last = trainer.settings, trainer.state.last_epoch
        if not (settings.loss_target or settings.min_change or settings.validation):
            return last
        start = trainer.snapshot(resumable=True)
        deadline = time.perf_counter() + REHEARSAL_SECONDS
        while not trainer.finished and time.perf_counter() < deadline:
            trainer.advance()
        end = trainer.state.epoch if trainer.finished else last
        trainer.restore(start)
        return end

    def _restart_clock(self, trainer: Trainer) -> None:
        self._clock = time.perf_counter(), trainer.state.epoch

    def _allowance(self, epoch: int) -> tuple[int, float | None]:
        """How many epochs may run now, and how long to wait if none may."""
        if self.paused:
            return self._step_until - epoch, None
        if not self._pace:
            return 1 << 30, None
        since, epoch_then = self._clock
        if epoch < epoch_then:
            self._clock = since, epoch_then = time.perf_counter(), epoch
        # Most is learnt in the first epochs, so they get more time: epochs go as its square.
        first = min(self._first_epoch, epoch_then)
        span = max(8, self._expected_end - first)
        share = math.sqrt((epoch_then - first) / span) + (time.perf_counter() - since) / self._pace
        allowed = math.floor(first + 1 + span * share**2 - epoch)
        self.paced_seconds_left = max(0.0, 1 - share) * self._pace
        return allowed, PUBLISH_SECONDS / 2
