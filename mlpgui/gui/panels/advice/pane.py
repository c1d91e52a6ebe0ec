"""The Advice tab: what may be wrong with the run on screen, each finding with its remedy."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QFrame, QWidget

from mlpgui.evaluation.advice import Finding
from mlpgui.gui.kit.text import without_shortcuts
from mlpgui.gui.kit.widgets import (
    STRETCH,
    button,
    column,
    holding,
    label,
    placeholder,
    row,
    scrolling,
    set_look,
)
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench

LONGEST_BUTTON = 210


class AdvicePane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._adviser = bench.adviser
        self.message, self._list = placeholder(""), scrolling(QWidget())
        self._pages = self.stack(self.message, self._list)
        self.follow(self._refresh, self._adviser.changed, self.document.changed)

    def _refresh(self) -> None:
        advice, findings = self._adviser.advice, self._adviser.findings
        snapshot = self.document.snapshot
        self._pages.setCurrentIndex(int(bool(findings)))
        if self.document.run is None:
            words = "Press Start. If anything goes wrong with the run, it is explained here."
        elif advice is None:
            words = "Advice comes once the run has ended and been tested."
        elif snapshot and snapshot.state.ending == "stopped":
            words = "This run was stopped early. Let it finish for advice."
        else:
            words = f"{advice.checked} Found none."
        self.message.setText(words)
        body = QFrame()
        body.setLayout(column(*map(self._card, findings or ()), STRETCH, margin=14, spacing=16))
        set_look(body, "paper")
        # Later, because the click of one of its buttons may be under way.
        if earlier := self._list.takeWidget():
            earlier.setParent(self)
            earlier.deleteLater()
        self._list.setWidget(body)

    def _card(self, finding: Finding) -> QWidget:
        text = label(finding.text, wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(column(label(finding.title, "strong"), text, spacing=3), spacing=18)
        layout.setStretch(0, 1)
        if remedy := finding.remedy:
            explanation = f"{remedy.text}, and start a new run. Undo takes it back."
            action = button(remedy.text, explanation, partial(self.bench.apply, remedy))
            short = QFontMetrics(self.font()).elidedText(
                remedy.text, Qt.TextElideMode.ElideMiddle, LONGEST_BUTTON
            )
            action.setText(without_shortcuts(short))
            layout.addWidget(action, alignment=Qt.AlignmentFlag.AlignVCenter)
        return holding(layout)
