"""Decides which columns are inputs and targets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from mlpgui.data.formulas.columns import target_relatives
from mlpgui.data.gap_marks import likely_mark_notes
from mlpgui.data.limits import MAX_CLASSES, MAX_LABELS
from mlpgui.data.problem import Problem, Task
from mlpgui.data.roles.choices import RoleChoices
from mlpgui.data.roles.goal import Goal, as_classes, as_numbers
from mlpgui.data.roles.one_hot import are_one_hot, class_column, one_hot_ending
from mlpgui.data.roles.rows import find_structure, set_aside, structure_notes
from mlpgui.data.roles.usefulness import (
    Reason,
    day_twins,
    is_named_as_class,
    leads_with_classes,
    reason_text,
    why_useless,
)
from mlpgui.data.structure import Structure
from mlpgui.data.table import Column, Table, listing
from mlpgui.data.wild_values import MOST_COLUMNS, wild_notes, without_wild
from mlpgui.errors import UserError
from mlpgui.notes import Note

Role = Literal["input", "target", "ignored", "group", "split"]


@dataclass(frozen=True)
class Roles:
    """`ignored` gives each ignored column's reason.

    The several `targets` of a classification are one-hot columns, each a class.
    Without a `task`, `obstacle` says why nothing can be trained. It is also the last note.
    """

    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    ignored: Mapping[str, Reason]
    task: Task | None
    notes: tuple[Note, ...]
    obstacle: str | None = None
    structure: Structure = field(default_factory=Structure, compare=False)
    keeps_wild: bool = True

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(name for name, reason in self.ignored.items() if reason == "group")

    def role(self, name: str) -> Role:
        if name in self.targets:
            return "target"
        reason = self.ignored.get(name)
        return "input" if reason is None else reason if reason in ("group", "split") else "ignored"


_AUTOMATIC = RoleChoices()


def assign_roles(
    table: Table, choices: RoleChoices = _AUTOMATIC, *, as_declared: bool = False
) -> Roles:
    """`as_declared` takes the columns as they are declared, as Weka does.

    Raises `UserError` only for a choice that names no column.
    """
    columns = dict(zip(table.names, table.columns, strict=True))
    for name in (*choices.targets, *choices.ignored, *choices.used):
        if name not in columns:
            table.column(name)
    chosen_out, chosen_in = set(choices.ignored), set(choices.used)
    ignored = _ignored_whatever_the_target(table, choices, as_declared)
    one_hot = () if as_declared or choices.autoencoder else _one_hot_classes(table, ignored)
    targets, why = choices.targets, None
    if choices.autoencoder:
        free = [c for c in table.columns if c.name not in ignored or c.name in chosen_in]
        ignored |= {column.name: "no number" for column in free if column.kind != "numeric"}
        targets = tuple(column.name for column in free if column.kind == "numeric")
        chosen_in = set()
    elif not targets:
        targets, why = _default_targets(table, ignored, one_hot, choices, as_declared)
    are_classes = bool(targets) and set(targets) <= set(one_hot)
    if are_classes:
        for name in one_hot:
            ignored.setdefault(name, "other class")
    for name in list(ignored):
        usable = name in chosen_in - chosen_out and len(columns[name].labels) <= MAX_LABELS
        if usable or name in targets:
            del ignored[name]
    relatives = target_relatives(table, targets, chosen_in) - chosen_out
    ignored |= {name: "target's relative" for name in columns if name in relatives}
    if len(ignored) + len(targets) == len(columns) and not choices.autoencoder:
        # Counting up is no fault in the only input there is, such as x = 1, 2, 3.
        counters = [n for n in ignored if ignored[n] == "identifier" and not columns[n].has_labels]
        if counters:
            del ignored[counters[-1]]
    structure = find_structure(table, choices, ignored, targets)
    if not as_declared and len(ignored) + len(targets) + 1 < len(columns):
        ignored |= {c.name: "group" for c in structure.groups if c.name not in chosen_out}
    inputs = tuple(name for name in columns if name not in ignored and name not in targets)
    inputs = targets if choices.autoencoder else inputs
    goals = [columns[name] for name in targets]
    if len(targets) > 1 and choices.task != "regression":
        spread = [column for column in table.columns if column.name in targets]
        if are_classes or are_one_hot(spread):
            goals = [_merged(table, targets)]
            why = (
                f"{listing(targets)} are taken as the classes of one target, since a row has a 1 "
                "in only one of them."
            )
    # One column cannot be read both as a number, for the input, and as a class.
    is_own_input = choices.autoencoder and len(targets) == 1
    goal = Goal(table, goals, "regression" if is_own_input else choices.task, as_declared)
    obstacle = goal.obstacle() or (None if inputs else _no_inputs(ignored))
    notes = _ignored_notes(ignored, columns)
    notes += [Note(why)] if why else []
    keeps_wild = choices.keep_wild or as_declared or bool(obstacle) or goal.task != "regression"
    notes += [] if as_declared and not structure.chosen else structure_notes(structure, inputs)
    guarded = [] if keeps_wild else goal.targets
    others = [columns[name] for name in inputs if keeps_wild or name not in targets]
    notes += wild_notes(table, others, guarded)
    notes += likely_mark_notes([*guarded, *others[:MOST_COLUMNS]])
    notes += [Note(obstacle)] if obstacle else goal.notes()
    task = None if obstacle else goal.task
    return Roles(inputs, targets, ignored, task, tuple(notes), obstacle, structure, keeps_wild)


def make_problem(table: Table, roles: Roles) -> Problem:
    if roles.task is None:
        raise UserError(f"{table.name}: {roles.obstacle}")
    columns = dict(zip(table.names, table.columns, strict=True))
    inputs = tuple(columns[name] for name in roles.inputs)
    convert = as_classes if roles.task == "classification" else as_numbers
    targets = [columns[name] for name in roles.targets]
    if roles.task == "classification" and len(targets) > 1:
        targets = [_merged(table, roles.targets)]
    kept, left_out = (targets, ()) if roles.keeps_wild else without_wild(targets)
    return Problem(
        table,
        tuple(as_classes(column) if column.kind == "text" else column for column in inputs),
        tuple(map(convert, kept)),
        roles.structure,
        left_out,
        is_autoencoder=roles.inputs == roles.targets,
    )


def _ignored_whatever_the_target(
    table: Table, choices: RoleChoices, as_declared: bool
) -> dict[str, Reason]:
    ignored: dict[str, Reason] = {}
    chosen_out = set(choices.ignored)
    for column in table.columns:
        if column.name in chosen_out:
            ignored[column.name] = "chosen"
        elif column.role == "ignored":
            ignored[column.name] = "declared"
        elif len(column.labels) > MAX_LABELS:
            ignored[column.name] = "past limit"
        elif not table.rows or (as_declared and column.kind != "text"):
            continue
        elif reason := why_useless(column, table):
            ignored[column.name] = reason
    ignored |= set_aside(table, choices, find=not as_declared)
    if not as_declared:
        left = [c for c in table.columns if c.name not in ignored and c.name not in choices.targets]
        ignored |= dict.fromkeys(day_twins(left), "day only")
    return ignored


def _merged(table: Table, one_hot: tuple[str, ...]) -> Column:
    """Under a name that no column has, which is how a model knows its target to be spread out."""
    names = ("class" if number == 1 else f"class ({number})" for number in count(1))
    name = next(name for name in names if name not in table.names)
    return class_column(name, [table.column(name) for name in one_hot])


def _one_hot_classes(table: Table, ignored: Mapping[str, Reason]) -> tuple[str, ...]:
    """Columns that the user set aside still count, since their sisters would give them away."""
    usable = [c for c in table.columns if ignored.get(c.name, "chosen") == "chosen"]
    found = one_hot_ending(usable) or one_hot_ending([c for c in usable if c.name not in ignored])
    # In a small truth table, y = not x2 is no pair of classes.
    fewest_inputs = 1 if table.rows > 8 else 2
    return found if len(table.columns) - len(found) >= fewest_inputs else ()


def _default_targets(
    table: Table,
    ignored: Mapping[str, Reason],
    one_hot: tuple[str, ...],
    choices: RoleChoices,
    as_declared: bool,
) -> tuple[tuple[str, ...], str | None]:
    """Also a note, where the choice is not the plain one."""
    chosen = {*choices.ignored, *choices.used}
    free = [column for column in table.columns if column.name not in chosen]
    if not free:
        return (), None
    declared = tuple(column.name for column in free if column.role == "target")
    if found := declared or tuple(name for name in one_hot if name not in chosen):
        return found, None
    last = free[-1]
    first, *others = [c for c in table.columns if ignored.get(c.name) != "identifier"] or [last]
    if first.name not in chosen and leads_with_classes(first, others):
        return (first.name,), (
            f"The target is “{first.name}”, since it comes first, and has a few labels and no "
            "name of its own."
        )
    if last is table.columns[-1] and _has_faulty_classes(last, ignored):
        return (last.name,), None
    usable = [c for c in free if c.name not in ignored and (as_declared or len(c.labels) != 1)]
    # A date at the end of a row is a time stamp far more often than the thing to predict.
    undated = [column for column in usable if as_declared or column.kind != "date"]
    if not usable:
        return (), None
    target = (undated or usable)[-1]
    why = f"The target is “{target.name}”, since the last column, “{last.name}”, is not suited."
    return (target.name,), None if target is last else why


def _has_faulty_classes(column: Column, ignored: Mapping[str, Reason]) -> bool:
    """A class column with one class, or too many, is no reason to predict something else."""
    if column.kind != "nominal":
        return False
    if ignored.get(column.name) == "constant":
        return len(column.labels) > 1 or is_named_as_class(column)
    return len(column.labels) > MAX_CLASSES and ignored.get(column.name) != "identifier"


def _no_inputs(ignored: Mapping[str, Reason]) -> str:
    remedy = "Use one of the ignored columns" if ignored else "Check the separator"
    return f"No column is left as an input. {remedy}, or add a column."


def _ignored_notes(ignored: Mapping[str, Reason], columns: Mapping[str, Column]) -> list[Note]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in ignored.items():
        if reason not in ("chosen", "group", "split"):
            by_reason.setdefault(reason_text(reason, columns[name]), []).append(name)
    return [
        Note(
            f"{listing(names)} {'is ignored: it' if len(names) == 1 else 'are ignored: each'} {reason}."
        )
        for reason, names in by_reason.items()
    ]
