"""The lines of a form, each of which explains a bad value right under itself."""

from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QLineEdit, QWidget

from mlpgui.errors import UserError
from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.widgets import describe, label, say, set_look

Keys = QKeySequence.StandardKey


class Form(QWidget):
    """Titles on the left and controls on the right, with room for a message under each."""

    def __init__(self) -> None:
        super().__init__()
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(4)
        self.grid.setColumnStretch(1, 1)

    def place(self, title: QLabel, control: QWidget, message: QLabel) -> None:
        at = self.grid.rowCount()
        if isinstance(control, QCheckBox):
            self.grid.addWidget(control, at, 0, 1, 2)
        else:
            self.grid.addWidget(title, at, 0)
            self.grid.addWidget(control, at, 1)
        self.grid.addWidget(message, at + 1, 0, 1, 2)


class FormAcross(Form):
    """Fields side by side under their titles, where height is scarce."""

    def place(self, title: QLabel, control: QWidget, message: QLabel) -> None:
        at = self.grid.count() // 3
        self.grid.addWidget(title, 0, at)
        self.grid.addWidget(control, 1, at)
        self.grid.addWidget(message, 2 + at, 0, 1, -1)
        self.grid.setColumnStretch(at, 1)


class Field:
    """One line of a form."""

    def __init__(self, form: Form, title: str, explanation: str, control: QWidget) -> None:
        self.control, self.message = control, label("", "error", wrap=True)
        self.title = label("" if isinstance(control, QCheckBox) else title)
        self.title.setBuddy(control)
        self.title.setToolTip(tip(explanation))
        describe(control, title, explanation)
        form.place(self.title, control, self.message)
        self.message.hide()

    def show(self, visible: bool, problem: str = "") -> None:
        self.control.setVisible(visible)
        if self.title.text():
            self.title.setVisible(visible)
        set_look(self.control, "error" if problem else "")
        say(self.message, problem if visible else "")


class _Line(QLineEdit):
    """Once its text has been taken, Undo and Redo are the window's and no longer its own."""

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and not self.isModified()
            and self.property("look") != "error"
            and any(map(event.matches, (Keys.Undo, Keys.Redo)))
        ):
            return False
        return super().event(event)


class TypedField(Field):
    """Text that `accept` takes or refuses with a `UserError`.

    Refused text stays, and its message is put in `errors`, which block Start.
    """

    def __init__(
        self,
        form: Form,
        errors: dict[str, str],
        title: str,
        explanation: str,
        accept: Callable[[str], object],
        *,
        each_key: bool = False,
    ) -> None:
        self.line = _Line()
        super().__init__(form, title, explanation, self.line)
        self._errors, self._accept, self._name = errors, accept, title
        self._value: str | None = None
        self._problem = ""
        self._accepting = False
        (self.line.textEdited if each_key else self.line.editingFinished).connect(
            lambda *_: self._commit()
        )

    def show_value(self, text: str, visible: bool = True, problem: str = "") -> None:
        if text != self._value or not visible:
            # A setting has a field in two places, and the hidden one must not clear the other's error.
            if visible or not self.line.isHidden():
                self._errors.pop(self._name, None)
            self._value = text
            if not self._accepting:
                self.line.setText(text)
                self.line.setCursorPosition(0)
        self._problem = problem
        self.show(visible, self._errors.get(self._name, problem))

    def _commit(self) -> None:
        if not self.line.isModified():
            return
        self.line.setModified(False)
        self._errors.pop(self._name, None)
        self._accepting = True
        try:
            self._accept(self.line.text())
        except UserError as error:
            self._errors[self._name] = str(error)
        finally:
            self._accepting = False
        self.show(True, self._errors.get(self._name, self._problem))
