"""The control for one entry of the catalogue of settings."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from mlpgui.experiment.design import Design
from mlpgui.gui.kit.fields import Field, Form, TypedField
from mlpgui.gui.kit.text import editable, typed
from mlpgui.gui.kit.widgets import Choice
from mlpgui.gui.state.document import Document
from mlpgui.training.settings import LIVE_SETTINGS
from mlpgui.training.settings.auto import BY_PILOT
from mlpgui.training.settings.catalogue import Setting


def settings_in_sight(design: Design) -> tuple[str, ...]:
    """Those that stand under the preset, and so not under More settings."""
    by_hand = design.settings.preset != "auto" or design.lesson is not None
    return LIVE_SETTINGS if by_hand and design.data else ()


class SettingField:
    def __init__(self, form: Form, document: Document, setting: Setting) -> None:
        self._document, self.setting = document, setting
        title, explanation = setting.title, setting.help
        self.field: Field
        if setting.choices:
            self.field = Field(form, title, explanation, Choice(title, explanation, self._set))
        elif setting.kind is bool:
            box = QCheckBox(title)
            box.clicked.connect(self._set)
            self.field = Field(form, title, explanation, box)
        else:
            self.field = TypedField(
                form,
                document.typing_errors,
                title,
                explanation,
                lambda text: self._set(setting.parse(typed(text))),
            )
            self.field.line.setAlignment(Qt.AlignmentFlag.AlignLeft)

    def refresh(self, design: Design, wanted: bool) -> None:
        """It is shown if it is `wanted` here, and applies or keeps the design from training."""
        settings, obstacle = design.settings, design.obstacle
        problem = str(obstacle) if obstacle and obstacle.setting == self.setting.name else ""
        visible = wanted and (bool(problem) or self.setting.applies_to(settings, design.problem))
        value, control = getattr(settings, self.setting.name), self.field.control
        if isinstance(self.field, TypedField):
            self.field.line.setPlaceholderText(self._auto_words(design))
            self.field.show_value("" if value is None else editable(value), visible, problem)
            return
        if isinstance(control, Choice):
            control.offer(self.setting.choices, value)
        elif isinstance(control, QCheckBox):
            control.setChecked(value)
        self.field.show(visible, problem)

    def _auto_words(self, design: Design) -> str:
        """What the field says while it is empty."""
        name = self.setting.name
        if not self.setting.may_be_auto:
            return ""
        if getattr(design.settings, name) is not None:
            return "auto"
        if name in BY_PILOT and design.has_pilot:
            return "auto: by pilot"
        if (chosen := getattr(design.resolved, name, None)) is None:
            return "auto"
        return f"auto: {editable(float(f'{chosen:.3g}') if chosen < 1 else chosen)}"

    def _set(self, value: Any) -> None:
        settings = replace(self._document.design.settings, **{self.setting.name: value})
        self._document.set_settings(self.setting.title, settings)
