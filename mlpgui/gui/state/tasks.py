"""Work on background threads. Workers touch no Qt object, and the window polls them."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from mlpgui.errors import Cancelled, Progress, UserError, unwatched

Result = TypeVar("Result")
POLL_MILLISECONDS = 15
LONGEST_HOLD_SECONDS = 0.3
WRITING = "write-"


def writing(path: Path) -> str:
    """The key of the task, or of each task in a chain, that makes this file."""
    return f"{WRITING}{path}"


def after_painting(owner: QObject, action: Callable[[], object]) -> None:
    """With no delay at all, Qt would post the call ahead of the painting that is due."""
    QTimer.singleShot(1, owner, action)


class Worker:
    """Does its work on a thread. The outcome is there once the thread has ended.

    It holds back until it is `released`, so that the window first finishes what it is doing.
    Python code on two threads shares one interpreter, and would make that pause twice as long.
    """

    def __init__(self, name: str, work: Callable[[], Any]) -> None:
        self.result: Any = None
        self.error: Exception | None = None
        self.released = threading.Event()
        self.thread = threading.Thread(target=self._run, args=(work,), name=f"mlpgui-{name}")
        self.thread.start()

    def join(self) -> None:
        self.released.set()
        self.thread.join()

    def _run(self, work: Callable[[], Any]) -> None:
        self.released.wait(LONGEST_HOLD_SECONDS)
        try:
            self.result = work()
        except Exception as error:
            self.error = error


class Task(Worker):
    def __init__(
        self,
        key: str,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        abandoned: Callable[[str], object] | None,
    ) -> None:
        self.key, self.title, self.done, self.abandoned = key, title, done, abandoned
        self.share = 0.0
        self.cancelled = False
        super().__init__(key, lambda: work(self._report))

    def _report(self, share: float) -> None:
        self.share = share
        if self.cancelled:
            raise Cancelled


class Tasks(QObject):
    progressed = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks: list[Task] = []
        self._closed = False
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    def start(
        self,
        key: str,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        abandoned: Callable[[str], object] | None = None,
    ) -> None:
        """Run `work`, in place of any task with this key. Both callbacks run on the GUI thread.

        The status bar shows a task that has a title, with a Cancel button. `abandoned` gets a
        `UserError`'s message, which otherwise goes to the banner; or "" if the user cancelled
        or something unexpected failed. A task that was replaced or dropped calls nothing.
        """
        if self._closed:
            return
        self.drop(key)
        self._tasks.append(task := Task(key, title, work, done, abandoned))
        after_painting(self, task.released.set)
        self._timer.start()
        self.progressed.emit()

    def start_or_do(
        self,
        key: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        *,
        at_once: bool,
    ) -> None:
        """An untitled task or, for work that is known to be quick, no task at all."""
        if at_once:
            self.drop(key)
            done(work(unwatched))
        else:
            self.start(key, "", work, done)

    @property
    def active(self) -> list[Task]:
        return [task for task in self._tasks if not task.cancelled]

    def running(self, key: str) -> Task | None:
        return next((task for task in self.active if task.key == key), None)

    def drop(self, key: str) -> None:
        if task := self.running(key):
            task.cancelled = True
            self.progressed.emit()

    def cancel(self, key: str) -> None:
        """As the user does."""
        if task := self.running(key):
            self.drop(key)
            if task.abandoned:
                task.abandoned("")

    def finish(self, key: str) -> None:
        """Wait for a task that must not be lost, such as a save before closing."""
        if task := self.running(key):
            task.join()
            self._poll()

    def close(self) -> None:
        """Files that the user asked for are written to the end."""
        while active := self.active:
            for task in active:
                task.cancelled = not task.key.startswith(WRITING)
            for task in self.active:
                self.finish(task.key)
        self._closed = True
        self._timer.stop()
        for task in self._tasks:
            task.cancelled = True
        for task in self._tasks:
            task.join()
        self._tasks.clear()

    def _poll(self) -> None:
        while task := next((task for task in self._tasks if not task.thread.is_alive()), None):
            self._tasks.remove(task)
            if not task.cancelled:
                self._deliver(task)
        if not self._tasks:
            self._timer.stop()
        self.progressed.emit()

    def _deliver(self, task: Task) -> None:
        if task.error is None:
            task.done(task.result)
        elif task.abandoned and isinstance(task.error, UserError):
            task.abandoned(task.error.note.in_window)
        else:
            if task.abandoned:
                task.abandoned("")
            self.failed.emit(task.error)
