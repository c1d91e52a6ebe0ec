"""Words and numbers for the window."""

import html
import re

from PySide6.QtCore import QLocale, Qt
from PySide6.QtGui import QFontMetrics

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.table import Column, date_text, time_text


def tip(text: str) -> str:
    """A tooltip that wraps, and shows any markup in `text` as the text it is."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def without_shortcuts(text: str) -> str:
    """For menus, buttons and tabs, where `&` would mark a shortcut."""
    return " ".join(text.replace("&", "&&").split())


def quantity(source: Column | Input, value: float) -> str:
    """For reading: a number, a date or a time, whichever the column holds."""
    if source.is_time:
        return time_text(round(value, 1))
    return date_text(value) if source.kind == "date" else number(value)


def number(value: float, digits: int = 4) -> str:
    """For reading: a few digits, and a real minus sign."""
    plain = f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"
    return plain.replace("-", "−")


def editable(value: float) -> str:
    """For a field, with the locale's decimal mark."""
    return f"{value:.10g}".replace(".", QLocale().decimalPoint())


def typed(text: str) -> str:
    """What was typed in a number field, as Python reads numbers. A point always works."""
    return text.strip().replace(QLocale().decimalPoint(), ".").replace("−", "-")


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(1, seconds * 1000):.0f} ms"
    if seconds < 90:
        return f"{seconds:.2g} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def count(amount: int, one: str, many: str) -> str:
    return f"{amount:,} {one if amount == 1 else many}"


def shortened(text: str, most: int) -> str:
    """On one line, and cut in the middle, since names often differ only at one end."""
    text, head = " ".join(text.split()), (most - 1) // 2
    return text if len(text) <= most else f"{text[:head]}…{text[head + 1 - most :]}"


def fitted_name(name: str, metrics: QFontMetrics, width: int) -> str:
    """A name such as `rate 0.05 · seed 1`, in a width. A cut number would be another number.

    So the words before the values are shortened and left out first, and only then whole parts.
    """
    name = " ".join(name.split())
    if not re.search(r"\d", name):
        return metrics.elidedText(name, Qt.TextElideMode.ElideRight, width)
    brief = re.sub(r"\b([^\W\d]{3})[^\W\d]{2,}(?= \d)", r"\1.", name)
    parts = brief.split(" · ")
    fewer = (" · ".join(parts[:count]) + " …" for count in range(len(parts) - 1, 0, -1))
    initials = ", ".join(re.sub(r"^([^\W\d])[^\d,]* (?=\d)", r"\1 ", part) for part in parts)
    values = ", ".join(re.sub(r"^[^\d,]* (?=\d)", "", part) for part in parts)
    for text in (name, brief, ", ".join(parts), initials, values, *fewer):
        if metrics.horizontalAdvance(text) <= width:
            return text
    cut = metrics.elidedText(name, Qt.TextElideMode.ElideRight, width)
    return re.sub(r"[\d.,e−-]*\d[\d.,e−-]*…$", "…", cut)
