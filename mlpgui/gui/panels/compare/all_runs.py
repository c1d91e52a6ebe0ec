"""The All runs page: every run in one table, and whether one is better than another."""

from collections.abc import Callable
from functools import partial

from mlpgui.errors import Progress
from mlpgui.evaluation.measures import measures_for
from mlpgui.experiment.comparing.run_table import RunTable, run_table
from mlpgui.experiment.comparing.verdicts import Entry
from mlpgui.gui.kit.widgets import Elided, column, holding, label, placeholder, row
from mlpgui.gui.panels.compare.page import ResultsPage, copy_button
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.tables.listing import Listing


class AllRunsPage(ResultsPage):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "run-table")
        self.table: RunTable | None = None
        self._entries: dict[int, Entry] = {}
        self.listing = Listing("All runs")
        self.listing.chosen_changed.connect(self._rows_chosen)
        hint = Elided("muted")
        hint.setText(
            "Ctrl-click two runs to test which is better.", "Ctrl-click two runs to compare."
        )
        copy = copy_button(self.listing)
        bar = row(label("Measure"), self.measure, hint, copy, spacing=8)
        bar.setStretch(2, 1)
        layout = column(bar, self.listing, self.outcome, margin=12, spacing=8)
        layout.setStretch(1, 1)
        empty = placeholder("Each run will be listed here, with what sets it apart.")
        self._pages = self.stack(empty, holding(layout))
        self.follow(self._follow_screen, self.document.changed)

    def _work(self) -> Callable[[Progress], RunTable] | None:
        runs = {at: run for at, run in enumerate(self.document.runs, 1) if run.evaluation}
        if not runs:
            self.table = None
            self._pages.setCurrentIndex(0)
            return None
        problem = self.document.design.problem or runs[max(runs)].design.required_problem()
        return partial(run_table, runs, self._chosen_measure(problem))

    def _show(self, results: RunTable) -> None:
        self.table = results
        self._entries = {entry.runs[0].id: entry for entry in results.entries}
        best = {
            at for at, entry in enumerate(results.entries) if results.marks.get(entry) == "best"
        }
        self.listing.show_columns(results.columns, list(self._entries), best)
        self._pages.setCurrentIndex(1)
        self._highlight()

    def _follow_screen(self) -> None:
        problem = self.document.design.problem
        if problem and self.measure.value not in measures_for(problem):
            self.work_out()
        self._highlight()

    def _highlight(self) -> None:
        if len(self.listing.chosen) < 2:
            self.listing.choose([self.document.run.id] if self.document.run else [])
        if self.table:
            chosen = [self._entries[key] for key in self.listing.chosen]
            self.outcome.setText(self.table.outcome(chosen))

    def _rows_chosen(self) -> None:
        if len(chosen := self.listing.chosen) == 1:
            self._bring_up(self._entries[chosen[0]].runs[0])
        self._highlight()
