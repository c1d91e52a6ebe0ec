"""The sheet that answers many pasted rows. Each row holds its whole working, so it can be copied down."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from mlpgui.data.encoding.targets import ClassTarget
from mlpgui.errors import Progress
from mlpgui.evaluation.explain.what_if import WhatIf
from mlpgui.export.flat_inputs import flat_inputs
from mlpgui.export.formula_code import sheet_step
from mlpgui.export.workbook import formulas
from mlpgui.export.workbook.sheet import SHEET_COLUMNS, Sheet
from mlpgui.network.activations import ACTIVATIONS
from mlpgui.network.answer_names import PREDICTION, answer_names
from mlpgui.network.incoming import incoming
from mlpgui.network.model import Model

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 200, 3, 60_000
ROW = "§"
"""Stands for the row's number in a formula."""


@dataclass(frozen=True)
class Places:
    """Where the other sheets keep the network's constants."""

    markers: str
    spellings: Mapping[str, tuple[str, str]]
    """For each nominal input, the range of its texts and that of their positions."""
    classes: str
    unit_rows: Sequence[int]
    """The row on Units where each layer starts, and then the classes' shares."""
    weight_rows: Sequence[int]
    """The row on Weights of the biases of each layer after the inputs."""


def pasted_columns(model: Model) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*model.columns, *model.encoder.numbers)))


def has_room(model: Model) -> bool:
    encoder, answers = model.encoder, len(answer_names(model))
    working = len(encoder.inputs) + len(encoder.program.steps) + 2 * sum(model.network.sizes)
    return len(pasted_columns(model)) + 2 * answers + 3 + working <= SHEET_COLUMNS


class RowsSheet:
    """The pasted columns, the answers, and then the working, whose stored values are an empty row's."""

    def __init__(self, model: Model, book: Any, sheet: Sheet, places: Places) -> None:
        self._model, self._book, self._sheet, self._places = model, book, sheet, places
        self._names = pasted_columns(model)
        self._answers = (PREDICTION, *answer_names(model)) if model.classes else answer_names(model)
        self._first = len(self._names) + len(self._answers) + 1
        self._working: list[tuple[str, float]] = []
        self._pasted = f"$A{ROW}:${xl_col_to_name(len(self._names) - 1)}{ROW}"
        self._empty = WhatIf(model)
        for number in range(len(model.encoder.inputs)):
            self._empty.set(number, np.nan)

    def build(self, progress: Progress) -> int:
        """Returns the number of rows."""
        sheet, width = self._sheet, len(self._names)
        answers = self._answer(self._layers(self._input_units(self._cells())))
        rows = max(FEWEST_ROWS, min(MOST_ROWS, MOST_CELLS // len(self._working)))
        grey = self._book.add_format({"font_color": "#909090"})
        sheet.cells.set_column(0, width - 1, 14, self._book.add_format({"bg_color": "#FFF6D6"}))
        sheet.cells.set_column(width, self._first - 2, 18)
        sheet.cells.set_column(self._first, self._first + len(self._working) - 1, 9, grey)
        sheet.cells.freeze_panes(1, 0)
        sheet.heading(1, 0, *self._names, *self._answers)
        for row in range(2, rows + 2):
            progress(0.5 + 0.4 * row / (rows + 2))
            for at, formula in enumerate(answers, width):
                shown = f'IF(COUNTA({self._pasted})=0,"",{formula})'
                sheet.compute(row, at, shown.replace(ROW, str(row)), "")
            for at, (formula, value) in enumerate(self._working, self._first):
                sheet.compute(row, at, formula.replace(ROW, str(row)), value)
        span = ":".join(map(xl_col_to_name, (width, self._first + len(self._working) - 1)))
        sheet.heading(
            rows + 2, width, f"For more rows, copy {span} of the row above down from here."
        )
        return rows

    def _add(self, formula: str, value: float) -> str:
        self._working.append((formula, value))
        return f"{xl_col_to_name(self._first + len(self._working) - 1)}{ROW}"

    def _cells(self) -> list[str]:
        """Each input's cell, found under its name, and then each formula's value."""
        encoder, places, cells = self._model.encoder, self._places, []
        header = self._pasted.replace(ROW, "$1")
        for at, source in enumerate(encoder.inputs, self._first):
            self._sheet.put(1, at, source.name)
            named = f"EXACT(TRIM({header}),TRIM({xl_col_to_name(at)}$1))"
            # The first column of that name. Without one, INDEX goes past the end, and is an error.
            past = SHEET_COLUMNS + 1
            typed = (
                f"INDEX({self._pasted},{past}-SUMPRODUCT(MAX({named}*({past}-COLUMN({header})))))"
            )
            read = formulas.read_cell(source, typed, places.markers, places.spellings)
            cells.append(self._add(read, np.nan))
        program, steps = encoder.program, list[str]()
        by_name = dict(zip(encoder.numbers, cells, strict=True))
        values = program.trace(encoder.columns(self._empty.cells))
        for step, value in zip(program.steps, values, strict=True):
            steps.append(
                self._add(sheet_step(encoder, step, by_name, steps.__getitem__), value.item())
            )
        return [*cells, *(steps[place] for place in program.results.values())]

    def _input_units(self, cells: list[str]) -> list[str]:
        encoder, first = self._model.encoder, self._places.unit_rows[0]
        flat, units = flat_inputs(encoder), []
        for at, feature in enumerate(encoder.features):
            centre, scale, limit = (f"Units!${column}${first + at}" for column in "FGH")
            scaled = formulas.input_unit(
                feature, cells[flat.column[at]], flat.label[at], centre, scale
            )
            scaled = formulas.softened(scaled, limit) if feature.limit else scaled
            units.append(self._add(scaled, self._empty.features[0, at]))
        return units

    def _layers(self, inputs: list[str]) -> list[str]:
        """Returns the output units' cells."""
        model, layers = self._model, [inputs]
        values = model.network.activations(model.weights, self._empty.features)
        for layer, top in zip(incoming(model), self._places.weight_rows, strict=True):
            totals = model.network.sums(model.weights, values, layer.number)
            sums = []
            for unit, total in enumerate(totals[0]):
                column, first = xl_col_to_name(unit + 1), top + 1
                terms = [f"Weights!${column}${top}"]
                for source in map(layers.__getitem__, layer.sources):
                    into = f"Weights!${column}${first}:${column}${first + len(source) - 1}"
                    # MMULT refuses the empty cell of a deleted connection, until it is multiplied.
                    terms.append(f"SUMPRODUCT(MMULT({_span(source)},1*{into}))")
                    first += len(source)
                sums.append(self._add("+".join(terms), total))
            text = ACTIVATIONS[layer.activation].sheet
            layers.append(
                [
                    self._add(text.format(sum=cell, sums=_span(sums)), value)
                    for cell, value in zip(sums, values[layer.number][0], strict=True)
                ]
            )
        return layers[-1]

    def _answer(self, outputs: list[str]) -> list[str]:
        target, rows = self._model.target, self._places.unit_rows
        if not isinstance(target, ClassTarget):
            return [
                formulas.number_answer(target, at, cell, *_constants(rows[-2] + at))
                for at, cell in enumerate(outputs)
            ]
        values = formulas.share_values(self._model, self._empty.features)
        shares = [
            self._add(formulas.class_share(target, at, outputs, *_constants(rows[-1] + at)), value)
            for at, value in enumerate(values)
        ]
        span = _span(shares)
        best = formulas.best_class(self._places.classes, span, target.threshold)
        return [best, *(f"{share}/SUM({span})" for share in shares)]


def _span(cells: Sequence[str]) -> str:
    return f"{cells[0]}:{cells[-1]}"


def _constants(row: int) -> tuple[str, str]:
    return f"Units!$F${row}", f"Units!$G${row}"
