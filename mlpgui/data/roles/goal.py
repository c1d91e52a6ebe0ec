"""What task the targets make, and why there may be nothing to learn."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlpgui.data.limits import MAX_CLASSES, MAX_TARGET
from mlpgui.data.problem import Task
from mlpgui.data.roles.usefulness import holds_class_codes, present_values
from mlpgui.data.table import MISSING_CODE, Column, Flags, Table, listing
from mlpgui.notes import Note


@dataclass
class Goal:
    """The targets, with the task that the user chose, if any."""

    table: Table
    targets: list[Column]
    chosen: Task | None
    as_declared: bool

    @cached_property
    def task(self) -> Task:
        first = self.targets[0]
        if self.chosen or len(self.targets) > 1:
            return self.chosen or "regression"
        is_quantity = self.as_declared or first.role == "target" or first.is_time
        coded = first.kind == "numeric" and not is_quantity and holds_class_codes(first)
        return "classification" if first.has_labels or coded else "regression"

    @cached_property
    def _unlabelled(self) -> Flags:
        return np.asarray(np.any([target.missing for target in self.targets], axis=0))

    def obstacle(self) -> str | None:
        if not self.table.rows:
            return "There are no rows of data to learn from."
        if not self.targets:
            return "No column can be the target: each is text, constant or empty. Choose one."
        names = listing([target.name for target in self.targets])
        if self._unlabelled.all():
            return f"No row has a value for {names}. Choose another target."
        if self.table.weights is not None and not self.table.weights[~self._unlabelled].any():
            return "Every row with a target has the weight 0. Remove the weights, or raise some."
        if self.task == "regression":
            for target in self.targets:
                if target.has_labels and _label_values(target) is None:
                    several = len(self.targets) > 1
                    return f"“{target.name}” holds labels, not numbers. " + (
                        "Make it the only target." if several else "Choose classification."
                    )
                if np.abs(present_values(target)).max() > MAX_TARGET:
                    return (
                        f"“{target.name}” holds numbers beyond ±{MAX_TARGET:g}, which is the "
                        "limit for a target. Use a larger unit, or mark them as missing."
                    )
            return None
        if len(self.targets) > 1:
            return "Classification takes one target. Choose one, or choose regression."
        target = self.targets[0]
        # With counts, NumPy does not import its masked arrays, which would slow every command.
        found = len(np.unique_counts(present_values(target)).counts)
        classes = len(target.labels) or found
        if classes > MAX_CLASSES:
            return (
                f"{names} has {classes:,} different values, and the limit is {MAX_CLASSES:,} "
                f"classes. Choose {'another target' if target.has_labels else 'regression'}."
            )
        if (classes if self.as_declared else found) < 2:
            return (
                f"{names} has only one class, so there is nothing to learn. Choose another target."
            )
        return None

    def notes(self) -> list[Note]:
        notes, first = [], self.targets[0]
        if self.task == "classification" and not first.has_labels and not self.chosen:
            notes.append(
                Note(
                    f"“{first.name}” holds a few whole numbers, which are taken as classes.",
                    "To predict it as a quantity, set the task to regression.",
                )
            )
        if lacking := int(self._unlabelled.sum()):
            rows = (
                "1 row has no target and is"
                if lacking == 1
                else f"{lacking:,} rows have no target and are"
            )
            notes.append(Note(f"{rows} left out of training."))
        return notes


def as_classes(column: Column) -> Column:
    if column.has_labels:
        return replace(column, kind="nominal")
    values = np.unique(present_values(column))
    codes = np.where(column.missing, MISSING_CODE, np.searchsorted(values, column.values))
    labels = tuple(map(column.value_text, values))
    return Column(column.name, "nominal", codes.astype(np.int32), labels)


def _label_values(column: Column) -> list[float] | None:
    try:
        values = [float(label) for label in column.labels]
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def as_numbers(column: Column) -> Column:
    values = _label_values(column) if column.has_labels else None
    if values is None:
        return replace(column, kind="numeric")
    return Column(column.name, "numeric", np.array([*values, np.nan])[column.values])
