"""A table of rows beside their answers, with the doubtful cells marked."""

import numpy as np

from mlpgui.data.table import Column, Integers
from mlpgui.evaluation.explain.novelty import STRANGE
from mlpgui.gui.panels.predict.answers import Answers
from mlpgui.gui.views.tables.headers import ColumnHeader, Heading
from mlpgui.gui.views.tables.rows import Dress, RowTable


class AnswerTable(RowTable):
    def __init__(self) -> None:
        self._headings: list[Heading] = []
        super().__init__("Predictions", ColumnHeader(lambda at: self._headings[at]))
        self._columns: list[Column] = []

    def take_answers(self, answers: Answers) -> None:
        """The answers and the truth come first, where a wide table cannot hide them."""
        answered, looks = answers.answered, _looks(answers)
        model, names = answered.model, answered.table.names
        added = range(len(names), len(looks))
        truth = [at for at, name in enumerate(names) if name in model.target.names]
        predictions = added[: len(model.target.names)]
        order = list(dict.fromkeys((*predictions, *truth, *added, *range(len(names)))))
        self._columns = [answered.output.columns[at] for at in order]
        self._headings = [looks[at][0] for at in order]
        self.rows.dresses = {place: looks[at][1] for place, at in enumerate(order)}

    def list_rows(self, listed: Integers | None) -> None:
        self.rows.show(self._columns, listed)
        self.header.viewport().update()


def _looks(answers: Answers) -> list[tuple[Heading, Dress]]:
    """For each column of the output."""
    answered = answers.answered
    model, own = answered.model, answered.table.names
    inputs = {source.name for source in model.encoder.inputs}
    novelties = {novelty.source.name: novelty for novelty in answered.novelties}
    looks = []
    for at, shown in enumerate(answered.output.columns):
        name, given = shown.name, own[at] if at < len(own) else None
        if given in novelties:
            novelty = novelties[given]
            kind = "unseen" if novelty.source.kind == "nominal" else "far out"
            caption = f"{novelty.count:,} {kind}"
            look = (
                Heading(name, caption, "error", novelty.note.in_window),
                Dress(marked=novelty.marked, reason=novelty.reason),
            )
        elif given in inputs:
            look = Heading(name, "Input"), Dress()
        elif given in model.target.names:
            look = Heading(name, "True value"), Dress()
        elif given is not None:
            look = Heading(name, "Not used"), Dress(muted=True)
        elif at >= len(own) + len(model.target.names) and not model.classes:
            look = Heading(name, "Interval", "accent"), Dress()
        elif not model.classes:
            doubts = np.count_nonzero(answered.strange)
            caption = f"{doubts:,} doubtful" if doubts else "Answer"
            look = Heading(name, caption, "accent"), Dress(marked=answered.strange, reason=STRANGE)
        elif shown.has_labels:
            wrong = 0 if answers.wrong is None else np.count_nonzero(answers.wrong)
            caption = f"{wrong:,} wrong" if wrong else "Answer"
            look = (
                Heading(name, caption, "accent"),
                Dress(shown, None, answers.wrong, "This is not the true class."),
            )
        else:
            look = (
                Heading(name, "Probability", "accent"),
                Dress(marked=answered.strange, reason=STRANGE, share_of=at - len(own) - 1),
            )
        looks.append(look)
    return looks
