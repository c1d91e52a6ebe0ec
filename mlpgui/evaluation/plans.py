"""The ways to test a network, and the rows that each of them tests on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from mlpgui.data.formulas.columns import derived_columns, raw_names, sources, with_computed
from mlpgui.data.problem import Problem
from mlpgui.data.reading.options import Reading, ReadOptions, Schema
from mlpgui.data.reading.reader import Reader, read_source
from mlpgui.data.roles.one_hot import target_sources
from mlpgui.data.splits import Split, Splitter, check_folds, training_count
from mlpgui.data.structure import ROW_ORDER
from mlpgui.data.structure.parts import parts_of
from mlpgui.data.table import Column, Table, listing
from mlpgui.data.wild_values import wild_notes, without_wild
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.training.settings import Preset

Mode = Literal["auto", "cv", "split", "time", "column", "test", "training"]
TINY_ROWS, TINY_TRUTH_ROWS = 10, 32
QUICK_ROWS, QUICK_CELLS = 5000, 500_000
AUTO_FOLDS, AUTO_PERCENT, FITTING_PERCENT = 10, 80.0, 85.0
FEW_GROUPS = 30
"""With fewer, one split would test on too few of them, however many rows they have."""
ORIGINS, LARGE_TABLE_ORIGINS, STRETCH_PERCENT = 5, 3, 10.0
_DETECT = ReadOptions()


@dataclass(frozen=True)
class TestPlan:
    """`seed` picks the folds or the split, apart from the network's own seed.

    `together` keeps groups and copies on one side; None leaves that to the preset. `keep_tested`
    makes the tested network the run's own. Only a resolved plan has the modes `time`, with `folds`
    origins after `percent` of the rows, and `column`, or names in `by` the columns that it follows.
    """

    mode: Mode = "auto"
    folds: int = 10
    percent: float = 66.0
    seed: int = 1
    test: Table | None = None
    together: bool | None = None
    keep_tested: bool = False
    by: tuple[str, ...] = ()

    def resolved(self, problem: Problem, preset: Preset = "auto") -> "TestPlan":
        """`auto` goes by the table, so that all runs on it are tested on the same rows.

        The Weka preset keeps Weka's folds, and follows only the columns that the user named.
        Raises `UserError` if the table cannot be tested this way.
        """
        if self.mode == "test" and self.test is None:
            raise UserError("Choose a test file, or another way to test.")
        if self.mode in ("test", "training"):
            return replace(self, together=False, keep_tested=False)
        structure, rows = problem.structure, len(problem.labelled_rows)
        followed = structure.chosen if preset == "weka" else {"time", "parts"}
        together = self.keeps_together(problem, preset)
        plan = replace(self, together=together, by=_names(structure.groups) if together else ())
        if self.mode == "auto" and structure.parts and "parts" in followed:
            parts_of(structure.parts)
            return replace(plan, mode="column", by=(structure.parts.name,))
        tiny = rows < TINY_ROWS or (rows <= TINY_TRUTH_ROWS and problem.is_truth_table)
        if self.mode == "auto" and tiny and not (self.keep_tested or structure.chosen):
            return replace(self, mode="training", together=False)
        if self.is_set_by(preset):
            plan = replace(plan, mode="split", percent=FITTING_PERCENT, keep_tested=True)
        if structure.time and "time" in (followed if self.mode == "auto" else structure.chosen):
            return plan._over_time(problem)
        return plan._at_random(problem)

    def is_set_by(self, preset: Preset) -> bool:
        """Left to Auto, the Fitting preset tests on 15% of the rows and keeps that network."""
        return self.mode == "auto" and preset == "fitting"

    def keeps_together(self, problem: Problem, preset: Preset) -> bool:
        usual = preset != "weka" or "groups" in problem.structure.chosen
        return (usual if self.together is None else self.together) and problem.clusters is not None

    def _over_time(self, problem: Problem) -> "TestPlan":
        assert problem.structure.time is not None
        count, percent = 1, AUTO_PERCENT if self.mode == "auto" else self.percent
        if self.mode == "cv":
            check_folds(len(problem.labelled_rows), self.folds)
            count, percent = self.folds, 50.0
        elif self.mode == "auto" and not self.keep_tested:
            count = ORIGINS if _is_quick(problem) else LARGE_TABLE_ORIGINS
            percent = 100 - STRETCH_PERCENT * count
        plan = replace(
            self, mode="time", folds=count, percent=percent, by=(problem.structure.time.name,)
        )
        return plan._checked()

    def _at_random(self, problem: Problem) -> "TestPlan":
        most = problem.table.rows
        if self.together and problem.clusters is not None:
            most = int(problem.clusters.max()) + 1
            if most < 2:
                raise UserError(
                    f"{listing(self.by)} puts all the rows in one group, which leaves none to test "
                    "on. Choose another column as the group."
                )
        if self.mode == "cv":
            check_folds(problem.table.rows, self.folds)
            return replace(self, folds=min(self.folds, most))._checked()
        if self.mode == "split":
            training_count(problem.table.rows, self.percent)
        elif self.keep_tested or not (_is_quick(problem) or most < FEW_GROUPS):
            return replace(self, mode="split", percent=AUTO_PERCENT)
        else:
            folds = min(AUTO_FOLDS if _is_quick(problem) else AUTO_FOLDS // 2, most)
            return replace(self, mode="cv", folds=folds)
        return self._checked()

    def _checked(self) -> "TestPlan":
        if self.keep_tested and self.fits > 1:
            raise UserError(
                "Cross-validation tests several networks, so there is no one tested network to "
                "keep. Test by a percentage split."
            )
        return self

    @property
    def fits(self) -> int:
        """How many networks it tests on rows that they have not seen, at most."""
        return {"cv": self.folds, "time": self.folds, "split": 1, "column": 1}.get(self.mode, 0)

    @property
    def test_table(self) -> Table | None:
        """The file stays chosen while another way of testing is in use."""
        return self.test if self.mode == "test" else None

    def splitter(self, problem: Problem) -> Splitter:
        return Splitter(problem, self.seed, bool(self.together), self.mode == "time")

    def splits(self, problem: Problem) -> Iterator[Split]:
        """Without folds or a split, there is one that trains on every row."""
        splitter = self.splitter(problem)
        match self.mode:
            case "cv":
                splits = splitter.folds(self.folds)
            case "time":
                splits = splitter.origins(self.folds, self.percent)
            case "split":
                splits = iter([splitter.percentage(self.percent)])
            case "column":
                splits = iter([splitter.given()])
            case "test" if self.test:
                return iter([Split(problem.labelled_rows, np.arange(self.test.rows))])
            case _:
                splits = iter([Split(problem.labelled_rows, np.arange(problem.table.rows))])
        return (Split(split.train, problem.scored(split.test)) for split in splits)

    def kept_split(self, problem: Problem) -> Split | None:
        """The one that the run's own network trains on, if that is the tested one."""
        return next(self.splits(problem)) if self.keep_tested else None

    def words(self, fits: int, *, searched: bool = False) -> str:
        """Which rows a score was measured on, to follow that score in a sentence."""
        nested, kept_from = ("nested ", "the search") if searched else ("", "training")
        apart = ", copies together" if self.together else ""
        if self.by:
            apart = f" by {listing(self.by, 2)}"
        return {
            "cv": f"in {nested}{self.folds}-fold cross-validation{apart}",
            "split": f"on the {100 - self.percent:g}% of rows kept from {kept_from}{apart}",
            "time": f"on later rows, from {fits} origins" if fits > 1 else "on the latest rows",
            "column": f"on the test rows of {listing(self.by)}",
            "test": f"on the test file {self.test.name if self.test else ''}",
        }.get(self.mode, "on the training rows (optimistic)")

    def reason(self) -> str:
        """Why the rows were divided in this way, where it is not the plain one."""
        if self.mode == "time":
            order = "their order" if self.by == (ROW_ORDER,) else listing(self.by)
            return f"The rows are a series by {order}, so each test learnt only from earlier ones."
        if self.mode == "column" or not self.together:
            return ""
        if self.by:
            return f"Rows that share {listing(self.by, 2)} were never parted: the score is for new ones."
        return "Some rows are copies of others. Copies were never parted, so none gave itself away."


def _names(columns: Sequence[Column]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _is_quick(problem: Problem) -> bool:
    rows = problem.table.rows
    return rows <= QUICK_ROWS and rows * len(problem.inputs) <= QUICK_CELLS


def read_test_file(
    source: Path | Reader,
    problem: Problem,
    training: Reading,
    progress: Progress = unwatched,
    *,
    chosen: ReadOptions = _DETECT,
    keep_wild: bool = False,
) -> Table:
    """Read a second file with the training table's types, and refuse it if it cannot be scored.

    `training` is how the first file was read, and `chosen` the part of that which the user set.
    """
    options = ReadOptions(
        chosen.encoding,
        decimal=chosen.decimal,
        missing=training.options.missing,
        kept=training.options.kept,
        date_order=training.options.date_order,
    )
    names = tuple(target.name for target in problem.targets)
    targets = target_sources(names, problem.classes, problem.table.names)
    written = problem.targets if targets == names else tuple(map(problem.table.column, targets))
    used = sources(problem.table, (*written, *problem.inputs))
    schema = Schema(
        {column.name: column.kind for column in used},
        raw_names(problem.table),
        tuple(column.name for column in sources(problem.table, written)),
        {column.name: column.labels for column in used if column.has_labels},
        {
            c.name: (np.nanmin(c.values), np.nanmax(c.values))
            for c in used
            if c.kind == "numeric" and not c.missing.all()
        },
        training.notation,
    )
    table = read_source(source, options, schema, progress).table
    if absent := [name for name in schema.kinds if name not in table.names]:
        raise UserError(
            f"The test file {table.name} lacks {listing(absent)}. Add to it, or choose another."
        )
    table = with_computed(table, [c for c in derived_columns(problem.table) if c.name in targets])
    if any(table.column(name).missing.all() for name in targets):
        raise UserError(
            f"The test file {table.name} has no values for {listing(targets)} to score against."
        )
    if keep_wild or problem.classes:
        return table
    goals = [table.column(name) for name in targets]
    kept = {column.name: column for column in without_wild(goals)[0]}
    columns = tuple(kept.get(column.name, column) for column in table.columns)
    return replace(table, columns=columns, notes=(*table.notes, *wild_notes(table, (), goals)))
