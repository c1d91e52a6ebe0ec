"""The Export dialog: every format, with what it is for."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from mlpgui.export.formats import FORMATS, Format, export, format_of, objection_to_export
from mlpgui.gui.kit.dialogs import choose_destination
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import STRETCH, button, column, describe, holding, label, row, say
from mlpgui.gui.state.tasks import writing
from mlpgui.gui.state.workbench import Offer, Workbench

READABLE_WEIGHTS = 500


class ExportDialog(QDialog):
    def __init__(self, bench: Workbench, parent: QWidget) -> None:
        super().__init__(parent)
        self._bench = bench
        self.setWindowTitle("Export the network")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.formats = self._list_formats()
        self.problem = label("", "error", wrap=True)
        self.remark = label("", "muted", wrap=True)
        self.code = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.code.setTabChangesFocus(True)
        describe(self.code, "Loading code")
        copy = button("Copy", "Copy this code.", lambda: _copy(self.code.toPlainText()))
        title = label("This code loads the file and predicts from raw rows.", "muted")
        self._code_part = holding(column(row(title, STRETCH, copy), self.code))
        cancel = button("Cancel", "Close without exporting.", self.reject)
        self.confirm = button("Export…", "Choose where to save the file.", self._export, "primary")
        self.confirm.setDefault(True)
        promise = "Every format includes the encoding and scaling, and none holds your rows."
        self.setLayout(
            column(
                label(promise, "muted"),
                self.formats,
                self._code_part,
                self.problem,
                self.remark,
                row(STRETCH, cancel, self.confirm),
                margin=16,
                spacing=10,
            )
        )
        self.formats.currentItemChanged.connect(self._refresh)
        self.formats.itemDoubleClicked.connect(self.confirm.click)
        self._refresh()

    @property
    def chosen(self) -> Format:
        return FORMATS[max(0, self.formats.currentIndex().row())]

    def _list_formats(self) -> QTreeWidget:
        formats = QTreeWidget(columnCount=3)
        formats.setRootIsDecorated(False)
        formats.setHeaderHidden(True)
        describe(formats, "Format", "The kind of file to write.")
        formats.setAllColumnsShowFocus(True)
        formats.setStyleSheet("QTreeView::item { padding: 6px 8px; }")
        model, strong = self._bench.document.model, self.font()
        strong.setBold(True)
        for kind in FORMATS:
            fits = model is None or kind.obstacle(model) is None
            why_not = "It needs torch." if kind.absence else "This network is too large for it."
            purpose = kind.purpose if fits else why_not
            item = QTreeWidgetItem(formats, [kind.title, kind.suffix, purpose])
            item.setFont(0, strong)
            for at in (1,) if fits else (0, 1, 2):
                item.setForeground(at, QColor(theme.colours.muted))
        formats.setCurrentIndex(formats.model().index(0, 0))
        formats.ensurePolished()
        for at in range(3):
            formats.resizeColumnToContents(at)
        formats.setMinimumWidth(sum(map(formats.sizeHintForColumn, range(3))) + 8)
        formats.setFixedHeight(formats.sizeHintForRow(0) * len(FORMATS) + 4)
        return formats

    def _refresh(self) -> None:
        model = self._bench.document.model
        obstacle = self.chosen.obstacle(model) if model else "There is no network to export."
        code = self.chosen.code_for(model) if model and not obstacle else ""
        self.code.setPlainText(code)
        self._code_part.setVisible(bool(code))
        self.confirm.setEnabled(not obstacle)
        say(self.problem, obstacle or "")
        weights = model.network.weight_count if model and not obstacle else 0
        is_long = self.chosen.suffix in (".txt", ".tex") and weights > READABLE_WEIGHTS
        words = (
            f"With {weights:,} weights the equation runs to many pages. "
            "For a short one, train with fewer units, or with the Fitting preset."
        )
        say(self.remark, words if is_long else "")
        self.adjustSize()

    def _export(self) -> None:
        bench, kind = self._bench, self.chosen
        stem = Path(bench.document.design.name).stem.removesuffix("-model") + "-model"
        kinds, also = {kind.suffix: kind.title}, (each.suffix for each in FORMATS)
        objection = partial(objection_to_export, sources=bench.document.data_files)
        path = choose_destination(self, "Export", stem, kinds, also, objection)
        if path is None or (model := bench.document.model_to_save) is None:
            return
        code = format_of(path).code_for(model)
        offers = [Offer("Copy the loading code", partial(_copy, code))] if code else []
        words = f"Exported the network to {path}."
        epoch = bench.document.rewound
        if epoch is None and bench.training.active and (snapshot := bench.document.snapshot):
            epoch = snapshot.state.epoch
        if epoch is not None:
            words += f" It has the weights of epoch {epoch:,}."
        bench.tasks.start(
            writing(path),
            f"Exporting {path.name}",
            partial(export, model, path, force=True),
            lambda _: bench.tell(words, *offers),
        )
        self.accept()


def _copy(text: str) -> None:
    QGuiApplication.clipboard().setText(text)
