"""From the options of `optimise` to the best inputs, for the command line and for Python."""

import math
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from mlpgui.api.options import Options, several
from mlpgui.data.encoding.encoder import Input
from mlpgui.data.reading.cells.dates import read_date
from mlpgui.data.table import MISSING_CODE, date_text, listing
from mlpgui.errors import UserError
from mlpgui.evaluation.best_inputs.region import Limit, Region
from mlpgui.evaluation.best_inputs.search import Direction, Goal, best_inputs
from mlpgui.evaluation.explain.novelty import answer_doubt
from mlpgui.network.intervals import USUAL_PERCENT
from mlpgui.network.model import Model


def optimise(model: Model, options: Options) -> dict[str, Any]:
    """What `mlpgui optimise --json` prints."""
    inputs, goal = model.encoder.inputs, _goal(model, options)
    start = np.array([source.typical for source in inputs], np.float64)
    conditions = several(options, "where")
    condition = " and ".join(conditions if len(conditions) == 1 else (f"({c})" for c in conditions))
    limits = _limits(model, options)
    region = Region(model, start, limits, condition, anywhere=bool(options.get("anywhere")))
    best = best_inputs(region, goal, start)
    names = model.classes or model.target.names
    doubt = answer_doubt(model, best.answer, goal.answer)
    report = {
        "inputs": {s.name: _shown(s, cell) for s, cell in zip(inputs, best.row, strict=True)},
        "of": names[goal.answer],
        "prediction": float(best.answer[goal.answer]),
        "answers": dict(zip(names, best.answer.tolist(), strict=True)),
        "at_edge": best.at_edge,
        "notes": [*best.notes, doubt] if doubt else list(best.notes),
    }
    if model.intervals and model.intervals.allows(USUAL_PERCENT):
        features = model.encoder.encode(list(best.row[:, None]))
        ends = model.bounds(features, best.answer[None], USUAL_PERCENT)
        report["low"], report["high"] = ends[:, 0, goal.answer].tolist()
    return report


def _goal(model: Model, options: Options) -> Goal:
    asked = [name for name in get_args(Direction) if options.get(name, False) is not False]
    if len(asked) != 1:
        raise UserError("Choose one of --maximise, --minimise and --aim.")
    names, kind = model.classes or model.target.names, "class" if model.classes else "target"
    # Of two classes, the second is the one that a threshold or a single output stands for.
    usual = names[-1] if len(names) == 1 or len(model.classes) == 2 else None
    name = options.get("of", usual)
    if name is None or str(name) not in names:
        raise UserError(f"Name the {kind} with --of. The model has {listing(names)}.")
    return Goal(asked[0], names.index(str(name)), float(options.get("aim", 0.0)))


def _limits(model: Model, options: Options) -> dict[int, Limit]:
    numbers, within = model.encoder.numbers, options.get("within")
    if isinstance(within, Mapping):
        pairs = list(within.items())
    else:
        pairs = [_named(text, numbers) for text in several(options, "within")]
    limits = {}
    for name, value in pairs:
        if name not in numbers:
            raise UserError(f"The model has no input “{name}”. It has {listing(list(numbers))}.")
        if numbers[name] in limits:
            raise UserError(f"--within names “{name}” twice. Give it one range.")
        limits[numbers[name]] = _limit(model, model.encoder.inputs[numbers[name]], value)
    return limits


def _named(text: str, names: Mapping[str, int]) -> tuple[str, str]:
    """A name or a label may hold `=` itself."""
    cuts = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "="]
    if not cuts:
        raise UserError(f"--within takes NAME=LOW:HIGH or NAME=VALUE, not “{text}”.")
    return next(((n.strip(), value) for n, value in cuts if n.strip() in names), cuts[0])


def _limit(model: Model, source: Input, value: Any) -> Limit:
    listed = isinstance(value, list | tuple)
    if source.kind == "nominal":
        labels = (
            value if listed else [value] if str(value) in source.labels else str(value).split("|")
        )
        if unknown := [str(label) for label in labels if str(label) not in source.labels]:
            raise UserError(
                f"“{source.name}” has no label {listing(unknown)}. It has {listing(source.labels)}."
            )
        return Limit(labels=tuple(source.positions[str(label)] for label in labels))
    if listed:
        readings = [["" if end is None else str(end) for end in value]]
    else:
        # A time of day has colons of its own.
        text = str(value)
        readings = [[text[:at], text[at + 1 :]] for at, letter in enumerate(text) if letter == ":"]
        readings.append([text, text])
    for ends in readings:
        cells = [_cell(model, source, end) if end.strip() else None for end in ends]
        if len(cells) == 2 and all(cell is None or math.isfinite(cell) for cell in cells):
            return Limit(cells[0], cells[1])
    kind = "dates" if source.kind == "date" else "numbers"
    raise UserError(f"“{source.name}” takes {kind}, as LOW:HIGH or one value, and not “{value}”.")


def _cell(model: Model, source: Input, text: str) -> float:
    """NaN if it cannot be read."""
    if source.kind == "date":
        date = read_date(text.strip(), model.date_order or "dmy")
        return math.nan if date is None else date
    try:
        return float(text)
    except ValueError:
        return math.nan


def _shown(source: Input, cell: float) -> Any:
    if source.kind == "nominal":
        return None if cell == MISSING_CODE else source.labels[int(cell)]
    if source.kind == "date":
        return date_text(cell)
    return int(cell) if source.whole and cell % 1 == 0 and abs(cell) < 2**53 else float(cell)
