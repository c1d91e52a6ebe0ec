"""The runs as a tree: under their tables unless all are of the open one, and under their sweeps."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QHelpEvent,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPixmap,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QTreeWidget,
    QTreeWidgetItem,
)

from mlpgui.experiment.naming import run_facts, score_text, score_title, short_names, sweep_name
from mlpgui.experiment.run import Run
from mlpgui.experiment.sweep import Sweep
from mlpgui.gui.kit.text import count, fitted_name, tip
from mlpgui.gui.kit.theme import theme

NUMBER, NAME, SCORE = range(3)
RUN_FLAGS = (
    Qt.ItemFlag.ItemIsEnabled
    | Qt.ItemFlag.ItemIsSelectable
    | Qt.ItemFlag.ItemIsEditable
    | Qt.ItemFlag.ItemIsUserCheckable
)
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
INDENT, SWATCH, PADDING = 10, 8, 8
Groups = tuple[str | Sweep, ...]
"""What a run is listed under: a table's name, a sweep, both or neither."""


class RunItem(QTreeWidgetItem):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
        self.shown: object = None
        self.setFlags(RUN_FLAGS)
        self.setTextAlignment(SCORE, RIGHT)


class _Names(QStyledItemDelegate):
    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        style: Any = option
        room = style.rect.width() - PADDING - (0 if style.icon.isNull() else SWATCH + 6)
        style.text = fitted_name(style.text, style.fontMetrics, room)


class RunTree(QTreeWidget):
    copy_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setUniformRowHeights(True)
        self.setIndentation(INDENT)
        self.setAccessibleName("Runs")
        self.setHeaderLabels(["#", "Run", "Score"])
        self.headerItem().setToolTip(
            NUMBER, tip("Tick a run to draw its loss beside the current one.")
        )
        self.headerItem().setToolTip(SCORE, tip("A star marks a score on the training rows."))
        self.headerItem().setTextAlignment(SCORE, RIGHT)
        self.setItemDelegateForColumn(NAME, _Names(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.setSectionsClickable(True)
        header.setSectionsMovable(False)
        header.sectionClicked.connect(self._sort_by)
        self.items_by_id: dict[int, RunItem] = {}
        self._runs: Sequence[Run] = ()
        self._names: Mapping[int, str] = {}
        self._sorting, self._has_headings = (NUMBER, False), False
        self._measures: dict[str, set[str]] = {}
        """The titles of each table's scores. A heading names them, unless they are several."""
        self._paths: list[tuple[Groups, int]] = []
        self._groups: dict[Groups, QTreeWidgetItem] = {}

    def show_runs(
        self, runs: Sequence[Run], shown: Run | None, colours: Mapping[int, QColor], table: str
    ) -> None:
        """`colours` has those of the ticked runs' curves, and `table` is the name of the open one."""
        self._has_headings = any(run.design.name != table for run in runs)
        if runs != self._runs:
            self._runs, self._names = runs, short_names(runs)
        self._measures = defaultdict(set)
        for run in (run for run in runs if run.evaluation):
            self._measures[run.design.name].add(score_title(run))
        titles = set().union(*self._measures.values())
        self.headerItem().setText(SCORE, titles.pop() if len(titles) == 1 else "Score")
        earlier = self.items_by_id
        self.items_by_id = {run.id: earlier.get(run.id) or RunItem(run) for run in runs}
        with QSignalBlocker(self):
            for number, run in enumerate(runs, 1):
                self._fill(self.items_by_id[run.id], run, number, run is shown, colours.get(run.id))
            self._arrange()

    def name_of(self, run: Run) -> str:
        return self._names[run.id]

    def highlight(self, run: Run | None) -> None:
        item = self.items_by_id.get(run.id) if run else None
        if self.selectedItems() == ([item] if item else []):
            return
        with QSignalBlocker(self):
            self.clearSelection()
            if item:
                self.setCurrentItem(item)

    def runs_under(self, item: QTreeWidgetItem | None) -> list[Run]:
        if isinstance(item, RunItem):
            return [item.run]
        children = (item.child(at) for at in range(item.childCount())) if item else ()
        return [run for child in children for run in self.runs_under(child)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Only a left click on a run's name or score chooses it, so that ticking brings up nothing."""
        place = event.position().toPoint()
        item = self.itemAt(place)
        if item is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if not isinstance(item, RunItem):
            item.setExpanded(not item.isExpanded())
        elif self.columnAt(place.x()) == NUMBER:
            item.setCheckState(NUMBER, _tick(not item.run.overlaid))
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if isinstance(item := self.itemAt(place), RunItem) and self.columnAt(place.x()) != NUMBER:
            self.rename(item)
        else:
            self.mousePressEvent(event)

    def rename(self, item: QTreeWidgetItem | None) -> None:
        if isinstance(item, RunItem) and self.state() != QAbstractItemView.State.EditingState:
            self.editItem(item, NAME)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            item = self.itemAt(event.pos())
            facts = run_facts(item.run).items() if isinstance(item, RunItem) else ()
            words = "\n".join(f"{name}: {value}" for name, value in facts if value)
            QToolTip.showText(event.globalPos(), tip(words) if words else "", self)
            return True
        return super().viewportEvent(event)

    def _fill(
        self, item: RunItem, run: Run, number: int, on_screen: bool, colour: QColor | None
    ) -> None:
        item.run, name = run, self._names[run.id]
        score = score_text(run, named=len(self._measures[run.design.name]) > 1)
        state = number, name, score, run.overlaid, on_screen, colour, theme.colours
        if state == item.shown:
            return
        item.shown, font = state, self.font()
        font.setBold(on_screen)
        item.setText(NUMBER, f"{number}.")
        item.setForeground(NUMBER, QColor(theme.colours.muted))
        item.setCheckState(NUMBER, _tick(run.overlaid))
        item.setIcon(NAME, _swatch(colour) if colour else QIcon())
        for at, text in ((NAME, name), (SCORE, score)):
            item.setText(at, text)
            item.setFont(at, font)

    def _sort_by(self, section: int) -> None:
        self._sorting = section, self._sorting == (section, False)
        with QSignalBlocker(self):
            self._arrange()

    def _arrange(self) -> None:
        paths = self._sorted_paths()
        if paths[: len(self._paths)] != self._paths:
            self._rebuild(paths)
        else:
            self._place(paths[len(self._paths) :])
        self._paths = paths
        for path, group in self._groups.items():
            if isinstance(title := path[-1], str):
                measures = ", ".join(sorted(self._measures[title]))
                group.setText(NUMBER, f"{title}: {measures}" if measures else title)
            else:
                group.setText(
                    NUMBER, f"{sweep_name(title)} ({count(group.childCount(), 'run', 'runs')})"
                )
        depth, bold = max((len(path) for path, _ in paths), default=0), self.font()
        # A table's heading needs no arrow, and the names need the room.
        self.setRootIsDecorated(any(isinstance(path[0], Sweep) for path in self._groups))
        indents = INDENT * (depth + 1 if self.rootIsDecorated() else depth)
        metrics = self.fontMetrics()
        self.header().resizeSection(
            NUMBER, indents + 32 + metrics.horizontalAdvance(f"{len(paths)}.")
        )
        bold.setBold(True)
        scores = {item.text(SCORE) for item in self.items_by_id.values()}
        widest = max(map(QFontMetrics(bold).horizontalAdvance, scores), default=0)
        heading = metrics.horizontalAdvance(self.headerItem().text(SCORE))
        self.header().resizeSection(SCORE, max(widest, heading) + 11)

    def _sorted_paths(self) -> list[tuple[Groups, int]]:
        """Each run's groups, and its id. By number, the table of the latest run comes last."""
        by, reverse = self._sorting
        latest = {run.design.name: number for number, run in enumerate(self._runs)}

        def key(numbered: tuple[int, Run]) -> Any:
            number, run = numbered
            error = run.evaluation.score.error if run.evaluation else math.inf
            return ((latest[run.design.name], number), self._names[run.id].casefold(), error)[by]

        def groups(run: Run) -> Groups:
            table = (run.design.name,) if self._has_headings else ()
            return (*table, run.place.sweep) if run.place else table

        ordered = sorted(enumerate(self._runs), key=key, reverse=reverse)
        return [(groups(run), run.id) for _, run in ordered]

    def _rebuild(self, paths: list[tuple[Groups, int]]) -> None:
        for field in self.viewport().findChildren(QLineEdit):
            if not field.isHidden():
                # Qt would try to commit a name to a row that it has already taken out.
                self.closeEditor(field, QStyledItemDelegate.EndEditHint.NoHint)
        chosen, current = self.selectedItems(), self.currentItem()
        opened = {path: group.isExpanded() for path, group in self._groups.items()}
        for holder in (*reversed(self._groups.values()), self.invisibleRootItem()):
            holder.takeChildren()
        self._groups = {}
        self._place(paths)
        for path in opened.keys() & self._groups.keys():
            self._groups[path].setExpanded(opened[path])
        if current in chosen and current.treeWidget():
            self.setCurrentItem(current)
        for item in chosen:
            item.setSelected(True)

    def _place(self, paths: list[tuple[Groups, int]]) -> None:
        for path, run_id in paths:
            self._group(path).addChild(self.items_by_id[run_id])

    def _group(self, path: Groups) -> QTreeWidgetItem:
        """A table starts open, and a sweep closed."""
        if not path:
            return self.invisibleRootItem()
        if path not in self._groups:
            self._groups[path] = group = QTreeWidgetItem(self._group(path[:-1]))
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
            group.setFirstColumnSpanned(True)
            group.setExpanded(isinstance(path[-1], str))
            font = self.font()
            font.setBold(isinstance(path[-1], str))
            group.setFont(NUMBER, font)
        return self._groups[path]


def _tick(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked


def _swatch(colour: QColor) -> QIcon:
    square = QPixmap(SWATCH, SWATCH)
    square.fill(colour)
    return QIcon(square)
