"""A table with its steps and roles."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mlpgui.data.formulas import columns as formulas
from mlpgui.data.generators import Generator
from mlpgui.data.problem import Problem
from mlpgui.data.reading.options import Reading, ReadOptions
from mlpgui.data.roles.assignment import Roles, assign_roles, make_problem
from mlpgui.data.roles.choices import RoleChoices
from mlpgui.data.splits import Split
from mlpgui.data.steps import RowStep, carried_over, kept_table
from mlpgui.data.table import Integers, Table, listing
from mlpgui.notes import Note

# Inspecting a table needs nothing of networks.
if TYPE_CHECKING:
    from mlpgui.evaluation.explain.pixels import PixelGrid
    from mlpgui.network.model import Model
    from mlpgui.network.network import Network
    from mlpgui.training.settings import Settings

SAMPLE_ROWS, SAMPLE_CELLS = 2000, 400_000
CODING_SETTINGS = (
    *("nominal", "dates", "input_scaling", "target_scaling", "robust_scaling", "keep_sign"),
    *("class_units", "smooth_towards"),
)


@dataclass(frozen=True, eq=False)
class Data:
    """`path` is where it was read from, if it has not been edited since.

    Only that may be read again unasked. A project's table has none, though `reading.file` names one.
    `picture_width` is that of the rows as pictures, or `NOT_PICTURES`, if the user has said.
    """

    reading: Reading
    path: Path | None = None
    choices: RoleChoices = field(default_factory=RoleChoices)
    as_declared: bool = False
    generator: Generator | None = None
    picture_width: int | None = None
    steps: tuple[RowStep, ...] = ()

    @staticmethod
    def made(table: Table) -> "Data":
        """For a table that comes from no file."""
        return Data(Reading(table, ReadOptions(), "text"))

    @staticmethod
    def generated(generator: Generator) -> "Data":
        return replace(Data.made(generator.table()), generator=generator)

    def with_table(self, table: Table) -> "Data":
        """After an edit by hand, which reading or generating the table again would lose."""
        table = formulas.recomputed(table, formulas.derived_columns(table))
        reading = replace(self.reading, table=table, file=None)
        return replace(self, reading=reading, path=None, generator=None)

    def with_formula(self, name: str, text: str) -> "Data":
        """A new column is an input. The target is pinned, or a new last column would move it."""
        table = formulas.with_formula(self.whole, name, text)
        choices = self.pinned
        if name not in choices.named:
            choices = replace(choices, used=(*choices.used, name))
        return replace(self, reading=replace(self.reading, table=table), choices=choices).checked()

    def without_formula(self, name: str) -> "Data":
        table = formulas.without_formula(self.whole, name)
        choices = self.choices.renamed(lambda other: None if other == name else other)
        return replace(self, reading=replace(self.reading, table=table), choices=choices).checked()

    def with_steps(self, steps: tuple[RowStep, ...]) -> "Data":
        """Raises `UserError` if a step fails, or leaves no row."""
        return replace(self, steps=steps).with_goal_of(self)

    def with_goal_of(self, earlier: "Data") -> "Data":
        """Other rows are no reason to predict another column, or to take numbers for classes."""
        was, data = earlier.roles, self.checked()
        if was.targets and data.roles.targets != was.targets:
            data = replace(data, choices=replace(data.choices, targets=earlier.pinned.targets))
        if was.task and data.roles.task not in (was.task, None):
            data = replace(data, choices=replace(data.choices, task=was.task))
        return data

    def as_autoencoder(self, wanted: bool) -> "Data":
        """The last column joins the inputs unless it holds their classes, as digits beside pixels do."""
        if wanted == (choices := self.choices).autoencoder:
            return self
        roles = self.roles
        if not wanted:
            former = choices.targets if len(choices.targets) < len(roles.targets) else ()
            choices = replace(choices.without(former), targets=former, task=None, autoencoder=False)
            return replace(self, choices=choices)
        choices = replace(self.pinned, task=None, groups=roles.groups, autoencoder=True)
        joined = replace(self, choices=choices)
        is_a_bit = len(roles.targets) == 1 and all(
            np.isin(self.table.column(name).values, (-1, 0, 1)).all()
            for name in joined.roles.inputs
        )
        held_classes = roles.task == "classification" and joined.roles.task != "classification"
        if held_classes and not is_a_bit:
            classes = tuple(n for n in roles.targets if not self.table.column(n).has_labels)
            return replace(self, choices=replace(choices, ignored=choices.ignored + classes))
        return joined

    def checked(self) -> "Data":
        """Raises `UserError` now if a step no longer works."""
        _ = self.table
        return self

    def with_rows_of(self, other: "Data") -> "Data":
        """The table read or generated again, with the formulas, steps and roles that it had."""
        table = formulas.recomputed(other.whole, formulas.derived_columns(self.whole))
        choices = self.choices.renamed({name: name for name in table.names}.get)
        reading = replace(other.reading, table=table)
        steps = carried_over(self.steps, self.whole, table)
        return replace(
            self, reading=reading, choices=choices, generator=other.generator, steps=steps
        ).checked()

    def with_file_of(self, other: "Data") -> "Data":
        """For a file that still holds this very table. The problem stays, and with it the run."""
        if (self.reading.file, self.path) == (other.reading.file, other.path):
            return self
        reading = replace(self.reading, file=other.reading.file)
        return self._with_same_problem(reading=reading, path=other.path)

    def with_targets(self, targets: tuple[str, ...]) -> "Data":
        if targets == self.roles.targets and not self.choices.autoencoder:
            return self
        return replace(
            self,
            choices=replace(
                self.choices.without(targets), targets=targets, task=None, autoencoder=False
            ),
        )

    @property
    def whole(self) -> Table:
        """With its formulas, and before its steps."""
        return self.reading.table

    @cached_property
    def table(self) -> Table:
        return kept_table(self.whole, self.steps)

    @property
    def pinned(self) -> RoleChoices:
        """The choices with the present targets named, so that a change cannot move them."""
        choices = self.choices
        return choices if choices.autoencoder else replace(choices, targets=self.roles.targets)

    @property
    def notes(self) -> list[Note]:
        """How the table was read, what the steps left of it, and which roles it got."""
        notes = list(self.table.notes)
        for name in self.roles.targets if self.steps else ():
            left = set(self.table.column(name).labels)
            if gone := [label for label in self.whole.column(name).labels if label not in left]:
                notes.append(
                    Note(f"No row of {listing(gone, 4)} is left, so that is never the answer.")
                )
        return [*notes, *self.roles.notes]

    @cached_property
    def roles(self) -> Roles:
        return assign_roles(self.table, self.choices, as_declared=self.as_declared)

    @cached_property
    def problem(self) -> Problem | None:
        """None where `roles.obstacle` says why nothing can be trained."""
        return make_problem(self.table, self.roles) if self.roles.task else None

    @cached_property
    def sample(self) -> Integers:
        """The labelled rows, or enough of them for a view that must keep up with training."""
        rows = self.problem.labelled_rows if self.problem else np.arange(self.table.rows)
        most = max(100, min(SAMPLE_ROWS, SAMPLE_CELLS // len(self.table.columns)))
        if len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))

    @cached_property
    def pixels(self) -> "PixelGrid | None":
        from mlpgui.evaluation.explain.pixels import find_grid

        return find_grid(self.table, self.roles.targets, self.picture_width)

    def with_picture_width(self, width: int | None) -> "Data":
        """It changes only how the rows are shown, so the run on screen stays."""
        return self._with_same_problem(picture_width=width)

    def _with_same_problem(self, **changes: Any) -> "Data":
        other = replace(self, **changes)
        vars(other).update(roles=self.roles, problem=self.problem)
        return other

    def with_declared(self, as_declared: bool) -> "Data":
        """The same problem is kept where the roles come out alike, so that runs stay comparable."""
        other = replace(self, as_declared=as_declared)
        if not (self.problem and other.problem) or self.problem.left_out != other.problem.left_out:
            return other
        own, new = self.roles, other.roles
        if (own.inputs, own.targets, own.task) == (new.inputs, new.targets, new.task):
            vars(other)["problem"] = self.problem
        return other

    def untrained(self, network: "Network", settings: "Settings") -> "Model":
        """The model before training. On a large table, its scaling is that of the sample."""
        from mlpgui.training.preparation import initial_weights, untrained_model

        assert self.problem is not None
        key = (network.output.activation, *(getattr(settings, name) for name in CODING_SETTINGS))
        if key not in self._codings:
            rows = Split(self.sample, self.sample[:0])
            self._codings[key] = untrained_model(self.problem, network, settings, rows)
        weights = initial_weights(network, settings, len(self.problem.labelled_rows))
        return replace(self._codings[key], network=network, weights=weights)

    @cached_property
    def _codings(self) -> dict[tuple[str, ...], "Model"]:
        return {}
