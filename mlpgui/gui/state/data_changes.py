"""Changes of the table or its roles. Slow ones run in the background, and wait for each other."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject

from mlpgui.errors import Progress, unwatched
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.gui.state.document import Document
from mlpgui.gui.state.tasks import Tasks

INSTANT_CELLS = 100_000
READING = "read-again"


class _Change(NamedTuple):
    key: str
    title: str
    make: Callable[[Data, Progress], Data]
    then: Callable[[], object]
    abandoned: Callable[[str], object] | None


class DataChanges(QObject):
    """A change is a function of the data as it is by its turn, and becomes one undoable step."""

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self._document, self._tasks = document, tasks
        self._waiting: deque[_Change] = deque()
        self._key = ""
        self._meant: Data | None = None
        tasks.progressed.connect(self._start_next)

    def edit(
        self, title: str, make: Callable[[Data], Data], then: Callable[[], object] = lambda: None
    ) -> None:
        change = _Change("data", title, lambda data, _progress: make(data), then, None)
        data, idle = self._document.design.data, not (self._waiting or self._under_way)
        if data and idle and data.table.rows * len(data.table.columns) <= INSTANT_CELLS:
            self._apply(change, change.make(data, unwatched))
        else:
            self._enqueue(change)

    def read_again(
        self,
        title: str,
        make: Callable[[Data, Progress], Data],
        then: Callable[[], object] = lambda: None,
        abandoned: Callable[[str], object] | None = None,
    ) -> None:
        self._enqueue(_Change(READING, title, make, then, abandoned))

    def withdraw(self, key: str) -> None:
        """Forget the changes of this task that have not begun."""
        self._waiting = deque(change for change in self._waiting if change.key != key)

    @property
    def _under_way(self) -> bool:
        return self._tasks.running(self._key) is not None

    def _enqueue(self, change: _Change) -> None:
        if not (self._waiting or self._under_way):
            self._meant = self._document.design.data
        self._waiting.append(change)
        self._start_next()

    def _start_next(self) -> None:
        if self._under_way or not self._waiting:
            return
        design = self._document.design
        data, change = design.data, self._waiting.popleft()
        if data is None or self._meant is None or data.reading is not self._meant.reading:
            # They were meant for a table that has left the screen.
            self._waiting.clear()
            return

        def work(progress: Progress) -> Data:
            changed = change.make(data, progress)
            Design(changed, design.settings).prepared()
            return changed

        def done(changed: Data) -> None:
            if self._document.design.data is data:
                self._apply(change, changed)
            else:
                self._waiting.appendleft(change)

        self._key = change.key
        self._tasks.start(change.key, change.title, work, done, change.abandoned)

    def _apply(self, change: _Change, data: Data) -> None:
        self._meant = data
        if data is not self._document.design.data:
            self._document.edit(change.title, data=data)
        change.then()
