"""What the pages of the Maps tab share."""

from PySide6.QtWidgets import QLabel, QStackedLayout, QWidget

from mlpgui.data.encoding.encoder import label_positions
from mlpgui.data.table import Floats, Integers
from mlpgui.experiment.data import Data
from mlpgui.gui.kit.widgets import column, holding, label, placeholder
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.maps.boundary import MOST_NAMED
from mlpgui.network.model import Model

DIRECTIONS = "main direction", "second direction"


class MapPage(Pane):
    """A view over its caption. The tab puts the page's `controls` in its own bar."""

    def __init__(self, bench: Workbench, view: QWidget) -> None:
        super().__init__(bench)
        self.controls, self.caption = QWidget(), label("", "muted", wrap=True)
        self.caption.setContentsMargins(8, 0, 8, 4)
        self.reason: QLabel = placeholder("")
        body = column(view, self.caption, spacing=0)
        body.setStretch(0, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holding(body))
        self._pages.addWidget(self.reason)

    def set_caption(self, *sentences: str) -> None:
        self.caption.setText(" ".join(filter(None, sentences)))

    def show_reason(self, reason: str) -> None:
        """Why there is nothing to see, or "" for the view."""
        self.reason.setText(reason)
        self._pages.setCurrentIndex(int(bool(reason)))


def colour_hint(model: Model) -> str:
    """For a caption, where the classes are too many for a legend."""
    return "Point at a colour for its class." if len(model.classes) > MOST_NAMED else ""


def target_numbers(model: Model, data: Data, target: str, rows: Integers) -> Floats:
    """What colours the rows' points: their classes' positions, or their target's values."""
    assert data.problem is not None
    own = next(each for each in data.problem.targets if each.name == target).take(rows)
    return (label_positions(own, model.classes) if model.classes else own.values).astype(float)
