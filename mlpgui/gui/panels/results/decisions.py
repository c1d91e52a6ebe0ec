"""The Results tab's pages for two classes: the threshold, and calibration and gains."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QSizePolicy

from mlpgui.data.table import Floats
from mlpgui.errors import UserError
from mlpgui.evaluation import decisions, metrics
from mlpgui.evaluation.decisions import Decision, Rule
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.predictions import Predictions
from mlpgui.gui.kit.text import editable, typed
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Elided,
    column,
    describe,
    flat_button,
    label,
    row,
    set_look,
)
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.scores.decisions import DiagonalCurve, DraggedRoc
from mlpgui.gui.views.scores.heat_map import HeatMap
from mlpgui.gui.views.scores.results import confusion_heat

RULES: dict[Rule, str] = {
    "threshold": "from a chance of",
    "recall": "for a recall of",
    "costs": "if a miss costs",
}
FIRST_VALUES: dict[Rule, float] = {"recall": 0.9, "costs": 5.0}


class ThresholdPage(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._tested: Predictions | None = None
        self._decision = Decision("")
        self._least = 0.5
        self._thresholds: Floats = np.empty(0)
        self.positive = Choice(
            "Positive class", "The class that you are looking for.", self._choose_class, 11
        )
        self.rule = Choice(
            "Threshold rule",
            "Give the least probability, the share of this class that must be found, or what each "
            "kind of mistake costs.",
            self._choose_rule,
            12,
        )
        self.value = self._field("value", "Threshold value", "Press Enter to apply it.")
        self.alarm = self._field(
            "false_alarm", "Cost of a false alarm", "In the units of a miss's cost."
        )
        self.unit = label()
        self.reset = flat_button(
            "Reset", "Answer the likelier class again.", partial(self._decide, None)
        )
        self.reset.setAccessibleName("Reset the threshold")
        self.roc, self.matrix = DraggedRoc(), HeatMap("Confusion matrix at the threshold")
        self.roc.dragged.connect(self._preview)
        self.roc.dropped.connect(lambda at: self._decide(self._at_point(at)))
        self.summary = Elided("muted")
        controls = row(
            label("Answer"),
            self.positive,
            self.rule,
            self.value,
            self.unit,
            self.alarm,
            self.reset,
            STRETCH,
            spacing=4,
        )
        plots = row(self.roc, self.matrix)
        layout = column(controls, plots, self.summary, spacing=2)
        for box, at in ((plots, 0), (plots, 1), (layout, 1)):
            box.setStretch(at, 1)
        self.setLayout(layout)
        # Its row of controls must not set the window's least width.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.follow(self._refresh, self.document.scored)

    def _field(self, part: str, name: str, explanation: str) -> QLineEdit:
        field = QLineEdit()
        describe(field, name, explanation)
        field.setFixedWidth(8 * self.fontMetrics().averageCharWidth())
        field.editingFinished.connect(partial(self._type, field, part))
        return field

    def _refresh(self) -> None:
        evaluation = self.document.evaluation
        if evaluation is None or len(classes := evaluation.predictions.classes) != 2:
            return
        self._tested = tested = evaluation.predictions
        self._decision = decision = _decision_of(evaluation)
        at = classes.index(decision.positive)
        threshold = 0.5 if evaluation.threshold is None else evaluation.threshold
        self._least = decision.of_second(threshold, classes)
        curve = metrics.class_curves(tested, at)
        alarms, recalls = (
            np.append(0, np.nan_to_num(rate)) for rate in (curve.false_positive_rate, curve.recall)
        )
        self._curve = at, classes[at], alarms, recalls
        self._thresholds = decisions.midway(np.unique(np.nan_to_num(tested.answers[:, at]))[::-1])
        self.positive.offer({name: name[:100] for name in classes}, decision.positive)
        self.reset.setVisible(evaluation.decision is not None)
        self._show(decision, tested)

    def _show(self, decision: Decision, tested: Predictions) -> None:
        costs, at = decision.rule == "costs", self._curve[0]
        self.rule.offer(RULES, decision.rule)
        self.value.setText(editable(decision.value if costs else 100 * decision.value))
        self.value.setCursorPosition(0)
        self.alarm.setText(editable(decision.false_alarm))
        self.alarm.setVisible(costs)
        self.unit.setText("and a false alarm" if costs else "%")
        heat = confusion_heat(tested)
        self.matrix.show_heat(heat)
        (spared, alarms), (missed, found) = heat.values if at else heat.values[::-1, ::-1]
        recall, rate = found / (found + missed or 1), alarms / (alarms + spared or 1)
        self.roc.show_curve(self._curve, np.array([[rate], [recall]]))
        words = f"Recall {recall:.1%}, precision {found / (found + alarms or 1):.1%}"
        if costs:
            total = decision.value * missed + decision.false_alarm * alarms
            words += f", cost {total / heat.values.sum():.3g} a row"
        how = "Drag the dot along the curve."
        if decision.rule != "threshold":
            how = f"Threshold {100 * self._least:.3g}%, tuned without the rows that score it."
        self._say(f"{words}. {how}", is_fault=False)

    def _say(self, words: str, *, is_fault: bool) -> None:
        self.summary.setText(words)
        set_look(self.summary, "error" if is_fault else "muted")

    def _at_point(self, at: int) -> Decision:
        least = self._thresholds[min(at, len(self._thresholds) - 1)]
        return Decision(self._decision.positive, "threshold", _readable(float(least)))

    def _preview(self, at: int) -> None:
        """The run takes it up only when the drag ends, which makes that one step to undo."""
        if tested := self._tested:
            decision = self._at_point(at)
            self._show(decision, replace(tested, thresholds=decisions.tuned(decision, tested)[1]))

    def _choose_class(self, name: str) -> None:
        self._decide(replace(self._decision, positive=name))

    def _choose_rule(self, rule: Rule) -> None:
        if rule != self._decision.rule:
            value = FIRST_VALUES.get(rule, _readable(self._least))
            self._decide(Decision(self._decision.positive, rule, value))

    def _type(self, field: QLineEdit, part: str) -> None:
        if not field.isModified() or self._tested is None:
            return
        field.setModified(False)
        costs = self._decision.rule == "costs"
        try:
            number = float(typed(field.text()).removesuffix("%")) / (1 if costs else 100)
            changes: dict[str, Any] = {part: number}
            decision = replace(self._decision, **changes)
            decision.check(self._tested.classes)
        except (ValueError, UserError):
            self._say(
                "Type a cost above 0." if costs else "Type a percentage from 0 to 100.",
                is_fault=True,
            )
        else:
            self._decide(decision)

    def _decide(self, decision: Decision | None) -> None:
        if decision != self.document.design.decision:
            self.document.edit("Threshold", decision=decision)


class CalibrationPage(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.calibration = DiagonalCurve("Calibration", "chance given", "true share", "perfect")
        self.gains = DiagonalCurve(
            "Gains", "share of rows, likeliest first", "share found", "at random"
        )
        self.setLayout(row(self.calibration, self.gains))
        self.follow(self._refresh, self.document.scored)

    def _refresh(self) -> None:
        evaluation = self.document.evaluation
        if evaluation is None or len(classes := evaluation.predictions.classes) != 2:
            return
        at = classes.index(_decision_of(evaluation).positive)
        points = decisions.calibration(evaluation.predictions, at)
        self.calibration.show_curve((at, classes[at], *points), np.array(points))
        self.gains.show_curve((at, classes[at], *decisions.gains(evaluation.predictions, at)))


def _decision_of(evaluation: Evaluation) -> Decision:
    tested = evaluation.predictions
    return evaluation.decision or Decision(decisions.sought_class(tested.classes, tested.truth))


def _readable(share: float) -> float:
    """Three digits of its distance from the nearer end, where a sure network's rows crowd."""
    near = float(f"{min(share, 1 - share):.3g}")
    return near if share <= 0.5 else 1 - near
