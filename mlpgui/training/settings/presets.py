"""Presets: named sets of ordinary settings."""

from dataclasses import replace

from mlpgui.data.problem import Problem
from mlpgui.data.table import Table
from mlpgui.training.settings import Preset, Settings

RELEASE_1 = Settings(
    lasso=0.0,
    pilot=False,
    smooth_towards="even",
    target_scaling="standard",
    robust_scaling=False,
    keep_sign=False,
    dates="number",
)
"""What a setting means where a project or lesson of release 1 leaves it out."""

PLAIN_DESCENT = replace(
    RELEASE_1,
    optimiser="sgd",
    square_decay=0.999,
    rate_by_fan_in=False,
    schedule="constant",
    weight_decay=0.0,
    dropout=0.0,
    input_noise=0.0,
    label_smoothing=0.0,
    precision="double",
)

PRESETS: dict[Preset, Settings] = {
    "auto": Settings(),
    "textbook": replace(
        PLAIN_DESCENT,
        preset="textbook",
        hidden="2",
        activation="tanh",
        output_activation="identity",
        class_units="single",
        rate=0.5,
        momentum=0.0,
        updates="full-batch",
        loss="mse",
        init="fan-in",
        epochs=5000,
        loss_target=0.001,
        input_scaling="none",
        target_scaling="none",
    ),
    "weka": replace(
        PLAIN_DESCENT,
        preset="weka",
        hidden="a",
        activation="sigmoid",
        rate=0.3,
        momentum=0.2,
        updates="online",
        order="weka",
        loss="half-sse",
        row_weights="raw",
        init="weka",
        epochs=500,
        validation_rule="weka",
        on_divergence="restart",
        input_scaling="range",
        target_scaling="range",
        nominal="weka",
    ),
    "fitting": Settings(
        preset="fitting",
        hidden="10",
        activation="tanh",
        optimiser="lm",
        epochs=1000,
        # Of the 85% that are not tested on, which makes 70/15/15.
        validation=18,
        patience=6,
        pilot=False,
        input_scaling="range",
        target_scaling="range",
    ),
}
PRESET_TITLES: dict[Preset, str] = {
    "auto": "Auto",
    "textbook": "Textbook",
    "weka": "Weka",
    "fitting": "Fitting",
}

LINEAR = Settings(
    hidden="0",
    rate=0.2,
    weight_decay=0.0,
    input_noise=0.0,
    label_smoothing=0.0,
    input_scaling="standard",
    keep_sign=False,
    engine="compiled",
)
"""Linear or logistic regression, which every score is set beside."""


def takes_columns_as_declared(settings: Settings, table: Table) -> bool:
    """Weka's numbers need every column of an ARFF file, even a constant one, just as declared."""
    return settings.preset == "weka" and table.declared


def with_marquardt(settings: Settings, hidden: str = "10") -> Settings:
    """A small tanh network under Bayesian Levenberg-Marquardt, which is safe on noisy rows too."""
    return replace(
        settings,
        optimiser="lm-bayes",
        hidden=hidden,
        activation="tanh",
        loss="auto",
        epochs=None,
        loss_target=0.0,
        validation=0,
        init="fan-in",
    )


def suited(settings: Settings, problem: Problem | None) -> Settings:
    """Textbook's few linear outputs cannot give back a one-hot code, so there they are sigmoid."""
    textbook = PRESETS["textbook"]
    if (
        not (problem and problem.is_autoencoder and problem.classes)
        or settings.preset != "textbook"
    ):
        return settings
    if settings.hidden == textbook.hidden:
        settings = replace(settings, hidden="auto")
    if (settings.output_activation, settings.loss) == (textbook.output_activation, textbook.loss):
        settings = replace(settings, output_activation="sigmoid", loss="cross-entropy")
    return settings


def switch_preset(settings: Settings, preset: Preset) -> Settings:
    """The preset's settings, keeping the seed and any layers that the user typed."""
    typed = settings.hidden != PRESETS[settings.preset].hidden
    hidden = settings.hidden if typed else PRESETS[preset].hidden
    return replace(PRESETS[preset], hidden=hidden, seed=settings.seed)
