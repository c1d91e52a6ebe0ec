"""From settings to a network and to concrete values, refusing combinations that cannot train."""

from dataclasses import replace
from functools import partial
from typing import Any

from mlpgui.data.encoding.features import feature_names
from mlpgui.data.problem import Problem
from mlpgui.data.table import listing
from mlpgui.errors import SettingError, UserError
from mlpgui.network.hidden_text import hidden_text, parse_hidden
from mlpgui.network.model import Model
from mlpgui.network.network import Layer, Network
from mlpgui.training.settings import Settings, auto
from mlpgui.training.settings.catalogue import CATALOGUE
from mlpgui.training.settings.optimisers import MOST_DAMPED_WEIGHTS, UpdateRule


def shares_one_unit(problem: Problem, settings: Settings) -> bool:
    return settings.class_units == "single" and len(problem.classes) == 2


def output_layer(problem: Problem, settings: Settings) -> Layer:
    single = shares_one_unit(problem, settings)
    activation = settings.output_activation
    if activation == "auto" and not problem.classes:
        activation = "identity"
    elif activation == "auto":
        softmax = settings.loss in ("auto", "cross-entropy") and not single
        activation = "softmax" if softmax else "sigmoid"
    return Layer(1 if single else len(problem.classes or problem.targets), activation)


def usual_activation(settings: Settings, units: int) -> str:
    return auto.hidden_activation(units) if settings.activation == "auto" else settings.activation


def design_network(problem: Problem, settings: Settings) -> Network:
    """The fully connected network that the hidden-layers text describes."""
    inputs, output = len(feature_names(problem, settings.coding)), output_layer(problem, settings)
    try:
        typed = parse_hidden(settings.hidden, inputs, output.size)
        size = auto.size_of(problem, inputs, output.size)
        usual = [auto.DAMPED_UNITS] if settings.traits.damped else auto.hidden_sizes(size)
        pairs = [(units, None) for units in usual] if typed is None else typed
        hidden = [Layer(units, name or usual_activation(settings, units)) for units, name in pairs]
        return Network.chain([Layer(inputs), *hidden, output])
    except UserError as error:
        raise SettingError("hidden", str(error)) from error


def check_fits(model: Model, problem: Problem, settings: Settings) -> None:
    """Refuse a saved network whose input or output units stand for other things."""
    outputs = problem.classes if not shares_one_unit(problem, settings) else ()
    outputs = outputs or tuple(target.name for target in problem.targets)
    for side, saved, needed in (
        ("inputs", model.unit_names(0), feature_names(problem, settings.coding)),
        ("outputs", model.target.unit_names, outputs),
    ):
        if saved != needed:
            raise UserError(
                f"The saved network's {side} are {listing(saved)}, but this table and these "
                f"settings give {listing(needed)}. Use the columns and preset that it was made with."
            )


def text_for(network: Network, settings: Settings) -> str:
    """The hidden-layers text that gives this network's layers under these settings."""
    return hidden_text(network.layers[1:-1], partial(usual_activation, settings))


def loss_for(settings: Settings, network: Network, classes: tuple[str, ...]) -> str:
    if settings.loss != "auto":
        return settings.loss
    likelihood = classes and network.output.traits.probability and not settings.traits.damped
    return "cross-entropy" if likelihood else "mse"


def has_pilot(problem: Problem, network: Network, settings: Settings) -> bool:
    sizes = network.sizes
    return auto.has_pilot(auto.size_of(problem, sizes[0], sizes[-1]), sizes[1:-1], settings)


def resolve(
    problem: Problem, network: Network, settings: Settings, regime: auto.Regime = auto.WITHOUT_PILOT
) -> Settings:
    """The settings with every `auto` filled in. Raises `SettingError` if they cannot train."""
    for setting in CATALOGUE:
        setting.check(getattr(settings, setting.name))
    sizes = network.sizes
    size = auto.size_of(problem, sizes[0], sizes[-1])
    chosen: dict[str, Any] = auto.values(size, sizes[1:-1], settings, regime)
    chosen = {name: value for name, value in chosen.items() if getattr(settings, name) is None}
    if settings.traits.damped:
        chosen["precision"] = "double"
    resolved = replace(settings, loss=loss_for(settings, network, problem.classes), **chosen)
    _check_combination(problem, network, resolved)
    return resolved


def _check_combination(problem: Problem, network: Network, settings: Settings) -> None:
    output = network.output
    if output.activation == "softmax" and (not problem.classes or output.size == 1):
        raise SettingError(
            "output_activation",
            "Softmax shares out a total of 1, so it needs classes with a unit each. "
            "Choose another activation for the output.",
        )
    if settings.loss == "cross-entropy" and not problem.classes:
        raise SettingError("loss", "Cross-entropy needs classes. Choose a squared error or Huber.")
    if settings.loss == "cross-entropy" and not output.traits.probability:
        raise SettingError("loss", "Cross-entropy needs softmax or sigmoid output units.")
    if settings.row_weights == "balanced" and not problem.classes:
        raise SettingError("row_weights", "The target is a number: it has no classes to balance.")
    if settings.target_scaling == "log" and not problem.classes:
        for target in problem.targets:
            if (lowest := target.values[problem.labelled_rows].min()) <= 0:
                raise SettingError(
                    "target_scaling",
                    f"A logarithm needs a target above 0, and “{target.name}” goes down to "
                    f"{lowest:g}. Choose another way to scale the target.",
                )
    if settings.traits.damped:
        _check_damped(network, settings)
    if settings.traits.adam and settings.momentum >= 1:
        raise SettingError("momentum", "Adam's momentum must be below 1.")
    if settings.validation and len(problem.labelled_rows) < 2:
        raise SettingError("validation", "One row is too few to set any aside for validation.")
    if flat := {layer.activation for layer in network.layers if not layer.traits.has_slope}:
        if len(network.layers) > 2:
            where = "output_activation" if output.activation in flat else "hidden"
            raise SettingError(
                "activation" if settings.activation in flat else where,
                "A hard limit has no slope, so errors cannot pass back through it. Set the "
                "weights by hand, or use 0 hidden layers for the perceptron rule.",
            )
        if settings.traits.update is not UpdateRule.DESCENT:
            raise SettingError("optimiser", "The perceptron rule needs gradient descent.")


def _check_damped(network: Network, settings: Settings) -> None:
    if settings.loss not in ("mse", "half-sse"):
        raise SettingError("loss", "Levenberg-Marquardt needs a squared error as the loss.")
    if network.weight_count > MOST_DAMPED_WEIGHTS:
        raise SettingError(
            "hidden",
            f"Levenberg-Marquardt trains at most {MOST_DAMPED_WEIGHTS:,} weights, and this network "
            f"has {network.weight_count:,}. Use smaller layers, or another method.",
        )
