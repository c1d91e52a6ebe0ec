"""The rows that the search for the best inputs may try. A row holds a cell for each input."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.formulas import parse
from mlpgui.data.table import DAY, Column, Floats, listing
from mlpgui.errors import UserError
from mlpgui.evaluation.best_inputs.conditions import Condition
from mlpgui.evaluation.explain.novelty import training_range
from mlpgui.network.model import Model
from mlpgui.notes import Note

MOST_REMOTE, ROUNDINGS = 0.99, 100
NEWTON_STEPS, NUDGE = 8, 1e-6


@dataclass(frozen=True)
class Limit:
    """The ends of a number or a date, where None leaves one open, or the `labels` to choose from.

    A `locked` input keeps its value in the starting row.
    """

    low: float | None = None
    high: float | None = None
    labels: tuple[int, ...] = ()
    locked: bool = False


class Region:
    """Unless it reaches `anywhere`, it holds only rows like those that were trained on.

    A `condition` may read the inputs, and the predictions of numeric targets by their names.
    """

    def __init__(
        self,
        model: Model,
        start: Floats,
        limits: Mapping[int, Limit],
        condition: str = "",
        *,
        anywhere: bool = False,
    ) -> None:
        self.model, self.anywhere, self._inputs = model, anywhere, model.encoder.inputs
        self.low, self.high = start.astype(np.float64), start.astype(np.float64)
        self._labels: dict[int, Sequence[int]] = {}
        for at, source in enumerate(self._inputs):
            limit = limits.get(at, Limit())
            if limit.locked or (source.kind == "nominal" and not source.labels):
                continue
            if source.kind == "nominal":
                self._labels[at] = limit.labels or range(len(source.labels))
                self.low[at], self.high[at] = min(self._labels[at]), max(self._labels[at])
            else:
                self.low[at], self.high[at] = self._ends(source, limit)
        self.free = np.flatnonzero(self.high > self.low)
        self.nominal = np.isin(np.arange(len(start)), list(self._labels))
        self._grains = np.array([_grain(source) for source in self._inputs])
        self._smooth = self.free[(self._grains[self.free] == 0) & ~self.nominal[self.free]]
        self.condition = None
        if condition.strip():
            nothing = np.empty((0, len(start)))
            columns = self._columns(nothing, np.empty((0, len(model.target.names))))
            self.condition = Condition(parse(condition, columns.values()))

    def sampled(self, count: int, random: np.random.Generator) -> Floats:
        """Half are drawn around the training rows, which may fill next to nothing of their ranges."""
        shares = random.random((count, len(self.low)))
        rows = self.low * (1 - shares) + self.high * shares
        for at, labels in self._labels.items():
            rows[:, at] = random.choice(labels, count)
        if (coverage := self.model.coverage) and not self.anywhere:
            near = rows[: count // 2]
            patches = random.integers(len(coverage.radii), size=len(near))
            offsets = random.normal(size=(len(near), len(coverage.names)))
            offsets *= coverage.radii[patches, None] / (2 * np.sqrt(len(coverage.names)))
            points = coverage.centres[patches] + offsets
            near[:, self._covered] = points @ np.linalg.pinv(coverage.whitening) + coverage.mean
        return self.repaired(rows)

    def repaired(self, rows: Floats) -> Floats:
        """Within the limits, whole where they should be, and moved onto the condition's equations."""
        whole = self.free[self._grains[self.free] > 0]
        rows = rows.copy()
        rows[:, whole] = np.rint(rows[:, whole] / self._grains[whole]) * self._grains[whole]
        rows = np.clip(np.where(np.isnan(rows), self.low, rows), self.low, self.high)
        for at, labels in self._labels.items():
            rows[~np.isin(rows[:, at], labels), at] = labels[0]
        if self._equations and len(self._smooth):
            self._balance(rows)
        return rows

    def rounded(self, row: Floats, digits: int, random: np.random.Generator) -> Floats:
        """Rows with so many digits of each free input's range: the nearest, then up or down by lot."""
        rows = np.tile(row, (ROUNDINGS, 1))
        for at in self._smooth:
            places = digits - 1 - math.floor(math.log10(self.high[at] / 2 - self.low[at] / 2))
            rows[1:, at] += random.uniform(-0.5, 0.5, ROUNDINGS - 1) * 10.0**-places
            rows[:, at] = [round(value, places) for value in rows[:, at].tolist()]
        return np.asarray(np.clip(rows, self.low, self.high))

    def shortfall(self, rows: Floats, answers: Floats) -> Floats:
        """How far each row is from meeting the condition; 0 if it does."""
        if self.condition is None:
            return np.zeros(len(rows))
        return np.broadcast_to(self.condition.shortfall(self._columns(rows, answers)), len(rows))

    def remoteness(self, rows: Floats) -> Floats:
        """Above 1 for a row that is unlike the training rows."""
        coverage = self.model.coverage
        if coverage is None:
            return np.zeros(len(rows))
        return np.asarray(np.nan_to_num(coverage.remoteness(rows[:, self._covered])))

    def strangeness(self, rows: Floats) -> Floats:
        """0 for a row that is familiar enough."""
        if self.anywhere:
            return np.zeros(len(rows))
        return np.asarray(np.maximum(0, self.remoteness(rows) - MOST_REMOTE))

    @cached_property
    def _covered(self) -> list[int]:
        names = self.model.coverage.names if self.model.coverage else ()
        return [self.model.encoder.numbers[name] for name in names]

    @cached_property
    def _equations(self) -> dict[int, bool]:
        if self.condition is None:
            return {}
        shares = np.random.default_rng(0).random((16, len(self.low)))
        rows = self.low * (1 - shares) + self.high * shares
        return self.condition.equations(self._columns(rows, self._needed_answers(rows)))

    def _balance(self, rows: Floats) -> None:
        """By Newton's method, in the smallest steps. No random row would meet `a + b == 1`."""
        smooth = self._smooth
        low, high = self.low[smooth], self.high[smooth]
        nudges = np.zeros((1 + len(smooth), 1, rows.shape[1]))
        nudges[1 + np.arange(len(smooth)), 0, smooth] = NUDGE * (high - low)
        waiting = np.arange(len(rows))
        # An equation that is one of several ways to meet the condition gets half of the rows.
        halves = (waiting[:, None] >> np.arange(len(self._equations)) % 5) % 2 == 1
        heeded = halves | list(self._equations.values())
        for _ in range(NEWTON_STEPS):
            tried = (rows[waiting] + nudges).reshape(-1, rows.shape[1])
            errors = (
                self._imbalances(tried).reshape(len(nudges), len(waiting), -1) * heeded[waiting]
            )
            slopes = (errors[1:] - errors[0]).transpose(1, 2, 0) / NUDGE
            values = rows[waiting][:, smooth]
            steps = _least_steps(slopes, errors[0])
            stuck = np.where(steps < 0, values <= low, values >= high)
            steps = _least_steps(slopes * ~stuck[:, None], errors[0])
            rows[waiting[:, None], smooth] = np.clip(values + steps * (high - low), low, high)
            if not len(waiting := waiting[np.abs(steps).max(axis=1) > 1e-11]):
                return

    def _imbalances(self, rows: Floats) -> Floats:
        assert self.condition is not None
        columns = self._columns(rows, self._needed_answers(rows))
        sides = self.condition.imbalances(columns, self._equations)
        return np.nan_to_num(np.column_stack([np.broadcast_to(side, len(rows)) for side in sides]))

    def _needed_answers(self, rows: Floats) -> Floats | None:
        assert self.condition is not None
        if set(self.model.target.names).isdisjoint(self.condition.formula.columns):
            return None
        return self.model.predict_cells(list(rows.T))

    def _columns(self, rows: Floats, answers: Floats | None) -> dict[str, Column]:
        pairs = zip(self._inputs, rows.T, strict=True)
        columns = {source.name: source.column(cells) for source, cells in pairs}
        if answers is not None and not self.model.classes:
            for name, values in zip(self.model.target.names, answers.T, strict=True):
                columns[name] = Column(name, "numeric", values)
        return columns

    def _ends(self, source: Input, limit: Limit) -> tuple[float, float]:
        name = listing([source.name])
        if limit.low is not None and limit.high is not None and limit.low > limit.high:
            raise UserError(f"The lower limit of {name} is above its upper limit.")
        low = source.low if limit.low is None else limit.low
        high = source.high if limit.high is None else limit.high
        if limit.low is not None and limit.low == limit.high:
            return low, high
        if not self.anywhere:
            low, high = max(low, source.low), min(high, source.high)
        if low > high:
            raise UserError(
                Note(
                    f"The limits of {name} lie outside what training saw, {training_range(source)}.",
                    "Change them, or give both and search beyond the training rows.",
                    "--anywhere",
                )
            )
        if grain := _grain(source):
            low, high = np.ceil(low / grain) * grain, np.floor(high / grain) * grain
            if low > high:
                raise UserError(f"{name} takes whole numbers, and its limits hold none.")
        return low, high


def _grain(source: Input) -> float:
    """The step between its values, or 0 if it has none."""
    if not source.whole:
        return 0.0
    return float(DAY) if source.kind == "date" else 1.0


def _least_steps(slopes: Floats, errors: Floats) -> Floats:
    steps: Floats = -(np.linalg.pinv(slopes, 1e-6) @ errors[..., None])[..., 0]
    return steps
