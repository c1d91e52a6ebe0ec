"""Dates as people write them, and as ARFF's Java patterns describe them.

Exported Python programs hold a copy of this code, so it uses no value from the rest of mlpgui.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache

from mlpgui.data.reading.options import DateOrder

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, len(name))
}
_ZONE_HOURS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"IST": 5.5, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
_OFFSET = r"(?:GMT|UTC)?[-+]\d\d?(?::?\d\d)?"
_ZONE = rf"{_OFFSET}|{'|'.join(_ZONE_HOURS)}"
_TIME = (
    r"(?:(?:T|,? +|(?<=[日일]))(?P<asian_half>오전|오후|上午|下午|午前|午後)? ?(?P<hour>\d\d?)"
    r"(?:[:.](?=\d)|[時时시] ?)(?P<minute>\d\d)?[分분]?"
    r"(?:[:. ]?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?[秒초]?)?"
    rf" ?(?P<half>[AP]M)? ?(?P<zone>{_ZONE})?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_FORMS = (
    r"(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)\.?",
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<then>\d\d?)(?P=mark)" + _YEAR,
    _WEEKDAY + r"(?P<day>\d\d?)\.?[-/ ]?(?P<month>[a-z]{3,9})\.?,?[-/ ]?" + _YEAR,
    _WEEKDAY + r"(?P<month>[a-z]{3,9})\.?[- ](?P<day>\d\d?),?[- ]" + _YEAR,
    r"(?P<year>(?:1[89]|2[01])\d\d)[-/](?P<month>\d\d)",
    r"(?P<month>[a-z]{3,9})[- ](?P<year>\d{4})",
    r"(?P<year>\d{4})[-/: ]?Q(?P<quarter>[1-4])",
    r"Q(?P<quarter>[1-4])[-/ ](?P<year>\d{4})",
    r"(?P<year>\d{4})[- ]?W(?P<week>\d\d?)(?:-(?P<weekday>[1-7]))?",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월](?: ?(?P<day>\d\d?)[日일])?(?: ?\(.\))?",
)
_COMPACT = re.compile(
    r"(?P<year>(?:1[89]|2[01])\d\d)(?P<month>\d\d)(?P<day>\d\d)?"
    r"(?P<hour>\d\d)?(?P<minute>\d\d)?(?P<second>\d\d)?"
)
_SERIAL = re.compile(r"[1-6]\d{4}(?:\.\d+)?")
_SERIAL_OF_1970 = 25569
_EPOCH = datetime(1970, 1, 1)


@cache
def _patterns() -> list[re.Pattern[str]]:
    """On first use, as compiling them takes longer than reading a small file."""
    return [re.compile(form + _TIME, re.IGNORECASE | re.ASCII) for form in _FORMS]


def read_date(text: str, order: DateOrder) -> float | None:
    """Milliseconds since 1970. A time without a zone counts as UTC, on every machine."""
    if text[4:8:3] == "--" and text[10:11] in "T ":
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            since = moment - (_EPOCH.replace(tzinfo=UTC) if moment.tzinfo else _EPOCH)
            return float(round(since.total_seconds() * 1000))
    if _SERIAL.fullmatch(text):
        return round((float(text) - _SERIAL_OF_1970) * 86400) * 1000.0
    for form in (_COMPACT, *_patterns()):
        if found := form.fullmatch(text):
            fields = found.groupdict()
            if "first" in fields:
                day, month = ("first", "then") if order == "dmy" else ("then", "first")
                fields |= {"day": fields[day], "month": fields[month]}
            if "quarter" in fields:
                fields["month"] = str(3 * int(fields["quarter"]) - 2)
            return _milliseconds(fields)
    return None


def has_open_order(text: str) -> bool:
    """Whether the date's form leaves open which comes first, the day or the month."""
    return _patterns()[1].fullmatch(text) is not None


def _milliseconds(fields: Mapping[str, str | None], first_year: int = 1969) -> float | None:
    get = fields.get
    written_year, month = get("year") or "1970", get("month") or "1"
    year = int(written_year)
    if len(written_year) == 2:
        year = first_year + (year - first_year) % 100
    hour, minute, second = int(get("hour") or 0), int(get("minute") or 0), int(get("second") or 0)
    if half := get("half") or get("asian_half"):
        hour = hour % 12 + (12 if half.upper() in ("PM", "오후", "下午", "午後") else 0)
    if hour > 24 or minute > 59 or second > 60:
        return None
    try:
        number = int(month) if month.isdigit() else _MONTHS[month.lower()]
        if week := get("week"):
            day = date.fromisocalendar(year, int(week), int(get("weekday") or 1))
        else:
            day = date(year, number, int(get("day") or 1))
    except (KeyError, ValueError):
        return None
    days = day.toordinal() - _EPOCH.toordinal() + int(get("day_of_year") or 1) - 1
    minutes = (days * 24 + hour) * 60 + minute - _zone_minutes(get("zone"))
    rest = round(float(f"0.{get('fraction') or 0}") * 1000) + int(get("milli") or 0)
    return float((minutes * 60 + second) * 1000 + rest)


def _zone_minutes(zone: str | None) -> float:
    found = re.search(r"([-+])(\d\d?):?(\d\d)?$", zone) if zone else None
    if not found:
        return 60 * _ZONE_HOURS[zone.upper()] if zone else 0
    return (int(found[2]) * 60 + int(found[3] or 0)) * (-1 if found[1] == "-" else 1)


_JAVA_NUMBERS = {
    **dict.fromkeys("yY", "year"),
    **dict.fromkeys("ML", "month"),
    **dict.fromkeys("HhKk", "hour"),
    **{"d": "day", "D": "day_of_year", "m": "minute", "s": "second", "S": "milli"},
    **dict.fromkeys("wWFu", ""),
}
_JAVA_WORDS = {
    **dict.fromkeys("ML", ("month", "[a-z]+")),
    **dict.fromkeys("zZX", ("zone", _ZONE)),
    **dict.fromkeys("EG", ("", "[a-z]+")),
    "a": ("half", "[AP]M"),
}
_JAVA_PART = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", re.DOTALL)


def java_date_reader(pattern: str) -> Callable[[str], float | None] | None:
    """A reader for one SimpleDateFormat pattern, or None if it is no such pattern."""
    parts = [(found[0], found[1]) for found in _JAVA_PART.finditer(pattern)]
    numeric = [
        letter in _JAVA_NUMBERS and not (letter in "ML" and len(run) > 2) for run, letter in parts
    ]
    expression, named = "", {""}
    for (run, letter), is_number, abuts in zip(parts, numeric, [*numeric[1:], False], strict=False):
        if not letter:
            expression += re.escape(run[1:-1].replace("''", "'") or run[0])
            continue
        if is_number:
            # Java counts digits only where one number runs into the next.
            name, form = _JAVA_NUMBERS[letter], rf"\d{{{min(len(run), 9) if abuts else '1,9'}}}+"
        elif letter in _JAVA_WORDS:
            name, form = _JAVA_WORDS[letter]
        else:
            return None
        expression += f" *+(?:{form})" if name in named else f" *+(?P<{name}>{form})"
        named.add(name)
    compiled = re.compile(expression, re.IGNORECASE | re.ASCII)
    now = datetime.now(UTC)
    start = (now.replace(year=now.year - 80) - _EPOCH.replace(tzinfo=UTC)).total_seconds() * 1000

    def read(text: str) -> float | None:
        # Like Java, this lets text follow the date.
        if not (found := compiled.match(text)):
            return None
        # A year of two digits lies in the century that began 80 years ago.
        moment = _milliseconds(found.groupdict(), now.year - 80)
        is_early = moment is not None and moment < start
        return _milliseconds(found.groupdict(), now.year - 79) if is_early else moment

    return read
