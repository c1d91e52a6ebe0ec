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
        settings, resolved, obstacle = design.settings, design.resolved, design.obstacle
        problem = str(obstacle) if obstacle and obstacle.setting == self.setting.name else ""
        visible = wanted and (bool(problem) or self.setting.applies_to(settings, design.problem))
        value, control = getattr(settings, self.setting.name), self.field.control
        if isinstance(self.field, TypedField):
            chosen = getattr(resolved, self.setting.name, None)
            hint = (
                "auto"
                if chosen is None or value is not None
                else "auto: {}".format(editable(float(f"{chosen:.3g}") if chosen < 1 else chosen))
            )
            if value is None and self.setting.name in BY_PILOT and design.has_pilot:
                hint = "auto: by pilot"
            self.field.line.setPlaceholderText(hint if self.setting.may_be_auto else "")
            self.field.show_value("" if value is None else editable(value), visible, problem)
            return
        if isinstance(control, Choice):
            control.offer(self.setting.choices, value)
        elif isinstance(control, QCheckBox):
            control.setChecked(value)
        self.field.show(visible, problem)

    def _set(self, value: Any) -> None:
        settings = replace(self._document.design.settings, **{self.setting.name: value})
        self._document.set_settings(self.setting.title, settings)
