"""Models that between them use every part of the model file, and rows to ask them about."""

import io
import random
from dataclasses import replace
from functools import cache

import numpy as np

from mlpgui.data.csv_writer import write_csv
from mlpgui.data.formulas import DerivedColumn, parse, quoted
from mlpgui.data.problem import Problem
from mlpgui.data.table import Column, Table
from mlpgui.network.activations import HIDDEN_ACTIVATIONS
from mlpgui.network.network import Layer, Link, Network
from mlpgui.training.preparation import training_rows, untrained_model
from tests.data.formulas.random_formulas import random_formula
from tests.problems import fit, recipe_for

DAY = 86_400_000
PLAIN = {
    "names": ("size", "gappy", "day", "colour", "flag", "constant", "lone"),
    "colours": ("red", "Red", "r*", "green", "never trained"),
    "classes": ("low", "mid", "high"),
    "targets": ("cost", "weight"),
}
HOSTILE = {
    "names": ('a "b" \\', "=1+1", "*/ 날짜 /*", "@LAYERS@ '''", "prediction", "??/", "<r>&</r>"),
    "colours": ("=SUM(A1)", "line\nbreak", '"; */ ??/', "빨강_x0041_", "<r>x</r>"),
    "classes": ("=cmd()", "두 번째\n*/ '\"", "-a,b"),
    "targets": ("+x\ny", "%s 무게"),
}


def mixed_table(words=PLAIN, rows=60, seed=0, *, unseen=False):
    """Numbers are exact in single precision, which is what an ONNX input holds."""
    generator = np.random.default_rng(seed)

    def numbers(centre, spread, gaps):
        values = np.round(generator.normal(centre, spread, rows) * 64) / 64
        return np.where(generator.random(rows) < gaps, np.nan, values)

    def codes(count):
        return generator.integers(-1, count, rows).astype(np.int32)

    size, gappy, day, colour, flag, constant, lone = words["names"]
    colours = (*words["colours"], "brand new") if unseen else words["colours"]
    columns = [
        Column(size, "numeric", numbers(50, 40 if unseen else 10, 0.2 * unseen)),
        Column(gappy, "numeric", numbers(-3, 2, 0.2)),
        Column(day, "date", numbers(19_000, 200, 0.2) * DAY),
        Column(colour, "nominal", codes(6 if unseen else 4), colours),
        Column(flag, "nominal", codes(2), ("0", "1")),
        Column(constant, "numeric", numbers(7, 3 * unseen, 0)),
        Column(lone, "nominal", codes(1), ("only",)),
    ]
    return Table("mixed", tuple(columns))


def mixed_problem(words=PLAIN, classes=0, targets=1, shift=0):
    table = mixed_table(words)
    if classes:
        codes = (np.arange(table.rows) % classes).astype(np.int32)
        wanted = [Column("class", "nominal", codes, words["classes"][:classes])]
    else:
        steps = np.arange(table.rows, dtype=float)
        names = words["targets"][:targets]
        wanted = [
            Column(name, "numeric", steps * 3**at - 9 + shift) for at, name in enumerate(names)
        ]
    return Problem(replace(table, columns=(*table.columns, *wanted)), table.columns, tuple(wanted))


def with_formulas(problem, words):
    """Between them they use every operation. The last input is read by a formula alone."""
    size, gappy, day, colour, flag, _, lone = map(quoted, words["names"])
    label = words["colours"][2].replace('"', '""')
    generator = random.Random(5)
    texts = [
        f"{size} / floor({gappy} + 3)",
        f'if({colour} in ("{label}", "{words["colours"][0]}"), sqrt({gappy} + 3), {flag} == 1)',
        f"missing({gappy}) or ({gappy} + 3) ^ ({size} / 50) > 0.5 and not missing({lone})",
        f"year({day}) + month({day}) * day({day}) - dayofyear({day}) + hour({day})",
        f"max(log({size} - 45), 1) + min(exp({gappy}), tanh({size} / 99)) + abs({gappy})",
        *(random_formula(generator, [size, gappy], 3)[0] for _ in range(12)),
    ]
    table, added = problem.table, []
    for number, text in enumerate(texts):
        formula = parse(text, table.columns)
        added.append(
            DerivedColumn(
                f"f{number}", "numeric", formula.values(table), formula=formula, typed=text
            )
        )
    table = replace(table, columns=(*table.columns, *added))
    return Problem(table, (*problem.inputs[:-1], *added), problem.targets)


def piloted_encoder(words):
    """Of a table with a jump and a long tail. One input is then left out."""
    table = mixed_table(words, 1500)
    size, gappy, *others = table.columns
    spread = replace(size, values=np.round(np.exp((size.values - 40) / 6) * 64) / 64)
    noise = np.random.default_rng(1).normal(0, 0.7, table.rows)
    values = size.values / 6 + 4 * (gappy.values > -2.5) + (others[1].values == 1) + noise
    inputs, wanted = (spread, gappy, *others), Column(words["targets"][0], "numeric", values)
    problem = Problem(replace(table, columns=(*inputs, wanted)), inputs, (wanted,))
    snapshot = fit(problem, epochs=1)
    assert {note.kind for note in snapshot.findings} >= {"logarithms", "jumps"}
    encoder = snapshot.model.encoder
    units = [
        unit.times(0) if unit.name == others[2].name + "=1" else unit for unit in encoder.features
    ]
    return encoder.with_features(units)


def random_model(problem, rewire=False, **settings):
    recipe = recipe_for(problem, **settings)
    network = rewired(recipe.network) if rewire else recipe.network
    model = untrained_model(
        problem, network, recipe.settings, training_rows(problem, recipe.settings)
    )
    weights = np.random.default_rng(3).normal(0, 0.5, network.length)
    return replace(model, weights=network.masked(weights))


def with_encoder(model, encoder):
    network = Network.chain([Layer(len(encoder.features)), *model.network.layers[1:]])
    weights = np.random.default_rng(3).normal(0, 0.5, network.length)
    return replace(model, network=network, weights=weights, encoder=encoder)


def rewired(network):
    """Every layer feeds every later one, and most links lack some connections."""
    generator, sizes = np.random.default_rng(4), network.sizes
    links = [
        Link(source, to, generator.random((sizes[to], sizes[source])) < 0.7 if source < 2 else None)
        for to in range(1, len(sizes))
        for source in range(to)
    ]
    return Network(network.layers, tuple(links))


def with_hidden(model, units):
    """The same inputs and outputs around hidden layers of any size."""
    first, *_, last = model.network.layers
    network = Network.chain([first, *(Layer(size, "tanh") for size in units), last])
    return replace(model, network=network, weights=np.zeros(network.length))


_RECIPES = {
    "softmax": (PLAIN, 3, 0, {"hidden": "5:relu,4:leaky-relu,3:silu"}),
    "weka": (PLAIN, 3, 0, {"preset": "weka", "hidden": "4"}),
    "signed single": (
        PLAIN,
        2,
        0,
        {"hidden": "4:step", "class_units": "single", "output_activation": "tanh"},
    ),
    "threshold": (PLAIN, 2, 0, {"hidden": "4:tanh", "threshold": True}),
    "unbounded shares": (PLAIN, 3, 0, {"hidden": "0", "output_activation": "relu"}),
    "positions": (
        PLAIN,
        0,
        1,
        {"hidden": "3:tanh,2:identity", "nominal": "position", "input_scaling": "standard"},
    ),
    "every activation": (
        PLAIN,
        0,
        2,
        {"hidden": ",".join(f"3:{name}" for name in HIDDEN_ACTIVATIONS), "rewire": True},
    ),
    "never negative": (PLAIN, 0, 2, {"hidden": "0", "dates": "number", "shift": 9}),
    "logarithm": (PLAIN, 0, 2, {"hidden": "3:tanh", "target_scaling": "log", "shift": 10}),
    "formulas": (PLAIN, 0, 1, {"hidden": "4:tanh", "formulas": True}),
    "piloted": (PLAIN, 0, 1, {"hidden": "4:tanh", "piloted": True}),
    "hostile piloted": (HOSTILE, 2, 0, {"hidden": "4:tanh", "piloted": True}),
    "hostile formulas": (HOSTILE, 2, 0, {"hidden": "4:tanh", "formulas": True}),
    "hostile classes": (HOSTILE, 3, 0, {"hidden": "4:sigmoid,3:tanh", "rewire": True}),
    "hostile numbers": (HOSTILE, 0, 2, {"hidden": "4:silu,3:step,2:relu", "rewire": True}),
}
NAMES = tuple(_RECIPES)


@cache
def case(name):
    """A model, and a table that has gaps, unseen labels and far values."""
    words, classes, targets, settings = _RECIPES[name]
    settings = dict(settings)
    problem = mixed_problem(words, classes, targets, settings.pop("shift", 0))
    problem = with_formulas(problem, words) if settings.pop("formulas", False) else problem
    has_threshold, table = settings.pop("threshold", False), mixed_table(words, 24, 1, unseen=True)
    piloted = settings.pop("piloted", False)
    model = random_model(problem, **settings)
    model = with_encoder(model, piloted_encoder(words)) if piloted else model
    if has_threshold:
        # Far enough from a half that some rows get the less likely class.
        chances = np.sort(model.predict(table)[:, 1])
        threshold = chances[3:5] if chances[12] > 0.5 or chances[-5] < 0.5 else chances[-5:-3]
        model = replace(model, target=replace(model.target, threshold=float(threshold.mean())))
    return model, table


def cells_of(column):
    """Labels and numbers as a program would hold them, with None for a gap."""
    return [
        None if gap else column.labels[value] if column.has_labels else float(value)
        for value, gap in zip(column.values, column.missing, strict=True)
    ]


def csv_text(columns):
    stream = io.StringIO()
    write_csv(stream, columns)
    return stream.getvalue()


def assert_close(found, expected):
    np.testing.assert_allclose(np.asarray(found, float), expected, rtol=1e-9, atol=1e-9)
