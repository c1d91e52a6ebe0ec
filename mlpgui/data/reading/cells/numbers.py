"""Numbers as people and spreadsheets write them.

Exported Python programs hold a copy of this code, so it uses no value from the rest of mlpgui.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mlpgui.data.table import Floats

_SWAPPED_MARKS = bytes.maketrans(b",.", b".,")
OTHER_MARK = {".": ",", ",": "."}

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₩₹₽])"
_DIGITS = (
    r"(?:(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,2}(?:[ '’]\d{3})+|\d+)"
    r"(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+|[kKMB])?"
)
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?(?:(?P<currency>{_CURRENCY}) ?(?P<inner>-)?)?"
    rf"(?P<digits>{_DIGITS})(?P<trailing>-)?"
    rf"(?P<unit> ?(?:%|°[CF]?|{_CURRENCY})| [^\W\d_][\w/]{{0,7}})?(?(open)\))"
)
_CLOCK = re.compile(
    r"(?:([-+]?\d+) days?,? \+?)?(-)?(\d+):([0-5]\d)(?::([0-5]\d))?(\.\d+)? ?(?:([AP])\.?M\.?)?",
    re.IGNORECASE,
)
_BARE = str.maketrans({**dict.fromkeys(", '’"), "k": "e3", "K": "e3", "M": "e6", "B": "e9"})
_MINUS_SIGNS = str.maketrans("−–", "--")
# The mark could be decimal or could group thousands, as in 1,250.
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def plain_numbers(cells: Sequence[str], missing: frozenset[str], decimal: str) -> Floats | None:
    """The quick case of `read_number`: None unless each cell is bare digits or missing."""
    joined = "".join(cells)
    if "_" in joined or (decimal == "," and "." in joined):
        return None
    try:
        return np.array(
            [np.nan if c.strip() in missing else float(c.replace(decimal, ".")) for c in cells]
        )
    except ValueError:
        return None


def read_number(text: str, decimal: str) -> tuple[float, str] | None:
    """The value and its unit or currency sign, or None for a cell that is no number.

    A time is in seconds, and its unit is its colons.
    """
    if decimal == ",":
        text = text.encode().translate(_SWAPPED_MARKS).decode()
    if "," not in text and "_" not in text:
        try:
            return float(text), ""
        except ValueError:
            pass
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_MINUS_SIGNS)
    if time := _CLOCK.fullmatch(text):
        days, minus, hours, minutes, seconds, fraction, half = time.groups("")
        hour = float(hours) % 12 + (12 if half in "Pp" else 0) if half else float(hours)
        value = hour * 3600 + int(minutes) * 60 + int(seconds or 0)
        # A lap time such as 1:23.4 is minutes and seconds.
        value = (value / 60 if fraction and not seconds else value) + float(fraction or 0)
        whole = float(days or 0) * 86400 + (-value if minus else value)
        return whole, "::" if seconds or fraction or half else ":"
    found = _NUMBER.fullmatch(text)
    if not found:
        return None
    signs = [found[name] for name in ("open", "sign", "inner", "trailing") if found[name]]
    if len(signs) > 1:
        return None
    value = float(found["digits"].translate(_BARE))
    unit = (found["currency"] or "") + (found["unit"] or "").strip()
    return (value if signs in ([], ["+"]) else -value), unit


def java_number(text: str) -> float | None:
    """Java also allows a type letter at the end, as in 1.5f."""
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return java_number(text[:-1]) if re.fullmatch(r".*[\d.][dDfF]", text) else None


def is_number(text: str) -> bool:
    return any(read_number(text, mark) for mark in ".,")


def is_clock(text: str) -> bool:
    return _CLOCK.fullmatch(text) is not None


def detect_decimal(cells: Iterable[str], separator: str | None) -> tuple[str, str | None]:
    """The decimal mark, and a cell that shows the doubt if no cell settles it."""
    votes = dict.fromkeys(".,", 0)
    doubtful, bare = [], False
    for cell in cells:
        marks = list(readings(cell))
        if len(marks) == 1:
            votes[marks[0]] += 1
        elif marks and _TWO_WAYS.fullmatch(cell):
            doubtful.append(cell)
        elif marks:
            bare = True
    if separator == "," and votes["."]:
        return ".", None
    if any(votes.values()):
        return max(votes, key=votes.__getitem__), None
    with_comma = [cell for cell in doubtful if "," in cell]
    if with_comma:
        # Semicolons separate columns where the comma is taken. Thousands leave small numbers bare.
        return "," if separator == ";" or (separator != "," and not bare) else ".", with_comma[0]
    return ".", doubtful[0] if doubtful and separator == ";" else None


def readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that can read it."""
    return {mark: found[0] for mark in ".," if (found := read_number(text, mark))}


def is_of_size(value: float, low: float, high: float) -> bool:
    """Loosely, since the two readings of 8.500 lie a thousand times apart."""
    least = 0 if low <= 0 <= high else min(abs(low), abs(high))
    return least / 5 <= abs(value) <= 5 * max(abs(low), abs(high))


def later_decimal(
    columns: Mapping[str, Iterable[str]],
    ranges: Mapping[str, tuple[float, float]],
    trained: str,
    new_separator: str | None,
) -> tuple[str, str | None]:
    """A later file's decimal mark, and a cell that shows the doubt if any is left.

    It is the training file's, unless cells say otherwise. Where only a change of separator does,
    the sizes of the training values decide.
    """
    votes, fits, doubt = dict.fromkeys(".,", 0), dict.fromkeys(".,", 0), None
    for name, cells in columns.items():
        for cell in cells:
            values = readings(cell)
            if len(values) == 1:
                votes[next(iter(values))] += 1
            elif values and ("." in cell or "," in cell) and values["."] != values[","]:
                doubt = doubt or cell
                for mark, value in values.items():
                    fits[mark] += name in ranges and is_of_size(value, *ranges[name])
    other = OTHER_MARK[trained]
    if doubt is None or any(votes.values()):
        return other if votes[other] > votes[trained] else trained, None
    if {",": ".", ";": ","}.get(new_separator or "") != other:
        return trained, doubt if fits[other] > fits[trained] else None
    wins = fits[other] > fits[trained] or (fits[other] == fits[trained] and other in doubt)
    return other if wins else trained, doubt
