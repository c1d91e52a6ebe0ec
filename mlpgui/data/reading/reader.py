"""Reads a data file of any supported kind into a table."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, cast

from mlpgui.data import limits
from mlpgui.data.reading import notes
from mlpgui.data.reading.arff import looks_like_arff, read_arff
from mlpgui.data.reading.cells.columns import ColumnReader
from mlpgui.data.reading.cells.moments import with_moments
from mlpgui.data.reading.delimited import delimited_grid
from mlpgui.data.reading.grid import build_table, names_in_schema
from mlpgui.data.reading.layout import without_totals
from mlpgui.data.reading.options import Format, Reading, ReadOptions, Schema
from mlpgui.data.reading.source import Text, read_as_utf8
from mlpgui.data.reading.stamp import FileStamp
from mlpgui.data.table import Table, listing
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.pacing import paced_map, part, yielding

SUFFIXES = (
    *(".csv", ".arff", ".tsv", ".tab", ".txt", ".data", ".dat"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".gz"),
)
"""For file dialogs. The reader goes by a file's content."""

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Reader = Callable[[ReadOptions, Schema | None], Reading]
"""Reads a table that is no file."""

_DETECT = ReadOptions()
# What a file is, how it starts, and how to get a CSV of it.
_OTHER_FORMATS = (
    ("a web page or XML", rb"(?i)\s*<(?:!doctype|html|\?xml|table)", "download the data as CSV"),
    ("JSON", rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:', "save or download the data as CSV"),
    (
        "MATLAB data",
        rb"MATLAB \d\.\d MAT|Octave-1-|# Created by Octave",
        "use writetable or writematrix",
    ),
    ("SPSS data", rb"\$FL[23]@", "choose File, Export, CSV Data in SPSS"),
    ("Stata data", rb"<stata_dta>|[f-s][\x01\x02]\x01\x00", "run export delimited in Stata"),
    (
        "LIBSVM data",
        rb"(?:#.*\n)*+(?!(?:\S+(?: \d\d?:\d\d)+\n){2})"  # Times of day look alike.
        rb"(?:[-+]?[\d.,]++(?:[ \t]++(?:qid|\d++):[-+\d.eE]++)++[ \t]*+(?:#.*)?\n){2}",
        "load it with scikit-learn's load_svmlight_file, and save it with pandas",
    ),
)
_FANN = re.compile(rb"\s*(\d{1,9})[ \t]+(\d{1,9})[ \t]+(\d{1,9})\s*\n(.+)\s*\n(.+)\n")


def read_table(
    path: Path,
    options: ReadOptions = _DETECT,
    progress: Progress = unwatched,
    *,
    schema: Schema | None = None,
) -> Reading:
    """Raises `UserError` with the file's name and the cause. Safe to call on any thread."""
    progress, stamp = yielding(progress), FileStamp.of(path)
    with _naming_in_errors(path.name), path.open("rb") as file:
        size, start = path.stat().st_size, file.read(256)
        is_workbook = start.startswith(WORKBOOK_SIGNATURES)
        limits.check_bytes(size, limits.MAX_WORKBOOK_BYTES if is_workbook else limits.MAX_BYTES)
        _refuse_other_formats(start)
        file.seek(0)
        if is_workbook:
            from mlpgui.data.reading.workbook import workbook_grid

            grid, used, sheets = workbook_grid(file, options, schema, part(progress, 0, 0.6))
            table, used = build_table(grid, path.name, used, schema, part(progress, 0.6, 1))
            reading = Reading(without_totals(table), used, "workbook", sheets)
        elif start.startswith(b"PAR1"):
            from mlpgui.data.reading.parquet import read_parquet

            reader = ColumnReader(options, schema, lambda: progress(0))
            table = Table(path.name, tuple(read_parquet(file, reader)))
            reading = _declared(table, reader, "parquet")
        else:
            packed = start.startswith(b"\x1f\x8b")
            stream = cast(BinaryIO, gzip.GzipFile(fileobj=file)) if packed else file
            text, encoding = read_as_utf8(stream, options.encoding, size, part(progress, 0, 0.15))
            used = replace(options, encoding=encoding)
            reading = _read(text, path.name, used, schema, part(progress, 0.15, 1))
            if not options.encoding and not encoding.startswith("utf"):
                note = notes.encoding_guessed(encoding)
                table = replace(reading.table, notes=(note, *reading.table.notes))
                reading = replace(reading, table=table)
    progress(1.0)
    return _checked(replace(reading, file=stamp), schema)


def read_source(
    source: Path | Reader, options: ReadOptions, schema: Schema | None, progress: Progress
) -> Reading:
    if isinstance(source, Path):
        return read_table(source, options, progress, schema=schema)
    return source(options, schema)


def read_text(
    text: str,
    name: str,
    options: ReadOptions = _DETECT,
    progress: Progress = unwatched,
    *,
    schema: Schema | None = None,
) -> Reading:
    """For rows pasted from a spreadsheet or an editor."""
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    with _naming_in_errors(name):
        limits.check_bytes(len(plain), limits.MAX_BYTES)
        options = replace(options, encoding=None)
        reading = _read(plain.encode(errors="replace"), name, options, schema, yielding(progress))
    return _checked(reading, schema)


@contextmanager
def _naming_in_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(replace(error.note, file=name)) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{name}: The gzip file is damaged or cut short. Get it again.") from None
    except OSError as error:
        raise UserError(f"{name} cannot be opened: {error.strerror or error}.") from None
    except MemoryError:
        raise UserError(f"{name} does not fit in memory. Open a sample of its rows.") from None


def _checked(reading: Reading, schema: Schema | None) -> Reading:
    names = reading.table.names
    for name, _ in () if schema else reading.options.kinds:
        if name not in names:
            raise UserError(
                f"{reading.table.name} has no column “{name}” to set the type of. "
                f"It has {listing(names)}."
            )
    return reading


def _read(
    text: Text, name: str, options: ReadOptions, schema: Schema | None, progress: Progress
) -> Reading:
    options = replace(options, sheet=None)
    _refuse_other_formats(text[:100_000])
    if fann := _FANN.match(text):
        rows, inputs, outputs = map(int, fann.groups()[:3])
        widths = [len(line.split()) for line in fann.groups()[3:]]
        if widths == [inputs, outputs] and (widths != [3, 3] or text.count(b"\n") // 2 == rows):
            raise UserError(
                "It holds FANN training data. To get a CSV, remove the first line and join each "
                "line of inputs to the line of outputs below it."
            )
    named_arff = ".arff" in name.lower() and re.search(rb"(?im)^\s*@(attribute|data)", text[:99999])
    if named_arff or looks_like_arff(text):
        options = replace(options, separator=None, decimal=None, header=None)
        table, lines = read_arff(text, name, progress)
        reader = ColumnReader(options, schema, lambda: progress(1), lines, "line")
        return _declared(table, reader, "arff")
    grid, options = delimited_grid(text, options, schema)
    table, options = build_table(grid, name, options, schema, progress)
    return Reading(without_totals(table), options, "text", heading=grid.heading)


def _refuse_other_formats(start: Text) -> None:
    for what, pattern, remedy in _OTHER_FORMATS:
        if re.match(pattern, start):
            raise UserError(f"It holds {what}, which cannot be opened. To get a CSV, {remedy}.")


def _declared(table: Table, reader: ColumnReader, kind: Format) -> Reading:
    columns = list(table.columns)
    if reader.schema:
        names = names_in_schema(list(table.names), reader.schema)
        columns = [replace(c, name=name) for c, name in zip(columns, names, strict=True)]
    columns = paced_map(reader.retyped, columns, reader.pause)
    table = replace(table, columns=with_moments(columns, reader), notes=tuple(reader.notes))
    return Reading(table, reader.used(reader.options, columns), kind)
