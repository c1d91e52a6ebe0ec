"""The window's columns: the side ones fold away, and share one column in a narrow window."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from mlpgui.gui.kit.widgets import flat_button, scrolling, splitter
from mlpgui.gui.shell.side import SidePane
from mlpgui.gui.state.document import Document

WIDTHS = 272, 832, 260
NARROWEST, ROOMY_CHARACTERS = 38, 200
"""In characters: a column's least width, and that of a window with room for all three."""


class Columns(QSplitter):
    def __init__(
        self, document: Document, design: QWidget, middle: QWidget, side: SidePane
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self._document, self._design, self._side = document, design, side
        self._form = scrolling(design)
        self._form.setMinimumWidth(self._characters(NARROWEST))
        self._left = splitter(Qt.Orientation.Vertical, {self._form: 1})
        self._right = splitter(Qt.Orientation.Vertical, {side: 1})
        for widget in (self._left, middle, self._right):
            self.addWidget(widget)
        self.setStretchFactor(1, 1)
        # Or unfolding a column could push the window past the screen's edge.
        middle.setMinimumWidth(self._characters(NARROWEST))
        self.setSizes(WIDTHS)
        self._folded: set[str] = set()
        self._plan, self._selecting, self._teaching = "wide", False, False
        self.left_fold, self.right_fold = (
            flat_button(
                f"Fold the {which} column",
                f"Fold the {which} column away, or bring it back.",
                partial(self._fold, which),
            )
            for which in ("left", "right")
        )
        document.changed.connect(self._arrange)
        document.selected.connect(self._arrange)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()

    def _characters(self, count: int) -> int:
        return count * self.fontMetrics().averageCharWidth()

    def _fold(self, which: str) -> None:
        self._folded ^= {which}
        self._arrange()

    def _arrange(self) -> None:
        """A narrow window has one side column: both in one or, in a lesson, the right alone."""
        narrow = self.isVisible() and self.window().width() < self._characters(ROOMY_CHARACTERS)
        teaching, selecting = (
            self._document.design.lesson is not None,
            bool(self._document.selection),
        )
        plan = "wide" if not narrow else "lesson" if teaching else "stacked"
        stacked = plan == "stacked"
        if plan != self._plan:
            self._folded = {"left"} if plan == "lesson" else set()
            (self._left if stacked else self._right).addWidget(self._side)
        if stacked and (plan, selecting) != (self._plan, self._selecting):
            height = self.height()
            whole = min(self._design.sizeHint().height() + 90, height * 3 // 4)
            form = height // 4 if selecting else whole
            self._left.setSizes([form, height - form])
        if teaching and not self._teaching:
            self._folded.discard("right")
        self._plan, self._selecting, self._teaching = plan, selecting, teaching
        self._side.set_room(short=stacked, alone="left" in self._folded)
        self._left.setHidden("left" in self._folded)
        self._right.setHidden(stacked or "right" in self._folded)
        self.left_fold.setText("›" if "left" in self._folded else "‹")
        self.right_fold.setText("‹" if "right" in self._folded else "›")
        self.right_fold.setHidden(stacked)
