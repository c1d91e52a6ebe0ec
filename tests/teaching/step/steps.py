"""Traced steps that several tests share."""

from dataclasses import replace

import numpy as np

from mlpgui.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from mlpgui.network.network import Layer, Link, Network
from mlpgui.teaching.step.rows import table_row
from mlpgui.teaching.step.trace import trace_step
from mlpgui.training.preparation import training_rows, untrained_model
from mlpgui.training.settings.presets import PRESETS
from tests.problems import blobs, problem_of, recipe_for

SMOOTH = [name for name in HIDDEN_ACTIVATIONS if ACTIVATIONS[name].has_slope]


def step_of(problem, network, settings, weights, memory=None):
    model = untrained_model(problem, network, settings, training_rows(problem, settings))
    model = replace(model, weights=network.masked(weights))
    return trace_step(model, table_row(model, problem, 0), settings, memory)


def hand_worked_step():
    problem = problem_of([[0, 1]], [[1, 0]])
    recipe = recipe_for(problem, "textbook", activation="identity", loss="half-sse", rate=0.1)
    weights = np.array([-1, 0, 0, 1, 1, 0, -1, 1, 1, 1, 1, 1.0])
    return step_of(problem, recipe.network, recipe.settings, weights)


def random_step(seed, widest=5, **changes):
    """Any depth, activations and loss, with missing connections and links that skip layers."""
    random = np.random.default_rng(seed)
    inputs, outputs = random.integers(2, widest + 1, 2).tolist()
    loss = str(random.choice(["mse", "half-sse", "huber", "cross-entropy"]))
    ends = ["softmax", "sigmoid", *([] if loss == "cross-entropy" else SMOOTH)]
    output = Layer(outputs, str(random.choice(ends + ["softmax"] * 2)))
    hidden = [
        Layer(int(random.integers(1, widest + 1)), str(random.choice(SMOOTH)))
        for _ in range(random.integers(0, 5))
    ]
    layers = (Layer(inputs), *hidden, output)
    links = tuple(
        Link(source, target, random.random(shape) < 0.7 if random.random() < 0.4 else None)
        for target in range(1, len(layers))
        for source in range(target)
        if (shape := (layers[target].size, layers[source].size))
        and (source == target - 1 or random.random() < 0.3)
    )
    network = Network(layers, links)
    problem = blobs(3 * outputs, inputs, outputs, seed)
    if loss != "cross-entropy" and output.activation != "softmax" and random.random() < 0.5:
        problem = problem_of(random.normal(size=(6, inputs)), random.normal(9, 3, (6, outputs)))
    settings = replace(
        PRESETS["textbook"],
        class_units="each",
        loss=loss,
        rate=0.1,
        input_scaling=str(random.choice(["none", "range", "tempered"])),
        target_scaling="standard",
        label_smoothing=float(random.choice([0, 0.1])),
        weight_decay=float(random.choice([0, 0.05])),
        rate_by_fan_in=bool(random.integers(2)),
    )
    return step_of(
        problem, network, replace(settings, **changes), random.normal(0, 0.7, network.length)
    )
