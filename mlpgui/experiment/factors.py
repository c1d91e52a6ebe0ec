"""What a sweep can vary: the layers, the preset, each setting, and the way of testing."""

import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from mlpgui.data.table import number_text
from mlpgui.errors import UserError
from mlpgui.experiment.design import Design
from mlpgui.experiment.sweep import Axis
from mlpgui.training.settings.catalogue import SETTINGS, Setting
from mlpgui.training.settings.presets import PRESET_TITLES, suited, switch_preset

# fmt: off
FACTORS = {factor.name: factor for factor in (
    Setting("hidden", "Network", "Hidden layers", "The units in each hidden layer, such as 2,4."),
    *SETTINGS.values(),
    Setting("preset", "Network", "Preset", "All the settings at once.",
            {str(name): title for name, title in PRESET_TITLES.items()}),
    Setting("split", "Testing", "Split: train on %", "The share of the rows to train on.",
            kind=float, high=100, above_low=True),
    Setting("cv", "Testing", "Folds", "The folds of cross-validation.", kind=int, low=2, high=10**6),
    Setting("fold_seed", "Testing", "Fold seed", "Picks the test rows.", kind=int, high=2**31 - 1),
)}
# fmt: on
SWITCH = {"on": True, "off": False, "true": True, "false": False}
SUGGESTIONS = {
    "hidden": "0 | 2 | 4 | 8 | 16",
    "rate": "0.01 | 0.03 | 0.1 | 0.3 | 1",
    "momentum": "0 | 0.2 | 0.5 | 0.8 | 0.9",
    "epochs": "10 | 30 | 100 | 300 | 1000",
    "train_share": "10 | 25 | 50 | 75 | 100",
    "batch_size": "8 | 32 | 128",
    "square_decay": "0.9 | 0.98 | 0.999",
    "weight_decay": "0 | 0.001 | 0.01 | 0.1",
    "lasso": "0 | 0.01 | 0.03 | 0.1",
    "dropout": "0 | 0.1 | 0.2 | 0.5",
    "input_noise": "0 | 0.05 | 0.1 | 0.3",
    "label_smoothing": "0 | 0.05 | 0.1",
    "init_range": "0.01 | 0.1 | 1 | 10",
    "seed": "0 | 1 | 2 | 3 | 4",
    "loss_target": "0 | 0.001 | 0.01 | 0.1",
    "min_change": "0 | 0.00001 | 0.001",
    "validation": "0 | 10 | 20 | 30",
    "patience": "5 | 20 | 100",
    "split": "50 | 66 | 80 | 90",
}


def suggested_values(factor: Setting) -> str:
    if factor.kind is bool:
        return "off | on"
    # These two only stand for another choice, except for the preset called Auto.
    skipped = () if factor.name == "preset" else ("auto", "keep")
    return SUGGESTIONS.get(factor.name) or " | ".join(c for c in factor.choices if c not in skipped)


def parse_axis(name: str, text: str) -> Axis:
    """From a flag's name and its values with `|` between them.

    Commas and spaces will do too, except between layers, where they mean another layer.
    """
    name = name.strip().lstrip("-").replace("-", "_")
    if name not in FACTORS:
        near = get_close_matches(name, FACTORS, 1) or ["hidden"]
        raise UserError(
            f"“{name}” is not a setting that can be varied. "
            f"Name a flag without its dashes, such as {near[0].replace('_', '-')}."
        )
    pieces = re.split(r"[|;]" if name == "hidden" or "|" in text else r"[;,\s]", text)
    values = [parse_value(name, piece.strip()) for piece in pieces if piece.strip()]
    if not values:
        example = suggested_values(FACTORS[name]) or "2 | 5"
        raise UserError(f"List the values of “{FACTORS[name].title}”, such as {example}.")
    return Axis(name, tuple(map(typed_value, values)))


def parse_value(name: str, text: str) -> Any:
    """Raises `SettingError` if the setting does not take it."""
    factor = FACTORS[name]
    if factor.kind in (int, float):
        return factor.parse(text)
    if name == "hidden":
        return text
    value = SWITCH.get(text.lower(), text) if factor.kind is bool else text.lower()
    factor.check(value)
    return value


def typed_value(value: Any) -> str:
    """As it would be typed after its flag."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return number_text(value)
    return "auto" if value is None else str(value)


def shown_value(name: str, text: str) -> str:
    return FACTORS[name].choices.get(text, text)


def varied(design: Design, values: Mapping[str, Any]) -> Design:
    """As if the values had been chosen in the window, the preset first."""
    settings, plan = design.settings, design.test_plan
    if "preset" in values:
        settings = suited(switch_preset(settings, values["preset"]), design.problem)
    own = {name: value for name, value in values.items() if name == "hidden" or name in SETTINGS}
    if "split" in values:
        plan = replace(plan, mode="split", percent=values["split"])
    if "cv" in values:
        plan = replace(plan, mode="cv", folds=values["cv"])
    plan = replace(plan, seed=values.get("fold_seed", plan.seed))
    changed = replace(design, settings=replace(settings, **own), test_plan=plan, start_model=None)
    return changed.with_roles_for_preset().coherent(design)
