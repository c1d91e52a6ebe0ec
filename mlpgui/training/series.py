"""A record by epoch that thins out to stay within a fixed size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlpgui.data.table import Floats, Integers


@dataclass(frozen=True, eq=False)
class Series:
    """A row of `values` for each of `epochs`. Nothing ever writes to them again."""

    epochs: Integers
    values: Floats

    def __len__(self) -> int:
        return len(self.epochs)

    def until(self, epoch: int) -> "Series":
        count = int(np.searchsorted(self.epochs, epoch, side="right"))
        return Series(self.epochs[:count], self.values[:count])

    def trimmed(self) -> "Series":
        """A copy that does not hold on to its recorder's spare room."""
        return Series(self.epochs.copy(), self.values.copy())

    def nearest(self, epoch: float) -> int:
        """The position of the row closest to an epoch."""
        return int(np.abs(self.epochs - epoch).argmin())

    def ending_with(self, epoch: int, row: Floats) -> "Series":
        if len(self) and self.epochs[-1] >= epoch:
            return self
        return Series(np.append(self.epochs, epoch), np.vstack([self.values, row]))


class Recorder:
    """Keeps the epochs that are multiples of a stride, and doubles the stride when it is full.

    What it holds depends on the last epoch alone, not on how the epochs were cut into slices.
    """

    _count: int
    _epochs: Integers
    _values: Floats

    def __init__(self, capacity: int, width: int, earlier: Series | None = None) -> None:
        self._capacity = capacity
        self._stride = 1
        self._refill(earlier or Series(np.empty(0, np.int64), np.empty((0, width))))

    @property
    def series(self) -> Series:
        return Series(self._epochs[: self._count], self._values[: self._count])

    def record(self, first: int, last: int, rows_for: Callable[[Integers], Floats]) -> None:
        """Offer the epochs `first` to `last`. `rows_for` takes positions counted from `first`."""
        if last // self._stride >= self._capacity:
            while last // self._stride >= self._capacity:
                self._stride *= 2
            self._refill(self.series)
        epochs = np.arange(first + -first % self._stride, last + 1, self._stride)
        if len(epochs):
            added = slice(self._count, self._count + len(epochs))
            self._epochs[added], self._values[added] = epochs, rows_for(epochs - first)
            self._count = added.stop

    def _refill(self, series: Series) -> None:
        while len(series) and series.epochs[-1] // self._stride >= self._capacity:
            self._stride *= 2
        kept = series.epochs % self._stride == 0
        self._count = int(kept.sum())
        # New arrays, because the window may still be drawing the old ones.
        self._epochs = np.empty(self._capacity, np.int64)
        self._values = np.empty((self._capacity, series.values.shape[1]))
        self._epochs[: self._count] = series.epochs[kept]
        self._values[: self._count] = series.values[kept]
