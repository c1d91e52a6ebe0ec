"""Rows from elsewhere with the network's answers, worked out on a background thread."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlpgui.data.table import Flags, Table
from mlpgui.errors import Progress
from mlpgui.evaluation.evaluate import Evaluation, evaluation_of
from mlpgui.evaluation.explain.novelty import count_repeats
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.answers import Answered, answer_rows
from mlpgui.network.intervals import USUAL_PERCENT
from mlpgui.network.model import Model
from mlpgui.pacing import part

Read = Callable[[Model, Progress], Table]


def interval_words(model: Model) -> str:
    """Why a number has no interval of the usual level."""
    if model.intervals:
        return f"No {USUAL_PERCENT:g}% interval: {model.intervals.rows} test rows are too few"
    return "No interval: these weights have no errors on unseen rows"


@dataclass(frozen=True, eq=False)
class Answers:
    """`repeats` counts the rows that the training table has too. `wrong` flags wrong classes."""

    answered: Answered
    evaluation: Evaluation | None
    repeats: int
    wrong: Flags | None
    training: Table | None

    def can_score(self, model: Model, training: Table | None) -> bool:
        """Whether the rows, as they were read, can also test this later network."""
        mine = self.answered.model
        kinds = [{(source.name, source.kind) for source in m.encoder.inputs} for m in (model, mine)]
        same_goal = (model.target.names, model.classes) == (mine.target.names, mine.classes)
        return (
            bool(self.evaluation)
            and training is self.training
            and same_goal
            and kinds[0] <= kinds[1]
        )

    @property
    def is_held_out(self) -> bool:
        return self.repeats <= self.answered.table.rows / 2

    @property
    def marked(self) -> Flags:
        flags = self.answered.strange | (False if self.wrong is None else self.wrong)
        for novelty in self.answered.novelties:
            flags |= novelty.marked
        return flags


def work_out(
    model: Model,
    read: Read,
    earlier: Answers | None,
    training: Table | None,
    percent: float | None,
    progress: Progress,
) -> Answers:
    """The `earlier` answers' table serves again if this model would read it the same way."""
    if earlier and _way_of_reading(earlier.answered.model) == _way_of_reading(model):
        table = earlier.answered.table
    else:
        table = read(model, part(progress, 0, 0.5))
    if not (percent and model.intervals and model.intervals.allows(percent)):
        percent = None
    answered = answer_rows(model, table, part(progress, 0.5, 0.75), percent)
    predictions = answered.compared(part(progress, 0.75, 1))
    if predictions is None:
        return Answers(answered, None, 0, None, training)
    wrong = None
    if model.classes:
        wrong = np.zeros(table.rows, bool)
        wrong[predictions.rows] = predictions.predicted != predictions.truth
    repeats = count_repeats(model, table, training) if training else 0
    return Answers(
        answered, evaluation_of(predictions, TestPlan("test", test=table)), repeats, wrong, training
    )


def _way_of_reading(model: Model) -> object:
    inputs = [(source.name, source.kind, source.labels) for source in model.encoder.inputs]
    file = model.columns, model.missing, model.date_order, model.notation
    return inputs, model.target.names, model.classes, file
