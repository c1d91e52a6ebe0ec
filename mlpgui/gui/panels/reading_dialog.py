"""The form that says how a file is read: for an open file, and for one that was refused."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QDialog, QLineEdit, QWidget

from mlpgui.data.reading.options import SEPARATOR_NAMES, USUAL_MISSING, Reading, ReadOptions
from mlpgui.data.reading.reader import WORKBOOK_SIGNATURES
from mlpgui.errors import UserError
from mlpgui.gui.kit.fields import Field, Form
from mlpgui.gui.kit.widgets import STRETCH, Choice, button, column, label, row, say, set_look
from mlpgui.gui.state.workbench import Offer, Workbench

Attempt = Callable[[ReadOptions, Callable[[], object], Callable[[str], object]], object]
"""Starts reading with these options, and later calls back with success or with the reason."""

_DETECT = ReadOptions()
SUGGESTING = "reading suggestions"
ENCODINGS = (
    *("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "cp950", "gb18030", "mac-roman"),
)
TITLES = {
    "sheet": ("Sheet", "The sheet of the workbook that holds the table."),
    "encoding": ("Encoding", "Change it if letters look wrong. You can type any other name."),
    "separator": ("Separator", "What stands between the columns. You can type any character."),
    "decimal": ("Decimal mark", "Settles numbers that read both ways, such as 1,250."),
    "header": ("First row", "Whether a row above the data names the columns."),
    "date_order": ("Date order", "Settles dates that read both ways, such as 01/02/2024."),
}
FIXED: dict[str, dict[Any, str]] = {
    "decimal": {".": "Point: 1.5", ",": "Comma: 1,5"},
    "header": {True: "Names the columns", False: "Is data"},
    "date_order": {"dmy": "Day first", "mdy": "Month first"},
}
FIELDS = {
    "text": ("encoding", "separator", "decimal", "header", "date_order"),
    "workbook": ("sheet", "header", "date_order"),
    "arff": ("encoding",),
    "parquet": (),
}


def read_or_offer_options(
    bench: Workbench, parent: QWidget, path: Path, key: str, attempt: Attempt
) -> None:
    """If the file is refused, say why and offer to read it another way. `key` names the task."""

    def ask(reason: str) -> None:
        ReadingDialog(bench, parent, path, key, attempt).ask(reason)

    def refuse(reason: str) -> None:
        offers = [Offer("Reading options…", partial(ask, reason))] if _signature(path) else []
        if reason:
            bench.warn(reason, *offers)

    attempt(_DETECT, lambda: None, refuse)


def _signature(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(4)
    except OSError:
        return b""


def _likely_format(path: Path) -> str:
    if _signature(path) in WORKBOOK_SIGNATURES:
        return "workbook"
    if _signature(path) == b"PAR1":
        return "parquet"
    return "arff" if ".arff" in path.name.lower() else "text"


def _suggested(path: Path, kind: str) -> tuple[str, dict[str, str]]:
    """A workbook's sheets, or the first doubtful line of a text under each encoding that fits."""
    if kind == "workbook":
        from python_calamine import CalamineError, CalamineWorkbook

        with suppress(CalamineError, OSError), path.open("rb") as file:
            return "sheet", {
                name: name for name in CalamineWorkbook.from_filelike(file).sheet_names
            }
        return "sheet", {}
    start, titles = b"", {name: name for name in ENCODINGS}
    opener = gzip.open if _signature(path).startswith(b"\x1f\x8b") else open
    with suppress(OSError, EOFError, zlib.error), opener(path, "rb") as stream:
        start = stream.read(1 << 20)
    line = next((line for line in start.splitlines() if not line.isascii()), b"")
    if b"\0" in line or line.decode(errors="ignore").encode() == line:
        return "encoding", titles
    likely = {}
    for name in ENCODINGS[2:]:
        with suppress(UnicodeError):
            text = " ".join(line.decode(name).split())
            first = next((at for at, letter in enumerate(text) if not letter.isascii()), 0)
            likely[name] = f"{name}:  {text[max(first - 15, 0) :][:45]}"
    return "encoding", likely | {name: name for name in ENCODINGS if name not in likely}


class ReadingDialog(QDialog):
    """It stays open until a reading succeeds, and closing it gives up the one under way."""

    def __init__(
        self,
        bench: Workbench,
        parent: QWidget,
        path: Path,
        key: str,
        attempt: Attempt,
        options: ReadOptions = _DETECT,
        reading: Reading | None = None,
    ) -> None:
        super().__init__(parent)
        self._bench, self._key, self._attempt = bench, key, attempt
        self._options = options
        kind = reading.format if reading else _likely_format(path)
        self._is_reading = False
        self._data = bench.document.design.data
        self.setWindowTitle(f"How to read {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._suggestions: dict[str, Mapping[str, str]] = {
            "sheet": {name: name for name in (reading.sheets if reading else ())},
            "encoding": {name: name for name in ENCODINGS},
            "separator": SEPARATOR_NAMES,
        }
        form = Form()
        form.grid.setHorizontalSpacing(14)
        self._boxes = {name: self._add_box(form, name) for name in FIELDS[kind]}
        self.missing = QLineEdit(_joined(options.added))
        self.kept = QLineEdit(_joined(options.kept))
        usual = "?" if kind == "arff" else f"An empty cell, {' '.join(USUAL_MISSING)}"
        explanation = (
            f"Further marks of a missing value, with spaces between. Put quotes around one that "
            f"has a space in it. Missing already: {usual}"
        )
        Field(form, "Also missing", explanation, self.missing)
        Field(form, "Not missing", "Marks to keep as values, such as NA or -999.", self.kept)
        self.problem = label("", "error", wrap=True)
        self.confirm = button(
            "Read again", "Read the file with these options.", self._read, "primary"
        )
        self.confirm.setDefault(True)
        cancel = button("Cancel", "Leave everything as it is.", self.reject)
        self.setLayout(
            column(
                form,
                self.problem,
                STRETCH,
                row(STRETCH, cancel, self.confirm),
                margin=16,
                spacing=8,
            )
        )
        self.problem.hide()
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 68)
        bench.document.changed.connect(self._close_if_overtaken)
        self._find_suggestions = partial(_suggested, path, kind)

    def _suggest(self, found: tuple[str, dict[str, str]]) -> None:
        name, known = found
        box, value = self._boxes[name], self._value(name)
        self._suggestions[name] = known
        with QSignalBlocker(box):
            box.clear()
            _fill(box, known, value)

    def ask(self, reason: str = "") -> None:
        for other in self.parent().findChildren(ReadingDialog):  # type: ignore[union-attr]
            if other.isVisible():
                other.reject()
        self.show()
        if self._boxes:
            self._bench.tasks.start(
                SUGGESTING, "", lambda _: self._find_suggestions(), self._suggest
            )
        self._explain(reason)

    def _refuse(self, reason: str) -> None:
        self._is_reading = False
        self._explain(reason)

    def _explain(self, reason: str) -> None:
        set_look(self.problem, "error")
        say(self.problem, reason[:600])
        self.adjustSize()

    def done(self, result: int) -> None:
        self._bench.tasks.drop(SUGGESTING)
        self._give_up()
        super().done(result)

    def _add_box(self, form: Form, name: str) -> QComboBox:
        title, explanation = TITLES[name]
        value = getattr(self._options, name)
        box: QComboBox
        if name in FIXED:
            box = Choice(title, explanation, lambda _: None)
            box.offer({None: "Detect"} | FIXED[name], value)
        else:
            box = QComboBox(editable=True)
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            box.setMaxVisibleItems(len(ENCODINGS) + 1)
            box.setCompleter(None)  # type: ignore[arg-type]
            _fill(box, self._suggestions[name], value)
            if name != "encoding":
                box.editTextChanged.connect(self._detect_the_rest)
        Field(form, title, explanation, box)
        return box

    def _detect_the_rest(self) -> None:
        """What was found in other columns, or on another sheet, says nothing of these."""
        for name, box in self._boxes.items():
            if isinstance(box, Choice) and box.value == getattr(self._options, name):
                box.setCurrentIndex(0)

    def _value(self, name: str) -> Any:
        box = self._boxes[name]
        if isinstance(box, Choice):
            return box.value
        text = box.currentText()
        known = {title: value for value, title in self._suggestions[name].items()}
        return known.get(text) or (None if text in ("", "Detect") else text.strip() or text)

    def _read(self) -> None:
        changes = {name: self._value(name) for name in self._boxes}
        if (added := _split(self.missing.text())) != tuple(filter(None, self._options.added)):
            changes["missing"] = (*USUAL_MISSING, *added)
        changes["kept"] = _split(self.kept.text())
        try:
            options = replace(self._options, **changes)
        except UserError as error:
            self._explain(str(error))
            return
        self._give_up()
        self._attempt(options, self.accept, self._refuse)
        self._is_reading = True
        set_look(self.problem, "muted")
        say(self.problem, "Reading…")

    def _give_up(self) -> None:
        if self._is_reading:
            self._is_reading = False
            self._bench.data.withdraw(self._key)
            self._bench.tasks.drop(self._key)

    def _close_if_overtaken(self) -> None:
        data = self._bench.document.design.data
        if (data and data.reading) is not (self._data and self._data.reading):
            self.reject()


def _fill(box: QComboBox, known: Mapping[str, str], value: str) -> None:
    box.addItems(["Detect", *known.values()])
    box.setCurrentIndex(list(known).index(value) + 1 if value in known else 0)
    box.setEditText(known.get(value, value) or "Detect")


def _split(text: str) -> tuple[str, ...]:
    return tuple(filter(None, next(csv.reader([text.replace("\n", " ")], delimiter=" "))))


def _joined(markers: tuple[str, ...]) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=" ", lineterminator="").writerow(filter(None, markers))
    return line.getvalue()
