"""The settings that a search tries, most promising first."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from mlpgui.data.problem import Problem
from mlpgui.errors import SettingError, UserError
from mlpgui.network.network import Network
from mlpgui.training.settings import Settings
from mlpgui.training.settings.auto import gradient_error, two_digits
from mlpgui.training.settings.catalogue import SETTINGS, describe_differences
from mlpgui.training.settings.presets import PRESETS, with_marquardt
from mlpgui.training.settings.resolving import design_network, has_pilot, resolve, usual_activation

MOST_OWN = 100
SMALL_LAYERS = ("0", "8", "32", "4", "16,16", "2", "16", "32,32")
MARQUARDT_LAYERS, MARQUARDT_WORK = ("10", "20", "5", "8,8"), 50_000_000
"""Levenberg-Marquardt is tried while rows × weights² stays below this: about two seconds a fit."""


@dataclass(frozen=True)
class Variation:
    """A change to the preset's own network. The first five numbers are factors.

    `lasso` is in standard errors of a gradient. What it does not change is left to the pilot runs.
    """

    width: float = 1
    rate: float = 1
    weight_decay: float = 1
    epochs: float = 1
    dropout: float = 1
    activation: str | None = None
    depth: int | None = None
    input_noise: float | None = None
    lasso: float | None = None
    pilot: bool = True


# A large table has time for the first dozen. Auto is near its best, so those move one thing each.
VARIATIONS = (
    Variation(activation="relu", depth=2, width=2, dropout=2),
    Variation(dropout=2),
    Variation(pilot=False),
    Variation(rate=2, epochs=1.8),
    Variation(epochs=0.3),
    Variation(lasso=0.8),
    Variation(weight_decay=2.5),
    Variation(lasso=0.08),
    Variation(weight_decay=0.3),
    Variation(rate=0.3),
    Variation(input_noise=0.25),
    Variation(epochs=3),
    Variation(lasso=0.3),
    Variation(weight_decay=0.3, dropout=0, input_noise=0.0),
    Variation(activation="silu", depth=1, input_noise=0.5),
    Variation(activation="silu", depth=3, width=1.5, weight_decay=0.25, input_noise=0.0),
    Variation(activation="silu", weight_decay=3),
    Variation(activation="relu", depth=3, weight_decay=2, input_noise=0.0),
    Variation(weight_decay=8),
    Variation(rate=0.3, epochs=0.1),
    Variation(activation="silu", weight_decay=0.25, dropout=0, input_noise=0.0),
    Variation(activation="relu", depth=1, width=2),
    Variation(activation="silu"),
    Variation(activation="tanh", weight_decay=0.3),
    Variation(activation="silu", depth=1, width=2, weight_decay=0.3, input_noise=0.0),
    Variation(width=2, epochs=3, weight_decay=0.5),
)


@dataclass(frozen=True)
class Configuration:
    """`change` says what differs from the current settings, apart from the layers."""

    settings: Settings
    resolved: Settings
    network: Network
    change: str = ""
    current: bool = False
    may_win: bool = True


def generated_configurations(
    problem: Problem, current: Settings, wiring: Network | None = None
) -> list[Configuration]:
    """The preset's own layers come first, as the favourite, and then the current ones."""
    current = _from_fresh_weights(current)
    own = _wired(_configuration(problem, current, current), wiring)
    usual = _valid(problem, current, [replace(current, hidden=PRESETS[current.preset].hidden)])
    favourite = next(usual, own)
    varied = [_vary(problem, favourite, variation) for variation in VARIATIONS]
    small = [replace(current, hidden=hidden) for hidden in SMALL_LAYERS]
    mixed = zip_longest(_marquardt(problem, current), varied[::2], varied[1::2], small)
    others = _valid(problem, current, filter(None, (each for some in mixed for each in some)))
    found = [favourite, own, *others]
    if problem.is_autoencoder:
        # The widest would always win, by copying its inputs.
        found = [one for one in found if _narrowest(one) <= _narrowest(own)]
    return _distinct(found, own)


def listed_configurations(
    problem: Problem, current: Settings, layers: Sequence[str], wiring: Network | None = None
) -> list[Configuration]:
    """The current settings come last, and only for comparison, unless they are listed too."""
    if len(layers) > MOST_OWN:
        raise UserError(f"List at most {MOST_OWN} candidates, not {len(layers):,}.")
    current, configurations = _from_fresh_weights(current), []
    for hidden in layers:
        try:
            configurations.append(_configuration(problem, current, replace(current, hidden=hidden)))
        except SettingError as error:
            if error.setting != "hidden":
                raise
            raise UserError(f"Candidate “{hidden}”: {error}") from error
    own = next((_wired(each, wiring) for each in _valid(problem, current, [current])), None)
    return _distinct([*configurations, *([replace(own, may_win=False)] if own else [])], own)


def _marquardt(problem: Problem, current: Settings) -> list[Settings]:
    """For small regressions. A search under Weka's preset finds only what Weka can repeat."""
    if problem.classes or current.preset == "weka":
        return []
    tried = _valid(problem, current, (with_marquardt(current, text) for text in MARQUARDT_LAYERS))
    residuals = len(problem.labelled_rows) * len(problem.targets)
    return [one.settings for one in tried if residuals * one.network.length**2 <= MARQUARDT_WORK]


def _narrowest(configuration: Configuration) -> int:
    return min(configuration.network.sizes[1:])


def _wired(configuration: Configuration, wiring: Network | None) -> Configuration:
    if wiring is None:
        return configuration
    return replace(configuration, network=wiring, change="wired by hand")


def _from_fresh_weights(settings: Settings) -> Settings:
    return replace(settings, init="fan-in") if settings.init == "keep" else settings


def _configuration(problem: Problem, current: Settings, settings: Settings) -> Configuration:
    network = design_network(problem, settings)
    change = ", ".join(describe_differences(settings, current, problem.task))
    return Configuration(settings, resolve(problem, network, settings), network, change)


def _valid(
    problem: Problem, current: Settings, tried: Iterable[Settings]
) -> Iterator[Configuration]:
    for settings in tried:
        try:
            yield _configuration(problem, current, settings)
        except SettingError:
            continue


def _distinct(
    configurations: Iterable[Configuration], current: Configuration | None
) -> list[Configuration]:
    def recipe(configuration: Configuration) -> tuple[Network, Settings]:
        return configuration.network, replace(configuration.resolved, hidden="", activation="")

    firsts: dict[tuple[Network, Settings], Configuration] = {}
    for configuration in configurations:
        is_current = current is not None and recipe(configuration) == recipe(current)
        firsts.setdefault(recipe(configuration), replace(configuration, current=is_current))
    return list(firsts.values())


def _vary(problem: Problem, base: Configuration, variation: Variation) -> Settings:
    changes: dict[str, Any] = {}
    traits = base.settings.traits
    if hidden := base.network.layers[1:-1]:
        units = math.ceil(variation.width * hidden[0].size)
        if variation.width != 1 or variation.depth not in (None, len(hidden)):
            changes["hidden"] = ",".join([str(units)] * (variation.depth or len(hidden)))
        activation = variation.activation or hidden[0].activation
        if activation != usual_activation(base.settings, units):
            changes["activation"] = activation
    for name in ("rate", "weight_decay", "epochs", "dropout"):
        setting, value, factor = (
            SETTINGS[name],
            getattr(base.resolved, name),
            getattr(variation, name),
        )
        if factor != 1 and value and setting.applies_to(base.settings, problem):
            scaled = min(setting.high, two_digits(factor * value))
            changes[name] = math.ceil(scaled) if setting.kind is int else float(scaled)
    if traits.stochastic and variation.input_noise not in (None, base.resolved.input_noise):
        changes["input_noise"] = variation.input_noise
    if variation.lasso is not None and traits.adam and base.settings.lasso is None:
        error = gradient_error(base.resolved.batch_size or 1, len(problem.labelled_rows))
        changes["lasso"] = two_digits(variation.lasso * error)
    if not variation.pilot and has_pilot(problem, base.network, base.settings):
        changes["pilot"] = False
    return replace(base.settings, **changes)
