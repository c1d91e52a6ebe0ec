"""The pages of the forward pass: the inputs, each layer's sums and activations, and the loss."""

import math
from itertools import islice

import numpy as np

from mlpgui.data.encoding.encoder import Feature, Input
from mlpgui.data.encoding.targets import NumberTarget
from mlpgui.data.table import Floats
from mlpgui.network.activations import ACTIVATIONS
from mlpgui.network.edits import Part, Unit
from mlpgui.network.model import Model
from mlpgui.teaching.step.rows import cell_text
from mlpgui.teaching.step.trace import OneStep, Pass
from mlpgui.teaching.step.worksheet.notation import (
    Equation,
    Line,
    factor,
    figure,
    fraction,
    less,
    plain,
    short_name,
    substituted,
    vector,
)
from mlpgui.teaching.step.worksheet.page import (
    Detail,
    Fan,
    Page,
    Sum,
    largest,
    lit,
    name_of,
    the_rest,
    weighted_sum,
)

FORMULA_CHARACTERS = 240
LOSSES = {
    "half-sse": ("half the sum of the squared errors", ["E = [1 // 2] Σ_j (t_j − y_j)^2"]),
    "mse": ("the mean of the squared errors", ["E = [1 // n] Σ_j (t_j − y_j)^2"]),
    "huber": (
        "Huber's: squared for small errors, and straight for large ones",
        ["E = [1 // n] Σ_j h(t_j − y_j)", "h(d) = [d^2 // 2] if |d| ≤ 1, and else |d| − [1 // 2]"],
    ),
    "cross-entropy": ("the cross-entropy", ["E = − Σ_j (t_j ln y_j + (1 − t_j) ln(1 − y_j))"]),
    "softmax": ("the cross-entropy", ["E = − Σ_j t_j ln y_j"]),
}


def value_letter(step: OneStep, layer: int) -> str:
    return "y" if layer == len(step.before.values) - 1 else "a"


def inputs_page(step: OneStep, _layer: int, detail: Detail) -> Page:
    model, values = step.model, step.before.values[0]
    units, lines = detail.units_of(model.network, 0), []
    encoder = model.encoder
    features, ends = encoder.features, [span.stop for span in encoder.spans]
    raws = list(islice(encoder.raw(step.row.cells(model)), max(unit.number for unit in units) + 1))
    for unit in units:
        feature, raw = features[unit.number], float(raws[unit.number][0])
        at = int(np.searchsorted(ends, unit.number, "right"))
        if at < len(ends):
            about = _about_cell(encoder.inputs[at], feature, step.row.inputs[at])
        else:
            about = " (a gap)" if math.isnan(raw) else ""
        working = _scaling(feature, raw, float(values[unit.number]))
        lines.append(Line(name_of(model, unit) + about, working))
    text, formulas = "The row's values x go in as they are.", ["a_i = x_i"]
    if any(feature.limit for feature in features):
        text = "Each value x is centred by c and scaled by s, and outliers are bent towards ±L."
        formulas = ["u_i = [x_i − c_i // s_i]", "a_i = [u_i // √(1 + u_i^2/L^2)]"]
    elif any((feature.centre, feature.scale) != (0, 1) for feature in features):
        text = "Each value x is centred by c and scaled by s, so that all have a similar size."
        formulas = ["a_i = [x_i − c_i // s_i]"]
    if any(feature.reads == "label" for feature in features):
        text += " A label's unit has x = 1 if the row holds that label, and else 0."
    text += _about_formulas([features[unit.number] for unit in units])
    if any(map(math.isnan, step.row.inputs)):
        text += " A gap goes in as 0."
    return Page(
        text,
        formulas,
        lines,
        detail.omitted(model.network, 0),
        values={0: values},
        caption="Units show their values a.",
        focus=lit(units),
        across=2,
    )


def sums_page(step: OneStep, layer: int, detail: Detail) -> Page:
    model, before = step.model, step.before
    units = detail.units_of(model.network, layer)
    lines, cut = [], False
    weights: dict[Part, float] = {}
    for unit in units:
        working, total = _worked_sum(model, unit, before, detail)
        sum_ = Equation("<i>z</i>", working, before.sums[layer][unit.number])
        lines.append(Line(name_of(model, unit), [sum_]))
        weights, cut = weights | total.weights, cut or total.cut
    biases = model.network.biases(model.weights, layer)
    notes = {part: plain(weight, 3) for part, weight in weights.items()}
    return Page(
        "Each unit j multiplies the values a that reach it by their weights w, and adds its bias b.",
        ["z_j = Σ_i w_(ji) a_i + b_j"],
        lines,
        detail.omitted(model.network, layer, cut=cut),
        values=dict(enumerate(before.values[:layer])) | {layer: before.sums[layer]},
        caption="Lit units show their sums z.",
        notes={unit: f"b = {plain(biases[unit.number], 3)}" for unit in units} | notes,
        focus=lit(units, list(weights)),
    )


def activations_page(step: OneStep, layer: int, detail: Detail) -> Page:
    model, sums, values = step.model, step.before.sums[layer], step.before.values[layer]
    kind, letter = model.network.layers[layer].activation, value_letter(step, layer)
    units, lines = detail.units_of(model.network, layer), []
    text = f"Each sum passes through the activation, here {ACTIVATIONS[kind].title}."
    if kind == "softmax":
        text = "Softmax shares out a total of 1 among the outputs, by the size of their sums."
        formulas = ["S = Σ_k exp z_k", "y_j = [exp z_j // S]"]
        powers = np.exp(sums)
        shown = largest(powers, detail.terms)
        terms = [f"exp({figure(sums[at])})" for at in shown] + the_rest(powers, shown)
        lines.append(Line("all outputs", [Equation("<i>S</i>", " + ".join(terms), powers.sum())]))
    else:
        formulas = [f"{letter}_j = {ACTIVATIONS[kind].formula}"]
    for unit in units:
        z = float(sums[unit.number])
        working = (
            fraction(f"exp({figure(z)})", figure(np.exp(sums).sum()))
            if kind == "softmax"
            else substituted(ACTIVATIONS[kind].working, z=z)
        )
        equation = Equation(f"<i>{letter}</i>", working, values[unit.number])
        lines.append(Line(name_of(model, unit), [equation]))
    return Page(
        text,
        formulas,
        lines,
        detail.omitted(model.network, layer),
        f"The output is {_answer(step, values)}." if letter == "y" else "",
        values=dict(enumerate(step.before.values[: layer + 1])),
        caption="Units show their values.",
        notes={unit: f"z = {plain(sums[unit.number], 3)}" for unit in units},
        focus=lit(units),
    )


def loss_page(step: OneStep, layer: int, detail: Detail) -> Page:
    model, target = step.model, step.model.target
    units, lines = detail.units_of(model.network, layer), []
    title, formulas = LOSSES[_loss_kind(step)]
    text = f"The loss E measures how far the outputs y are from the targets t. Here it is {title}."
    if isinstance(target, NumberTarget) and (any(target.centres) or set(target.scales) != {1.0}):
        what = "logarithm v of the target" if target.log else "target v"
        text += f" The {what} is first centred and scaled."
        values = target.unscaled(np.array(step.row.targets))
        formulas = ["t_j = [v_j − c_j // s_j]", *formulas]
        for unit in units:
            at = unit.number
            working = fraction(less(values[at], target.centres[at]), figure(target.scales[at]))
            lines.append(
                Line(name_of(model, unit), [Equation("<i>t</i>", working, step.wanted[at])])
            )
    elif model.classes:
        label = short_name(model.classes[int(step.row.targets[0])])
        text += f" The class “{label}” is coded as t = {vector(step.wanted.tolist())}."
    return Page(
        text,
        formulas,
        [*lines, _loss_line(step, step.before, detail)],
        values=dict(enumerate(step.before.values)),
        caption="Units show their values.",
        notes={unit: f"t = {plain(step.wanted[unit.number], 3)}" for unit in units},
        focus=lit(units),
    )


def again_page(step: OneStep, last: int, detail: Detail) -> Page:
    assert step.update is not None
    model, again, lines = step.update.model, step.update.again, []
    network, whole = model.network, True
    for layer in range(1, last + 1):
        few = detail if layer == last else detail._replace(units=max(1, 3 * detail.units // last))
        units = few.units_of(network, layer)[: detail.units]
        kind = network.layers[layer].activation
        for unit in units:
            working, total = _worked_sum(model, unit, again, detail)
            if kind == "softmax":
                working = f"exp({working}) / {figure(np.exp(again.sums[layer]).sum())}"
            elif kind != "identity":
                working = f"{ACTIVATIONS[kind].title}({working})"
            left = f"<i>{value_letter(step, layer)}</i>"
            equation = Equation(left, working, again.values[layer][unit.number])
            lines.append(Line(name_of(model, unit), [equation]))
            whole &= not total.cut and len(units) == network.sizes[layer]
    old, new = step.before.loss, again.loss
    course = (
        "stays at" if new == old else f"{'falls' if new < old else 'rises'} from {plain(old)} to"
    )
    outcome = (
        f"The output moves from {vector(step.before.values[-1].tolist())} to "
        f"{vector(again.values[-1].tolist())}, and the loss {course} {plain(new)}."
    )
    return Page(
        "All the weights have changed together. The same row now goes forwards again.",
        ["a_j = f(Σ_i w_(ji) a_i + b_j)"],
        [*lines, _loss_line(step, again, detail)],
        "" if whole else "Written out: the first units of each layer, and their largest terms.",
        outcome,
        values=dict(enumerate(again.values)),
        caption="Units show their new values.",
    )


def _worked_sum(model: Model, unit: Unit, numbers: Pass, detail: Detail) -> tuple[str, Sum]:
    total = weighted_sum(Fan.of(model.network, unit), model.weights, numbers.values, detail.terms)
    bias = model.network.biases(model.weights, unit.layer)[unit.number]
    return " + ".join([*total.terms, factor(bias)]), total


def _answer(step: OneStep, outputs: Floats) -> str:
    model, text = step.model, vector(outputs.tolist())
    decoded = model.target.decode(outputs[None])[0]
    if model.classes:
        label = model.classes[int(model.decide(decoded.ravel()))]
        return f"{text}, which stands for “{short_name(label)}”"
    unscaled = vector(decoded.tolist())
    return text if unscaled == text else f"{text}, which is {unscaled} in the target's own units"


def _about_cell(source: Input, feature: Feature, cell: float) -> str:
    if feature.reads == "nothing":
        return " (unused)"
    if math.isnan(cell):
        return " (a gap)"
    plain_to_see = (source.kind == "numeric" and not feature.formula) or feature.reads == "label"
    return "" if plain_to_see else f" ({short_name(cell_text(source, cell))})"


def _about_formulas(features: list[Feature]) -> str:
    """Where an x comes from that is not the cell's own value."""
    texts = {f.name: f.formula.text for f in features if f.formula and f.reads != "gap"}
    if sum(map(len, texts.values())) > FORMULA_CHARACTERS:
        return " Where a unit has a formula, x is worked out first."
    return "".join(f" For {short_name(name)}, x = {text}." for name, text in texts.items())


def _scaling(feature: Feature, raw: float, value: float) -> list[Equation]:
    if math.isnan(raw) or (feature.centre, feature.scale, feature.limit) == (0, 1, None):
        return [Equation("<i>a</i>", "", value)]
    working = fraction(less(raw, feature.centre), figure(feature.scale))
    if not feature.limit:
        return [Equation("<i>a</i>", working, value)]
    scaled = (raw - feature.centre) / feature.scale
    root = f"√(1 + {factor(scaled)}<sup>2</sup>/{figure(feature.limit)}<sup>2</sup>)"
    return [
        Equation("<i>u</i>", working, scaled),
        Equation("<i>a</i>", fraction(figure(scaled), root), value),
    ]


def _loss_kind(step: OneStep) -> str:
    shared = step.model.network.output.activation == "softmax"
    return "softmax" if shared and step.settings.loss == "cross-entropy" else step.settings.loss


def _loss_line(step: OneStep, numbers: Pass, detail: Detail) -> Line:
    kind, wanted, outputs = _loss_kind(step), step.wanted, numbers.values[-1]
    misses = np.abs(wanted - outputs)
    if kind in ("softmax", "cross-entropy"):
        sums = numbers.sums[-1]
        # From the sums, as an output that rounds to 0 or 1 has no logarithm.
        costs = (
            wanted * (sums - np.logaddexp.reduce(sums))
            if kind == "softmax"
            else wanted * sums - np.logaddexp(0, sums)
        )
    else:
        costs = np.where(misses > 1, misses - 0.5, misses**2 / 2) if kind == "huber" else misses**2

    def term(t: float, y: float) -> str:
        if kind == "softmax":
            return f"{figure(t)}&nbsp;ln&nbsp;{factor(y)}"
        if kind == "cross-entropy":
            return f"{figure(t)} ln {factor(y)} + {figure(1 - t)} ln({less(1, y)})"
        return f"<i>h</i>({less(t, y)})" if kind == "huber" else f"({less(t, y)})<sup>2</sup>"

    shown = largest(costs, detail.terms)
    terms = " + ".join([term(wanted[at], outputs[at]) for at in shown] + the_rest(costs, shown))
    divisor = 2 if kind == "half-sse" else len(outputs)
    if kind in ("softmax", "cross-entropy"):
        working = f"−({terms})"
    else:
        working = terms if divisor == 1 else f"{fraction('1', str(divisor))} ({terms})"
    return Line("loss", [Equation("<i>E</i>", working, numbers.loss)])


def stop_page(step: OneStep, _layer: int, _detail: Detail) -> Page:
    values = dict(enumerate(step.before.values))
    return Page(step.obstacle, values=values, caption="Units show their values.")
