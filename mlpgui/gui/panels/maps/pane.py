"""The Maps tab: the diagram beside a map of the answers, of a hidden layer or of the error."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStackedLayout, QStackedWidget

from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import Switch, column, holding, placeholder, row, splitter
from mlpgui.gui.panels.maps.answers import AnswersPage
from mlpgui.gui.panels.maps.hidden import HiddenSpacePage
from mlpgui.gui.panels.maps.page import MapPage
from mlpgui.gui.panels.maps.surface import SurfacePage
from mlpgui.gui.panels.maps.tiles import TilesPage
from mlpgui.gui.panels.network.pane import editing_diagram, pictures_for, rows_for
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.maps.boundary import MOST_NAMED

MAPS = {
    "tiles": ("Tiles", "Each first-layer unit's weights, as a picture."),
    "answers": (
        "Answers",
        "What the network answers across two inputs: its boundary or its curve.",
    ),
    "hidden": ("Hidden space", "The rows as a hidden layer sees them."),
    "error": ("Error surface", "The loss as a landscape, and the way that training took down it."),
}
NEEDED_LINES = 24
USUAL_SHARE, MOST_SHARE = 0.48, 0.6
"""The diagram's part of the width."""
Direction = QBoxLayout.Direction


class MapsPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.diagram = editing_diagram(bench, self)
        self.answers = AnswersPage(bench, self.diagram)
        self.hidden, self.error = HiddenSpacePage(bench), SurfacePage(bench)
        self.tiles = TilesPage(bench)
        self._pages: dict[str, MapPage] = {
            "tiles": self.tiles,
            "answers": self.answers,
            "hidden": self.hidden,
            "error": self.error,
        }
        self._key = "answers"
        self._switch, self._stack = Switch(MAPS, self.show_map), QStackedWidget()
        self._bar = row(self._switch, *(page.controls for page in self._pages.values()), spacing=2)
        self._bar.setContentsMargins(6, 3, 10, 0)
        self._bar.setAlignment(self._switch, Qt.AlignmentFlag.AlignLeft)
        for page in self._pages.values():
            self._stack.addWidget(page)
            self._bar.setAlignment(page.controls, Qt.AlignmentFlag.AlignRight)
        bar = holding(self._bar)
        bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._split = splitter(Qt.Orientation.Horizontal, {self.diagram: 1, self._stack: 1})
        self._split.setCollapsible(0, True)
        self._split.splitterMoved.connect(self._keep_split)
        self._split_by_hand = False
        self._split_for: tuple[object, ...] = ()
        body = column(bar, self._split, spacing=2)
        body.setStretch(1, 1)
        self._states = QStackedLayout(self)
        self._states.addWidget(
            placeholder("With a network to show, its answers over two inputs will be drawn here.")
        )
        self._states.addWidget(holding(body))
        self.follow(
            self._refresh,
            self.document.weights_changed,
            self.document.selected,
            bench.sample.ready,
            theme.changed,
        )
        bench.view_wanted.connect(self.show_map)
        self.need(NEEDED_LINES * self.fontMetrics().height())

    def show_map(self, key: str) -> None:
        if key in MAPS:
            self._key = key
            self._refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._wrap_bar()
            self._share_width()
        return super().event(event)

    def _wrap_bar(self) -> None:
        """The controls take a line of their own where they do not fit beside the switch."""
        wanted = (
            self._switch.sizeHint().width() + self._pages[self._key].controls.sizeHint().width()
        )
        fits = wanted + 20 <= self.width()
        self._bar.setDirection(Direction.LeftToRight if fits else Direction.TopToBottom)

    def _keep_split(self) -> None:
        self._split_by_hand = True

    def _share_width(self) -> None:
        """The diagram takes more than its usual share where its names need that."""
        design, model, whole = self.document.design, self.document.model, self.width()
        subject = design.problem, design.network, whole
        if model and subject != self._split_for and not self._split_by_hand:
            self._split_for = subject
            share = min(max(self.diagram.width_for_names(model) / whole, USUAL_SHARE), MOST_SHARE)
            self._split.setSizes([round(share * whole), round((1 - share) * whole)])

    def _refresh(self) -> None:
        model, design = self.document.model, self.document.design
        data, problem = design.data, design.problem
        self._states.setCurrentIndex(int(model is not None))
        if model is None:
            return
        # The answers over two of a picture's pixels would say nothing.
        pixels = data and data.pixels
        applies = {
            "tiles": pixels,
            "answers": not pixels,
            "hidden": problem and len(model.network.layers) > 2,
            "error": problem,
        }
        keys = [key for key in MAPS if applies[key]]
        self._key = self._key if self._key in keys else keys[0]
        self._switch.offer(keys, self._key)
        self._stack.setCurrentWidget(self._pages[self._key])
        for key, page in self._pages.items():
            page.controls.setVisible(key == self._key)
        in_colours = self._key in ("answers", "hidden")
        self.diagram.class_dots = in_colours and len(model.classes) > MOST_NAMED
        self._share_width()
        if self._key == "answers":
            self.answers.refresh()
        else:
            pictures = pictures_for(model)
            self.diagram.show_model(model, None, pictures, rows_for(self.bench, model))
