"""The options of `train`, by name, as the values that they stand for. Flags and keywords share them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mlpgui.data.formulas import FormulaError
from mlpgui.data.formulas.columns import split_definition
from mlpgui.data.reading.options import SEPARATOR_NAMES, USUAL_MISSING, ReadOptions
from mlpgui.data.roles.choices import RoleChoices
from mlpgui.data.steps import Keep
from mlpgui.errors import UserError

if TYPE_CHECKING:
    from mlpgui.experiment.data import Data

READING = (
    *("encoding", "separator", "decimal", "header", "missing", "not_missing", "sheet"),
    *("date_order", "type"),
)
ROLES = (
    *("target", "ignore", "use", "task", "group", "time", "split_by", "keep_wild"),
    *("add", "where", "autoencoder"),
)
_SEPARATORS = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t", "space": " "}
_DECIMALS = {"point": ".", "comma": ","}

Options = Mapping[str, Any]
"""Only those that were given."""


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def given(options: Options) -> dict[str, Any]:
    """None leaves an option unsaid, and NumPy's scalars become Python's."""
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in options.items()
        if value is not None
    }


def several(options: Options, name: str) -> tuple[str, ...]:
    """An option that may be repeated takes one value, or a list."""
    value = options.get(name, ())
    alone = isinstance(value, str | os.PathLike) or not isinstance(value, Iterable)
    return tuple(map(str, [value] if alone else value))


def read_options(options: Options) -> ReadOptions:
    kinds: dict[str, Any] = {}
    if isinstance(options.get("type"), Mapping):
        kinds = dict(options["type"])
    for text in () if kinds else several(options, "type"):
        name, equals, kind = text.rpartition("=")
        if not equals:
            raise UserError(f"--type takes a column and a type, such as --type {text}=nominal.")
        kinds[name] = kind
    added, removed = several(options, "missing"), several(options, "not_missing")
    separator, decimal = options.get("separator"), options.get("decimal")
    return ReadOptions(
        encoding=options.get("encoding"),
        separator=_SEPARATORS.get(separator or "", separator),
        decimal=_DECIMALS.get(decimal or "", decimal),
        header=options.get("header"),
        missing=(*USUAL_MISSING, *added) if added else (),
        kept=tuple(removed),
        sheet=options.get("sheet"),
        date_order=options.get("date_order"),
        kinds=tuple(kinds.items()),
    )


def chosen_data(data: "Data", options: Options) -> "Data":
    """With the formulas, the conditions and the roles that the options give."""
    data = _with_columns(data, options)
    if conditions := chosen_conditions(options):
        data = data.with_steps((*data.steps, *conditions))
    return data.as_autoencoder(bool(options.get("autoencoder", data.choices.autoencoder)))


def chosen_conditions(options: Options) -> tuple[Keep, ...]:
    return tuple(map(Keep, several(options, "where")))


def _with_columns(data: "Data", options: Options) -> "Data":
    """A role may name a new column."""
    added = dict(map(split_definition, several(options, "add")))
    if len(added) < len(several(options, "add")):
        raise UserError("Two formulas of --add have the same name. Give each its own.")
    choices = _role_choices(options, data.choices)
    if not added:
        return replace(data, choices=choices)
    # The default target is found among the columns that were there before.
    data = replace(data, choices=choices.renamed(lambda name: None if name in added else name))
    for name, text in added.items():
        try:
            data = data.with_formula(name, text)
        except FormulaError as error:
            faulty = text[error.start : error.end]
            place = f", at “{faulty}”" if 0 < len(faulty) < 40 else ""
            raise UserError(f"The formula of “{name}”{place}: {error}") from None
    return replace(data, choices=_role_choices(options, data.choices))


def _role_choices(options: Options, earlier: RoleChoices) -> RoleChoices:
    """The options add to a project's `earlier` choices, and win where they disagree."""
    targets, ignored, used = (several(options, name) for name in ("target", "ignore", "use"))
    if both := [name for name in ignored if name in (*targets, *used)]:
        raise UserError(f"“{both[0]}” cannot be both ignored and used. Remove one of the flags.")

    groups, split_by = several(options, "group"), options.get("split_by")
    left = earlier.without({*targets, *ignored, *used, *groups, split_by or ""})
    return RoleChoices(
        targets or left.targets,
        left.ignored + ignored,
        left.used + used,
        options.get("task", None if targets else left.task),
        left.groups + groups,
        options.get("time", left.time),
        split_by or left.split_by,
        bool(options.get("keep_wild", left.keep_wild)),
        left.autoencoder and not targets,
    )
