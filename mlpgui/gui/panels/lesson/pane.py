"""The Lessons menu, and the pane that shows a lesson's text and runs its experiments."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from mlpgui.errors import Progress, UserError
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Run
from mlpgui.gui.kit.dialogs import choose_destination, choose_file
from mlpgui.gui.kit.text import tip, without_shortcuts
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import (
    STRETCH,
    column,
    flat_button,
    label,
    row,
    set_look,
)
from mlpgui.gui.panels.lesson.buttons import ButtonTray
from mlpgui.gui.panels.lesson.text import LessonText
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.recent import remember
from mlpgui.gui.state.workbench import Offer, Workbench
from mlpgui.storage.atomic import replacing
from mlpgui.teaching.lessons.designs import design_of, first_design, load_data, train_beside
from mlpgui.teaching.lessons.lesson_file import (
    Experiment,
    Lesson,
    SetUp,
    bundled_lessons,
    parse_lesson,
    read_lesson,
)


def add_lessons(menu: QMenu, open_file: Callable[[Path], None]) -> None:
    for number, path in enumerate(bundled_lessons(), 1):
        lesson = read_lesson(path)
        action = menu.addAction(
            without_shortcuts(f"{number}. {lesson.title}"), partial(open_file, path)
        )
        action.setToolTip(tip(lesson.summary))

    def ask() -> None:
        kinds = "Lessons (*.toml)"
        if path := choose_file(menu.parentWidget() or menu, "Open a lesson", kinds):
            open_file(path)

    menu.addSeparator()
    menu.addAction("Open a lesson file…", ask).setToolTip(tip("A teacher's own lesson."))


def open_lesson(bench: Workbench, path: Path) -> None:
    def work(progress: Progress) -> tuple[Lesson, Design]:
        lesson = read_lesson(path)
        return lesson, first_design(lesson, path, progress)

    def done(opened: tuple[Lesson, Design]) -> None:
        bench.begin("Open lesson", opened[1])
        _set_the_scene(bench, opened[0].set_up)
        if path not in bundled_lessons():
            remember(path)

    bench.tasks.start("open", f"Opening {path.name}", work, done)


def _set_the_scene(bench: Workbench, set_up: SetUp) -> None:
    bench.document.select_row(set_up.row)
    bench.show_tab(*set_up.tabs)
    for view in ("answers", "units") if set_up.view is None else (set_up.view,):
        bench.show_view(view)
    if set_up.stage:
        bench.show_stage(set_up.stage, set_up.layer)


class LessonPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        set_look(self, "paper")
        self.lesson: Lesson | None = None
        self._source: str | None = None
        self._shown: Experiment | None = None
        self._number: int | None = None
        self._verdict: str | None = None
        self._origins: dict[int, Experiment] = {}
        self._ticked: set[int] = set()
        self.text = LessonText()
        self.previous = flat_button(
            "Previous lesson", "Open the lesson before this one.", partial(self._turn, -1)
        )
        self.previous.setText("‹ Previous")
        self.next = flat_button("Next lesson", "Open the next lesson.", partial(self._turn, 1))
        self._heading, self.question = label("", "heading"), label("", "strong", wrap=True)
        heading = row(
            self._heading,
            STRETCH,
            flat_button("Save…", "Save a copy of this lesson's file, to change it.", self._save),
            flat_button("Leave", "Put the lesson away, and keep the work.", self._leave),
            spacing=0,
        )
        heading.setContentsMargins(12, 6, 6, 0)
        self._buttons: dict[Experiment, QPushButton] = {}
        self._tray, self._guesses, self._quiz = ButtonTray(), ButtonTray(), QFrame()
        self._tray.setContentsMargins(10, 8, 10, 0)
        set_look(self._quiz, "notice")
        self._quiz.setLayout(column(self.question, self._guesses, margin=10))
        turning = row(self.previous, STRETCH, self.next, margin=4)
        layout = column(heading, self.text, self._quiz, self._tray, turning, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.follow(self._refresh, self.document.changed, theme.changed)
        self.document.changed.connect(self._untick)

    def _refresh(self) -> None:
        source, run = self.document.design.lesson, self.document.run
        if source is not None and source != self._source:
            self._take_up(source)
        if self.lesson is None:
            return
        if run and self._origins.get(run.id) in self._buttons:
            self._shown = self._origins[run.id]
        for experiment, control in self._buttons.items():
            control.setChecked(experiment is self._shown)
        question, shown = self.lesson.question, self._shown
        self._quiz.setVisible(question is not None and self._verdict is None)
        verdict = self._verdict if question and shown and shown.button == question.button else None
        note = (shown.button, f"{verdict or ''}{shown.text}") if shown else None
        self.text.show_lesson(self.lesson.title, self.lesson.text, note)

    def _take_up(self, source: str) -> None:
        self._source, self._shown, self._verdict = source, None, None
        try:
            self.lesson = parse_lesson(source)
        except UserError as error:
            self.lesson = None
            self.text.show_lesson("This lesson cannot be read", str(error), None)
        titles = [read_lesson(path).title for path in bundled_lessons()]
        lesson = self.lesson
        self._number = number = (
            titles.index(lesson.title) + 1 if lesson and lesson.title in titles else None
        )
        self._heading.setText(f"LESSON {number or ''}")
        self.previous.setVisible(number is not None and number > 1)
        self.next.setVisible(number is not None and number < len(titles))
        # Step through has the button that is called Next.
        self.next.setText(f"Lesson {(number or 0) + 1} ›")
        experiments, question = (lesson.experiments, lesson.question) if lesson else ((), None)
        what = {True: "Set up “{}” and train.", False: "Show “{}”."}
        controls = self._tray.fill(
            (each.button, what[each.train].format(each.button), partial(self._try, each))
            for each in experiments
        )
        self._buttons = dict(zip(experiments, controls, strict=True))
        self._quiz.setVisible(question is not None)
        self.question.setText(question.text if question else "")
        self._guesses.fill(
            (choice, "Make this your guess, and see what happens.", partial(self._guess, choice))
            for choice in (question.choices if question else ())
        )

    def _guess(self, choice: str) -> None:
        assert self.lesson is not None and self.lesson.question is not None
        question = self.lesson.question
        opening = (
            "You were right" if choice == question.answer else f"You guessed “{choice}”. In fact"
        )
        self._verdict = f"{opening}: **{question.answer}**.\n\n"
        self._try(next(each for each in self._buttons if each.button == question.button))

    def _untick(self) -> None:
        """Curves that a lesson overlaid would only puzzle beside other work."""
        source = self.document.design.lesson
        ticked = (run for run in self.document.runs if run.id in self._ticked)
        stale = [run for run in ticked if run.design.lesson != source]
        self._ticked -= {run.id for run in stale}
        self.document.untick(stale)

    def _try(self, experiment: Experiment) -> None:
        lesson, bench, on_screen = self.lesson, self.bench, self.document.design.data
        if lesson is None:
            return
        set_up = experiment.set_up
        if lesson.question and lesson.question.button == experiment.button:
            self._verdict = self._verdict or ""

        def work(progress: Progress) -> tuple[Design, list[Run]]:
            # A project holds the table of a lesson whose file may be long gone.
            kept = on_screen if set_up.data.file else None
            data = kept or load_data(lesson, set_up)
            beside = train_beside(lesson, experiment, data, bench.warm_up, progress)
            return design_of(lesson, set_up, data), beside

        def done(made: tuple[Design, list[Run]]) -> None:
            if self.document.design.lesson == lesson.source:
                self._begin(experiment, *made)

        bench.tasks.start("lesson", f"Setting up {experiment.button}", work, done)
        self._refresh()

    def _begin(self, experiment: Experiment, design: Design, beside: list[Run]) -> None:
        self._shown = experiment
        self.bench.begin(experiment.button, design, same_project=True)
        _set_the_scene(self.bench, experiment.set_up)
        for run in beside:
            self._origins[run.id] = experiment
            self._ticked.add(run.id)
            self.document.add_run(run)
        if experiment.train:
            with self.bench.explaining():
                self._origins[self.bench.training.start_new(name=experiment.name).id] = experiment

    def _turn(self, by: int) -> None:
        if self._number:
            open_lesson(self.bench, bundled_lessons()[self._number - 1 + by])

    def _leave(self) -> None:
        self.document.edit("Leave lesson", lesson=None)

    def _save(self) -> None:
        source, kinds = self._source or "", {".toml": "Lesson"}
        if not (path := choose_destination(self, "Save a copy", "lesson", kinds)):
            return
        with self.bench.explaining():
            with replacing(path) as file:
                file.write(source.encode())
            words = f"Saved {path.name}. Change it in a text editor, then open it."
            if self.lesson and self.lesson.set_up.data.file:
                words += " Its data file must lie beside it."
            self.bench.tell(words, Offer("Open it", partial(open_lesson, self.bench, path)))
