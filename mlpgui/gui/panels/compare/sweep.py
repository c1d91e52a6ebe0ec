"""The Sweep page: vary one or two settings, and watch the results fill in."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from mlpgui.errors import Progress
from mlpgui.experiment.comparing.sweep_table import SweepTable, sweeps_of, tabulate
from mlpgui.experiment.naming import sweep_name
from mlpgui.experiment.sweep import Sweep
from mlpgui.gui.kit.widgets import STRETCH, Choice, column, holding, placeholder, row
from mlpgui.gui.panels.compare.page import ResultsPage, copy_button
from mlpgui.gui.panels.compare.sweep_form import SweepForm
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.scores.heat_map import HeatMap
from mlpgui.gui.views.scores.sweeps import SweepLines, sweep_heat
from mlpgui.gui.views.tables.listing import Listing

VIEWS = {
    1: {"lines": "Plot", "table": "Table"},
    2: {"heat": "Heat map", "lines": "Lines", "table": "Table"},
}


class SweepPage(ResultsPage):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "sweep-table")
        self.table: SweepTable | None = None
        self._wanted: Sweep | None = None
        self.form = SweepForm(bench)
        self.form.started.connect(self._turn_to)
        self.sweeps = Choice("Sweep shown", "Which sweep to show.", self._turn_to, 12)
        self.view = Choice("Show as", "How to show the results.", lambda _: self._draw(), 6)
        self.lines, self.heat, self.listing = SweepLines(), HeatMap("Sweep"), Listing("Sweep")
        self.lines.picked.connect(self._pick)
        self.heat.picked.connect(lambda down, across: self._pick(down * self._columns + across))
        self.listing.chosen_changed.connect(self._row_chosen)
        self._views: dict[str, QWidget] = {
            "lines": self.lines,
            "heat": self.heat,
            "table": self.listing,
        }
        self._stack = QStackedWidget()
        for view in self._views.values():
            self._stack.addWidget(view)
        copy = copy_button(self.listing)
        bar = row(self.sweeps, self.measure, self.view, STRETCH, copy)
        bar.setStretch(0, 2)
        results = column(bar, self._stack, self.outcome, spacing=8)
        results.setStretch(1, 1)
        self.message, self._pages = placeholder(""), QStackedWidget()
        self._pages.addWidget(self.message)
        self._pages.addWidget(holding(results))
        layout = column(self.form, self._pages, margin=12, spacing=12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.follow(self.work_out, bench.sweeper.changed)
        self.follow(self._draw, self.document.changed)

    @property
    def _columns(self) -> int:
        return self.table.sweep.shape[-1] if self.table else 1

    def _turn_to(self, sweep: Sweep) -> None:
        self._wanted = sweep
        self.work_out()

    def _work(self) -> Callable[[Progress], SweepTable] | None:
        sweeps, sweeping = sweeps_of(self.document.runs), self.bench.sweeper.sweep
        kept = self._wanted if self._wanted in (*sweeps, sweeping) else None
        sweep = kept or next(reversed(sweeps), None)
        self.sweeps.offer({each: sweep_name(each) for each in sweeps}, sweep)
        if sweep is None or sweep not in sweeps:
            self.table = None
            self._pages.setCurrentIndex(0)
            self.message.setText(
                "Training the first networks…"
                if sweeping
                else "Choose a setting and its values, and press Run sweep.\n"
                "Each network is tested on the same rows, and you are told which are clearly worse."
            )
            return None
        measure = self._chosen_measure(sweeps[sweep][0].design.required_problem())
        return partial(tabulate, sweep, sweeps[sweep], measure)

    def _show(self, results: SweepTable) -> None:
        earlier, self.table = self.table, results
        views = VIEWS.get(len(results.sweep.axes), {"table": "Table"})
        same = earlier and earlier.sweep == results.sweep
        self.view.offer(views, self.view.value if same else next(iter(views)))
        best = [at for at, cell in enumerate(results.cells) if cell.verdict == "best"]
        self.listing.show_columns(results.columns, range(len(results.cells)), best)
        self._pages.setCurrentIndex(1)
        self._draw()

    def _draw(self) -> None:
        if (table := self.table) is None:
            return
        place = self.document.run.place if self.document.run else None
        current = place.cell if place and place.sweep == table.sweep else None
        self._stack.setCurrentWidget(self._views[self.view.value])
        if self.view.value == "heat":
            cell = None if current is None else divmod(current, self._columns)
            self.heat.show_heat(sweep_heat(table), cell)
        elif self.view.value == "lines":
            self.lines.show_table(table, current)
        if len(self.listing.chosen) < 2 or self.view.value != "table":
            self.listing.choose([] if current is None else [current])
        self._say_outcome(table)

    def _say_outcome(self, table: SweepTable) -> None:
        bars = table.bars if self.view.value == "lines" else ""
        words = table.progress, table.outcome(self.listing.chosen), bars
        self.outcome.setText(" ".join(filter(None, words)))

    def _row_chosen(self) -> None:
        if len(chosen := self.listing.chosen) == 1:
            self._pick(chosen[0])
        elif self.table:
            self._say_outcome(self.table)

    def _pick(self, cell: int) -> None:
        if self.table and (runs := self.table.cells[cell].entry.runs):
            self._bring_up(runs[0])
        self._draw()
