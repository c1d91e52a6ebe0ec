"""The best inputs: the question to ask of the network, and what the search says of its answer."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from mlpgui.data.formulas import quoted
from mlpgui.data.table import Floats
from mlpgui.errors import Progress, UserError
from mlpgui.evaluation.best_inputs.region import Limit, Region
from mlpgui.evaluation.best_inputs.search import Best, Goal, best_inputs
from mlpgui.gui.kit.text import number, typed
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Look,
    button,
    column,
    describe,
    label,
    row,
    say,
    set_look,
)
from mlpgui.gui.state.tasks import Tasks
from mlpgui.network.model import Model

DIRECTIONS = {"maximise": "Maximise", "minimise": "Minimise", "aim": "Aim for"}
HINT = "Lock or limit any input below, and press Find the best."
TASK = "best-inputs"

Question = tuple[Model, Floats, Mapping[int, Limit]]
"""The network, the row to start from, and the inputs' limits."""


class BestPanel(QWidget):
    """`question` may raise `UserError`. `found` gets the best row."""

    def __init__(
        self, tasks: Tasks, question: Callable[[], Question], found: Callable[[Floats], object]
    ) -> None:
        super().__init__()
        self._tasks, self._question, self._found = tasks, question, found
        self.direction = Choice("Goal", "What the answer should be.", lambda _: self._offer_aim())
        self.direction.offer(DIRECTIONS, "maximise")
        self.subject = Choice("Answer to optimise", "Which answer is meant.", lambda _: None, 18)
        self.aim, self.condition = QLineEdit(), QLineEdit()
        describe(self.aim, "Aim", "The answer that you want.")
        self.aim.setFixedWidth(16 * self.fontMetrics().averageCharWidth())
        describe(
            self.condition,
            "Condition",
            "A formula that the inputs must meet. Join several with “and”. It may also name a "
            "numeric target, which stands for its prediction.",
        )
        self.familiar = QCheckBox("Stay among the training rows")
        self.familiar.setChecked(True)
        describe(
            self.familiar,
            self.familiar.text(),
            "Try only rows like those that the network learnt from. Elsewhere it is guessing.",
        )
        find = button(
            "Find the best",
            "Search for the best inputs, and set them below.",
            self._find,
            "primary",
        )
        for field in (self.aim, self.condition):
            field.returnPressed.connect(self._find)
        self.remark = label(HINT, "muted", wrap=True)
        self.remark.setAccessibleName("About the best inputs")
        goal = row(self.direction, self.aim, self.subject, STRETCH, self.familiar)
        goal.setStretch(2, 3)
        self.setLayout(column(goal, row(label("Only where"), self.condition, find), self.remark))
        self._offer_aim()

    def offer(self, model: Model) -> None:
        names = model.classes or model.target.names
        titles = [f"the chance of {name[:200]}" if model.classes else name[:200] for name in names]
        usual = 1 if len(model.classes) == 2 else 0
        chosen = self.subject.currentText()
        self.subject.offer(
            dict(enumerate(titles)), titles.index(chosen) if chosen in titles else usual
        )
        self.aim.setPlaceholderText("such as 80%" if model.classes else "a value")
        numbers = [source for source in model.encoder.inputs if source.kind == "numeric"][:2]
        example = " + ".join(quoted(source.name) for source in numbers)
        bound = (
            number(sum(source.typical for source in numbers), 2).replace(",", "").replace("−", "-")
        )
        self.condition.setPlaceholderText(
            f"Optional, such as {example} <= {bound}" if numbers else "Optional"
        )

    def forget(self) -> None:
        """The row or the network has changed, so what was found no longer describes it."""
        self._tasks.drop(TASK)
        self._say(HINT, "muted")

    def _offer_aim(self) -> None:
        self.aim.setVisible(self.direction.value == "aim")

    def _goal(self, model: Model) -> Goal:
        if self.direction.value != "aim":
            return Goal(self.direction.value, self.subject.value)
        text = typed(self.aim.text())
        try:
            value = float(text[:-1]) / 100 if model.classes and text.endswith("%") else float(text)
        except ValueError:
            raise UserError("Type the number to aim for.") from None
        return Goal("aim", self.subject.value, value)

    def _find(self) -> None:
        try:
            model, start, limits = self._question()
            goal, anywhere = self._goal(model), not self.familiar.isChecked()
            region = Region(model, start, limits, self.condition.text(), anywhere=anywhere)
        except UserError as error:
            self._refuse(error.note.in_window)
            return

        def work(progress: Progress) -> Best:
            return best_inputs(region, goal, start, progress)

        def done(best: Best) -> None:
            self._found(best.row)
            self._say(" ".join(["The best row found is set below.", *best.notes]), "")

        self._say("Searching…", "muted")
        self._tasks.start(TASK, "Finding the best inputs", work, done, self._refuse)

    def _refuse(self, reason: str) -> None:
        self._say(reason or HINT, "error" if reason else "muted")

    def _say(self, words: str, look: Look) -> None:
        say(self.remark, words)
        set_look(self.remark, look)
