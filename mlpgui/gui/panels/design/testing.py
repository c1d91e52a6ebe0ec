"""The choice of how runs are tested."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox

from mlpgui.data.structure import NO_TIME, ROW_ORDER
from mlpgui.evaluation.plans import Mode, read_test_file
from mlpgui.gui.kit.dialogs import choose_file, data_filter
from mlpgui.gui.kit.fields import Field, Form, TypedField
from mlpgui.gui.kit.text import editable, typed, without_shortcuts
from mlpgui.gui.kit.widgets import Choice, button, column
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.training.settings.catalogue import Setting

MODES: dict[Mode, str] = {
    "auto": "Auto",
    "cv": "Cross-validation",
    "split": "Percentage split",
    "test": "Test file",
    "training": "Training rows",
}
MOST_TIMES = 500
NUMBERS = (
    Setting(
        "folds",
        "Testing",
        "Folds",
        "How many parts the rows are cut into. Each is tested once.",
        kind=int,
        low=2,
        high=10**6,
    ),
    Setting(
        "percent",
        "Testing",
        "Train on %",
        "The share of the rows that the tested network learns from.",
        kind=float,
        high=100,
        above_low=True,
    ),
    Setting(
        "seed",
        "Testing",
        "Fold seed",
        "Picks the test rows. Runs with the same seed are tested on the same rows.",
        kind=int,
        high=2**31 - 1,
    ),
)
HOLDING_OUT = "auto", "cv", "split"
MODES_OF = {"folds": ("cv",), "percent": ("split",), "seed": HOLDING_OUT}
SWITCHES = {
    "together": (
        "Keep related rows together",
        "Never test on a row whose group or copy was trained on.",
    ),
    "keep_tested": (
        "Keep the tested network",
        "Train only on the split's training rows, so that the score is this very network's.",
    ),
}


class TestingForm(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        form = Form()
        form.setContentsMargins(8, 0, 0, 6)
        explanation = (
            "Auto takes 10-fold cross-validation, a split for a large table, or later rows for a series. "
            "A score on the training rows is optimistic."
        )
        self.mode = Choice("Test by", explanation, self._choose)
        Field(form, "Test by", explanation, self.mode)
        self.numbers = {
            setting: TypedField(
                form,
                self.document.typing_errors,
                setting.title,
                setting.help,
                partial(self._type, setting),
            )
            for setting in NUMBERS
        }
        self.file_button = button("", "", self._choose_file)
        self._file = Field(form, "File", "Choose another file to test on.", self.file_button)
        explanation = "The column that puts the rows in order. Auto then tests on later rows."
        self.time = Choice("Time", explanation, self._choose_time)
        self._time = Field(form, "Time", explanation, self.time)
        self.switches = {}
        for name, (title, explanation) in SWITCHES.items():
            box = QCheckBox(title)
            box.clicked.connect(lambda on, name=name: self._switch(name, on))
            self.switches[name] = box, Field(form, title, explanation, box)
        self.setLayout(column(form))
        self.follow(self._refresh, self.document.changed)

    def _refresh(self) -> None:
        test_plan = self.document.design.test_plan
        self.mode.offer(MODES, test_plan.mode)
        for setting, field in self.numbers.items():
            field.show_value(
                editable(getattr(test_plan, setting.name)), test_plan.mode in MODES_OF[setting.name]
            )
        self._file.show(test_plan.mode == "test")
        self.file_button.setText(
            without_shortcuts(test_plan.test.name[:20]) if test_plan.test else "Choose…"
        )
        self._refresh_structure()

    def _refresh_structure(self) -> None:
        design = self.document.design
        plan, data, problem = design.test_plan, design.data, design.problem
        holds_out = plan.mode in HOLDING_OUT
        self._time.show(holds_out and problem is not None)
        if data and problem:
            found = problem.structure.time if data.choices.time is None else None
            options = {
                None: f"Auto: {found.name}" if found else "Auto",
                NO_TIME: "None",
                ROW_ORDER: "Row order",
            }
            names = (
                name for name in data.table.names[:MOST_TIMES] if name not in data.roles.targets
            )
            self.time.offer(options | {name: name for name in names}, data.choices.time)
        related = problem is not None and problem.clusters is not None
        together = plan.keeps_together(problem, design.settings.preset) if problem else False
        for name, shown, on in (
            ("together", holds_out and related, together),
            (
                "keep_tested",
                plan.mode in ("auto", "split") and not plan.is_set_by(design.settings.preset),
                plan.keep_tested,
            ),
        ):
            box, field = self.switches[name]
            box.setChecked(on)
            field.show(shown)

    def _switch(self, name: str, on: bool) -> None:
        with self.bench.explaining():
            self._set(**{name: on})
        self._refresh()

    def _choose_time(self, time: str | None) -> None:
        self.bench.data.edit(
            "Time", lambda data: replace(data, choices=replace(data.choices, time=time))
        )

    def _type(self, setting: Setting, text: str) -> None:
        self._set(**{setting.name: setting.parse(typed(text))})

    def _set(self, **changes: Any) -> None:
        design = self.document.design
        test_plan = replace(design.test_plan, **changes)
        if design.problem and "mode" not in changes:
            test_plan.resolved(design.problem, design.settings.preset)
        if test_plan != design.test_plan:
            self.document.edit("Testing", test_plan=test_plan)

    def _choose(self, mode: Mode) -> None:
        if mode == "test" and self.document.design.test_plan.test is None:
            self._choose_file()
            self._refresh()
        else:
            self._set(
                mode=mode, keep_tested=self.document.design.test_plan.keep_tested and mode != "cv"
            )

    def _choose_file(self) -> None:
        data, problem = self.document.design.data, self.document.design.problem
        if data and problem and (path := choose_file(self, "Open a test file", data_filter())):
            self.document.test_files.add(path)
            self.bench.tasks.start(
                "test-file",
                f"Reading {path.name}",
                lambda progress: read_test_file(
                    path, problem, data.reading, progress, keep_wild=data.roles.keeps_wild
                ),
                lambda table: self._set(mode="test", test=table),
            )
