"""What a network is asked to learn: a table's input columns and its targets."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from mlpgui.data.structure import Structure
from mlpgui.data.structure.clusters import clusters_of
from mlpgui.data.structure.copies import find_copies
from mlpgui.data.structure.imputing import imputed
from mlpgui.data.table import Column, Floats, Integers, Table

Task = Literal["classification", "regression"]
TRUTH_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class Problem:
    """Every row of `table`, also those without a target.

    Inputs are numeric, date or nominal columns. Classification has one nominal target, and
    regression one or more numeric ones, whatever kinds the table gives those columns.
    """

    table: Table
    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]
    structure: Structure = field(default_factory=Structure)
    left_out: tuple[int, ...] = ()
    """Rows whose target is absurd. They are gaps in `targets`, and are never scored."""
    is_autoencoder: bool = False

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.targets[0].labels

    @property
    def weights(self) -> Floats:
        return np.ones(self.table.rows) if self.table.weights is None else self.table.weights

    @cached_property
    def labelled_rows(self) -> Integers:
        """The rows that have every target."""
        return np.flatnonzero(~np.any([target.missing for target in self.targets], axis=0))

    @cached_property
    def copies(self) -> Integers | None:
        """A number for each row, shared by copies, if there are enough of them to matter."""
        return find_copies(self.inputs)

    @cached_property
    def clusters(self) -> Integers | None:
        """A number for each row, shared by those that a test must not part."""
        groups = [imputed(group, self.inputs) for group in self.structure.groups]
        return clusters_of(groups, self.copies)

    def scored(self, rows: Integers) -> Integers:
        """Those of `rows` that may count in a score."""
        return rows[~np.isin(rows, self.left_out)] if self.left_out else rows

    @cached_property
    def is_truth_table(self) -> bool:
        """Whether it has most combinations of up to eight two-valued inputs, and none twice.

        Observed rows would repeat long before that. A one-hot code with a row for each class is one.
        """
        if self.is_autoencoder and self.table.rows == len(self.classes):
            return True
        if len(self.inputs) > 8 or not TRUTH_SHARE <= self.table.rows / 2 ** len(self.inputs) <= 1:
            return False
        cells = np.column_stack([column.values for column in self.inputs])
        two_valued = all(len(np.unique(values)) == 2 for values in cells.T)
        return two_valued and len(np.unique(cells, axis=0)) == len(cells)
