"""How much data the program takes. docs/data-files.md states the same figures."""

from mlpgui.errors import UserError

MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 200_000_000
MAX_LINE_BYTES = 16_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 250_000_000
MAX_LABELS = 10_000
MAX_CLASSES = 1_000
MAX_TARGET = 1e305
"""Beyond this, the difference between a prediction and its target can overflow."""


def check_bytes(size: int, most: int) -> None:
    if size > most:
        raise UserError(
            f"It holds more than {most // 1_000_000:,} MB, which is the limit. "
            "Open a sample of its rows instead."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(
            f"It has more than {MAX_COLUMNS:,} columns, which is the limit. Remove some."
        )
    if rows * columns > MAX_CELLS:
        raise UserError(
            f"It has about {rows:,} rows of {columns:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells. Open a sample of its rows instead."
        )
