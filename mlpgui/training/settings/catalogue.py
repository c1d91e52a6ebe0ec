"""One description of each setting, from which its flag, its control and its limits all come."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from mlpgui.data.problem import Problem, Task
from mlpgui.errors import SettingError
from mlpgui.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from mlpgui.training.settings import Preset, Settings
from mlpgui.training.settings.optimisers import OPTIMISERS

MOST_EPOCHS = 100_000_000


@dataclass(frozen=True, eq=False)
class Setting:
    """A choice, a switch (`kind` bool) or a number from `low` to `high`, which may be `auto`."""

    name: str
    group: str
    title: str
    help: str
    choices: Mapping[str, str] = field(default_factory=dict)
    kind: type = str
    low: float = 0
    high: float = 1
    above_low: bool = False
    may_be_auto: bool = False
    applies: Callable[[Settings, Task], bool] = lambda settings, task: True

    def applies_to(self, settings: Settings, problem: Problem | None) -> bool:
        if problem and self.name == "class_units":
            return len(problem.classes) == 2
        if problem and self.name == "dates":
            return any(column.kind == "date" for column in problem.inputs)
        return self.applies(settings, problem.task if problem else "classification")

    def check(self, value: Any) -> None:
        if self.choices:
            valid, wanted = value in tuple(self.choices), f"one of {', '.join(self.choices)}"
        elif self.kind is bool:
            valid, wanted = isinstance(value, bool), "on or off"
        else:
            in_range = (
                type(value) in (self.kind, int)
                and self.low <= value <= self.high
                and not (self.above_low and value == self.low)
            )
            valid, wanted = in_range or (value is None and self.may_be_auto), self.limits
        if not valid:
            raise SettingError(self.name, f"{self.title} must be {wanted}, not {value}.")

    @property
    def limits(self) -> str:
        low, high = f"{self.low:,}", f"{self.high:,}"
        span = f"above {low} and up to {high}" if self.above_low else f"from {low} to {high}"
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} {span}, or auto" if self.may_be_auto else f"{number} {span}"

    def parse(self, text: str) -> Any:
        """The checked value of a number as typed."""
        value: Any = text.strip()
        if value.lower() in ("auto", "") and self.may_be_auto:
            return None
        try:
            value = self.kind(value)
        except ValueError:
            value = f"“{value}”"
        self.check(value)
        return value


def _activations(names: Iterable[str]) -> dict[str, str]:
    return {"auto": "Auto"} | {name: _capital(ACTIVATIONS[name].title) for name in names}


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]


def _stochastic(settings: Settings, _task: Task) -> bool:
    return settings.traits.stochastic


def _has_engines(settings: Settings, _task: Task) -> bool:
    return not settings.traits.damped


def _classes(_settings: Settings, task: Task) -> bool:
    return task == "classification"


def _numbers(_settings: Settings, task: Task) -> bool:
    return task == "regression"


def _validated(settings: Settings, _task: Task) -> bool:
    return settings.validation > 0


SCALINGS = {"none": "None", "standard": "Standard", "range": "To −1…1"}

# fmt: off
CATALOGUE = (
    Setting("epochs", "Learning", "Epochs", "How many times to go through the training rows.",
            kind=int, low=1, high=MOST_EPOCHS, may_be_auto=True),
    Setting("optimiser", "Learning", "Method",
            "How gradients become changes of the weights. Levenberg-Marquardt fits a small network "
            "most precisely. Bayesian L-M also finds its own weight decay, for noisy data.",
            {name: optimiser.title for name, optimiser in OPTIMISERS.items()}),
    Setting("rate", "Learning", "Learning rate",
            "The size of each step. For Rprop, the size of the first step.",
            kind=float, high=1000, above_low=True, applies=lambda s, _: s.traits.has_rate),
    Setting("momentum", "Learning", "Momentum",
            "The share of the previous change that is added to the next. For Adam, β₁.",
            kind=float, applies=_stochastic),
    Setting("schedule", "Learning", "Rate over time",
            "Weka's decay divides the rate by the epoch number. Cosine warms up, then glides to "
            "zero. Adaptive halves the rate whenever the loss stops falling.",
            {"constant": "Constant", "decay": "Weka's decay", "cosine": "Cosine",
             "adaptive": "Adaptive"}, applies=_stochastic),
    Setting("updates", "Learning", "Update after",
            "How many rows are seen before the weights change.",
            {"mini-batch": "A mini-batch", "full-batch": "All rows (batch)",
             "online": "Each row (online)"}, applies=_stochastic),
    Setting("batch_size", "Learning", "Batch size", "The rows in a mini-batch.",
            kind=int, low=1, high=1_000_000, may_be_auto=True,
            applies=lambda s, task: _stochastic(s, task) and s.updates == "mini-batch"),
    Setting("order", "Learning", "Row order",
            "Weka shuffles the rows once and keeps that order in every epoch.",
            {"shuffled": "Shuffled", "fixed": "As in the file", "weka": "Weka's"},
            applies=lambda s, _: not s.uses_whole_batch),
    Setting("square_decay", "Learning", "Adam's β₂",
            "How long Adam remembers the sizes of past gradients.",
            kind=float, high=0.99999, applies=lambda s, _: s.traits.adam),
    Setting("rate_by_fan_in", "Learning", "Slower in wide layers",
            "Divide each layer's rate by the square root of the number of its inputs.",
            kind=bool, applies=_stochastic),

    Setting("activation", "Units and loss", "Hidden units",
            "The activation of hidden layers that do not name their own, as 8:tanh does. "
            "Auto takes tanh below 16 units, where ReLU units would die, and SiLU from 96.",
            _activations(HIDDEN_ACTIVATIONS)),
    Setting("output_activation", "Units and loss", "Output units",
            "Auto takes identity for numbers, softmax for classes under cross-entropy, "
            "and otherwise sigmoid.", _activations(ACTIVATIONS)),
    Setting("class_units", "Units and loss", "Two classes",
            "Whether a target with exactly two classes gets two output units or shares one.",
            {"each": "One unit each", "single": "Share one unit"}, applies=_classes),
    Setting("loss", "Units and loss", "Loss",
            "What training minimises. Auto takes cross-entropy for softmax or sigmoid outputs "
            "that stand for classes, and otherwise the mean squared error.",
            {"auto": "Auto", "mse": "Mean squared error", "half-sse": "½ Σ squared error",
             "cross-entropy": "Cross-entropy", "huber": "Huber"}),
    Setting("row_weights", "Units and loss", "Row weights",
            "Relative scales the file's row weights to average 1. As written leaves them, as "
            "Weka does. Balance classes makes every class count the same, however rare.",
            {"relative": "Relative", "raw": "As written", "balanced": "Balance classes"}),

    Setting("weight_decay", "Against overfitting", "Weight decay",
            "How hard weights are pulled towards zero. Biases are not.",
            kind=float, high=100, may_be_auto=True, applies=lambda s, _: not s.traits.bayesian),
    Setting("lasso", "Against overfitting", "Lasso on inputs",
            "A steady pull on the inputs' weights, which brings those that do not help to zero.",
            kind=float, high=100, may_be_auto=True, applies=lambda s, _: s.traits.adam),
    Setting("dropout", "Against overfitting", "Dropout",
            "The share of hidden units switched off at random for each training row.",
            kind=float, high=0.95, may_be_auto=True, applies=_stochastic),
    Setting("input_noise", "Against overfitting", "Input noise",
            "The standard deviation of the noise added to the scaled inputs while training.",
            kind=float, high=10, may_be_auto=True, applies=_stochastic),
    Setting("label_smoothing", "Against overfitting", "Label smoothing",
            "The share of each row's target that is spread over all the classes.",
            kind=float, high=0.9, may_be_auto=True, applies=_classes),
    Setting("smooth_towards", "Against overfitting", "Smooth towards",
            "Spreading it evenly makes a rare class seem more likely than it is.",
            {"shares": "Each class's share", "even": "Even shares"},
            applies=lambda s, task: _classes(s, task) and s.label_smoothing != 0),

    Setting("init", "Starting", "First weights",
            "Where the weights start. Keep starts from those on screen; folds always start anew.",
            {"fan-in": "Within ±1/√inputs", "uniform": "Within a range", "glorot": "Glorot",
             "he": "He", "weka": "Weka's", "keep": "Keep as they are"}),
    Setting("init_range", "Starting", "Range ±", "The largest first weight or bias.",
            kind=float, high=1000, applies=lambda s, _: s.init == "uniform"),
    Setting("seed", "Starting", "Seed",
            "Picks the first weights and the row order. The same seed gives the same network.",
            kind=int, high=2**31 - 1),

    Setting("loss_target", "Stopping early", "Loss below",
            "Stop once the training loss is below this. 0 never stops.", kind=float, high=10**9),
    Setting("min_change", "Stopping early", "Change below",
            "Stop once the training loss has changed by less than this in each of five epochs "
            "in a row. 0 never stops.", kind=float, high=10**9),
    Setting("validation", "Stopping early", "Validation %",
            "The percentage of the training rows set aside to tell when to stop. The weights of "
            "the best epoch are kept. 0 sets none aside.", kind=int, high=99),
    Setting("patience", "Stopping early", "Patience",
            "How many epochs to wait for a better validation loss.",
            kind=int, low=1, high=MOST_EPOCHS, applies=_validated),
    Setting("validation_rule", "Stopping early", "Validation rule",
            "Standard keeps groups together, and takes a series' latest rows. Random does not. "
            "Weka takes the first shuffled rows whatever their class, includes them in the "
            "scaling, and counts only the epochs in which their loss rises.",
            {"standard": "Standard", "random": "Random rows", "weka": "Weka's"}, applies=_validated),
    Setting("on_divergence", "Stopping early", "If it diverges",
            "Weka starts again at half the rate when the loss overflows.",
            {"stop": "Stop", "restart": "Restart slower"}, applies=_stochastic),

    Setting("train_share", "Preparing the data", "Rows used %",
            "Learn from a random share of the training rows. The test rows stay the same, so a "
            "sweep of it is a learning curve.", kind=float, high=100, above_low=True),
    Setting("pilot", "Preparing the data", "Pilot runs",
            "From 500 rows, and for layers of 32 units or more, a few short runs first find which "
            "inputs matter, how to shape them, and how noisy the answers are.",
            kind=bool, applies=lambda s, _: s.suits_pilot),
    Setting("input_scaling", "Preparing the data", "Scale inputs",
            "Standard gives mean 0 and deviation 1. Tempered also reins in outliers.",
            SCALINGS | {"tempered": "Tempered"}),
    Setting("target_scaling", "Preparing the data", "Scale target",
            "Auto is standard, or fits the target into what the output units can reach. "
            "Logarithm suits a skewed positive target. Answers stay in the target's own units.",
            {"auto": "Auto"} | SCALINGS | {"log": "Logarithm"}, applies=_numbers),
    Setting("robust_scaling", "Preparing the data", "Scale without wild cells",
            "Leave a few values that lie far beyond all others, such as an age of 999999, out of "
            "their column's scaling.", kind=bool,
            applies=lambda s, _: s.input_scaling == "tempered"),
    Setting("keep_sign", "Preparing the data", "No negative answers",
            "If no training row has a negative target, answer 0 in place of a negative number.",
            kind=bool, applies=lambda s, task: _numbers(s, task) and s.target_scaling != "log"),
    Setting("nominal", "Preparing the data", "Label columns",
            "One-hot gives each label a unit and flags gaps in numbers. Weka's has no flags. "
            "Position feeds in the label's number.",
            {"one-hot": "One-hot", "weka": "Weka's one-hot", "position": "Position"}),
    Setting("dates", "Preparing the data", "Date columns",
            "Season, weekday and hour get units as far as the dates span them, and the trend "
            "stands still beyond the training dates. One number is how Weka takes a date.",
            {"parts": "Cycles and trend", "number": "One number"}),

    Setting("engine", "Computer", "Engine",
            "Auto uses the compiled engine, or torch for large work when there is a GPU.",
            {"auto": "Auto", "compiled": "Compiled", "torch": "torch"}, applies=_has_engines),
    Setting("device", "Computer", "Device", "Where torch runs.",
            {"auto": "Auto", "cpu": "CPU", "cuda": "GPU (CUDA)"},
            applies=lambda s, _: s.engine != "compiled" and not s.traits.damped),
    Setting("precision", "Computer", "Precision", "Single is faster. Weka's numbers need double.",
            {"single": "Single (32 bits)", "double": "Double (64 bits)"}, applies=_has_engines),
)
# fmt: on

SETTINGS = {setting.name: setting for setting in CATALOGUE}


def describe_differences(settings: Settings, usual: Settings, task: Task) -> list[str]:
    """A few words for each setting that differs and applies, apart from the layers and the seed."""
    words = []
    for setting in CATALOGUE:
        value = getattr(settings, setting.name)
        differs = setting.name != "seed" and value != getattr(usual, setting.name)
        if differs and setting.applies(settings, task):
            shown = setting.choices[value] if setting.choices else value
            shown = ("on" if value else "off") if setting.kind is bool else shown
            words.append(f"{setting.title.lower()} {'auto' if value is None else shown}")
    return words


def settings_from(values: Mapping[str, Any], base: Settings | None = None) -> Settings:
    """Settings from a file's values, each one checked."""
    usual = vars(Settings())
    for name, value in values.items():
        # A project of many runs holds mostly these, which need no check.
        if name in usual and type(value) is type(usual[name]) and value == usual[name]:
            continue
        if name in SETTINGS:
            SETTINGS[name].check(value)
        elif name not in ("hidden", "preset"):
            raise SettingError(name, f"There is no setting called “{name}”.")
        elif not isinstance(value, str) or (name == "preset" and value not in get_args(Preset)):
            raise SettingError(name, f"{value!r} is not a value for “{name}”.")
    return replace(base or Settings(), **values)
