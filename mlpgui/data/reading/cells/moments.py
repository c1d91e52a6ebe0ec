"""A time of day right beside a column of whole dates completes it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpgui.data.reading import notes
from mlpgui.data.reading.cells.columns import ColumnReader
from mlpgui.data.table import DAY, Column
from mlpgui.errors import UserError

_DURATION = re.compile(r"(?i)dur[aé]|dauer|elapsed|\blap|pace|length|total|finish|spent|taken")


def with_moments(columns: Sequence[Column], reader: ColumnReader) -> tuple[Column, ...]:
    """Such a column of times then holds each row's date and time."""
    found = {column.name: column for column in columns}
    # A model's times belong to the dates that were beside them in training.
    names = reader.schema.known if reader.schema else tuple(found)
    for at, name in enumerate(names):
        column, wanted = found.get(name), reader.wanted(name)
        if not (column and column.is_time and wanted in (None, "date")):
            continue
        beside = [found[other] for other in names[max(at - 1, 0) : at + 2] if other in found]
        # A second file's columns are kept as text where they are no inputs.
        dates = (reader.as_dates(c) if wanted and c.has_labels else c for c in beside)
        day = next((c for c in dates if c and _holds_whole_days(c)), None)
        clock = np.round(column.values * 1000)
        is_duration = _DURATION.search(name) or ((clock < 0) | (clock > DAY)).any()
        if day and (wanted or not is_duration):
            joined = replace(column, kind="date", values=day.values + clock, is_time=False)
            found[name] = replace(joined, clock=column) if reader.schema else joined
            reader.notes.append(notes.times_joined(name, day.name))
        elif wanted:
            raise UserError(f"Column “{name}” has times without days. Add the column of dates.")
    reader.notes += [notes.times_as_seconds(name) for name, c in found.items() if c.is_time]
    return tuple(found.values())


def _holds_whole_days(column: Column) -> bool:
    return column.kind == "date" and not (column.values % DAY > 0).any()
