"""The score in a few words, always in sight beside the lower tabs."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QTabWidget, QWidget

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
            words = (
                f"At the end: {evaluation.headline()}" if self._rewound else evaluation.headline()
            )
            words += ", then trained on all" if evaluation.retrained else ""
        else:
            words = "Testing…" if self.bench.training.testing else ""
        self.words.setText(words)
        self.setToolTip(tip(evaluation.context_and_notes()) if evaluation else "")
        self._tabs.updateGeometry()
