"""Why a row gets its answer: each input's Shapley value, against a typical row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from math import comb

import numpy as np

from mlpgui.cores import in_parallel, usable_cores
from mlpgui.data.table import Flags, Floats
from mlpgui.errors import Progress, unwatched
from mlpgui.network.model import CACHED_CELLS, Model

MOST_EXACT_INPUTS = 10
MOST_PAIRS, WORK = 128, 300_000_000
"""Past the exact limit, pairs of opposite orders are drawn, for about so many multiplications."""

Coalitions = tuple[Flags, Callable[[Floats], Floats]]
"""Sets of inputs, from none to all, and how the answers for them give each input's part."""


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
    count, exact = len(moved), len(moved) <= MOST_EXACT_INPUTS
    if exact:
        coalitions, attribute = _every_coalition(count)
    else:
        affordable = WORK // (2 * count * (model.network.length + 50 * len(row)))
        coalitions, attribute = _drawn_coalitions(count, min(MOST_PAIRS, max(1, affordable)))
    taken = np.zeros((len(coalitions), len(row)), bool)
    taken[:, moved] = coalitions
    answers = _mixed_answers(model, base, row, taken, progress)
    parts = np.zeros((len(row), answers.shape[1]))
    parts[moved] = attribute(answers)
    return Contributions(answers[0], answers[-1], parts, exact)


def contributions_of_rows(model: Model, rows: Floats, progress: Progress = unwatched) -> Floats:
    """Rows × inputs × answers, from rows of cells."""
    parts = np.empty((*rows.shape, len(model.classes or model.target.names)))

    def explain(at: int) -> None:
        progress(at / len(rows))
        parts[at] = contributions(model, rows[at]).parts

    in_parallel(explain, range(len(rows)), usable_cores())
    return parts


@cache
def _every_coalition(count: int) -> Coalitions:
    taken = (np.arange(1 << count)[:, None] >> np.arange(count)) & 1 == 1
    # A set of k inputs is the start of 1 in C(n, k) orders, and ends with each of them alike.
    sets = np.array([comb(count, size) for size in range(count + 1)])
    sizes = taken.sum(axis=1, keepdims=True)
    shares = np.where(taken, 1, -1) / np.where(taken, sizes, count - sizes) / sets[sizes]
    return taken, lambda answers: shares.T @ (answers - answers[0])


@lru_cache(maxsize=8)
def _drawn_coalitions(count: int, pairs: int) -> Coalitions:
    """Those that pairs of opposite orders pass through. Many orders begin or end alike."""
    random = np.random.default_rng(0)
    places = np.array([random.permutation(count) for _ in range(pairs)])
    places = np.vstack([places, count - 1 - places])
    taken = (places[:, None] < np.arange(count + 1)[:, None]).reshape(-1, count)
    _, distinct, steps = np.unique(taken.view(f"V{count}"), return_index=True, return_inverse=True)
    steps = steps.reshape(len(places), count + 1)
    before, after = (np.take_along_axis(steps, at, axis=1) for at in (places, places + 1))
    return taken[distinct], lambda answers: (answers[after] - answers[before]).mean(axis=0)


def _mixed_answers(
    model: Model, base: Floats, row: Floats, taken: Flags, progress: Progress
) -> Floats:
    """With the `taken` cells from `row`. Unless a formula joins columns, two rows are all to encode."""
    encoder, answers = model.encoder, []
    owners = np.repeat(np.arange(len(row)), [len(source.features) for source in encoder.inputs])
    of_base, of_row = encoder.encode(list(np.column_stack([base, row])))[:, : len(owners)]
    step = max(256, CACHED_CELLS // max(model.network.sizes))
    for block in np.split(taken, range(step, len(taken), step)):
        progress(0)
        if encoder.derived:
            features = encoder.encode(list(np.where(block, row, base).T))
        else:
            features = np.where(block[:, owners], of_row, of_base)
        answers.append(model.answers(features))
    return np.concatenate(answers)
