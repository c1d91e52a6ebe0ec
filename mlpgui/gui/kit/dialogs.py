"""File dialogs that remember their folder, and ask before anything is replaced."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from mlpgui.data.reading.reader import SUFFIXES
from mlpgui.export import overwriting

Button = QMessageBox.StandardButton


def data_filter(*more: str) -> str:
    patterns = " ".join(f"*{suffix}" for suffix in (*SUFFIXES, *more))
    return f"Supported files ({patterns});;All files (*)"


def choose_file(parent: QWidget, title: str, filters: str) -> Path | None:
    dialog = _dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _answer(dialog)


def choose_destination(
    parent: QWidget,
    title: str,
    stem: str,
    kinds: Mapping[str, str],
    also: Iterable[str] = (),
    objection: Callable[[Path], str] = overwriting.objection,
) -> Path | None:
    """A path that may be written as it is: its suffix is one of `kinds`, or of `also`.

    `kinds` maps suffixes, such as `.png`, to their titles, and the first is the default.
    `objection` says what replacing a file would lose, where that is more than an earlier version.
    """
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    known, chosen = {*kinds, *also}, next(iter(filters))
    name = stem + filters[chosen] if len(kinds) == 1 else stem
    while True:
        dialog = _dialog(parent, title, ";;".join(filters))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # The dialog takes the `.3` of `rate 0.3` for a suffix, and would ask about the wrong file.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.selectNameFilter(chosen)
        dialog.selectFile(name)
        if (path := _answer(dialog)) is None:
            return None
        name = path.name
        chosen = dialog.selectedNameFilter() if dialog.selectedNameFilter() in filters else chosen
        if path.suffix.lower() not in known:
            path = path.with_name(name.rstrip(".") + filters[chosen])
        if not os.path.lexists(path) or _may_replace(parent, title, path, objection(path)):
            return path


def ask(
    parent: QWidget,
    title: str,
    text: str,
    buttons: Button,
    default: Button,
    labels: Mapping[Button, str] | None = None,
) -> Button:
    """The button that was pressed. The text stays text, whatever a file is called."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    for button, label in (labels or {}).items():
        box.button(button).setText(label)
    answer = Button(box.exec())
    # Not when it has finished: Windows may then delete it before `exec` returns, with its answer.
    box.deleteLater()
    return answer


def _may_replace(parent: QWidget, title: str, path: Path, objection: str) -> bool:
    text = f"{objection or f'{path.name} already exists.'} Replace it?"
    return ask(parent, title, text, Button.Yes | Button.No, Button.No) == Button.Yes


def _dialog(parent: QWidget, title: str, filters: str) -> QFileDialog:
    return QFileDialog(parent, title, str(QSettings().value("folder", "")), filters)


def _answer(dialog: QFileDialog) -> Path | None:
    accepted = dialog.exec()
    dialog.deleteLater()
    if not accepted:
        return None
    path = Path(dialog.selectedFiles()[0])
    QSettings().setValue("folder", str(path.parent))
    return path
