"""The stages of one step in their order, and all of them on a sheet to hand out."""

import html
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.encoding.targets import NumberTarget
from mlpgui.network.edits import Unit
from mlpgui.network.model import Model
from mlpgui.teaching.step.rows import Row, cell_text, target_columns
from mlpgui.teaching.step.trace import WRITTEN_ROWS, OneStep
from mlpgui.teaching.step.worksheet import backward, forward
from mlpgui.teaching.step.worksheet.matrices import as_matrices
from mlpgui.teaching.step.worksheet.notation import Inks, figure, plain, short_name, words
from mlpgui.teaching.step.worksheet.page import Detail, Page, name_of
from mlpgui.training.settings.optimisers import UpdateRule

PAGES: dict[str, Callable[[OneStep, int, Detail], Page]] = {
    "inputs": forward.inputs_page,
    "sums": forward.sums_page,
    "activations": forward.activations_page,
    "loss": forward.loss_page,
    "errors": backward.errors_page,
    "changes": backward.changes_page,
    "again": forward.again_page,
    "stop": forward.stop_page,
}
PRINT = Inks("#000000", "#555555", "#14509E", "#EEF2F8", 11.5, 88)
WHOLE_WEIGHTS, WHOLE_LAYER = 200, 32
"""A network within both limits is written out in full."""
PICTURE_WIDTH, TEXT_POINTS, MOST_COLUMNS = 620, 9.5, 5


class Stage(NamedTuple):
    kind: str
    layer: int
    title: str

    def page(self, step: OneStep, detail: Detail) -> Page:
        with np.errstate(all="ignore"):
            page = PAGES[self.kind](step, self.layer, detail)
            if detail.matrices or step.batch:
                return as_matrices(page, self.kind, step, self.layer, detail)
            return page


def stages(step: OneStep) -> list[Stage]:
    last = len(step.model.network.layers) - 1
    layers = range(1, last + 1)

    def of_layer(kind: str, layer: int, what: str = "") -> Stage:
        hidden = f"Hidden layer {layer}" if last > 2 else "Hidden layer"
        name = "Output layer" if layer == last else hidden
        return Stage(kind, layer, f"{name}: {what or kind}")

    onwards = [Stage("inputs", 0, "The inputs")]
    onwards += [of_layer(kind, layer) for layer in layers for kind in ("sums", "activations")]
    if step.update is None:
        return [*onwards, Stage("stop", last, "No way back")]
    return [
        *onwards,
        Stage("loss", last, "The loss"),
        *(of_layer("errors", layer) for layer in reversed(layers)),
        *(of_layer("changes", layer, "new weights") for layer in layers),
        Stage("again", last, "Forwards again"),
    ]


def worksheet_sections(
    step: OneStep,
    title: str,
    remark: str,
    pictures: Sequence[str],
    *,
    answers: bool,
    matrices: bool = False,
) -> list[str]:
    """HTML for the parts of the sheet, each best kept on one page.

    `pictures` are the sources of the diagram before the step and, for the answers, after it.
    """
    network = step.model.network
    whole = network.weight_count <= WHOLE_WEIGHTS and max(network.sizes) <= WHOLE_LAYER
    detail = (
        Detail(WHOLE_LAYER, WHOLE_WEIGHTS) if whole else Detail(max(1, 8 // len(network.sizes)))
    )
    detail = detail._replace(matrices=matrices, cells=WRITTEN_ROWS if whole else detail.cells)
    if step.batch or matrices:
        whole &= max(*network.sizes, step.batch.count if step.batch else 1) <= WRITTEN_ROWS
    images = [f'<p><img src="{source}" width="{PICTURE_WIDTH}"></p>' for source in pictures]
    excerpt = "" if whole else "This is too large to work by hand, so this is an excerpt. "
    opening = words(f"{excerpt}Numbers are rounded to four digits. {remark}", PRINT.muted)
    return [
        _heading(title, 15) + opening + "".join(images[:1]),
        _heading("Given", 11) + _given_rows(step, detail),
        *_given_weights(step, detail),
        *(
            _heading(f"{number}. {stage.title}", 11)
            + stage.page(step, detail).html(PRINT, answers=answers)
            for number, stage in enumerate(stages(step), 1)
        ),
        *(images[1:] if answers else ()),
    ]


def web_page(title: str, sections: Sequence[str]) -> str:
    style = (
        f"body {{ font: {TEXT_POINTS}pt sans-serif; color: #000; background: #FFF; max-width: 52em; "
        "margin: 2em auto } section { margin-top: 18px; break-inside: avoid } td { padding: 0 }"
    )
    body = "".join(f"<section>{section}</section>\n" for section in sections)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f"<title>{html.escape(title)}</title><style>{style}</style></head>\n"
        f"<body>\n{body}</body></html>\n"
    )


def _heading(text: str, points: int) -> str:
    style = f"font-size: {points}pt; font-weight: bold; margin-bottom: 4px"
    return words(text, PRINT.text, 0, style)


def _given_row(model: Model, row: Row, detail: Detail) -> str:
    def stated(sources: Sequence[Input], values: Sequence[float]) -> str:
        return ", ".join(
            f"{short_name(source.name)} = {short_name(cell_text(source, value))}"
            for source, value in zip(sources, values, strict=False)
        )

    inputs = stated(model.encoder.inputs, row.inputs[: max(detail.units, 8)])
    return (
        f"Inputs: {inputs}. Target: {stated(target_columns(model), row.targets[: detail.units])}."
    )


def _given_rows(step: OneStep, detail: Detail) -> str:
    model, target = step.model, step.model.target
    texts = [
        _given_row(model, row, detail) for row in (step.batch.rows if step.batch else [step.row])
    ]
    scaled = [(f.name, f.centre, f.scale) for f in model.encoder.features[: detail.units]]
    if isinstance(target, NumberTarget):
        scaled += list(zip(target.names, target.centres, target.scales, strict=True))[
            : detail.units
        ]
    limits = [unit.limit for unit in model.encoder.features[: detail.units] if unit.limit]
    if len(set(limits)) == 1:
        texts[-1] += f" The limit for outliers is L = {plain(limits[0])}."
    elif limits:
        texts[-1] += f" The numbers' limits for outliers are L = {', '.join(map(plain, limits))}."
    rows = [(short_name(name), c, s) for name, c, s in scaled if (c, s) != (0, 1)]
    return "".join(words(text, PRINT.text) for text in texts) + _table(
        ("Scaling", "centre c", "scale s"), rows
    )


def _given_weights(step: OneStep, detail: Detail) -> list[str]:
    """A column for each unit, with what the optimiser remembers if it has made a step before."""
    model, arrays = step.model, {"Weights": step.model.weights}
    if step.update and (memory := step.update.memory_before).steps:
        remembered = {
            UpdateRule.DESCENT: ["Previous changes"] if step.settings.momentum else [],
            UpdateRule.ADAM: ["Previous m", "Previous v"],
            UpdateRule.RPROP: ["Previous g", "Previous s"],
        }[step.settings.traits.update]
        arrays |= dict(zip(remembered, (memory.first, memory.second), strict=False))
    tables = []
    for (what, array), layer in product(arrays.items(), range(1, len(model.network.layers))):
        units = detail.units_of(model.network, layer)
        for start in range(0, len(units), MOST_COLUMNS):
            group = units[start : start + MOST_COLUMNS]
            cells: dict[Unit | None, list[str | float]] = {}
            for column, unit in enumerate(group, 1):
                for weight in backward.weights_into(step, unit, detail):
                    source = None if isinstance(weight.part, Unit) else weight.part.source
                    name = f"from {name_of(model, source)}" if source else "bias"
                    line = cells.setdefault(source, [name, *[""] * len(group)])
                    line[column] = float(array[weight.position])
            order = [*sorted(filter(None, cells)), None]
            headings = [f"{what} into", *(name_of(model, unit) for unit in group)]
            tables.append(_table(headings, [cells[source] for source in order]))
    return tables


def _table(headings: Sequence[str], rows: Sequence[Sequence[str | float]]) -> str:
    if not rows:
        return ""
    style = f"padding: 1px 8px; border-bottom: 1px solid #CCCCCC; color: {PRINT.text}"

    def line(cells: Sequence[str | float], tag: str) -> str:
        texts = [html.escape(cell) if isinstance(cell, str) else figure(cell) for cell in cells]
        return "".join(
            f'<{tag} align="{"right" if at else "left"}" style="{style}">{text}</{tag}>'
            for at, text in enumerate(texts)
        )

    body = "".join(f"<tr>{line(row, 'td')}</tr>" for row in rows)
    return (
        '<table cellspacing="0" style="margin-top: 4px; border-collapse: collapse">'
        f"<tr>{line(headings, 'th')}</tr>{body}</table>"
    )
