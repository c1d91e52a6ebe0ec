"""What a user would not expect of an encoding, each with the way to the other choice."""

from mlpgui.data.encoding.encoder import Encoder
from mlpgui.data.encoding.targets import NumberTarget, Target
from mlpgui.data.problem import Problem
from mlpgui.data.table import listing
from mlpgui.notes import Note

NEAR_ZERO = 3.0
"""A target whose centre is within so many scales of zero could get a negative answer."""


def encoding_notes(problem: Problem, encoder: Encoder, target: Target) -> list[Note]:
    """They may have been fitted on a sample of the problem's rows."""
    notes = []
    if dates := encoder.dates_in_parts:
        notes.append(
            Note(
                f"Dates ({listing(dates, 3)}) go in as the seasons, weekdays and hours that they "
                "span, and a trend that stops at the last training date.",
                "For one number, change Date columns.",
                "--dates number",
            )
        )
    if isinstance(target, NumberTarget):
        fitted = zip(problem.targets, target.centres, target.scales, strict=True)
        near = [
            column.name
            for column, centre, scale in fitted
            if centre < NEAR_ZERO * scale and not (column.values < 0).any()
        ]
        if floored := [name for name in near if name in target.never_negative]:
            notes.append(
                Note(
                    f"No row has a negative {listing(floored, 3)}, so no answer will.",
                    "To allow one, switch off No negative answers.",
                    "--no-keep-sign",
                )
            )
    return notes
