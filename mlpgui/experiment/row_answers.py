"""What a network makes of each row of a table: its answer, its error, and its units' values."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from mlpgui.data.encoding.encoder import label_positions
from mlpgui.data.roles.goal import as_numbers
from mlpgui.data.roles.one_hot import target_columns
from mlpgui.data.table import Column, Flags, Floats, Table
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.evaluation.predictions import Predictions
from mlpgui.experiment.answers import answer_columns
from mlpgui.network.model import CACHED_CELLS, Model

MOST_CELLS = 30_000_000


class RowAnswers(NamedTuple):
    """`errors` are 1 − p(true class), answer − target, or over several targets its root mean square.

    `wrong` flags the wrong classes. `units` has the columns of each layer that was asked for.
    """

    answers: list[Column]
    errors: Floats
    wrong: Flags | None
    units: dict[int, list[Column]]


def row_answers(
    model: Model, table: Table, layers: Collection[int] = (), progress: Progress = unwatched
) -> RowAnswers:
    """Raises `UserError` if that is too many numbers to hold."""
    network, width = model.network, len(model.classes or model.target.names)
    if table.rows * (width + sum(network.sizes[layer] for layer in layers)) > MOST_CELLS:
        raise UserError(
            f"That would be more than {MOST_CELLS:,} numbers beside the rows. Show fewer layers, "
            "or keep fewer rows."
        )
    cells, answers = model.encoder.cells(table), np.empty((table.rows, width))
    values = {layer: np.empty((table.rows, network.sizes[layer])) for layer in layers}
    step = max(256, CACHED_CELLS // max(network.sizes))
    for start in range(0, table.rows, step):
        progress(start / table.rows)
        rows = np.arange(start, min(start + step, table.rows))
        found = network.activations(model.weights, model.encoder.encode(cells, rows))
        with np.errstate(over="ignore", invalid="ignore"):
            answers[rows] = model.target.decode(found[-1])
        for layer, kept in values.items():
            kept[rows] = found[layer]
    units = {
        layer: [Column(n, "numeric", kept[:, at]) for at, n in enumerate(model.unit_names(layer))]
        for layer, kept in values.items()
    }
    columns = answer_columns(model, answers, model.target.names)
    return RowAnswers(columns, *_errors(model, table, answers), units)


def held_out_columns(model: Model, tested: Predictions, rows: int) -> list[Column]:
    """What each row was answered by a network that had not learnt it. The rest are gaps."""
    answers = np.full((rows, len(model.classes or model.target.names)), np.nan)
    answers[tested.rows] = tested.answers[:, : answers.shape[1]]
    # A tuned threshold has seen every row, so each is decided as it was for the score.
    classes = np.zeros(rows, np.int64)
    classes[tested.rows] = tested.predicted
    return answer_columns(model, answers, model.target.names, classes)


def _errors(model: Model, table: Table, answers: Floats) -> tuple[Floats, Flags | None]:
    truth = target_columns(table, model.target.names, model.classes)
    if model.classes:
        codes = label_positions(truth[0], model.classes)
        right = np.where(codes >= 0, answers[np.arange(len(codes)), codes], 0.0)
        known = ~truth[0].missing
        return np.where(known, 1 - right, np.nan), known & (model.decide(answers) != codes)
    with np.errstate(over="ignore", invalid="ignore"):
        misses = answers - np.column_stack([as_numbers(column).values for column in truth])
        return misses[:, 0] if len(truth) == 1 else np.sqrt(np.square(misses).mean(axis=1)), None
