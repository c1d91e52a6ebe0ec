"""A forecaster's inputs: past values, seasons, time itself, and other columns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlpgui.data.table import Floats, Integers
from mlpgui.forecasting.series import TimeSeries, carried_forward


class Window(NamedTuple):
    """The mean of the values from `first` to `last` steps back. A single lag has both alike."""

    first: int
    last: int


class Wave(NamedTuple):
    """The sine and the cosine that go round `harmonic` times in each `period`."""

    period: float
    harmonic: int

    @property
    def angle(self) -> float:
        return 2 * np.pi * self.harmonic / self.period

    @property
    def functions(self) -> tuple[str, ...]:
        """At two steps a round, the sine is always 0."""
        return ("cos",) if 2 * self.harmonic == self.period else ("sin", "cos")


class Lead(NamedTuple):
    """One of the series' drivers, so many steps back."""

    driver: int
    lag: int


LATEST = Window(1, 1)


@dataclass(frozen=True)
class Terms:
    """With `differenced`, only the changes from the latest value count, so the level is free to wander.

    Otherwise the series keeps returning to a level, which with `trend` moves along a straight line.
    """

    windows: tuple[Window, ...] = (LATEST,)
    waves: tuple[Wave, ...] = ()
    leads: tuple[Lead, ...] = ()
    log: bool = False
    differenced: bool = True
    trend: bool = False

    @property
    def seasons(self) -> tuple[float, ...]:
        return tuple(dict.fromkeys(wave.period for wave in self.waves))

    @property
    def reach(self) -> int:
        """How many past steps it needs."""
        return max([*(window.last for window in self.windows), *(lead.lag for lead in self.leads)])

    def level(self, series: TimeSeries) -> Floats:
        """The series as it is learnt."""
        return np.log(series.values) if self.log else series.values

    def inputs(self, series: TimeSeries, steps: Integers) -> Floats:
        """A row for each of `steps`, from the values before it."""
        sums = running_sums(self.level(series))
        return np.hstack([self.means(sums[steps[:, None] - self.edges]), self.known(series, steps)])

    @property
    def edges(self) -> Integers:
        """How far back, in the running sums, each window ends and then each begins."""
        return np.array([w.first - 1 for w in self.windows] + [w.last for w in self.windows])

    def means(self, sums_at_edges: Floats) -> Floats:
        count, edges = len(self.windows), self.edges
        return np.asarray(
            (sums_at_edges[:, :count] - sums_at_edges[:, count:]) / (edges[count:] - edges[:count])
        )

    def known(self, series: TimeSeries, steps: Integers) -> Floats:
        """The inputs that do not depend on the series' own values."""
        columns: list[Floats] = [steps.astype(float)] if self.trend else []
        columns += [
            getattr(np, name)(wave.angle * steps) for wave in self.waves for name in wave.functions
        ]
        for lead in self.leads:
            values = carried_forward(series.drivers[lead.driver].values)
            values = np.nan_to_num(values, nan=float(values[~np.isnan(values)][0]))
            columns.append(values[np.minimum(steps - lead.lag, len(values) - 1)])
        return np.column_stack(columns) if columns else np.empty((len(steps), 0))

    def relative(self, width: int) -> Floats:
        """The matrix that turns the inputs into what is learnt from: changes, if it is differenced."""
        matrix = np.eye(width)
        if not self.differenced:
            return matrix
        matrix[0, 1 : len(self.windows)] = -1
        return matrix[:, 1:]


def running_sums(level: Floats) -> Floats:
    return np.append(0, np.cumsum(carried_forward(level)))
