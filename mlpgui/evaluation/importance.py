"""Permutation importance: how much worse the answers get when one input column is shuffled."""

from dataclasses import dataclass, replace

import numpy as np

from mlpgui.data.pacing import yielding
from mlpgui.data.table import Integers, Table
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.evaluation.metrics import Score, score
from mlpgui.evaluation.predictions import predict_and_compare
from mlpgui.network.model import Model

BUDGET = 3e10
"""Multiplications to spend in all. Beyond it there are fewer shuffles, then fewer rows."""
UNIT_COST = 100
FEWEST_ROWS, MOST_ROWS = 100, 5000
MOST_SHUFFLES = 20


@dataclass(frozen=True)
class Importance:
    """`harm` is the mean rise in `Score.error`, and `spread` its deviation between shuffles."""

    name: str
    harm: float
    spread: float


@dataclass(frozen=True)
class Ranking:
    """The inputs, most important first. `score` is the unshuffled one on the same `rows`."""

    inputs: tuple[Importance, ...]
    score: Score
    rows: int
    shuffles: int


def rank_inputs(
    model: Model,
    table: Table,
    rows: Integers | None = None,
    seed: int = 1,
    progress: Progress = unwatched,
) -> Ranking:
    """On a sample of those of `rows` (default all) that have a target and a weight."""
    progress = yielding(progress)
    generator = np.random.default_rng(seed)
    rows = _scorable(model, table, np.arange(table.rows) if rows is None else rows)
    inputs = model.encoder.inputs
    row_cost = model.network.length + UNIT_COST * sum(model.network.sizes)
    affordable = int(BUDGET / (row_cost * len(inputs)))
    count = min(len(rows), MOST_ROWS, max(FEWEST_ROWS, affordable))
    shuffles = min(MOST_SHUFFLES, max(1, affordable // count))
    rows = np.sort(generator.choice(rows, count, replace=False))

    plain = predict_and_compare(model, table, rows, progress=lambda _: progress(0))
    baseline = score(plain)
    features = model.encoder.encode(model.encoder.cells(table), rows)
    orders = [generator.permutation(count) for _ in range(shuffles)]
    found = []
    for number, (source, units) in enumerate(zip(inputs, model.encoder.spans, strict=True)):
        original, harms = features[:, units].copy(), []
        for done, order in enumerate(orders):
            progress((number + done / shuffles) / len(inputs))
            features[:, units] = original[order]
            shuffled = score(replace(plain, answers=model.answers(features)))
            harms.append(shuffled.error - baseline.error)
        features[:, units] = original
        found.append(Importance(source.name, float(np.mean(harms)), float(np.std(harms))))
    return Ranking(tuple(sorted(found, key=lambda one: -one.harm)), baseline, count, shuffles)


def _scorable(model: Model, table: Table, rows: Integers) -> Integers:
    usable = ~np.any([table.column(name).missing for name in model.target.names], axis=0)
    if table.weights is not None:
        usable &= table.weights > 0
    kept: Integers = rows[usable[rows]]
    if len(kept) < 2:
        raise UserError("Ranking the inputs takes at least two rows that have a target.")
    return kept
