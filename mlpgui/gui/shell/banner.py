"""The strip that carries a message without blocking anything."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from mlpgui.gui.kit.text import shortened
from mlpgui.gui.kit.widgets import button, flat_button, label, row, set_look
from mlpgui.gui.shell.halves import Halves
from mlpgui.gui.state.workbench import Message, Offer

LONGEST_MESSAGE = 900
INSET = 8


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers = row()
        close = flat_button("✕", "Close this message", self.hide)
        close.setAccessibleName("Close this message")
        layout = row(self.text, self._offers, close)
        layout.setContentsMargins(12, 6, 6, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("banner")
        self.message: Message | None = None
        self.hide()

    def announce(self, message: Message | None) -> None:
        while item := self._offers.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.message = message
        self.setVisible(message is not None)
        if message is None:
            return
        set_look(self, "alarm" if message.is_error else "notice")
        self.text.setText(shortened(message.text, LONGEST_MESSAGE))
        self.setAccessibleName(self.text.text())
        for offer in message.offers:
            self._offers.addWidget(button(offer.text, offer.text, partial(self._take, offer)))

    def _take(self, offer: Offer) -> None:
        self.announce(None)
        offer.action()


class Banners(QObject):
    """Floats banners at the foot of the middle or the welcome page. Only the pane there gives way."""

    def __init__(
        self, window: QWidget, banners: Sequence[Banner], halves: Halves, welcome: QWidget
    ) -> None:
        super().__init__(window)
        self._window, self._banners = window, banners
        self._halves, self._welcome = halves, welcome
        for banner in banners:
            banner.setParent(window)
        for widget in (*banners, halves, halves.lower_tabs, welcome):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = QEvent.Type
        moved = event.type() in (kind.Resize, kind.Move) and not isinstance(watched, Banner)
        if moved or event.type() in (kind.Show, kind.Hide, kind.LayoutRequest):
            self._place()
        return False

    def _place(self) -> None:
        halves = self._halves
        place, foot = (halves, halves.foot) if halves.isVisible() else (self._welcome, 0)
        if not place.isVisible():
            return
        corner = place.mapTo(self._window, QPoint(INSET, place.height() - foot))
        width, bottom = place.width() - 2 * INSET, corner.y()
        for banner in self._banners:
            if not banner.isHidden():
                height = banner.heightForWidth(width)
                bottom -= height + INSET
                banner.setGeometry(corner.x(), bottom, width, height)
                banner.raise_()
        halves.keep_clear(corner.y() - bottom)
