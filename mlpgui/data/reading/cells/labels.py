"""Which cell texts are the same label, and the order of labels."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from mlpgui.data.reading import notes
from mlpgui.data.reading.cells.numbers import read_number
from mlpgui.data.table import MISSING_CODE, Column, Flags
from mlpgui.notes import Note
from mlpgui.pacing import Pause, paced_map

TRUTHS = frozenset(("true", "false", "yes", "no"))
_SORTED_UP_TO = 20_000


def label_column(
    written: Column, present: Flags, known: Sequence[str], pause: Pause
) -> tuple[Column, Note | None]:
    """From each spelling as a label of its own. Also a note on labels that look like slips."""
    filled = list(compress(written.labels, present.tolist()))
    places: dict[str, int] = {}
    if is_sorted := written.kind == "nominal" and len(written.labels) <= _SORTED_UP_TO:
        spellings = _spellings(filled, known, pause)
        filled = [spellings.get(text, text) for text in filled]
        ordered = sorted(paced_map(_sort_key, list(set(filled)), pause))
        places = {key[-1]: place for place, key in enumerate(ordered)}
    codes = np.full(len(present), MISSING_CODE, np.int32)
    codes[present] = paced_map(partial(label_code, places), filled, pause)
    column = replace(written, values=codes[written.values], labels=tuple(places))
    return column, _near_twins(column) if is_sorted else None


def label_code(places: dict[str, int], label: str) -> int:
    """A label that is new takes the next place."""
    return places.setdefault(label, len(places))


def relabelled(column: Column, labels: Sequence[str]) -> Column:
    """The column under another list of labels. A label that is not in it becomes a gap."""
    places = {label: place for place, label in enumerate(labels)}
    codes = [*(places.get(label, MISSING_CODE) for label in column.labels), MISSING_CODE]
    return replace(column, values=np.array(codes, np.int32)[column.values], labels=tuple(labels))


def _spellings(texts: Sequence[str], known: Sequence[str], pause: Pause) -> dict[str, str]:
    """Maps a text to the model's label for it, or to the first spelling of true or false."""
    usual: dict[str | float, str] = {}
    for label in known or [text for text in texts if text.lower() in TRUTHS]:
        usual.setdefault(_meaning(label), label)
    if not usual:
        return {}
    exact = set(known)
    others = [text for text in texts if text not in exact]
    meanings = zip(others, paced_map(_meaning, others, pause), strict=True)
    return {text: usual[meaning] for text, meaning in meanings if meaning in usual}


def _meaning(label: str) -> str | float:
    label = label.strip()
    number = read_number(label, ".") or read_number(label, ",")
    if number and not number[1]:
        return number[0]
    return label.lower() if label.lower() in TRUTHS else label


def _sort_key(label: str) -> tuple[float, list[str], str]:
    """Numbers by value, then words by the alphabet, with `b2` before `b10`."""
    number = read_number(label, ".")
    value = number[0] if number and not number[1] and number[0] == number[0] else np.inf
    pieces = re.split(r"(\d+)", label.casefold())
    return value, [piece.zfill(20) if piece.isdigit() else piece for piece in pieces], label


def _near_twins(column: Column) -> Note | None:
    seen: dict[str, str] = {}
    for label in column.labels:
        twin = seen.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        if twin != label and len(label) > 1:
            return notes.labels_alike(column.name, twin, label)
    return None
