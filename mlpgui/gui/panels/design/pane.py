"""The left column: the data, the hidden layers and the preset."""

from dataclasses import replace

from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpgui.data.formulas.columns import raw_names
from mlpgui.data.roles.likely_target import likelier_target
from mlpgui.data.steps import kept_note
from mlpgui.errors import UserError
from mlpgui.experiment.design import Design
from mlpgui.forecasting.series import is_series
from mlpgui.gui.kit.fields import Field, Form, TypedField
from mlpgui.gui.kit.text import count, tip, without_shortcuts
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    Disclosure,
    Elided,
    button,
    column,
    describe,
    flat_button,
    holding,
    label,
    row,
    say,
    set_look,
)
from mlpgui.gui.panels.design.setting_field import SettingField, settings_in_sight
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.notes import Note
from mlpgui.training.settings import LIVE_SETTINGS, Preset
from mlpgui.training.settings.catalogue import SETTINGS
from mlpgui.training.settings.presets import PRESET_TITLES, switch_preset
from mlpgui.training.weka.options import format_options, parse_options


def notes_to_list(design: Design) -> list[Note]:
    """The window counts the kept rows in places of its own."""
    counted = design.data and kept_note(design.data.table, design.data.whole)
    return [note for note in design.notes if note != counted]


class DesignPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.more = Disclosure(
            "More settings", "The method, the rate, testing and all the rest.", self._build_more
        )
        sections = (self._data_section(), self._network_section(), self._training_section())
        self.setLayout(column(*sections, STRETCH, margin=12, spacing=18))
        # Even while it is folded away, or text that was refused would go on blocking Start.
        self.document.changed.connect(self._refresh)
        self._refresh()
        self.follow(self._refresh_hint, self.document.changed, bench.training.state_changed)

    def _data_section(self) -> QWidget:
        self.file_name, self.data_summary = Elided("strong"), label("", "muted", wrap=True)
        form = Form()
        explanation = "The column to predict. The Data tab sets the other columns' roles."
        self.target = Choice("Target", explanation, self._choose_target)
        self._target = Field(form, "Target", explanation, self.target)
        self._likelier: str | None = None
        self.likelier = button("", "", lambda: self._choose_target((self._likelier or "",)))
        describe(
            self.likelier,
            "The likelier target",
            "The last column is the target unless you choose, but this one is named like a target.",
        )
        self.likelier.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.notes = flat_button("", "", lambda: self.bench.show_tab("data"))
        self.notes.setAccessibleName("Notes on the data")
        self.forecast = button(
            "Forecast…", "These rows are a series. See how it may go on.", self._show_forecast
        )
        heading = label("DATA", "heading")
        return holding(
            column(
                heading,
                self.file_name,
                self.data_summary,
                form,
                self.likelier,
                row(self.notes, STRETCH),
                row(self.forecast, STRETCH),
                spacing=4,
            )
        )

    def _network_section(self) -> QWidget:
        form = Form()
        explanation = (
            "The size of each hidden layer, such as 2,4. Also 0 for none, auto, Weka's letters "
            "a, i, o and t, and an activation for a layer, as in 8:tanh,4:relu."
        )
        self.hidden = TypedField(
            form,
            self.document.typing_errors,
            "Hidden layers",
            explanation,
            self._type_hidden,
            each_key=True,
        )
        self.summary = label("", "muted", wrap=True)
        self.widening = label("", "muted", wrap=True)
        undo_edits = flat_button(
            "Reset wiring",
            "Connect every layer fully again.",
            lambda: self.document.edit("Reset wiring", wiring=None),
        )
        self.edited = holding(row(label("Edited by hand", "strong"), STRETCH, undo_edits))
        self.find_button = button(
            "Find a network…",
            "Let the computer try many networks, and pick from the best.",
            lambda: self.bench.show_tab("search"),
        )
        return holding(
            column(
                label("NETWORK", "heading"),
                form,
                self.summary,
                self.widening,
                self.edited,
                row(self.find_button, STRETCH),
                spacing=5,
            )
        )

    def _training_section(self) -> QWidget:
        form = Form()
        explanation = (
            "Auto suits most tables. Textbook is plain gradient descent. Weka gives Weka's own "
            "numbers. Fitting is for precise fits, in the manner of MATLAB's fitting app. "
            "A preset only fills in the settings, which stay yours to change."
        )
        self.preset = Choice("Preset", explanation, self._choose_preset)
        Field(form, "Preset", explanation, self.preset)
        self.live = [SettingField(form, self.document, SETTINGS[name]) for name in LIVE_SETTINGS]
        explanation = 'Paste options from Weka, such as -L 0.3 -M 0.2 -H "2, 4", or copy these out.'
        self.weka = TypedField(
            form, self.document.typing_errors, "Options", explanation, self._type_options
        )
        self.hint = label("", "muted", wrap=True)
        self.obstacle = label("", "error", wrap=True)
        return holding(
            column(
                label("TRAINING", "heading"), form, self.obstacle, self.hint, self.more, spacing=5
            )
        )

    def _build_more(self) -> QWidget:
        from mlpgui.gui.panels.design.more_settings import MoreSettings

        self.settings = MoreSettings(self.bench)
        return self.settings

    def _refresh(self) -> None:
        design = self.document.design
        data, network, obstacle = design.data, design.network, design.obstacle
        self._refresh_data()
        for control in (self.hidden.line, self.preset, self.more, self.find_button, self.edited):
            control.setEnabled(design.problem is not None)
        about_layers = obstacle is not None and obstacle.setting == "hidden"
        self.hidden.show_value(
            design.settings.hidden, problem=str(obstacle) if about_layers else ""
        )
        say(self.summary, network.summary() if network else "")
        widened = data and network and network.sizes[0] > len(data.roles.inputs)
        words = "A column of labels, dates or gaps can take several input units."
        say(self.widening, words if widened else "")
        self.edited.setVisible(design.wiring is not None)
        self.preset.offer(PRESET_TITLES, design.settings.preset)
        try:
            options, foreign = format_options(design.settings), ""
        except UserError as error:
            options, foreign = "", str(error)
        self.weka.line.setPlaceholderText(foreign)
        self.weka.show_value(options, data is not None and design.settings.preset == "weka")
        in_sight = settings_in_sight(design)
        for field in self.live:
            field.refresh(design, field.setting.name in in_sight)
        elsewhere = obstacle is not None and obstacle.setting in SETTINGS.keys() - in_sight
        if obstacle and elsewhere and self.more.is_open:
            self.settings.reveal(obstacle.setting)
        say(self.obstacle, str(obstacle) if elsewhere and not self.more.is_open else "")
        # Weights set by hand make a network that works, even if it cannot be trained.
        set_look(self.obstacle, "muted" if design.start_model else "error")

    def _refresh_data(self) -> None:
        design = self.document.design
        data, problem = design.data, design.problem
        without_data = "A saved model" if design.start_model else "No file is open"
        self.file_name.setText(data.table.name if data else without_data)
        self.forecast.setVisible(data is not None and is_series(data))
        notes = notes_to_list(design)
        self.notes.setVisible(bool(notes))
        self.notes.setText(f"{count(len(notes), 'note', 'notes')} on the data…")
        self.notes.setToolTip(tip("\n\n".join(note.in_window for note in notes[:6])))
        self._target.show(data is not None, (data and data.roles.obstacle) or "")
        # A formula pins the last column as the target, though the user has chosen nothing.
        unchosen = (
            data
            and len(data.roles.targets) == 1
            and (not data.choices.targets or data.roles.targets[0] == raw_names(data.table)[-1])
        )
        self._likelier = (
            likelier_target(data.table, data.roles.targets[0]) if data and unchosen else None
        )
        self.likelier.setVisible(self._likelier is not None)
        self.likelier.setText(without_shortcuts(f"Predict {self._likelier} instead"))
        if data is None:
            words = "It can predict and be exported. Open a data file to train."
            say(self.data_summary, words if design.start_model else "")
            return
        rows = count(data.whole.rows, "row", "rows")
        facts = [
            f"{data.table.rows:,} of {rows}" if data.steps else rows,
            count(len(data.roles.inputs), "input", "inputs"),
        ]
        if problem:
            facts.append(
                count(len(problem.classes), "class", "classes") if problem.classes else "regression"
            )
        say(self.data_summary, ", ".join(facts))
        targets = data.roles.targets
        several = {targets: ", ".join(targets)} if len(targets) > 1 else {}
        options = {(name,): name for name in data.table.names} | {(): "Targets are the inputs"}
        if data.choices.autoencoder:
            several, targets = {}, ()
        self.target.offer(several | options, targets)

    def _refresh_hint(self) -> None:
        design, run, text = self.document.design, self.document.run, ""
        if (
            run
            and self.bench.training.active
            and (run.design.settings, run.design.test_plan) != (design.settings, design.test_plan)
        ):
            text = "Only the rate, momentum and epochs change during a run. The rest waits for the next one."
        elif design.start_model and design.data and not run and design.obstacle is None:
            text = "Training will start from the weights on screen."
        if text != self.hint.text() or not text:
            say(self.hint, text)

    def _choose_target(self, targets: tuple[str, ...]) -> None:
        """No targets stands for an autoencoder."""
        self.bench.data.edit(
            "Target",
            lambda data: data.with_targets(targets) if targets else data.as_autoencoder(True),
        )

    def _show_forecast(self) -> None:
        self.bench.show_tab("predict")
        self.bench.show_view("forecast")

    def _type_hidden(self, text: str) -> None:
        settings = replace(self.document.design.settings, hidden=text)
        self.document.set_settings("Hidden layers", settings, merge="hidden")

    def _choose_preset(self, preset: Preset) -> None:
        with self.bench.explaining():
            self.document.set_settings(
                "Preset", switch_preset(self.document.design.settings, preset)
            )

    def _type_options(self, text: str) -> None:
        self.document.set_settings("Weka options", parse_options(text))
