"""The score in a few words, always in sight beside the lower tabs."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.widgets import Elided, row
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench


class ScoreLine(Pane):
    def __init__(self, bench: Workbench, tabs: QTabWidget, beside: QWidget) -> None:
        super().__init__(bench)
        self._tabs = tabs
        self.words = Elided("strong")
        self.words.setAccessibleName("Score")
        self.words.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        layout = row(self.words, beside, spacing=2)
        layout.setContentsMargins(0, 0, 2, 1)
        self.setLayout(layout)
        tabs.setCornerWidget(self)
        self._rewound = False
        self.follow(self._refresh, self.document.scored)
        self.follow(self._follow_rewinding, self.document.weights_changed)

    def sizeHint(self) -> QSize:
        """The tabs' titles come first."""
        room = self._tabs.width() - self._tabs.tabBar().sizeHint().width()
        wanted = super().sizeHint()
        return QSize(max(0, min(room, wanted.width())), wanted.height())

    def _follow_rewinding(self) -> None:
        if self._rewound != (self.document.rewound is not None):
            self._refresh()

    def _refresh(self) -> None:
        evaluation = self.document.evaluation
        self._rewound = self.document.rewound is not None
        if evaluation:
            opening = "At the end: " if self._rewound else ""
            self.words.setText(*(opening + words for words in _wordings(evaluation)))
        else:
            self.words.setText("Testing…" if self.bench.training.testing else "")
        self.setToolTip(tip(evaluation.context_and_notes()) if evaluation else "")
        self._tabs.updateGeometry()


def _wordings(evaluation: Evaluation) -> list[str]:
    """From the fullest to the briefest. A score on the training rows never loses its warning."""
    headline, score = evaluation.headline(), evaluation.score.text()
    if evaluation.mode == "training":
        return [headline, evaluation.headline("(optimistic)"), f"{score} (optimistic)"]
    retrained = [f"{headline}, then trained on all"] if evaluation.retrained else []
    return [*retrained, headline, evaluation.headline("on test rows"), f"{score} on test rows"]
