"""The equations, in the language of the formulas, with each linear scaling folded into the weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, compress
from typing import NamedTuple

import numpy as np

from mlpgui.data.encoding.encoder import Feature, Input
from mlpgui.data.encoding.targets import ClassTarget, NumberTarget
from mlpgui.data.formulas import quoted
from mlpgui.data.table import DAY, Flags
from mlpgui.network.activations import ACTIVATIONS
from mlpgui.network.incoming import Incoming, incoming
from mlpgui.network.model import Model

DIGITS = 10


class Line(NamedTuple):
    """`name` equals `formula`, in which `{z}` stands for the sum of the `terms`, if there are any."""

    name: str
    formula: str
    terms: tuple[str, ...] = ()


class Quantity(NamedTuple):
    """What a unit sends on: `(symbol - centre) / scale`, or nothing if it has no symbol."""

    symbol: str
    centre: float = 0.0
    scale: float = 1.0


@dataclass(frozen=True)
class WeightTable:
    """`cells` has a row for the bias and then for each source, and a column for each unit."""

    units: list[str]
    sources: list[str]
    cells: list[list[str]]


class Equation:
    """`parts` holds the lines under their headings. With `inline`, a unit's sum gets no line of its own.

    `stand_ins` says which value the network takes for each input that is missing.
    """

    def __init__(self, model: Model, *, inline: bool) -> None:
        self._model, self._inline = model, inline
        self._taken = {*model.encoder.numbers, *model.target.names}
        # Folding subtracts the centres, which cancels as many digits as they are large.
        shift = max(abs(unit.centre) / unit.scale for unit in model.encoder.features)
        self._digits = min(17, DIGITS + int(math.log10(max(1.0, shift))))
        self.parts: dict[str, list[Line]] = {"Inputs": []}
        self.tables: dict[str, WeightTable] = {}
        self.stand_ins: dict[str, str] = {}
        own = ((source, unit) for source in model.encoder.inputs for unit in source.features)
        pairs = (*own, *((None, unit) for unit in model.encoder.derived))
        *hidden, last = layers = incoming(model)
        self._live = _live_units(layers, model.network.sizes)
        inputs = [
            self._input(at + 1, *pair) if self._live[0][at] else Quantity("")
            for at, pair in enumerate(pairs)
        ]
        sent = [inputs]
        for layer in hidden:
            names = [
                self._name(f"h{layer.number}_{at}") if live else ""
                for at, live in enumerate(self._live[layer.number], 1)
            ]
            if any(names):
                self._layer(f"Hidden layer {layer.number}", layer, sent, names)
            sent.append([Quantity(name) for name in names])
        if isinstance(model.target, NumberTarget):
            names = [quoted(name) for name in model.target.names]
            self._layer("Output", last, sent, names, target=model.target)
        else:
            self._classes(model.target, last, sent)
        self.parts = {title: lines for title, lines in self.parts.items() if lines}

    @property
    def notes(self) -> list[str]:
        model, notes = self._model, ["Inputs and answers are in the columns' own units."]
        kinds = {source.kind for source in model.encoder.inputs}
        if "nominal" in kinds:
            notes.append("A comparison is 1 if it holds, and else 0.")
        if "date" in kinds:
            notes.append("A date counts the days since 1970-01-01.")
        if any(unit.limit for unit in compress(model.encoder.features, self._live[0])):
            notes.append("The square roots rein in outliers. Standard or range scaling has none.")
        if model.threshold is not None:
            first, second = model.classes
            notes.append(
                f"The answer is {second} if its probability is at least {model.threshold!r}, "
                f"and else {first}."
            )
        elif model.classes:
            notes.append("The answer is the class with the highest probability.")
        return notes

    def _name(self, wanted: str) -> str:
        while wanted in self._taken:
            wanted += "_"
        self._taken.add(wanted)
        return quoted(wanted)

    def _number(self, value: float) -> str:
        return f"{value + 0.0:.{self._digits}g}"

    def _signed(self, value: float) -> str:
        return f"{'-' if value < 0 else '+'} {self._number(abs(value))}"

    def _input(self, number: int, source: Input | None, unit: Feature) -> Quantity:
        if unit.reads == "nothing":
            return Quantity("")
        raw, centre, scale = _raw(source, unit), unit.centre, unit.scale
        if source and source.kind == "date" and not unit.formula and unit.reads == "number":
            centre, scale = centre / DAY, scale / DAY
        if unit.reads != "gap":
            siblings = source.features if source else ()
            if source is None or any(other.reads == "gap" for other in siblings):
                # Gaps are to be expected here, so the equation itself deals with them.
                raw = self._define(
                    f"v{number}", f"if(missing({raw}), {self._number(centre)}, {raw})"
                )
            else:
                if unit.formula or unit.reads == "position":
                    raw = self._define(f"v{number}", raw)
                self.stand_ins[raw] = self._number(centre)
        if not unit.limit:
            return Quantity(raw, centre, scale)
        moved = f"({raw} {self._signed(-centre)})"
        bend = f"sqrt({self._number(scale)}^2 + ({moved} / {self._number(unit.limit)})^2)"
        return Quantity(self._define(f"u{number}", f"{moved} / {bend}"))

    def _define(self, name: str, formula: str, part: str = "Inputs") -> str:
        self.parts[part].append(line := Line(self._name(name), formula))
        return line.name

    def _layer(
        self,
        title: str,
        layer: Incoming,
        sent: list[list[Quantity]],
        names: list[str],
        *,
        target: NumberTarget | None = None,
    ) -> None:
        """An output's scaling is folded in too, where its activation lets it through."""
        given = [quantity for source in layer.sources for quantity in sent[source]]
        matrix = layer.matrix / [quantity.scale for quantity in given]
        biases = layer.biases - matrix @ [quantity.centre for quantity in given]
        folds = target is not None and layer.activation == "identity"
        if target and folds:
            matrix = matrix * np.array(target.scales)[:, None]
            biases = biases * target.scales + target.centres
        present = (matrix != 0) & [bool(quantity.symbol) for quantity in given]
        traits, lines = ACTIVATIONS[layer.activation], self.parts.setdefault(title, [])
        units, sums = np.flatnonzero(self._live[layer.number]), {}
        for at in units.tolist():
            terms = (
                self._number(biases[at]),
                *(
                    f"{self._signed(matrix[at, k])}*{given[k].symbol}"
                    for k in np.flatnonzero(present[at])
                ),
            )
            formula = traits.equation
            if target:
                formula = self._unscaled(target, at, formula, folded=folds)
            if formula == "{z}" or (self._inline and formula.count("{z}") == 1):
                lines.append(Line(names[at], formula, terms))
                continue
            sums[at] = total = self._name(f"z{layer.number}_{at + 1}")
            lines.append(Line(total, "{z}", terms))
            if not traits.whole_layer:
                lines.append(
                    Line(names[at], formula.replace("-({z})", "-{z}").replace("{z}", total))
                )
        if traits.whole_layer:
            self._softmax(title, list(sums.values()), names)
        rows = np.flatnonzero(present[units].any(axis=0))
        cells = [
            [self._number(matrix[at, k]) if present[at, k] else "" for at in units] for k in rows
        ]
        self.tables[title] = WeightTable(
            [sums.get(at, names[at]) for at in units.tolist()],
            ["bias", *(given[k].symbol for k in rows)],
            [list(map(self._number, biases[units])), *cells],
        )

    def _unscaled(self, target: NumberTarget, at: int, formula: str, *, folded: bool) -> str:
        if not folded and (target.centres[at], target.scales[at]) != (0, 1):
            formula = f"{self._number(target.centres[at])} + {self._number(target.scales[at])}*({formula})"
        if target.log:
            return f"exp({formula})"
        return f"max(0, {formula})" if target.names[at] in target.never_negative else formula

    def _softmax(self, title: str, sums: list[str], names: list[str]) -> None:
        """Taking the largest sum from each keeps the powers from overflowing."""
        top = self._define("top", f"max({', '.join(sums)})", title)
        powers = [f"exp({total} - {top})" for total in sums]
        whole = self._name("total")
        self.parts[title].append(Line(whole, "{z}", (powers[0], *(f"+ {p}" for p in powers[1:]))))
        self.parts[title] += [Line(n, f"{p} / {whole}") for n, p in zip(names, powers, strict=True)]

    def _classes(self, target: ClassTarget, layer: Incoming, sent: list[list[Quantity]]) -> None:
        chances = [self._name(f"p_{label}") for label in target.labels]
        if layer.activation == "softmax":
            self._layer("Output", layer, sent, chances)
            return
        outputs = [self._name(f"o{at + 1}") for at in range(len(layer.names))]
        self._layer("Output", layer, sent, outputs)
        if (target.off, target.on) != (0, 1):
            span = self._number(target.on - target.off)
            outputs = [f"({output} {self._signed(-target.off)}) / {span}" for output in outputs]
        lines = self.parts.setdefault("Probabilities", [])
        if target.single:
            lines.append(Line(chances[1], f"clip({outputs[0]}, 0, 1)"))
            lines.append(Line(chances[0], f"1 - {chances[1]}"))
            return
        # The tiny addition shares the probability evenly where every output is 0 or less.
        shares = [
            self._define(f"s{at}", f"max(0, {output}) + 1e-30", "Probabilities")
            for at, output in enumerate(outputs, 1)
        ]
        whole = self._name("total")
        lines.append(Line(whole, "{z}", (shares[0], *(f"+ {share}" for share in shares[1:]))))
        lines += [Line(p, f"{share} / {whole}") for p, share in zip(chances, shares, strict=True)]


def _live_units(layers: list[Incoming], sizes: Sequence[int]) -> list[Flags]:
    """For each layer, the units that reach an output by weights other than 0."""
    live = [np.zeros(size, bool) for size in sizes]
    live[-1][:] = True
    for layer in reversed(layers):
        feeds = np.asarray(layer.matrix[live[layer.number]].any(axis=0))
        ends = accumulate(sizes[source] for source in layer.sources)
        for source, end in zip(layer.sources, ends, strict=True):
            live[source] |= feeds[end - sizes[source] : end]
    return live


def _raw(source: Input | None, unit: Feature) -> str:
    """A unit's value before its scaling."""
    if unit.formula:
        return f"missing({unit.formula.text})" if unit.reads == "gap" else unit.formula.text
    assert source is not None
    name = quoted(source.name)

    def holds(label: str) -> str:
        return '({} == "{}")'.format(name, label.replace('"', '""'))

    if unit.reads == "label":
        return holds(unit.label or "")
    if unit.reads == "position":
        return (
            " + ".join(f"{at}*{holds(label)}" for at, label in enumerate(source.labels) if at)
            or "0"
        )
    return f"missing({name})" if unit.reads == "gap" else name
