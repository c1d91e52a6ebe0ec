"""Small building blocks that keep the window's controls alike."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QSplitter,
    QToolButton,
    QWidget,
)

from mlpgui.gui.kit.menus import pop_up
from mlpgui.gui.kit.text import shortened, tip, without_shortcuts

Look = Literal["", "muted", "heading", "strong", "error", "primary", "notice", "alarm", "paper"]
STRETCH = None
LONGEST_BUTTON = 48


def set_look(widget: QWidget, look: Look) -> None:
    if (widget.property("look") or "") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def describe(widget: QWidget, name: str, explanation: str = "") -> None:
    """Give a control its accessible name and its tooltip."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(explanation)
    widget.setToolTip(tip(explanation or name))


def label(text: str = "", look: Look = "", *, wrap: bool = False) -> QLabel:
    """Always plain text, so that a user's names cannot become markup."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("look", look)
    if wrap:
        widget.setWordWrap(True)
        widget.setMinimumWidth(40)
    return widget


def placeholder(text: str) -> QLabel:
    """What an empty pane says."""
    widget = label(text, "muted", wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setMargin(16)
    return widget


def button(
    text: str, explanation: str, action: Callable[[], object], look: Look = ""
) -> QPushButton:
    widget = QPushButton(without_shortcuts(shortened(text, LONGEST_BUTTON)))
    widget.setProperty("look", look)
    describe(widget, text, explanation)
    widget.clicked.connect(lambda: action())
    return widget


def flat_button(text: str, explanation: str, action: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setText(without_shortcuts(text))
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
    describe(widget, text, explanation)
    widget.clicked.connect(lambda: action())
    return widget


def menu_button(text: str, explanation: str, fill: Callable[[QMenu], object]) -> QToolButton:
    """Its menu is filled each time that it opens."""

    def drop() -> None:
        pop_up(widget, widget.mapToGlobal(widget.rect().bottomLeft()), fill)

    widget = flat_button(f"{text} ▾", explanation, drop)
    widget.setAccessibleName(text)
    return widget


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Side by side. `STRETCH` takes up the spare room."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin, spacing)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(body: QWidget) -> QScrollArea:
    """Scrolls up and down only."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(body)
    return area


def splitter(orientation: Qt.Orientation, sizes: Mapping[QWidget, int]) -> QSplitter:
    made = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in sizes:
        made.addWidget(widget)
    made.setSizes(list(sizes.values()))
    return made


def on_paper(area: QScrollArea) -> QScrollArea:
    """Lets the pane's own background show through."""
    for part in (area.viewport(), area.widget()):
        if part is not None:
            part.setAutoFillBackground(False)
    return area


def rule() -> QFrame:
    """A thin line across."""
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line


def slider(name: str, explanation: str, steps: int) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(0, steps)
    widget.setPageStep(max(1, steps // 10))
    describe(widget, name, explanation)
    return widget


def _box(direction: QBoxLayout.Direction, items: Any, margin: int, spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def say(widget: QLabel, text: str) -> None:
    """Set a label that takes no room while it has nothing to say."""
    widget.setText(text)
    widget.setVisible(bool(text))


class Choice(QComboBox):
    """Calls `chosen` with the value only when the user picks one."""

    def __init__(
        self, name: str, explanation: str, chosen: Callable[[Any], object], width: int = 8
    ) -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        describe(self, name, explanation)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.activated.connect(lambda index: chosen(list(self._options)[index]))

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, options: Mapping[Any, str], current: Any) -> None:
        if list(options.items()) != list(self._options.items()):
            self._options = dict(options)
            self.clear()
            self.addItems([" ".join(title.split()) for title in options.values()])
        self.setCurrentIndex(list(options).index(current) if current in options else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change the settings that pass under the pointer.
        event.ignore()


class Switch(QWidget):
    """A few views side by side, of which one is on. Calls `chosen` when the user picks one."""

    def __init__(
        self, options: Mapping[str, tuple[str, str]], chosen: Callable[[str], object]
    ) -> None:
        """`options` has a title and an explanation for each key."""
        super().__init__()
        self.buttons = {
            key: flat_button(title, explanation, partial(chosen, key))
            for key, (title, explanation) in options.items()
        }
        for each in self.buttons.values():
            each.setCheckable(True)
            each.setAutoExclusive(True)
        self.setLayout(row(*self.buttons.values(), spacing=2))

    def offer(self, keys: Collection[str], current: str) -> None:
        for key, each in self.buttons.items():
            each.setVisible(key in keys)
        self.buttons[current].setChecked(True)


class Elided(QLabel):
    """One line that gives way, with the whole text in its tooltip."""

    def __init__(self, look: Look = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._briefer: tuple[str, ...] = ()

    @property
    def shown_text(self) -> str:
        metrics, width = self.fontMetrics(), self.contentsRect().width()
        texts = self.text(), *self._briefer
        fitting = (text for text in texts if metrics.horizontalAdvance(text) <= width)
        return next(fitting, metrics.elidedText(texts[-1], Qt.TextElideMode.ElideRight, width))

    def setText(self, text: str, *briefer: str) -> None:
        """The `briefer` wordings are tried in turn, before anything is cut."""
        self._briefer = briefer
        super().setText(" ".join(text.split("\n")))

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.sizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(tip(self.text()) if self.sizeHint().width() > self.width() else "")
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), self.shown_text)


class Disclosure(QWidget):
    """A title that opens to show more, which is built when it is first wanted."""

    def __init__(self, title: str, explanation: str, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._title, self._build = title, build
        self._body: QWidget | None = None
        self.toggle = flat_button(title, explanation, lambda: self.set_open(not self.is_open))
        self._layout = column(row(self.toggle, STRETCH), spacing=2)
        self.setLayout(self._layout)
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.toggle.setText(f"{'▾' if is_open else '▸'} {self._title}")
        if is_open and self._body is None:
            self._body = self._build()
            self._layout.addWidget(self._body)
        if self._body is not None:
            self._body.setVisible(is_open)
