"""The score in a few words, always in sight beside the lower tabs."""

from PySide6.QtCore import Qt

from mlpgui.gui.text import tip, tr
from mlpgui.gui.widgets import Elided, row
from mlpgui.gui.workbench import Pane, Workbench

TABS_CHARACTERS = 50


class ScoreLine(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.words = Elided("strong")
        self.words.setAccessibleName(tr("Score"))
        self.words.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        layout = row(self.words)
        layout.setContentsMargins(0, 0, 10, 6)
        self.setLayout(layout)
        self.follow(self._refresh, self.document.scored)

    def _refresh(self) -> None:
        evaluation, run = self.document.evaluation, self.document.run
        testing = self.bench.scoring.is_scoring(run) and not self.bench.training.active
        self.words.setText(
            evaluation.headline() if evaluation else tr("Testing…") if testing else ""
        )
        self.setToolTip(tip(evaluation.context()) if evaluation else "")
        if (tabs := self.parentWidget()) is not None:
            self.setMaximumWidth(
                max(120, tabs.width() - self.fontMetrics().averageCharWidth() * TABS_CHARACTERS)
            )
            tabs.updateGeometry()
