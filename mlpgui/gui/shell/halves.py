"""The middle column: upper and lower tabs, which share its height by need."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QTabWidget

from mlpgui.gui.kit.widgets import flat_button
from mlpgui.gui.shell.tabs import LOWER_TABS, UPPER_TABS, Tabs
from mlpgui.gui.state.workbench import Workbench

Favoured = Literal["upper", "lower", "both", "neither", "lower alone"]
"""`both` were asked for together, as by a lesson. After a drag of the line it is `neither`."""
USUAL_SHARE, SHARE_KEY = 0.37, "lower_share"
"""Of the lower tabs, until the user drags the line."""
LEAST_UPPER_LINES, LEAST_LOWER_LINES = 17, 10
LEAST_OF_NEED = 0.75
"""With less of what it needs, a lower pane cannot be read."""


class Halves(QSplitter):
    """The half whose tab was picked last gets the height that its pane needs.

    If too little is left for the other half, that folds down to its tab bar. The bars lie at the
    column's top and foot, so that neither ever moves.
    """

    def __init__(self, bench: Workbench) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.upper_tabs = Tabs(bench, UPPER_TABS, "Views of the network and the data")
        self.lower_tabs = Tabs(bench, LOWER_TABS, "Views of the run")
        self.lower_tabs.setTabPosition(QTabWidget.TabPosition.South)
        self.enlarge = flat_button(
            "Enlarge",
            "Give these tabs the diagram's room too, or give it back.",
            lambda: self._favour("both" if self.upper_tabs.folded else "lower alone"),
        )
        stored = QSettings().value(SHARE_KEY, USUAL_SHARE, float)
        self._share = stored if isinstance(stored, float) and 0 < stored < 1 else USUAL_SHARE
        self._favoured: Favoured = "both"
        for tabs in (self.upper_tabs, self.lower_tabs):
            self.addWidget(tabs)
            tabs.picked.connect(partial(self._pick, tabs))
        self.upper_tabs.need_changed.connect(self._arrange)
        self.lower_tabs.need_changed.connect(self._follow_lower_need)
        self.splitterMoved.connect(self._keep_share)
        self._arrange()

    @property
    def foot(self) -> int:
        """The height of the tab bar at the foot, which nothing may cover."""
        return 0 if self.lower_tabs.isHidden() else self.lower_tabs.bar_height

    def keep_clear(self, height: int) -> None:
        """The lowest pane in sight draws back from so much of its foot."""
        lowest_is_upper = self.lower_tabs.isHidden() or self.lower_tabs.folded
        self.upper_tabs.keep_clear(height if lowest_is_upper else 0)
        self.lower_tabs.keep_clear(height)

    def show_tabs(self, keys: Sequence[str]) -> None:
        """Tabs of both halves are shown side by side, and neither folds the other away."""
        halves = {
            key: self.upper_tabs if key in self.upper_tabs.keys else self.lower_tabs for key in keys
        }
        for key, tabs in halves.items():
            if tabs is self.lower_tabs and self.upper_tabs.current.tall:
                self.upper_tabs.setCurrentIndex(0)
            tabs.setCurrentIndex(tabs.keys.index(key))
            self._pick(tabs)
        if len(set(halves.values())) > 1:
            self._favour("both")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _pick(self, tabs: Tabs) -> None:
        if tabs is self.upper_tabs:
            self._favour("upper")
        else:
            self._favour("lower alone" if self._favoured == "lower alone" else "lower")

    def _favour(self, favoured: Favoured) -> None:
        self._favoured = favoured
        self._arrange()

    def _follow_lower_need(self) -> None:
        """Results that arrive in plain sight must not fold away for needing room."""
        folds = self._lower_height(self.height()) == 0
        self._favour("both" if folds and not self.lower_tabs.folded else self._favoured)

    def _keep_share(self) -> None:
        self._share, self._favoured = self.lower_tabs.height() / self.height(), "neither"
        QSettings().setValue(SHARE_KEY, self._share)

    def _arrange(self) -> None:
        whole, tall = self.height() - self.handleWidth(), self.upper_tabs.current.tall
        lower = self._lower_height(whole)
        self.lower_tabs.setHidden(tall)
        self.upper_tabs.set_folded(lower == whole and not tall)
        self.lower_tabs.set_folded(lower == 0)
        self.enlarge.setText("▾" if self.upper_tabs.folded else "▴")
        lower = max(self.lower_tabs.bar_height, min(lower, whole - self.upper_tabs.bar_height))
        self.setSizes([whole - lower, lower])

    def _lower_height(self, whole: int) -> int:
        """All of the `whole`, or none of it, folds a half."""
        usual, line = round(self._share * whole), self.fontMetrics().height()
        match self._favoured:
            case "lower alone":
                return whole
            case "lower" if (need := self.lower_tabs.needed_height) > usual:
                return need if whole - need >= LEAST_UPPER_LINES * line else whole
            case "upper":
                left = min(usual, whole - self.upper_tabs.needed_height)
                readable = LEAST_OF_NEED * self.lower_tabs.needed_height
                return left if left >= max(readable, min(usual, LEAST_LOWER_LINES * line)) else 0
            case "both":
                need = self.lower_tabs.needed_height
                fair = whole * need // (need + max(need, self.upper_tabs.needed_height))
                return max(usual, min(need, fair))
        return usual
