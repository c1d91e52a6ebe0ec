"""The chart of permutation importance, and the choice of the rows that it is measured on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from mlpgui.data.table import Integers, Table
from mlpgui.errors import Progress
from mlpgui.evaluation.explain.importance import Ranking, rank_inputs, rank_on_folds
from mlpgui.experiment.run import Run
from mlpgui.gui.kit.clipboard import copy_lines
from mlpgui.gui.kit.text import count, editable, number
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Elided,
    button,
    column,
    holding,
    label,
    placeholder,
    row,
)
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.predict.rows import RowsPage
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.plots.bars import Bar, Bars
from mlpgui.network.model import Model
from mlpgui.training.preparation import training_rows

TASK = "importance"
FEWEST_VALIDATED = 2
MEASURES = {
    "accuracy": "Accuracy lost when an input is shuffled, in percentage points",
    "rmse": "Rise in the typical error (RMSE) when an input is shuffled",
    "relative": "Rise in the error when an input is shuffled, in points of the targets' spread",
}


class Source(NamedTuple):
    """Rows to rank on. `words` takes their count and the number of fits; `table` holds them."""

    title: str
    words: Callable[[str, int], str]
    table: Table
    rank: Callable[[Progress], Ranking]


class ImportancePage(Pane):
    def __init__(self, bench: Workbench, rows: RowsPage) -> None:
        super().__init__(bench)
        self._rows = rows
        self._wanted: str | None = None
        self._asked: object = None
        self._problem = self.document.design.problem
        self.ranking: Ranking | None = None
        self.source = Choice(
            "Measure on",
            "The rows to measure on. Rows that training never saw are fairest.",
            self._choose,
            20,
        )
        self.measure, self.words = Elided("strong"), label("", "muted", wrap=True)
        self.words.setAccessibleName("Rows used")
        self.chart = Bars("Importance of the inputs", 10)
        self.copy = button("Copy", "Copy the ranking for a spreadsheet.", self._copy)
        self.waiting = placeholder("")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.waiting)
        result = column(self.words, self.measure, self.chart, spacing=10)
        result.setStretch(2, 1)
        self._pages.addWidget(holding(result))
        self._tools = holding(row(label("Measure on"), self.source, STRETCH, self.copy))
        layout = column(self._tools, self._pages, margin=12, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.follow(
            self._refresh, self.document.scored, bench.training.state_changed, rows.answered
        )

    def _choose(self, key: str) -> None:
        self._wanted = key
        if self.ranking is None and not self.bench.tasks.running(TASK):
            self._asked = None
        self._refresh()

    def _wait(self, words: str) -> None:
        self.ranking = None
        self.waiting.setText(words)
        self.copy.setEnabled(False)
        self._pages.setCurrentIndex(0)

    def _rest(self, words: str) -> None:
        self._asked = None
        self.bench.tasks.drop(TASK)
        self._tools.hide()
        self._wait(words)

    def _refresh(self) -> None:
        weights = self.document.weights_on_screen
        if self.bench.training.running or weights is None or (model := self.document.model) is None:
            self._rest("The inputs will be ranked when training pauses or ends.")
            return
        if not (sources := self._sources(model)):
            self._rest(
                "Ranking the inputs takes rows that have the target. Open some under “New rows”."
            )
            return
        if self.document.design.problem is not self._problem:
            self._problem, self._wanted = self.document.design.problem, None
        key = self._wanted if self._wanted in sources else next(iter(sources))
        source = sources[key]
        self._tools.show()
        self.source.offer({name: each.title for name, each in sources.items()}, key)
        if (asked := (weights, key, source.table, self.document.design.test_plan)) == self._asked:
            return
        self._asked = asked
        self._wait(
            "Training the test networks again, and shuffling…"
            if key == "folds"
            else "Shuffling each input…"
        )
        self.bench.tasks.start(
            TASK,
            "Ranking the inputs",
            source.rank,
            partial(self._show, source),
            lambda reason: self._wait(
                reason or "Cancelled. Choose the rows above to rank the inputs."
            ),
        )

    def _sources(self, model: Model) -> dict[str, Source]:
        """The fairest first."""
        document, answers = self.document, self._rows.answers
        run, design, sources = document.run, document.design, {}

        def on(
            table: Table, title: str, words: str, rows: Callable[[], Integers | None] = lambda: None
        ) -> Source:
            return Source(
                title,
                lambda amount, _: words.format(amount, table.name),
                table,
                lambda progress: rank_inputs(model, table, rows(), progress=progress),
            )

        if design.test_plan.mode == "test" and (test := design.test_plan.test):
            sources["test"] = on(test, "The test file", "Measured on {} of the test file {}.")
        opened = None
        if answers and answers.can_score(model, design.data.table if design.data else None):
            words = "Measured on {} of {}."
            if not answers.is_held_out:
                words += " Most of them are training rows too, so this is optimistic."
            opened = on(answers.answered.table, answers.answered.table.name[:60], words)
            if answers.is_held_out:
                sources["file"] = opened
        if run and run.snapshot and (problem := run.design.problem):
            settings = run.snapshot.settings
            if (settings.validation or 0) / 100 * len(problem.labelled_rows) >= FEWEST_VALIDATED:
                words = (
                    "Measured on {} that the run set aside for validation, and did not learn from."
                )
                sources["validation"] = on(
                    problem.table,
                    "Validation rows",
                    words,
                    lambda: training_rows(problem, settings).test,
                )
            if folds := self._folds(run):
                sources["folds"] = folds
        if design.problem:
            words = (
                "Measured on {} that the network was trained on. "
                "Inputs that it only memorised look important."
            )
            sources["training"] = on(design.problem.table, "Training rows", words)
        return sources | ({"file": opened} if opened else {})

    def _folds(self, run: Run) -> Source | None:
        """Folds say nothing of a run that was cut short or is rewound."""
        assert run.snapshot is not None
        if not run.snapshot.is_whole or self.document.rewound is not None:
            return None
        recipe, warm_up = run.recipe, self.bench.warm_up
        test_plan = run.design.resolved_plan()

        def rank(progress: Progress) -> Ranking:
            warm_up.wait(recipe.settings.precision, progress)
            return rank_on_folds(recipe, test_plan, progress)

        def words(rows: str, fits: int) -> str:
            if test_plan.fits == 1:
                return (
                    f"Measured on {rows} of the test split, "
                    "with a network trained in the same way on the others."
                )
            share = "all" if fits == test_plan.fits else f"{fits} of the"
            return (
                f"Measured on {rows} from {share} {test_plan.fits} folds, "
                "each with a network trained in the same way without them."
            )

        return (
            Source("Held-out rows", words, recipe.problem.table, rank) if test_plan.fits else None
        )

    def _show(self, source: Source, ranking: Ranking) -> None:
        if not np.isfinite([(each.harm, each.spread) for each in ranking.inputs]).all():
            self._wait("Some of these rows have numbers too large for the network to answer.")
            return
        self.ranking, score = ranking, ranking.score
        rows = count(ranking.rows, "row", "rows")
        figure = "accuracy" if score.kind == "accuracy" else "error"
        words = f"{source.words(rows, ranking.fits)} Unshuffled, the {figure} is {score.text()}."
        if ranking.shuffles > 1:
            words += f" The thin lines show the spread over {ranking.shuffles} shuffles."
        self.words.setText(words)
        self.measure.setText(MEASURES[score.kind])

        def text(harm: float) -> str:
            return (
                number(harm, 3) if score.kind == "rmse" else f"{100 * harm:z.1f}".replace("-", "−")
            )

        self.chart.show_bars(
            [Bar(each.name, each.harm, text(each.harm), each.spread) for each in ranking.inputs]
        )
        self.copy.setEnabled(True)
        self._pages.setCurrentIndex(1)

    def _copy(self) -> None:
        if self.ranking:
            scale = 1 if self.ranking.score.kind == "rmse" else 100
            lines = [
                (each.name, editable(scale * each.harm), editable(scale * each.spread))
                for each in self.ranking.inputs
            ]
            copy_lines([("Input", self.measure.text(), "Spread"), *lines])
