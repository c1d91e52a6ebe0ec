"""The list of runs: name, sort, overlay, restore, delete and copy them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QStackedWidget, QTreeWidgetItem

from mlpgui.experiment.naming import run_facts, usual_name
from mlpgui.experiment.run import Run
from mlpgui.gui.kit.clipboard import copy_lines
from mlpgui.gui.kit.menus import pop_up
from mlpgui.gui.kit.text import count
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import STRETCH, column, flat_button, label, placeholder, row
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.runs.tree import NAME, NUMBER, RunItem, RunTree
from mlpgui.gui.state.workbench import Offer, Workbench
from mlpgui.gui.views.plots.colours import overlay_colours


class RunsPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.tree = tree = RunTree()
        self._highlighted: int | None = None
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tree.customContextMenuRequested.connect(self._show_menu)
        tree.itemSelectionChanged.connect(self._follow_choice)
        tree.copy_wanted.connect(self.copy_table)
        tree.itemChanged.connect(self._edited)
        for keys, action in (
            (QKeySequence(QKeySequence.StandardKey.Delete), lambda: self._delete(self._chosen())),
            # A Mac's key for deleting.
            (QKeySequence("Backspace"), lambda: self._delete(self._chosen())),
            (QKeySequence("F2"), lambda: tree.rename(tree.currentItem())),
            (QKeySequence("Return"), lambda: self._restore(tree.runs_under(tree.currentItem()))),
        ):
            QShortcut(keys, tree, action).setContext(Qt.ShortcutContext.WidgetShortcut)
        self.repeat = flat_button(
            "× 5 seeds",
            "Repeat this design with 5 seeds, to see how much of its score is luck.",
            bench.repeat,
        )
        self.copy = flat_button(
            "Copy", "Copy the table of runs, with all their settings.", self.copy_table
        )
        heading = row(label("RUNS", "heading"), STRETCH, self.repeat, self.copy, spacing=0)
        heading.setContentsMargins(12, 6, 6, 0)
        self._pages = QStackedWidget()
        self._pages.addWidget(placeholder("Each run will be listed here with its score."))
        self._pages.addWidget(tree)
        layout = column(heading, self._pages, spacing=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.follow(self._refresh, self.document.runs_changed, self.document.changed, theme.changed)

    def copy_table(self) -> None:
        """The chosen runs if there are several, and otherwise all."""
        chosen, listed = self._chosen(), self.tree.runs_under(self.tree.invisibleRootItem())
        facts = [run_facts(run) for run in (chosen if len(chosen) > 1 else listed)]
        lines = [list(facts[0]), *(list(fact.values()) for fact in facts)] if facts else []
        copy_lines([" ".join(cell.split()) for cell in line] for line in lines)

    def _refresh(self) -> None:
        document, runs = self.document, self.document.runs
        self._pages.setCurrentIndex(int(bool(runs)))
        self.repeat.setEnabled(document.design.problem is not None)
        self.copy.setEnabled(bool(runs))
        self.tree.show_runs(runs, document.run, overlay_colours(runs), document.design.name)
        shown = document.run.id if document.run else None
        if shown != self._highlighted or len(self._chosen()) < 2:
            self._highlighted = shown
            self.tree.highlight(document.run)

    def _chosen(self) -> list[Run]:
        return [item.run for item in self.tree.selectedItems() if isinstance(item, RunItem)]

    def _follow_choice(self) -> None:
        """One highlighted run is the one on screen. A stray click must not end one that trains."""
        if len(chosen := self._chosen()) == 1 and not self.bench.training.active:
            self._restore(chosen)
        elif len(chosen) == 1:
            self.tree.highlight(self.document.run)

    def _edited(self, item: RunItem) -> None:
        """An emptied name goes back to the automatic one."""
        run, typed = item.run, item.text(NAME).strip()
        name, renamed = run.name, run.renamed
        if typed != self.tree.name_of(run):
            name, renamed = typed or usual_name(run), bool(typed)
        ticked, item.shown = item.checkState(NUMBER) == Qt.CheckState.Checked, None
        self.document.update_run(run.id, name=name, renamed=renamed, overlaid=ticked)
        self._refresh()

    def _restore(self, runs: Sequence[Run]) -> None:
        if runs:
            self.document.restore_run(runs[0])

    def _delete(self, chosen: Sequence[Run]) -> None:
        if not chosen:
            return
        runs = self.bench.training.delete(chosen)

        def bring_back() -> None:
            self.document.add_run(*(run for run in runs if self.document.find_run(run.id) is None))
            self.bench.training.score_what_lacks_a_score()

        self.bench.tell(
            f"Deleted {count(len(runs), 'run', 'runs')}.", Offer("Bring back", bring_back)
        )

    def _show_menu(self, position: QPoint) -> None:
        fill = partial(self._fill_menu, self.tree.itemAt(position))
        pop_up(self, self.tree.viewport().mapToGlobal(position), fill)

    def _fill_menu(self, item: QTreeWidgetItem | None, menu: QMenu) -> None:
        runs = self._chosen() if item and item.isSelected() else self.tree.runs_under(item)
        if isinstance(item, RunItem):
            menu.addAction("Restore", partial(self._restore, [item.run]))
            menu.addAction("Rename", partial(self.tree.rename, item))
        if runs:
            title = "Delete" if len(runs) == 1 else f"Delete {len(runs):,} runs"
            menu.addAction(title, partial(self._delete, runs))
        menu.addAction("Copy the table", self.copy_table)
