"""`mlpgui inspect`: shows how a data file is read."""

import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mlpgui.api.options import Options, chosen_data, read_options
from mlpgui.api.sources import is_project
from mlpgui.cli.data_options import add_data_options
from mlpgui.cli.terminal import note
from mlpgui.data.reading.reader import read_table
from mlpgui.data.roles.assignment import Roles
from mlpgui.data.roles.usefulness import present_values
from mlpgui.data.table import Column, date_text, listing, time_text
from mlpgui.experiment.data import Data


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a table, or a project")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_data_options(parser)


def run(options: Options) -> None:
    if is_project(options["file"]):
        _inspect_project(options)
        return
    data = chosen_data(Data(read_table(options["file"], read_options(options))), options)
    _show(options, data, {})


def _inspect_project(options: Options) -> None:
    from mlpgui.api.report import without_nan
    from mlpgui.api.request import open_work

    project = open_work(options["file"], options)
    runs = [
        {"name": r.name, "score": r.evaluation and r.evaluation.score.value} for r in project.runs
    ]
    listed = {"runs": without_nan(runs)}
    if data := project.design.data:
        _show(options, data, listed)
    elif options["json"]:
        print(json.dumps({"rows": 0, "task": None, "notes": [], "columns": []} | listed))
    else:
        print("It holds a model, and no table.")
    for number, each in enumerate(() if options["json"] else project.runs, 1):
        score = each.evaluation.headline() if each.evaluation else "no score"
        print(f"Run {number}. {each.name}: {score}")


def _show(options: Options, data: Data, listed: dict[str, Any]) -> None:
    reading, table, roles = data.reading, data.table, data.roles
    columns = [_describe(column, roles) for column in table.columns]
    notes = list(map(str, data.notes))
    if options["json"]:
        read_as = {"format": reading.format, "sheets": reading.sheets, **asdict(reading.options)}
        report = {"rows": table.rows, "task": roles.task, "notes": notes, "columns": columns}
        print(json.dumps(report | {"read_as": read_as} | listed, ensure_ascii=False))
        return
    print(f"{table.name}: {table.rows:,} rows, {roles.task or 'cannot be trained on'}")
    print(reading.description, end="\n\n")
    width = max(len("column"), *map(len, table.names))
    print(f"{'column':{width}}  type     role     missing  values")
    for column in columns:
        print(
            f"{column['name']:{width}}  {column['type']:7}  {column['role']:7}  "
            f"{column['missing']:7,}  {_values(column)}".rstrip()
        )
    note(notes)


def _describe(column: Column, roles: Roles) -> dict[str, Any]:
    values = present_values(column)
    found: dict[str, Any] = {
        "name": column.name,
        "type": column.kind,
        "role": roles.role(column.name),
        "missing": len(column.values) - len(values),
    }
    if column.kind == "nominal":
        found["labels"] = column.labels
    elif column.kind == "numeric":
        # Dividing first keeps the sum of huge numbers finite.
        found["mean"] = float((values / len(values)).sum()) if len(values) else None
    if not column.has_labels and len(values):
        show = date_text if column.kind == "date" else float
        found |= {"min": show(values.min()), "max": show(values.max())}
    if column.is_time:
        found["time"] = True
    return found


def _values(column: dict[str, Any]) -> str:
    if "min" not in column:
        return listing(column.get("labels", ()), most=5)
    if "time" in column:
        return f"{time_text(column['min'])} to {time_text(column['max'])}"
    if column["type"] == "date":
        return f"{column['min']} to {column['max']}"
    return f"{column['min']:g} to {column['max']:g}, mean {column['mean']:g}"
