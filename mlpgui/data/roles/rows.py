"""The roles that tie rows together: group, time and split. The user's choice goes before what is found."""

from collections.abc import Mapping, Sequence

import numpy as np

from mlpgui.data.roles.choices import RoleChoices
from mlpgui.data.roles.usefulness import Reason
from mlpgui.data.structure import NO_TIME, ROW_ORDER, Structure
from mlpgui.data.structure.groups import by_stem, find_group, is_panel
from mlpgui.data.structure.moments import is_counter, moment_of, timers
from mlpgui.data.structure.parts import marks_parts
from mlpgui.data.structure.series import find_time
from mlpgui.data.table import Column, Table, listing
from mlpgui.errors import UserError
from mlpgui.notes import Note

MAY_BE_GROUPS = (None, "chosen", "text", "many labels", "past limit", "identifier")
"""A column that is no input still ties its rows together."""
END_COLUMNS = 500
"""In a wide table, numbers that name or date the rows are sought among this many columns at each end."""


def set_aside(table: Table, choices: RoleChoices, *, find: bool) -> dict[str, Reason]:
    """The columns that can be neither inputs nor targets, whatever the others turn out to be."""
    aside: dict[str, Reason] = {table.column(name).name: "group" for name in choices.groups}
    if (parts := _parts(table, choices)) and (find or choices.split_by):
        aside[parts.name] = "split"
    if both := [name for name in aside if name in (*choices.targets, *choices.used)]:
        raise UserError(
            f"“{both[0]}” cannot be the {aside[both[0]]} and also be learnt or learnt from."
        )
    return aside


def find_structure(
    table: Table, choices: RoleChoices, ignored: Mapping[str, Reason], target_names: Sequence[str]
) -> Structure:
    targets = [column for column in table.columns if column.name in target_names]
    others = [column for column in table.columns if column.name not in target_names]
    inputs = [column for column in others if column.name not in ignored]
    between_ends = range(END_COLUMNS, len(others) - END_COLUMNS)
    others = [c for at, c in enumerate(others) if at not in between_ends or c.kind != "numeric"]
    groups = tuple(by_stem(table.column(name)) for name in choices.groups)
    if not groups and targets and len(inputs) > 0 and table.rows:
        free = [
            c for c in others if ignored.get(c.name) in MAY_BE_GROUPS and c.name not in choices.used
        ]
        found = find_group(free, inputs, targets)
        # The only input there is must be what the target is told by.
        groups = (found,) if found and inputs != [found] else ()
    moment = moment_of(others) if table.rows else None
    time = _chosen_time(table, choices.time) if choices.time else None
    if time and moment and time.name == moment[0].name:
        time = moment[0]
    elif not choices.time and targets and table.rows:
        dates = [c for c in others if c.kind == "date" and ignored.get(c.name) != "day only"]
        spelt_out = moment[1] if moment and not dates else ()
        known = [column for column in (*groups, *inputs) if column.name not in spelt_out]
        time = find_time([moment[0]] if moment and spelt_out else dates, known, targets)
        if not (dates or moment):
            # A curve against time alone is fitted to be read between its points, not beyond them.
            # So a lone count of days is a series only by what a smooth curve leaves unexplained.
            alone = len(inputs) <= 1
            tried = [timer for timer in timers(others) if is_counter(timer) or not alone]
            time = find_time(tried, known, targets, may_be_curve=alone)
    if time and groups and not choices.groups and is_panel(groups[0], time):
        groups = ()
    said = {"groups": choices.groups, "time": choices.time and time, "parts": choices.split_by}
    parts = _parts(table, choices)
    return Structure(
        groups,
        time,
        parts if parts not in targets else None,
        frozenset(name for name, value in said.items() if value),
    )


def structure_notes(structure: Structure, inputs: Sequence[str]) -> list[Note]:
    """Only of what was found, each with the way to the other choice."""
    notes, chosen = [], structure.chosen
    if structure.groups and "groups" not in chosen:
        notes.append(
            Note(
                f"“{structure.groups[0].name}” identifies groups of rows. It is no input, and a "
                "test never parts a group.",
                "If it is an ordinary category, make it an input.",
                "--use",
            )
        )
    if structure.time and "time" not in chosen:
        notes.append(
            Note(
                f"The rows are a series by “{structure.time.name}”, so tests are on later rows.",
                "If they are not, set Time to None under Testing.",
                "--time none",
            )
        )
    if structure.parts and "parts" not in chosen and structure.parts.name not in inputs:
        notes.append(
            Note(
                f"“{structure.parts.name}” says which rows to train on and which to test on.",
                "To test in another way, ignore it.",
                "--ignore",
            )
        )
    return notes


def _parts(table: Table, choices: RoleChoices) -> Column | None:
    if choices.split_by:
        return table.column(choices.split_by)
    spoken_for = {*choices.targets, *choices.used, *choices.ignored, *choices.groups}
    return next((c for c in table.columns if c.name not in spoken_for and marks_parts(c)), None)


def _chosen_time(table: Table, name: str) -> Column | None:
    """Labels, such as Q1 or March, are taken in the order in which they first come up."""
    if name in table.names and (column := table.column(name)).has_labels:
        _, firsts, codes = np.unique(column.values, return_index=True, return_inverse=True)
        # A shuffled table has no such order, and then only their own is left.
        in_runs = np.count_nonzero(np.diff(codes)) < table.rows / 2 or len(firsts) > table.rows / 2
        order = firsts[codes] if in_runs and not table.declared else column.values
        return Column(name, "numeric", np.where(column.missing, np.nan, order))
    if name in table.names:
        return table.column(name)
    if name not in (ROW_ORDER, NO_TIME):
        raise UserError(
            f"{table.name} has no column “{name}” to be the time. It has {listing(table.names)}. "
            f"For the rows' own order, give “{ROW_ORDER}”."
        )
    return None if name == NO_TIME else Column(name, "numeric", np.arange(table.rows, dtype=float))
