"""A field for a formula or a condition, which completes names and points at a mistake."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QColor, QInputMethodEvent, QKeyEvent, QTextCharFormat
from PySide6.QtWidgets import QApplication, QCompleter, QLabel, QLineEdit

from mlpgui.data.formulas import FormulaError, quoted
from mlpgui.data.formulas.functions import FUNCTIONS
from mlpgui.data.formulas.tokens import unfinished_name
from mlpgui.errors import UserError
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import (
    set_look,
)


class FormulaLine(QLineEdit):
    """Completes the name that ends at the cursor."""

    def __init__(self) -> None:
        super().__init__()
        self.words: dict[str, str] = {}
        """What to write for each name."""
        self._offered = QStringListModel(self)
        self.completions = QCompleter(self._offered, self)
        self.completions.setWidget(self)
        self.completions.activated[str].connect(self._complete)  # type: ignore[index]
        self.textEdited.connect(self._offer)

    @property
    def is_offering(self) -> bool:
        popup = self.completions.popup()
        return popup is not None and popup.isVisible()

    def offer_names(self, columns: Iterable[str]) -> None:
        names = {name: quoted(name) for name in columns}
        self.words = names | {f"{name}(": f"{name}(" for name in FUNCTIONS}

    def check(self, words: QLabel, usual: str, preview: Callable[[str], str]) -> bool:
        """Say in `words` what `preview` makes of the text or refuses it for, or else the `usual`."""
        text, said, mistake, ready = self.text(), usual, (0, 0), False
        try:
            if text.strip():
                said, ready = preview(text), True
        except UserError as error:
            said = str(error)
            mistake = (error.start, error.end) if isinstance(error, FormulaError) else mistake
        words.setText(said)
        set_look(words, "error" if text.strip() and not ready else "muted")
        self._underline(*mistake)
        return ready

    def _underline(self, start: int, end: int) -> None:
        """A line edit has no formats of its own, but takes those of an input method."""
        wavy = QTextCharFormat()
        wavy.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        wavy.setUnderlineColor(theme.colours.error)
        wavy.setForeground(QColor(theme.colours.error))
        start, end = (_qt_length(self.text()[:place]) for place in (start, end))
        kind = QInputMethodEvent.AttributeType.TextFormat
        mark = QInputMethodEvent.Attribute(kind, start - self.cursorPosition(), end - start, wavy)
        QApplication.sendEvent(self, QInputMethodEvent("", [mark] if end > start else []))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completions.popup()
        takes = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
        if popup and self.is_offering and takes:
            popup.hide()
            self._complete(popup.currentIndex().data())
        elif self.is_offering and event.key() == Qt.Key.Key_Escape:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _before_cursor(self) -> str:
        head = self.text().encode("utf-16-le")[: 2 * self.cursorPosition()]
        return head.decode("utf-16-le", "ignore")

    def _offer(self) -> None:
        begun, popup = unfinished_name(self._before_cursor()), self.completions.popup()
        wanted = begun.removeprefix("`").lower()
        found = [word for name, word in self.words.items() if name.lower().startswith(wanted)]
        if popup and begun and found and begun not in found:
            self._offered.setStringList(found[:50])
            self.completions.complete()
            popup.setCurrentIndex(self.completions.completionModel().index(0, 0))
        elif popup:
            popup.hide()

    def _complete(self, word: str) -> None:
        length = _qt_length(unfinished_name(self._before_cursor()))
        self.setSelection(self.cursorPosition() - length, length)
        self.insert(word)


def _qt_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
