"""A workbook that computes the network with live formulas, a row for each unit."""

import io
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, BinaryIO

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.encoding.targets import ClassTarget, NumberTarget
from mlpgui.data.table import DAY
from mlpgui.errors import Progress
from mlpgui.evaluation.explain.novelty import training_range
from mlpgui.evaluation.explain.what_if import WhatIf
from mlpgui.experiment.answers import missing_markers
from mlpgui.export.flat_inputs import flat_inputs
from mlpgui.export.formula_code import sheet_step
from mlpgui.export.spellings import spellings
from mlpgui.export.workbook import formulas
from mlpgui.export.workbook.rows import Places, RowsSheet, has_room
from mlpgui.export.workbook.sheet import Sheet
from mlpgui.network.activations import ACTIVATIONS
from mlpgui.network.answer_names import PREDICTION, answer_names
from mlpgui.network.incoming import Incoming, incoming
from mlpgui.network.model import Model

FIRST_INPUT_ROW = 5
_SHOWN = {"numeric": "General", "date": "yyyy-mm-dd hh:mm", "nominal": "@"}
_YELLOW = {"bg_color": "#FFF6D6", "border": 1, "border_color": "#C9B870", "align": "right"}


def write(model: Model, file: BinaryIO, progress: Progress) -> None:
    # In memory, XlsxWriter leaves no temporary files and has no disk errors of its own.
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    _Builder(model, book).build(progress)
    book.close()
    file.write(content.getbuffer())


class _Builder:
    def __init__(self, model: Model, book: Any) -> None:
        self.model, self.book = model, book
        self.front = Sheet(book, "Predict", [26, 20, 44, 14, 3, 26, 20])
        self.rows = Sheet(book, "Rows", []) if has_room(model) else None
        self.units = Sheet(book, "Units", [10, 26, 14, 14, 12, 14, 14, 10])
        self.weights = Sheet(book, "Weights", [26])
        self.labels = Sheet(book, "Labels", [26, 26, 10, 3, 16])
        self.next_label_row = 2
        self.spellings: dict[str, tuple[str, str]] = {}
        # The row on Units where each layer starts, and the row after the last.
        self.starts = list(accumulate(model.network.sizes, initial=2))
        self.typical = WhatIf(model)
        self.values = model.network.activations(model.weights, self.typical.features)
        markers = missing_markers(model)
        self.markers = f"Labels!$E$2:$E${len(markers) + 1}"
        self.labels.heading(1, 0, "Column", "Label", "Position", "", "Means missing")
        for row, marker in enumerate(markers, 2):
            self.labels.put(row, 4, marker)
        self.styles = {
            kind: book.add_format(_YELLOW | {"num_format": shown}) for kind, shown in _SHOWN.items()
        }
        self.front.cells.set_column(2, 2, 44, book.add_format({"indent": 1}))

    def build(self, progress: Progress) -> None:
        self.front.heading(1, 0, f"Neural network: {self.model.network.summary()}")
        self.front.put(2, 0, "Type in the yellow cells. Leave one empty for a missing value.")
        self.front.heading(4, 0, "Input", "Value", "In training", "Read as", "", "Answer", "")
        self.units.heading(1, 0, "Layer", "Unit", "Sum", "Value", "Function")
        self.units.heading(1, 5, "Centre", "Scale", "Limit")
        self.units.cells.freeze_panes(1, 0)
        self.weights.cells.freeze_panes(0, 1)
        for number, source in enumerate(self.model.encoder.inputs):
            progress(0.0)
            self._input(number, source)
        self._input_units()
        row, weight_rows, classes = 1, [], ""
        for layer in incoming(self.model):
            weight_rows.append(row + 1)
            self._layer(layer, row, progress)
            row += len(layer.source_names) + 3
        target = self.model.target
        if isinstance(target, ClassTarget):
            classes, _ = self._list_labels(
                target.name, {label: at for at, label in enumerate(target.labels)}
            )
            self._classes(target, classes)
        else:
            self._numbers(target)
        if self.rows:
            places = Places(self.markers, self.spellings, classes, self.starts, weight_rows)
            rows = RowsSheet(self.model, self.book, self.rows, places).build(progress)
            advice = f"Or paste up to {rows} rows, with their header, at A1 of the sheet Rows."
            self.front.put(3, 0, f"{advice} For more, copy its row {rows + 1} down first.")

    def _list_labels(self, name: str, labels: Mapping[str, int]) -> tuple[str, str]:
        """The ranges of the labels and of their positions."""
        first = self.next_label_row
        for row, (label, position) in enumerate(labels.items(), first):
            self.labels.put(row, 0, name, label, position)
        self.next_label_row += len(labels)
        last = self.next_label_row - 1
        return f"Labels!$B${first}:$B${last}", f"Labels!$C${first}:$C${last}"

    def _input(self, number: int, source: Input) -> None:
        row, style = FIRST_INPUT_ROW + number, self.styles[source.kind]
        typed, value = f"B{row}", self.typical.value(number)
        self.front.put(row, 0, source.name)
        if source.kind != "nominal":
            is_date = source.kind == "date"
            days = value / DAY + formulas.DAYS_BEFORE_1970
            self.front.put(row, 1, days if is_date else value, style=style)
            self.front.put(row, 2, training_range(source))
        elif source.labels:
            first = self.next_label_row
            labels = f"Labels!$B${first}:$B${first + len(source.labels) - 1}"
            self.spellings[source.name] = self._list_labels(source.name, spellings(source))
            self.front.put(
                row, 1, "" if np.isnan(value) else source.labels[int(value)], style=style
            )
            self.front.cells.data_validation(
                typed, {"validate": "list", "source": f"={labels}", "show_error": False}
            )
            known = f"{len(source.labels):,} label{'s' if len(source.labels) > 1 else ''}"
            unseen = f'AND(D{row}="",NOT({formulas.is_gap(typed, self.markers)}))'
            remark = f'IF({unseen},"Never seen: treated as missing","{known}")'
            self.front.compute(row, 2, remark, known)
        else:
            self.front.put(row, 1, "", style=style)
            self.front.put(row, 2, "always missing")
        cell = formulas.read_cell(source, typed, self.markers, self.spellings)
        self.front.compute(row, 3, cell, value)

    def _formulas(self, cells: list[str]) -> list[str]:
        """A sheet with a row for each step, and the cell that holds each formula's value."""
        encoder = self.model.encoder
        if not (program := encoder.program).steps:
            return []
        sheet = Sheet(self.book, "Formulas", [12, 20, 60])
        sheet.heading(1, 0, "Step", "Value", "Result of")
        named = dict(zip(encoder.numbers, cells, strict=True))
        values = program.trace(encoder.columns(self.typical.cells))
        for at, step in enumerate(program.steps):
            sheet.put(at + 2, 0, step.operation)
            formula = sheet_step(encoder, step, named, lambda place: f"B{place + 2}")
            sheet.compute(at + 2, 1, formula, values[at].item())
        for result, place in program.results.items():
            sheet.put(place + 2, 2, result.text)
        return [f"Formulas!$B${place + 2}" for place in program.results.values()]

    def _input_units(self) -> None:
        encoder, flat = self.model.encoder, flat_inputs(self.model.encoder)
        cells = [f"Predict!$D${FIRST_INPUT_ROW + at}" for at in range(len(encoder.inputs))]
        cells += self._formulas(cells)
        raws = encoder.raw(self.typical.cells)
        for unit, (feature, raw) in enumerate(zip(encoder.features, raws, strict=True)):
            row, cell = self.starts[0] + unit, cells[flat.column[unit]]
            scaled = formulas.input_unit(feature, cell, flat.label[unit], f"F{row}", f"G{row}")
            self.units.put(row, 0, "input", feature.name)
            self.units.put(row, 4, feature.reads, feature.centre, feature.scale, feature.limit)
            if feature.limit:
                self.units.compute(row, 2, scaled, (raw[0] - feature.centre) / feature.scale)
                scaled = formulas.softened(f"C{row}", f"H{row}")
            self.units.compute(row, 3, scaled, self.values[0][0, unit])

    def _layer(self, layer: Incoming, top: int, progress: Progress) -> None:
        """On Weights, a column for each unit: its name, its bias, then the weights into it."""
        number, starts = layer.number, self.starts
        title = "output" if number == len(starts) - 2 else f"hidden {number}"
        self.weights.heading(top, 0, f"Into {title}", *layer.names)
        self.weights.put(top + 1, 0, "bias", *layer.biases)
        for at, name in enumerate(layer.source_names):
            progress(0.5 * (number - 1 + at / len(layer.source_names)) / (len(starts) - 2))
            weights = layer.matrix[:, at].astype(object)
            weights[~layer.present[:, at]] = None
            self.weights.put(top + 2 + at, 0, name, *weights)
        sums = self.model.network.sums(self.model.weights, self.values, number)
        all_sums = f"$C${starts[number]}:$C${starts[number + 1] - 1}"
        for unit, name in enumerate(layer.names):
            row, column, first = starts[number] + unit, xl_col_to_name(unit + 1), top + 2
            terms = [f"Weights!{column}{top + 1}"]
            for source in layer.sources:
                size = starts[source + 1] - starts[source]
                values = f"$D${starts[source]}:$D${starts[source + 1] - 1}"
                into = f"Weights!{column}{first}:{column}{first + size - 1}"
                terms.append(f"SUMPRODUCT({values},{into})")
                first += size
            self.units.put(row, 0, title, name, None, None, layer.activation)
            self.units.compute(row, 2, "+".join(terms), sums[0, unit])
            value = ACTIVATIONS[layer.activation].sheet.format(sum=f"C{row}", sums=all_sums)
            self.units.compute(row, 3, value, self.values[number][0, unit])

    def _numbers(self, target: NumberTarget) -> None:
        style, answers = self.book.add_format({"bold": True}), self.typical.answer()
        for at, name in enumerate(answer_names(self.model)):
            row = self.starts[-2] + at
            self.units.put(row, 5, target.centres[at], target.scales[at])
            self.front.put(FIRST_INPUT_ROW + at, 5, name)
            formula = formulas.number_answer(target, at, *(f"Units!{c}{row}" for c in "DFG"))
            self.front.compute(FIRST_INPUT_ROW + at, 6, formula, answers[at], style)

    def _classes(self, target: ClassTarget, labels: str) -> None:
        """Below the units, each class's share."""
        first, count, answers = self.starts[-1], len(target.labels), self.typical.answer()
        shares = formulas.share_values(self.model, self.typical.features)
        outputs = [f"D{row}" for row in range(self.starts[-2], first)]
        percent = self.book.add_format({"num_format": "0.00%"})
        for at, name in enumerate(answer_names(self.model)):
            row = first + at
            self.units.put(row, 0, "share", target.labels[at])
            self.units.put(row, 5, target.off, target.on - target.off)
            formula = formulas.class_share(target, at, outputs, f"F{row}", f"G{row}")
            self.units.compute(row, 3, formula, shares[at])
            self.front.put(FIRST_INPUT_ROW + 1 + at, 5, name)
            formula = f"Units!D{row}/SUM(Units!$D${first}:$D${first + count - 1})"
            self.front.compute(FIRST_INPUT_ROW + 1 + at, 6, formula, answers[at], percent)
        chances = f"G{FIRST_INPUT_ROW + 1}:G{FIRST_INPUT_ROW + count}"
        if target.threshold_text:
            self.front.put(FIRST_INPUT_ROW + count + 2, 5, target.threshold_text)
        self.front.put(FIRST_INPUT_ROW, 5, PREDICTION)
        self.front.compute(
            FIRST_INPUT_ROW,
            6,
            formulas.best_class(labels, chances, target.threshold),
            target.labels[int(self.model.decide(answers))],
            self.book.add_format({"bold": True, "align": "right"}),
        )
