"""Why a row gets its answer: each input's Shapley value, against a typical row."""

from dataclasses import dataclass
from math import comb

import numpy as np

from mlpgui.cores import in_parallel, usable_cores
from mlpgui.data.table import Flags, Floats
from mlpgui.errors import Progress, unwatched
from mlpgui.network.model import Model

MOST_EXACT_INPUTS = 10
MOST_ORDERS, WORK = 128, 300_000_000
"""Past the exact limit, pairs of opposite orders are drawn, for about so many multiplications."""


@dataclass(frozen=True, eq=False)
class Contributions:
    """`parts` has a row for each input, and its rows add up to `answer` less `typical`."""

    typical: Floats
    answer: Floats
    parts: Floats
    exact: bool


def contributions(
    model: Model, row: Floats, typical: Floats | None = None, progress: Progress = unwatched
) -> Contributions:
    """The mean change that an input makes, over the orders in which all can take the row's values.

    Both rows hold a cell for each input. By default, the typical one is the model's own.
    """
    base = np.array([each.typical for each in model.encoder.inputs]) if typical is None else typical
    differs = (row != base) & ~(np.isnan(row) & np.isnan(base))
    moved = np.flatnonzero(differs & model.encoder.is_read)

    def answers(taken: Flags) -> Floats:
        cells = np.repeat(base[:, None], len(taken), axis=1).astype(np.float64)
        cells[moved] = np.where(taken.T, row[moved, None], base[moved, None])
        return model.predict_cells(list(cells), progress=lambda _: progress(0))

    before, after = answers(np.repeat([[False], [True]], len(moved), axis=1))
    parts, count = np.zeros((len(row), len(before))), len(moved)
    exact = count <= MOST_EXACT_INPUTS
    if exact and count:
        taken = (np.arange(1 << count)[:, None] >> np.arange(count)) & 1 == 1
        # A set of k inputs is the start of 1 in C(n, k) orders, and ends with each of them alike.
        sets = np.array([comb(count, size) for size in range(count + 1)])
        sizes = taken.sum(axis=1, keepdims=True)
        shares = np.where(taken, 1, -1) / np.where(taken, sizes, count - sizes) / sets[sizes]
        parts[moved] = shares.T @ (answers(taken) - before)
    elif count:
        affordable = WORK // (2 * count * (model.network.length + 50 * len(row)))
        pairs, random = min(MOST_ORDERS, max(1, affordable)), np.random.default_rng(0)
        turns = np.array([random.permutation(count) for _ in range(pairs)])
        turns = np.vstack([turns, count - 1 - turns])
        taken = turns[:, None] < np.arange(count + 1)[:, None]
        changes = np.diff(
            answers(taken.reshape(-1, count)).reshape(len(turns), count + 1, -1), axis=1
        )
        parts[moved] = np.take_along_axis(changes, turns[..., None], axis=1).mean(axis=0)
    return Contributions(before, after, parts, exact)


def contributions_of_rows(model: Model, rows: Floats, progress: Progress = unwatched) -> Floats:
    """Rows × inputs × answers, from rows of cells."""
    parts = np.empty((*rows.shape, len(model.classes or model.target.names)))

    def explain(at: int) -> None:
        progress(at / len(rows))
        parts[at] = contributions(model, rows[at]).parts

    in_parallel(explain, range(len(rows)), usable_cores())
    return parts
