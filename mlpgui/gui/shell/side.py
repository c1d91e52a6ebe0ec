"""The right column: the lesson if there is one, the runs, and what is selected."""

from PySide6.QtCore import Qt

from mlpgui.gui.kit.widgets import column, splitter
from mlpgui.gui.panels.design.live_settings import LiveSettings
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.runs.pane import RunsPane
from mlpgui.gui.panels.selected.pane import InspectorPane
from mlpgui.gui.state.workbench import Workbench


class SidePane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.runs, self.inspector = RunsPane(bench), InspectorPane(bench)
        self.lesson: Pane | None = None
        self._is_short = self._is_alone = False
        self._splitter = splitter(Qt.Orientation.Vertical, {self.runs: 220, self.inspector: 460})
        self._steering = LiveSettings(bench)
        self._steering.hide()
        layout = column(self._splitter, self._steering, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 38)
        self.follow(self._refresh, self.document.changed, self.document.selected)

    def set_room(self, *, short: bool, alone: bool) -> None:
        """A `short` column has room for one of its parts. One that is `alone` has no left column."""
        self._is_short, self._is_alone = short, alone
        self._refresh()

    def _refresh(self) -> None:
        teaching = self.document.design.lesson is not None
        if teaching and self.lesson is None:
            from mlpgui.gui.panels.lesson.pane import LessonPane

            self.lesson = LessonPane(self.bench)
            self._splitter.insertWidget(0, self.lesson)
            self._splitter.setSizes([480, 200, 300])
        if self.lesson is not None:
            self.lesson.setVisible(teaching)
        steering = teaching and self._is_alone
        self._steering.setVisible(steering)
        selecting = bool(self.document.selection)
        self.inspector.setVisible(selecting)
        self.runs.setVisible(not (selecting and (teaching or self._is_short)) and not steering)
