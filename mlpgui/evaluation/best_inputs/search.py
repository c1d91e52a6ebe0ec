"""Differential evolution over raw rows, since labels, whole numbers and formulas have no slope."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mlpgui.data.encoding.scaling import centre_and_scale
from mlpgui.data.table import Flags, Floats, Integers, listing
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.evaluation.best_inputs.region import Region
from mlpgui.notes import Note

Direction = Literal["maximise", "minimise", "aim"]

FIRST_ROWS, POPULATION, GENERATIONS = 2000, 80, 250
LEADERS, STILL_GENERATIONS, STILL = 0.15, 25, 1e-7
"""It ends early once the best has gained under this share of the answers' spread for so long."""
NEARNESS = 1e-3
"""Many rows hit an aim, and this share of the answers' spread favours those near the start."""
DIGITS, ROUNDING_SHARE = (4, 5, 6), 1e-4
"""Rounding the best row may cost this share of the answers' spread."""
EDGE_REMOTENESS, EDGE_SHARE, MISSED_SHARE = 0.95, 0.005, 1e-3


@dataclass(frozen=True)
class Goal:
    """`answer` is the place of a target, or of the class whose probability is meant."""

    direction: Direction
    answer: int = 0
    value: float = 0.0

    def costs(self, answers: Floats) -> Floats:
        own = answers[:, self.answer]
        costs = {"maximise": -own, "minimise": own, "aim": np.abs(own - self.value)}[self.direction]
        return np.where(np.isfinite(costs), costs, np.inf)


@dataclass(frozen=True, eq=False)
class Best:
    """`notes` say where it lies at or beyond the edge of the training rows, or misses its aim."""

    row: Floats
    answer: Floats
    at_edge: bool
    notes: tuple[str, ...]


class Population(NamedTuple):
    """A row that violates the constraints less is better. Between equal ones, the cost decides."""

    rows: Floats
    violations: Floats
    costs: Floats

    @property
    def order(self) -> Integers:
        return np.lexsort((self.costs, self.violations))

    def beats(self, other: "Population") -> Flags:
        tied = (self.violations == other.violations) & (self.costs <= other.costs)
        return np.asarray((self.violations < other.violations) | tied)


def best_inputs(region: Region, goal: Goal, start: Floats, progress: Progress = unwatched) -> Best:
    """The same question always gets the same answer. Raises `UserError` if no row is allowed."""
    model, free, random = region.model, region.free, np.random.default_rng(0)
    if goal.direction == "aim" and not np.isfinite(goal.value):
        raise UserError("The aim must be a number.")
    if goal.direction == "aim" and model.classes and not 0 <= goal.value <= 1:
        raise UserError(f"A probability lies between 0 and 1, so {goal.value:g} is no aim.")
    rows = np.vstack([region.repaired(start[None]), region.sampled(FIRST_ROWS, random)])
    costs = Goal("minimise", goal.answer).costs(model.predict_cells(list(rows.T)))
    finite = costs[np.isfinite(costs)]
    spread = centre_and_scale(finite, "standard")[1] if len(finite) else 0.0
    home, widths = rows[0, free], (region.high - region.low)[free]

    def evaluate(rows: Floats) -> Population:
        answers = model.answers(model.encoder.encode(list(rows.T)))
        costs = goal.costs(answers)
        if goal.direction == "aim":
            moves = np.where(
                region.nominal[free], rows[:, free] != home, (rows[:, free] - home) / widths
            )
            costs += NEARNESS * spread * np.linalg.norm(moves, axis=1)
        return Population(rows, region.shortfall(rows, answers) + region.strangeness(rows), costs)

    first = evaluate(rows)
    pool = Population(*(part[first.order[:POPULATION]] for part in first))
    history = []
    for generation in range(GENERATIONS if len(free) else 0):
        progress(generation / GENERATIONS)
        tried = evaluate(region.repaired(_offspring(pool, region, random)))
        wins = tried.beats(pool)
        for kept, new in zip(pool, tried, strict=True):
            kept[wins] = new[wins]
        history.append(np.median(pool.costs) if not pool.violations.any() else np.nan)
        recent = history[-STILL_GENERATIONS:]
        if len(recent) == STILL_GENERATIONS and recent[0] - recent[-1] <= STILL * spread:
            break
    best, cost = pool.rows[pool.order[0]], pool.costs[pool.order[0]]
    # People copy these numbers, so they lose the digits that the goal and the condition can spare.
    most = cost + spread * (STILL if goal.direction == "aim" else ROUNDING_SHARE)
    for digits in DIGITS:
        short = evaluate(region.rounded(best, digits, random))
        if len(spared := np.flatnonzero((short.violations == 0) & (short.costs <= most))):
            return _described(region, goal, short.rows[spared[0]], spread)
    return _described(region, goal, best, spread)


def _offspring(pool: Population, region: Region, random: np.random.Generator) -> Floats:
    """Each row moves towards a leader and along the difference of two others, in some inputs."""
    rows, count = pool.rows, len(pool.rows)
    leaders = rows[pool.order[random.integers(round(LEADERS * count), size=count)]]
    one, other = rows[random.integers(count, size=(2, count))]
    moved = rows + random.uniform(0.4, 1.0, (count, 1)) * (leaders - rows + one - other)
    if region.nominal.any():
        # Labels have no order, so they are copied, or now and then drawn anew.
        copied = np.where(random.random(rows.shape) < 0.5, leaders, one)
        drawn = np.rint(
            region.low + (region.high - region.low + 1) * random.random(rows.shape) - 0.5
        )
        moved = np.where(
            region.nominal, np.where(random.random(rows.shape) < 0.1, drawn, copied), moved
        )
    # Whole steps follow a slanted edge, and small ones suit inputs that act apart.
    taken = random.random(rows.shape) < random.choice([0.3, 0.9, 1.0], (count, 1))
    taken[np.arange(count), random.choice(region.free, count)] = True
    return np.where(taken, moved, rows)


def _described(region: Region, goal: Goal, row: Floats, spread: float) -> Best:
    model, rows = region.model, row[None]
    answers = model.predict_cells(list(rows.T))
    if region.shortfall(rows, answers)[0] or region.strangeness(rows)[0]:
        raise UserError(_impossible(region))
    if not np.isfinite(answers).all():
        raise UserError("The network has no answer within these limits: a number is too large.")
    ends, beyond = [], []
    for at, source in enumerate(model.encoder.inputs):
        if source.kind == "nominal" or source.low == source.high:
            continue
        inside = min(row[at] - source.low, source.high - row[at]) / (source.high - source.low)
        is_flag = source.whole and source.high - source.low <= 1
        if inside < 0:
            beyond.append(source.name)
        elif inside < EDGE_SHARE and at in region.free and not is_flag:
            ends.append(source.name)
    remoteness, notes = region.remoteness(rows)[0], []
    if beyond or remoteness > 1:
        which = f", in {listing(beyond, 4)}" if beyond else ""
        notes.append(f"It lies beyond the training rows{which}, where the network is guessing.")
    elif ends or remoteness > EDGE_REMOTENESS:
        which = f", in {listing(ends, 4)}" if ends else ""
        notes.append(
            f"It lies at the edge of the training rows{which}. The network is least sure there, "
            "and the true best may lie beyond."
        )
    at_edge = bool(notes)
    if goal.direction == "aim" and goal.costs(answers)[0] > MISSED_SHARE * spread:
        notes.insert(
            0, f"No allowed row was found that reaches {goal.value:g}. This is the nearest."
        )
    return Best(row, answers[0], at_edge, tuple(notes))


def _impossible(region: Region) -> Note:
    wanted = "meets the condition and the limits" if region.condition else "meets the limits"
    if region.anywhere:
        return Note(f"No row was found that {wanted}.", "Loosen them.")
    return Note(
        f"No row like the training rows was found that {wanted}.",
        "Loosen them, or search beyond the training rows.",
        "--anywhere",
    )
