"""The network that gives a series' next value, and is fed its own answers to go further.

A direct link from the inputs to the output carries the straight part, trend included. Hidden
units cannot extrapolate, so they learn only what that leaves, and only if they prove their worth.
"""

from dataclasses import dataclass, replace

import numpy as np

from mlpgui.data.problem import Problem
from mlpgui.data.table import Column, Floats, Integers, Table
from mlpgui.errors import Progress
from mlpgui.forecasting.choosing import MOST_ROWS, usable_steps
from mlpgui.forecasting.series import TimeSeries
from mlpgui.forecasting.terms import Terms, running_sums
from mlpgui.network.hidden_text import AUTO
from mlpgui.network.model import Model
from mlpgui.network.network import Layer, Link, Network
from mlpgui.training.recipe import Recipe
from mlpgui.training.settings import Settings
from mlpgui.training.settings.resolving import design_network
from mlpgui.training.trainer import Trainer

HIDDEN, FEWEST_ROWS, MOST_HIDDEN_ROWS = "12", 60, 4000
LEAST_GAIN, SURE = 0.05, 2.5
"""Hidden units must lower the squared error on later rows by this share, and by so many standard errors."""


@dataclass(frozen=True, eq=False)
class Forecaster:
    """The weights take the terms' inputs as they are. `misses` are its errors one step ahead."""

    terms: Terms
    network: Network
    weights: Floats
    misses: Floats

    def roll(
        self, series: TimeSeries, origins: Integers, steps: int, shocks: Floats | None = None
    ) -> Floats:
        """A row of `steps` levels for each origin, from the values before it. `shocks` disturb each."""
        terms, level = self.terms, self.terms.level(series)
        reach, edges = terms.reach, terms.edges
        sums = np.empty((len(origins), reach + 1 + steps))
        sums[:, : reach + 1] = running_sums(level)[origins[:, None] + np.arange(-reach, 1)]
        known = terms.known(series, np.arange(origins.min(), origins.max() + steps))
        # However a fit went, its forecast stays within reach of what has been seen.
        seen = level[: origins.min()]
        room = (np.nanmax(seen) - np.nanmin(seen)) * (3 + 3 * (steps + np.ptp(origins)) / len(seen))
        latest, paths = sums[:, reach] - sums[:, reach - 1], np.empty((len(origins), steps))
        for step in range(steps):
            now = reach + step
            inputs = np.hstack(
                [terms.means(sums[:, now - edges]), known[origins - origins.min() + step]]
            )
            answers = self.network.activations(self.weights, inputs)[-1][:, 0]
            answers += 0 if shocks is None else shocks[:, step]
            paths[:, step] = np.clip(answers, latest - room, latest + room)
            sums[:, now + 1] = sums[:, now] + paths[:, step]
        return paths


def fit_forecaster(
    series: TimeSeries, terms: Terms, settings: Settings, progress: Progress
) -> Forecaster:
    steps = usable_steps(series, terms.reach)[-MOST_ROWS:]
    inputs, level = terms.inputs(series, steps), terms.level(series)[steps]
    relative = terms.relative(inputs.shape[1])
    carried = np.eye(inputs.shape[1])[0] if terms.differenced else np.zeros(inputs.shape[1])
    direct = carried + relative @ _least_squares(inputs @ relative, level - inputs @ carried)
    bias = float(np.mean(level - inputs @ direct))
    network, weights = Network.chain([Layer(len(direct)), Layer(1)]), np.append(direct, bias)
    # Time itself is left out, since a hidden unit would go flat just where the future begins.
    bendable = np.delete(relative, len(terms.windows), 1) if terms.trend else relative
    misses = level - inputs @ direct - bias
    if hidden := _hidden_part(
        (inputs @ bendable)[-MOST_HIDDEN_ROWS:], misses[-MOST_HIDDEN_ROWS:], settings, progress
    ):
        network, weights = _combined(hidden, bendable, direct, bias)
        misses = level - network.activations(weights, inputs)[-1][:, 0]
    return Forecaster(terms, network, weights, misses)


def _least_squares(inputs: Floats, wanted: Floats) -> Floats:
    centred = inputs - inputs.mean(axis=0)
    spreads = np.where(centred.std(axis=0) > 0, centred.std(axis=0), 1.0)
    return np.asarray(np.linalg.lstsq(centred / spreads, wanted - wanted.mean(), 1e-7)[0] / spreads)


def _hidden_part(
    inputs: Floats, misses: Floats, settings: Settings, progress: Progress
) -> Model | None:
    on_trial = settings.hidden.strip().lower() == AUTO
    if not inputs.shape[1] or (on_trial and len(misses) < FEWEST_ROWS):
        return None
    columns = tuple(Column(f"x{at}", "numeric", cells) for at, cells in enumerate(inputs.T))
    target = Column("miss", "numeric", misses)
    problem = Problem(Table("lags", (*columns, target)), columns, (target,))
    settings = replace(
        settings,
        hidden=HIDDEN if on_trial else settings.hidden,
        input_scaling="standard",
        target_scaling="standard",
        output_activation="identity",
    )
    recipe = Recipe(problem, design_network(problem, settings), settings)
    if len(recipe.network.layers) == 2:
        return None
    if on_trial:
        earlier, later = np.split(np.arange(len(misses)), [len(misses) * 7 // 10])
        answers = Trainer(recipe, earlier).run(progress).model.predict(problem.table, later)[:, 0]
        gains = np.square(misses[later]) - np.square(misses[later] - answers)
        doubt = SURE * gains.std() / np.sqrt(len(gains))
        if not gains.mean() > max(doubt, LEAST_GAIN * np.square(misses[later]).mean()):
            return None
    return Trainer(recipe).run(progress).model


def _combined(
    hidden: Model, bendable: Floats, direct: Floats, bias: float
) -> tuple[Network, Floats]:
    """One network, with the scaling folded into its weights and the direct link beside them."""
    own, last = hidden.network, len(hidden.network.layers) - 1
    links = sorted((*own.links, Link(0, last)), key=lambda link: (link.target, link.source))
    network = Network((Layer(len(direct)), *own.layers[1:]), tuple(links))
    features, weights = hidden.encoder.features, np.zeros(network.length)
    factors = np.array([0 if unit.reads == "nothing" else 1 / unit.scale for unit in features])
    first = own.matrix(hidden.weights, own.links[0]) * factors
    network.matrix(weights, own.links[0])[:] = first @ bendable.T
    for link in own.links[1:]:
        network.matrix(weights, link)[:] = own.matrix(hidden.weights, link)
    for layer in range(1, last + 1):
        network.biases(weights, layer)[:] = own.biases(hidden.weights, layer)
    network.biases(weights, 1)[:] -= first @ [unit.centre for unit in features]
    centre, edge = hidden.target.decode(np.array([[0.0], [1.0]]))[:, 0]
    network.matrix(weights, own.links[-1])[:] *= edge - centre
    network.biases(weights, last)[:] = (
        network.biases(weights, last) * (edge - centre) + centre + bias
    )
    network.matrix(weights, Link(0, last))[:] = direct
    return network, weights
