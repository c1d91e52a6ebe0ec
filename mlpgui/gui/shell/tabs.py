"""The window's tabs. Each pane's module is imported when its tab is first shown."""

from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QFrame,
    QLineEdit,
    QSizePolicy,
    QSpacerItem,
    QTabWidget,
)

from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.widgets import column, set_look
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench

Policy = QSizePolicy.Policy
ANY_HEIGHT = 2**24 - 1
"""Qt's QWIDGETSIZE_MAX, which PySide lacks."""


class Tab(NamedTuple):
    """A `tall` tab also takes the lower tabs' room."""

    key: str
    title: str
    explanation: str
    tall: bool = False


UPPER_TABS = (
    Tab("network", "Network", "The network and its weights. Edit it here."),
    Tab("data", "Data", "The table as it was read, and each column's role.", tall=True),
    Tab("boundary", "Maps", "The boundary, the hidden space and the error surface."),
    Tab("step_through", "Step through", "One update, number by number.", tall=True),
    Tab("predict", "Predict", "Use the network on other rows.", tall=True),
    Tab("compare", "Compare", "Vary the settings, and see which runs are better.", tall=True),
)
LOWER_TABS = (
    Tab("loss", "Loss", "The error over the epochs."),
    Tab("results", "Results", "How well the network does on rows that it has not seen."),
    Tab("advice", "Advice", "What may be wrong with this run, and remedies."),
    Tab("gradients", "Gradients", "How strongly each layer is being pushed."),
)


def _make_pane(key: str, bench: Workbench) -> Pane:
    match key:
        case "network":
            from mlpgui.gui.panels.network.pane import NetworkPane

            return NetworkPane(bench)
        case "data":
            from mlpgui.gui.panels.data.pane import DataPane

            return DataPane(bench)
        case "boundary":
            from mlpgui.gui.panels.maps.pane import MapsPane

            return MapsPane(bench)
        case "step_through":
            from mlpgui.gui.panels.step_through.pane import StepThroughPane

            return StepThroughPane(bench)
        case "predict":
            from mlpgui.gui.panels.predict.pane import PredictPane

            return PredictPane(bench)
        case "compare":
            from mlpgui.gui.panels.compare.pane import ComparePane

            return ComparePane(bench)
        case "loss":
            from mlpgui.gui.panels.loss.pane import LossPane

            return LossPane(bench)
        case "results":
            from mlpgui.gui.panels.results.pane import ResultsPane

            return ResultsPane(bench)
        case "advice":
            from mlpgui.gui.panels.advice.pane import AdvicePane

            return AdvicePane(bench)
        case "gradients":
            from mlpgui.gui.panels.gradients.pane import GradientsPane

            return GradientsPane(bench)
    raise KeyError(key)


class _Page(QFrame):
    need_changed = Signal()

    def __init__(self, bench: Workbench, tab: Tab) -> None:
        super().__init__()
        self._bench, self._tab = bench, tab
        self._pane: Pane | None = None
        set_look(self, "paper")
        self._layout, self._clearance = column(spacing=0), QSpacerItem(0, 0)
        self._layout.addSpacerItem(self._clearance)
        self.setLayout(self._layout)

    def pane(self) -> Pane:
        if self._pane is None:
            pane = _make_pane(self._tab.key, self._bench)
            set_look(pane, "paper")
            self._layout.insertWidget(0, pane, 1)
            self._pane = pane
            pane.need_changed.connect(self.need_changed)
            pane.show()
            self._layout.activate()
        return self._pane

    def keep_clear(self, height: int) -> None:
        """At the foot, and only as far as the pane can shrink."""
        if height != self._clearance.sizeHint().height():
            self._clearance.changeSize(0, height, Policy.Minimum, Policy.Maximum)
            self._layout.invalidate()
            self._layout.activate()

    @property
    def needed_height(self) -> int:
        return self._pane.needed_height if self._pane else 0

    def showEvent(self, event: QShowEvent) -> None:
        self.pane()
        self.setSizePolicy(Policy.Preferred, Policy.Preferred)

    def hideEvent(self, event: QHideEvent) -> None:
        # Or a tall pane that is out of sight would still squeeze the lower tabs.
        self.setSizePolicy(Policy.Preferred, Policy.Ignored)


class Tabs(QTabWidget):
    picked = Signal()
    """A tab was chosen, even the current one again."""
    need_changed = Signal()

    def __init__(self, bench: Workbench, tabs: tuple[Tab, ...], name: str) -> None:
        super().__init__()
        self.tabs, self.keys = tabs, [tab.key for tab in tabs]
        self.tabBar().setAccessibleName(name)
        self.tabBar().setDrawBase(False)
        self._pages = [_Page(bench, tab) for tab in tabs]
        for page, tab in zip(self._pages, tabs, strict=True):
            self.setTabToolTip(self.addTab(page, tab.title), tip(tab.explanation))
            page.need_changed.connect(self.need_changed)
        self.folded = False
        self.currentChanged.connect(self._keep_focus_out_of_fields)
        self.currentChanged.connect(self.picked)
        self.tabBarClicked.connect(self._pick_again)

    def _pick_again(self, at: int) -> None:
        if at == self.currentIndex():
            self.picked.emit()

    def _keep_focus_out_of_fields(self) -> None:
        """Qt hands the focus to the new pane's first control, and a field would eat Paste and Undo."""
        focus = self.window().focusWidget()
        if isinstance(focus, QAbstractSpinBox | QLineEdit) and self.isAncestorOf(focus):
            self.tabBar().setFocus()

    @property
    def current(self) -> Tab:
        return self.tabs[self.currentIndex()]

    @property
    def bar_height(self) -> int:
        return self.tabBar().sizeHint().height() + 1

    @property
    def needed_height(self) -> int:
        return self.bar_height + self._pages[self.currentIndex()].needed_height

    def set_folded(self, folded: bool) -> None:
        """Folded, only the bar is left, and no tab looks chosen."""
        if folded == self.folded:
            return
        self.folded = folded
        if stack := self._pages[0].parentWidget():
            stack.setHidden(folded)
        self.setMinimumHeight(self.bar_height if folded else 0)
        self.setMaximumHeight(self.bar_height if folded else ANY_HEIGHT)
        set_look(self.tabBar(), "muted" if folded else "")

    def keep_clear(self, height: int) -> None:
        for page in self._pages:
            page.keep_clear(height)

    def set_count(self, key: str, count: int) -> None:
        """Show in a tab's title how many things wait there."""
        at = self.keys.index(key)
        self.setTabText(at, self.tabs[at].title + (f" ({count})" if count else ""))

    def pane(self, key: str) -> Pane:
        return self._pages[self.keys.index(key)].pane()
