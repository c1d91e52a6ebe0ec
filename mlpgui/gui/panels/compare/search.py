"""The Automatic search page: looks for a network within a time budget, and adopts the one that is picked."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from mlpgui.errors import Progress
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.search import (
    DEFAULT_SECONDS,
    Candidate,
    SearchResult,
    own_candidates,
    search,
)
from mlpgui.evaluation.search.standings import ranked, standings
from mlpgui.experiment.design import Design
from mlpgui.gui.kit.text import tip
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import (
    Choice,
    Elided,
    button,
    column,
    describe,
    holding,
    label,
    placeholder,
    row,
    say,
)
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.scores.candidates import SizePlot
from mlpgui.gui.views.tables.listing import Listing

TASK = "search"
BUDGETS = {3: "3 s", 10: "10 s", 30: "30 s", 120: "2 min", 600: "10 min", 3600: "1 h"}
REFRESH_MILLISECONDS = 250


class Winner(QWidget):
    """A winner in two lines, with the button that adopts it."""

    def __init__(self, title: str, action: str, adopt: Callable[[], object]) -> None:
        super().__init__()
        self._title = title
        self.name, self.score = Elided("strong"), Elided("muted")
        self.use = button(action, "Take these settings, and train on all the rows.", adopt)
        words = column(self.name, self.score, spacing=2)
        layout = row(words, self.use, spacing=12)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_winner(self, candidate: Candidate, evaluation: Evaluation | None) -> None:
        facts = " · ".join(filter(None, (candidate.network.summary(), candidate.change)))
        self.name.setText(f"{self._title}: {facts}")
        self.score.setText(evaluation.headline() if evaluation else "So far; not yet tested")
        self.setToolTip(tip(evaluation.context_and_notes()) if evaluation else "")


class SearchPage(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.result: SearchResult | None = None
        self.shown: list[Candidate] = []
        self._searched: Design | None = None
        self._candidates: tuple[Candidate, ...] = ()
        self._latest: list[tuple[Candidate, ...]] = [()]
        self._selected: Candidate | None = None
        self._timer = QTimer(self, interval=REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self._take_latest)

        self._pages = QStackedWidget()
        self.message = placeholder("")
        self._pages.addWidget(self.message)
        self._pages.addWidget(self._results())
        self.error = label("", "error", wrap=True)
        layout = column(self._controls(), self.error, self._pages, margin=12, spacing=10)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.error.hide()
        self.document.changed.connect(self._forget_other_data)
        self.follow(self._refresh, self.document.changed, theme.changed)

    def _controls(self) -> QWidget:
        self.start = button(
            "Search", "Start the search, or stop it.", self._start_or_stop, "primary"
        )
        self.budget = Choice("Time", "The longest that the search may take.", lambda _: None, 5)
        self.budget.offer(BUDGETS, DEFAULT_SECONDS)
        self.own = QLineEdit(placeholderText="Or list your own, such as 2,4 | 8 | a")
        describe(
            self.own,
            "Your own candidates",
            "Hidden layers to compare under your settings, with | between them.",
        )
        self.own.returnPressed.connect(self._start)
        return holding(row(self.start, label("for up to"), self.budget, self.own, spacing=8))

    def _results(self) -> QWidget:
        self.best = Winner("Best", "Use the best", lambda: self._adopt(self._winner(True)))
        self.smallest = Winner(
            "Smallest as good", "Use the smallest", lambda: self._adopt(self._winner(False))
        )
        self.best.use.setMinimumWidth(self.smallest.use.sizeHint().width())
        self.plot = SizePlot()
        self.plot.picked.connect(self._select)
        self.table = Listing("Candidates", several=False)
        self.table.chosen_changed.connect(self._row_chosen)
        self.table.doubleClicked.connect(lambda: self._adopt(self._selected))
        self.note = Elided("muted")
        self.use = button(
            "Use the selected",
            "Take the settings of the row or the dot that you picked, and train.",
            lambda: self._adopt(self._selected),
        )
        foot = row(self.note, self.use)
        foot.setStretch(0, 1)
        layout = column(self.best, self.smallest, self.plot, self.table, foot, spacing=8)
        layout.setStretch(2, 4)
        layout.setStretch(3, 5)
        return holding(layout)

    @property
    def _searching(self) -> bool:
        return self.bench.tasks.running(TASK) is not None

    def _start_or_stop(self) -> None:
        if self._searching:
            self.bench.tasks.cancel(TASK)
        else:
            self._start()

    def _start(self) -> None:
        design, warm_up = self.document.design, self.bench.warm_up
        if (problem := design.problem) is None:
            return
        seconds, own = self.budget.value, own_candidates(self.own.text())
        latest = self._begin(design)

        def show(candidates: tuple[Candidate, ...]) -> None:
            latest[0] = candidates

        def work(progress: Progress) -> SearchResult:
            warm_up.wait(design.settings.precision, lambda _: progress(0))
            wiring = design.network if design.wiring else None
            return search(
                problem, design.settings, design.test_plan, seconds, own, progress, show, wiring
            )

        self.bench.tasks.start(TASK, "Finding a network", work, self._finish, self._abandon)
        self._timer.start()
        self._refresh()

    def _begin(self, design: Design | None) -> list[tuple[Candidate, ...]]:
        """Each search posts to a list of its own, so that a cancelled one cannot deliver late."""
        self._timer.stop()
        self._searched, self.result, self._selected = design, None, None
        self._candidates, self._latest = (), [()]
        say(self.error, "")
        return self._latest

    def _take_latest(self) -> None:
        if self._latest[0] is not self._candidates or not self._searching:
            self._candidates = self._latest[0]
            self.notice(self._refresh)
        if not self._searching:
            self._timer.stop()

    def _finish(self, result: SearchResult) -> None:
        self.result, self._latest = result, [result.candidates]
        self._take_latest()

    def _abandon(self, reason: str) -> None:
        say(self.error, reason)
        ended = {"racing": "tested", "waiting": "untried"}
        self._latest = [
            tuple(replace(c, state=ended.get(c.state, c.state)) for c in self._latest[0])  # type: ignore[arg-type]
        ]
        self._take_latest()

    def _forget_other_data(self) -> None:
        if self._searched and self._searched.problem is not self.document.design.problem:
            self.bench.tasks.drop(TASK)
            self._begin(None)
            self.notice(self._refresh)

    def _refresh(self) -> None:
        searching, has_data = self._searching, self.document.design.problem is not None
        self.start.setText("Stop searching" if searching else "Search")
        self.start.setEnabled(has_data)
        shown = self.shown = ranked(self._candidates)
        best, smallest = self._winner(True), self._winner(False)
        self._pages.setCurrentIndex(int(best is not None))
        if searching:
            self.message.setText("Training the first candidates…")
        elif has_data:
            self.message.setText(
                "Press Search to try many layers, activations and rates.\n"
                "You get the best network, and the smallest that is as good."
            )
        else:
            self.message.setText("Open a table with a target, to find a network for it.")
        result = self.result
        if best and smallest:
            self.best.show_winner(best, result.best_evaluation if result else None)
            self.smallest.show_winner(smallest, result.smallest_evaluation if result else None)
            self.smallest.setVisible(smallest is not best)
        tried = sum(candidate.fits > 0 for candidate in shown)
        count = f"Tried {tried} networks in {sum(c.fits for c in shown):,} tests."
        notes = [note.in_window for note in result.best_evaluation.notes] if result else []
        if searching and not any(c.state in ("waiting", "racing") for c in shown):
            notes = ["Testing the winners on rows that had no say…"]
        self.note.setText(" ".join([count, *notes]))
        chosen = self._selected.settings if self._selected else None
        strong = {at for at, c in enumerate(shown) if c.best or c.smallest}
        faint = {at for at, c in enumerate(shown) if c.is_out}
        self.table.show_columns(standings(shown), range(len(shown)), strong, faint)
        self._select(next((c for c in shown if c.settings == chosen), None))

    def _winner(self, best: bool) -> Candidate | None:
        return next((c for c in self._candidates if (c.best if best else c.smallest)), None)

    def _row_chosen(self) -> None:
        self._select(next((self.shown[at] for at in self.table.chosen), None))

    def _select(self, candidate: Candidate | None) -> None:
        self._selected = candidate
        self.use.setEnabled(candidate is not None)
        self.plot.show_candidates(self.shown, candidate)
        self.table.choose([at for at, listed in enumerate(self.shown) if listed is candidate])

    def _adopt(self, candidate: Candidate | None) -> None:
        """Only the winners have a score from rows that had no say in choosing them."""
        if candidate is None or self._searched is None:
            return
        result, evaluation = self.result, None
        if result and (candidate.best or candidate.smallest):
            evaluation = result.best_evaluation if candidate.best else result.smallest_evaluation
        if self._searched.test_plan != self.document.design.test_plan:
            evaluation = None
        self.bench.tasks.cancel(TASK)
        with self.bench.explaining():
            wiring = None if candidate.network.is_chain else candidate.network
            self.document.edit(
                "Use a network", settings=candidate.settings, wiring=wiring, start_model=None
            )
            self.bench.training.start_new(evaluation=evaluation)
            self.bench.show_tab("network")
