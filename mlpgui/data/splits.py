"""Divides rows into those to learn from and those to test on."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlpgui.data.java_random import JavaRandom
from mlpgui.data.problem import Problem
from mlpgui.data.structure.parts import TEST, VALIDATION, parts_of
from mlpgui.data.table import Flags, Floats, Integers
from mlpgui.errors import UserError

TIME_BLOCKS = 5


class Split(NamedTuple):
    train: Integers
    test: Integers


def check_folds(rows: int, count: int) -> None:
    if not 2 <= count <= rows:
        raise UserError(
            f"Cross-validation needs from 2 folds to one for each row, and {count:,} folds "
            f"were asked of {rows:,} rows. Choose another number of folds."
        )


def training_count(rows: int, percent: float) -> int:
    training = math.floor(rows * min(percent, 100) / 100 + 0.5) if percent > 0 else 0
    if not 0 < training < rows:
        raise UserError(
            f"Training on {percent:g}% of {rows:,} rows leaves none to "
            f"{'test on' if training > 0 else 'learn from'}. Choose another percentage."
        )
    return training


@dataclass(frozen=True)
class Splitter:
    """Makes every split of a problem's rows, so that what must hold for one holds for all.

    With `together`, a group or a set of copies is never parted. With `by_time`, the rows that are
    held out come after those that are learnt from. With neither, the splits are Weka's.
    """

    problem: Problem
    seed: int
    together: bool = False
    by_time: bool = False

    def folds(self, count: int, rows: Integers | None = None) -> Iterator[Split]:
        """Over `rows` (all by default). They are stratified for classes."""
        rows = np.arange(self.problem.table.rows) if rows is None else rows
        if self.by_time:
            return self.origins(count, 50, rows)
        if (clusters := self._clusters_of(rows)) is not None:
            return self._clustered_folds(count, rows, clusters)
        check_folds(len(rows), count)
        generator = JavaRandom(self.seed)
        order = generator.shuffled(rows)
        if self.problem.classes:
            by_class = _by_class(order, self.problem.targets[0].values)
            order = np.concatenate([by_class[start::count] for start in range(count)])
        blocks = np.array_split(order, count)
        return (
            Split(generator.shuffled(np.concatenate(blocks[:at] + blocks[at + 1 :])), blocks[at])
            for at in range(count)
        )

    def percentage(self, percent: float) -> Split:
        rows = np.arange(self.problem.table.rows)
        count = training_count(len(rows), percent)
        if (clusters := self._clusters_of(rows)) is None:
            return Split(*np.split(JavaRandom(self.seed).shuffled(rows), [count]))
        turn = self._random().permutation(clusters.max() + 1)[clusters]
        last = min(np.partition(turn, count - 1)[count - 1], clusters.max() - 1)
        return Split(rows[turn <= last], rows[turn > last])

    def origins(self, count: int, percent: float, rows: Integers | None = None) -> Iterator[Split]:
        """After the earliest `percent` of the rows, up to `count` stretches, each tested on its past."""
        rows = self.problem.labelled_rows if rows is None else rows
        times = self._times(rows)
        ordered = np.sort(times)
        first = training_count(len(rows), percent)
        # Rows of one moment stay on one side, so stretches may merge.
        starts = np.unique(ordered[first + np.arange(count) * (len(rows) - first) // count])
        later = ordered[ordered > ordered[0]]
        if not len(later):
            raise UserError(
                "All the rows have the same time, so none are later. Choose another time."
            )
        starts = starts[starts >= later[0]] if starts[-1] >= later[0] else later[:1]
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
            yield self._unparted(rows, times < start, (times >= start) & (times < end))

    def given(self) -> Split:
        """As the table's own column marks the rows."""
        assert self.problem.structure.parts is not None
        tested = parts_of(self.problem.structure.parts) == TEST
        return Split(np.flatnonzero(~tested), np.flatnonzero(tested))

    def given_validation(self, rows: Integers) -> Split | None:
        """Those of `rows` that the table's own column marks for validation, if there are any."""
        column = self.problem.structure.parts
        aside = parts_of(column)[rows] == VALIDATION if column else np.zeros(0, bool)
        return Split(rows[~aside], rows[aside]) if aside.any() and not aside.all() else None

    def validation(self, rows: Integers, share: float, *, first: bool = False) -> Split:
        """Set aside a share of `rows`, spread evenly over the classes or the target's range.

        Weka takes the `first` rows instead, whatever their classes.
        """
        if first:
            count = min(max(1, int(share * len(rows))), len(rows) - 1)
            return Split(rows[count:], rows[:count])
        if self.by_time and len(np.unique(self._times(rows))) > 1:
            count = min(max(1, round(share * len(rows))), len(rows) - 1)
            return next(self.origins(1, 100 * (1 - count / len(rows)), rows))
        clusters = self._clusters_of(rows)
        clusters = np.arange(len(rows)) if clusters is None else clusters
        ranked = self._by_target(rows, clusters)
        count = min(max(1, round(share * len(ranked))), len(ranked) - 1)
        picked = ranked[((np.arange(count) + 0.5) * len(ranked) / max(count, 1)).astype(int)]
        aside = np.isin(clusters, picked)
        return Split(rows[~aside], rows[aside])

    def sample(self, rows: Integers, count: int) -> Integers:
        """So many of `rows`, to stand for them where time is short."""
        return rows if count >= len(rows) else self._random().permutation(rows)[:count]

    def blocks(self, rows: Integers) -> Integers | None:
        """A number from 0 for each of `rows`, shared by those whose errors go together."""
        if not self.by_time:
            return self._clusters_of(rows)
        times = self._times(rows)
        stretches = np.searchsorted(np.sort(times), times) * TIME_BLOCKS // len(rows)
        return np.unique(stretches, return_inverse=True)[1]

    def most_folds(self, rows: Integers) -> int:
        clusters = self._clusters_of(rows)
        return len(rows) if clusters is None else int(clusters.max()) + 1

    def _random(self) -> "np.random.Generator":
        return np.random.default_rng(abs(self.seed))

    def _clusters_of(self, rows: Integers) -> Integers | None:
        """Numbered from 0 among `rows`. None where there is nothing to keep apart."""
        if not self.together or self.problem.clusters is None:
            return None
        found, numbers = np.unique(self.problem.clusters[rows], return_inverse=True)
        return numbers if len(found) > 1 else None

    def _times(self, rows: Integers) -> Floats:
        """A row without a time is never tested on, since it counts as the earliest."""
        time = self.problem.structure.time
        assert time is not None
        return np.where(time.missing[rows], -np.inf, time.values[rows])

    def _by_target(self, rows: Integers, clusters: Integers) -> Integers:
        """The clusters in order of their first row's target, and otherwise at random."""
        shuffled = self._random().permutation(int(clusters.max()) + 1)
        firsts = rows[np.unique(clusters, return_index=True)[1]]
        targets = self.problem.targets[0].values[firsts[shuffled]]
        return shuffled[np.argsort(targets, kind="stable")]

    def _clustered_folds(self, count: int, rows: Integers, clusters: Integers) -> Iterator[Split]:
        sizes = np.bincount(clusters)
        order = (
            self._by_target(rows, clusters)
            if self.problem.classes
            else self._random().permutation(len(sizes))
        )
        # Those of like size are dealt out in turn, which keeps the folds even.
        order = order[np.argsort(-np.log2(sizes[order]).astype(int), kind="stable")]
        dealt = (np.argsort(order) % count)[clusters]
        return (Split(rows[dealt != at], rows[dealt == at]) for at in range(count))

    def _unparted(self, rows: Integers, earlier: Flags, later: Flags) -> Split:
        """A cluster with rows on both sides of the origin keeps those of one side."""
        if (clusters := self._clusters_of(rows)) is not None:
            across = self._random().permutation(np.intersect1d(clusters[earlier], clusters[later]))
            tested = np.isin(clusters, across[: -(-len(across) // 3)])
            apart = earlier & ~tested, later & (tested | ~np.isin(clusters, across))
            earlier, later = apart if apart[0].any() else (earlier, later)
        return Split(rows[earlier], rows[later])


def _by_class(order: Integers, classes: Integers) -> Integers:
    """Weka gathers each class by swaps, which gives another order than a stable sort."""
    order = order.copy()
    start = 0
    while start < len(order):
        rest = order[start:]
        members = np.flatnonzero(classes[rest] == classes[rest[0]]).data
        swapped = rest.data
        for front, member in enumerate(members):
            swapped[front], swapped[member] = swapped[member], swapped[front]
        start += len(members)
    return order
