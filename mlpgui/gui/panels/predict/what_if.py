"""The what-if form: set each input, and watch the prediction and the response curves."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QGridLayout

from mlpgui.data.encoding.targets import ClassTarget
from mlpgui.data.table import Floats, Table
from mlpgui.evaluation.explain.contributions import Contributions, contributions
from mlpgui.evaluation.explain.novelty import STRANGE, answer_doubt, strange_rows
from mlpgui.evaluation.explain.what_if import Response, WhatIf
from mlpgui.gui.kit.clipboard import copy_figures
from mlpgui.gui.kit.text import number, quantity
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Elided,
    Switch,
    button,
    column,
    flat_button,
    holding,
    on_paper,
    row,
    rule,
    scrolling,
    set_look,
)
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.predict.answers import interval_words
from mlpgui.gui.panels.predict.best import BestPanel, Question
from mlpgui.gui.panels.predict.inputs import InputCard, LabelCard, NumberCard, rounded
from mlpgui.gui.panels.predict.why import WhyPanel
from mlpgui.gui.state.sample import is_instant
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.plots.bars import Bar, Bars
from mlpgui.network.intervals import USUAL_PERCENT
from mlpgui.network.model import Model

PAGE, CARD_CHARACTERS, CLASS_LINES = 36, 38, 4
CARD_LINES = {"charts": 10, "why": 10, "best": 12}
FEW_CARDS, ROOMY_LINES = 4, 15
INSTANT_WEIGHTS, FOLLOW_MILLISECONDS = 20_000, 200
MOST_STATED = 6
"""Of more targets, only the one that is drawn has its answer written out."""
VIEWS = {
    "charts": ("Charts", "How the answer follows each input."),
    "why": ("Why this answer?", "How much each input moves the answer from a typical row's."),
    "best": ("Best inputs", "Find the inputs that give the highest, lowest or a wanted answer."),
}


class Worked(NamedTuple):
    answer: Floats
    bounds: Floats | None
    responses: list[Response]
    contributions: Contributions | None


def prediction_label() -> Elided:
    words = Elided("strong")
    words.setAccessibleName("Prediction")
    words.setStyleSheet(f"font-size: {words.font().pointSizeF() * 1.7:.0f}pt")
    return words


def chance_bars(classes: Sequence[str], answer: Floats, shown: Iterable[int]) -> list[Bar]:
    return [Bar(classes[at], answer[at], f"{answer[at]:.1%}", 0, at) for at in shown]


def _typical_row(model: Model) -> Floats:
    """A field shows just what the network gets, so a long mean is cut to a few digits."""
    inputs = model.encoder.inputs
    return np.array(
        [s.typical if s.kind == "nominal" else rounded(s, s.typical) for s in inputs], float
    )


def _figures(what_if: WhatIf) -> Iterator[tuple[str, str | float]]:
    model, answer, bounds = what_if.model, what_if.answer(), what_if.bounds()
    for at, source in enumerate(model.encoder.inputs):
        value = what_if.value(at)
        if np.isnan(value) or (source.kind == "numeric" and not source.is_time):
            yield source.name, value
        elif source.kind == "nominal":
            yield source.name, source.labels[int(value)]
        else:
            yield source.name, quantity(source, value)
    if model.classes:
        yield f"Predicted {model.target.names[0]}", model.classes[int(model.decide(answer))]
        yield from zip((f"p({name})" for name in model.classes), answer, strict=True)
        return
    for at, name in enumerate(model.target.names):
        yield f"Predicted {name}", answer[at]
        if bounds is not None:
            yield f"{USUAL_PERCENT:g}% interval from", bounds[0, at]
            yield f"{USUAL_PERCENT:g}% interval to", bounds[1, at]


class WhatIfPage(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.what_if: WhatIf | None = None
        self.cards: dict[int, InputCard] = {}
        self._built_cards: dict[int, InputCard] = {}
        """Those of other pages too, which keep their locks and limits."""
        self._across, self._is_behind = 0, False
        self.subject, self.prediction = Elided("muted"), prediction_label()
        self.shares = Bars("Probabilities", 5, full=1.0)
        self.interval = Elided()
        self.interval.setAccessibleName("Prediction interval")
        self.caption, self.doubt = Elided("muted"), Elided("error")
        self.target = Choice(
            "Target to draw", "The target that is shown and drawn.", lambda _: self._work_out(), 8
        )
        self.pages = Choice(
            "Inputs shown", "Which inputs the form shows.", lambda _: self._turn_page(), 14
        )
        self.from_row = button(
            "", "Take the values of the row selected in the Data tab.", self._take_selected_row
        )
        self.from_row.setAccessibleName("Use the selected row")
        reset = button(
            "Typical values", "Set each input to its mean, or its commonest label.", self._reset
        )
        copy = flat_button(
            "Copy", "Copy these inputs and their answer for a spreadsheet.", self._copy
        )
        answer = row(
            column(self.subject, self.prediction, self.interval, self.doubt, STRETCH, spacing=0),
            self.shares,
            column(row(STRETCH, copy), self.target, self.pages, STRETCH),
            spacing=16,
        )
        answer.setStretch(0, 2)
        answer.setStretch(1, 3)
        self.why, self.best = WhyPanel(), BestPanel(bench.tasks, self._question, self._take_best)
        self._view = "charts"
        self.views = Switch(VIEWS, self._show_view)
        self.views.offer(VIEWS, self._view)
        tools = row(self.views, STRETCH, self.from_row, reset)
        self._grid = QGridLayout()
        self._grid.setSpacing(16)
        self._body = holding(column(self._grid, STRETCH, margin=12))
        self.area = on_paper(scrolling(self._body))
        self.area.viewport().installEventFilter(self)
        self.area.verticalScrollBar().valueChanged.connect(self._work_out)
        layout = column(
            column(answer, tools, self.caption, self.why, self.best, margin=12),
            rule(),
            self.area,
            spacing=0,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.why.hide()
        self.best.hide()
        self._soon = QTimer(self, singleShot=True, interval=FOLLOW_MILLISECONDS)
        self._soon.timeout.connect(self._take_model)
        self.follow(self._follow_weights, self.document.weights_changed)
        self.follow(self._offer_row, self.document.selected)

    def copy_row(self, table: Table, row: int) -> None:
        if self.what_if:
            with self.bench.explaining():
                self.what_if.copy_row(table, row)
            self._show_values()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._arrange()
            self._work_out()
        return False

    def _follow_weights(self) -> None:
        if not self.bench.training.running or self.what_if is None:
            self._take_model()
        elif not self._soon.isActive():
            self._soon.start()

    def _take_model(self) -> None:
        model, earlier = self.document.model_to_save, self.what_if
        if model is None or not self.document.is_trained:
            return
        same = earlier is not None and earlier.model.encoder is model.encoder
        if self.bench.training.running and self.bench.tasks.running("what-if-row"):
            return

        def work(_progress: object) -> WhatIf:
            what_if = earlier.on(model) if earlier else WhatIf(model)
            if not same:
                typical = [source.typical for source in model.encoder.inputs]
                what_if.fill(np.where(what_if.row == typical, _typical_row(model), what_if.row))
            return what_if

        self.bench.tasks.start_or_do(
            "what-if-row", work, self._take_row, at_once=same or is_instant(model)
        )

    def _take_row(self, what_if: WhatIf) -> None:
        earlier, self.what_if, model = self.what_if, what_if, what_if.model
        self.target.offer(
            dict(enumerate(model.target.names)),
            min(self.target.value or 0, len(model.target.names) - 1),
        )
        self.target.setVisible(len(model.target.names) > 1)
        self.best.offer(model)
        self.best.forget()
        lines = min(CLASS_LINES, len(model.classes))
        self.shares.setFixedHeight(self.shares.pitch * lines)
        self.shares.setVisible(bool(lines))
        inputs = model.encoder.inputs
        if earlier and (
            inputs is earlier.model.encoder.inputs or inputs == earlier.model.encoder.inputs
        ):
            self._work_out()
            return
        for card in self._built_cards.values():
            card.deleteLater()
        self._built_cards = {}
        pages = {
            first: f"Inputs {first + 1}–{min(first + PAGE, len(inputs))}"
            for first in range(0, len(inputs), PAGE)
        }
        self.pages.offer(pages, 0)
        self.pages.setVisible(len(pages) > 1)
        self._turn_page()

    def _turn_page(self) -> None:
        assert self.what_if is not None
        model, first = self.what_if.model, self.pages.value
        for card in self.cards.values():
            self._grid.removeWidget(card)
            card.hide()
        self.cards, self._across = {}, 0
        for at, source in enumerate(model.encoder.inputs[first : first + PAGE], first):
            changed = partial(self._set, at)
            self.cards[at] = self._built_cards.get(at) or (
                LabelCard(source, changed)
                if source.kind == "nominal"
                else NumberCard(source, changed, model)
            )
        self._built_cards |= self.cards
        self._arrange()
        self.area.verticalScrollBar().setValue(0)
        self._show_values()

    def _arrange(self) -> None:
        metrics, count = self.fontMetrics(), len(self.cards)
        fitting = max(
            1, self.area.viewport().width() // (CARD_CHARACTERS * metrics.averageCharWidth())
        )
        across = min(fitting, 2 if count <= FEW_CARDS else count)
        if not count or across == self._across:
            return
        self._across = across
        is_roomy = count <= FEW_CARDS and self._view == "charts"
        lines = ROOMY_LINES if is_roomy else CARD_LINES[self._view]
        for at in range(max(across, self._grid.columnCount())):
            self._grid.setColumnStretch(at, int(at < across))
        for at, card in enumerate(self.cards.values()):
            self._grid.removeWidget(card)
            self._grid.addWidget(card, *divmod(at, across))
            card.setFixedHeight(metrics.height() * lines)
            card.limits.setVisible(self._view == "best")
            card.show()

    def _show_view(self, view: str) -> None:
        self._view, self._across = view, 0
        for key, panel in (("charts", self.caption), ("why", self.why), ("best", self.best)):
            panel.setVisible(key == view)
        self._arrange()
        self._work_out()

    def _question(self) -> Question:
        assert self.what_if is not None
        limits = {at: card.limit() for at, card in self._built_cards.items()}
        return self.what_if.model, self.what_if.row, limits

    def _take_best(self, row: Floats) -> None:
        assert self.what_if is not None
        self.what_if.fill(row)
        self._show_values()

    def _set(self, at: int, value: float) -> None:
        if self.what_if and at in self.cards:
            self.what_if.set(at, value)
            self.cards[at].show_value(self.what_if.value(at))
            self.best.forget()
            self._work_out()

    def _reset(self) -> None:
        if self.what_if:
            self.what_if.fill(_typical_row(self.what_if.model))
            self._show_values()

    def _copy(self) -> None:
        if self.what_if:
            copy_figures(_figures(self.what_if))

    def _offer_row(self) -> None:
        chosen, data = self.document.row, self.document.design.data
        self.from_row.setVisible(chosen is not None)
        if data and chosen is not None:
            self.from_row.setText(f"Use row {data.table.row_number(chosen):,}")

    def _take_selected_row(self) -> None:
        if (data := self.document.design.data) and self.document.row is not None:
            self.copy_row(data.table, self.document.row)

    def _show_values(self) -> None:
        assert self.what_if is not None
        for at, card in self.cards.items():
            card.show_value(self.what_if.value(at))
        self.best.forget()
        self._work_out()

    def _in_sight(self) -> list[int]:
        """By arithmetic, since new cards have no place until the layout has run."""
        numbers = list(self.cards)
        pitch = self.cards[numbers[0]].height() + self._grid.spacing()
        top = self.area.verticalScrollBar().value() - 12
        first, last = max(0, top // pitch), (top + self.area.viewport().height()) // pitch
        return numbers[first * self._across : (last + 1) * self._across]

    def _work_out(self) -> None:
        if self.what_if is None or not self.cards:
            return
        model, tasks = self.what_if.model, self.bench.tasks
        explains = self._view == "why"
        is_quick = model.network.length <= INSTANT_WEIGHTS and not explains
        # One task at a time, and then the latest values: a slider outruns a large network.
        self._is_behind = not is_quick and tasks.running("what-if") is not None
        if self._is_behind:
            return
        now, numbers, cards = self.what_if.on(model), self._in_sight(), self.cards

        def work(_progress: object) -> Worked:
            found = contributions(model, now.row, _typical_row(model)) if explains else None
            return Worked(now.answer(), now.bounds(), now.responses(numbers), found)

        def done(result: Worked) -> None:
            if cards is self.cards:
                self._show_answer(model, result.answer)
                self._show_interval(model, result.bounds)
                if result.contributions:
                    self.why.show_contributions(
                        now, result.contributions, self._drawn_target(model)
                    )
                is_strange = strange_rows(model, now.cells)[0]
                doubt = answer_doubt(model, result.answer, self._drawn_target(model))
                self.doubt.setText(STRANGE if is_strange else doubt)
                self._show_responses(now, dict(zip(numbers, result.responses, strict=True)))
            if self._is_behind:
                self._work_out()

        tasks.start_or_do("what-if", work, done, at_once=is_quick)

    def _drawn_target(self, model: Model) -> int:
        return min(int(self.target.value), len(model.target.names) - 1)

    def _show_answer(self, model: Model, answer: Floats) -> None:
        names, classes, drawn = model.target.names, model.classes, self._drawn_target(model)
        stated = slice(None) if len(names) <= MOST_STATED else slice(drawn, drawn + 1)
        self.subject.setText(f"Predicted {', '.join(names[stated])}")
        if not np.isfinite(answer).all():
            self.prediction.setText("No answer: a number is too large")
            self.shares.show_bars(())
        elif classes:
            order = np.argsort(-answer, kind="stable").tolist()
            self.prediction.setText(classes[int(model.decide(answer))][:300])
            shown = order if len(classes) > CLASS_LINES else range(len(classes))
            self.shares.show_bars(chance_bars(classes, answer, shown))
        else:
            self.prediction.setText(",  ".join(number(value, 5) for value in answer[stated]))

    def _show_interval(self, model: Model, bounds: Floats | None) -> None:
        target = model.target
        words = target.threshold_text if isinstance(target, ClassTarget) else interval_words(model)
        if bounds is not None:
            drawn, names = self._drawn_target(model), model.target.names
            of = f" of {names[drawn]}" if len(names) > 1 else ""
            low, high = map(number, bounds[:, drawn])
            words = f"{USUAL_PERCENT:g}% interval{of}: {low} to {high}"
        self.interval.setText(words)
        self.interval.setVisible(not model.classes or model.threshold is not None)
        set_look(self.interval, "muted" if bounds is None else "")

    def _show_responses(self, now: WhatIf, responses: dict[int, Response]) -> None:
        target, span = None, (0.0, 1.0)
        if not now.model.classes and responses:
            # One scale for all, so that an input that hardly matters looks flat.
            target = self._drawn_target(now.model)
            reached = np.concatenate(
                [
                    (r.answers if r.bounds is None else r.bounds)[..., target].ravel()
                    for r in responses.values()
                ]
            )
            if len(reached := reached[np.isfinite(reached)]):
                span = float(reached.min()), float(reached.max())
        has_band = any(each.bounds is not None for each in responses.values())
        band = f" with its {USUAL_PERCENT:g}% interval" if has_band else ""
        self.caption.setText(
            "Each chart varies one input, and shows the chance of each class."
            if target is None
            else f"Each chart varies one input, and shows the prediction{band}. All share one scale."
        )
        names = now.model.classes or now.model.target.names
        for at, response in responses.items():
            self.cards[at].curve.show_response(response, now.value(at), names, target, span)
