"""Paints the diagram's words: names, layer titles, numbers on connections, and the legend."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from mlpgui.data.table import Floats
from mlpgui.gui.kit.text import number
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.diagram.layout import Layout
from mlpgui.gui.views.diagram.scene import Overlay
from mlpgui.gui.views.diagram.shades import draw_dot, heat_image
from mlpgui.gui.views.diagram.units import short_number, small_font
from mlpgui.network.edits import Connection, Part, Unit, weight_position
from mlpgui.network.model import Model

NAME_GAP, WORD_GAP, DOT_ROOM = 8, 16, 10
FEW_CONNECTIONS, ROOMY_GAP = 6, 110
Align = Qt.AlignmentFlag


def _fitted(name: str, metrics: QFontMetrics, width: float) -> str:
    """Of `column=label`, the column stays whole while something is left of the label."""
    name, room = " ".join(name[:400].split()), int(width) + 1
    column = name[: name.find("=") + 1]
    if metrics.horizontalAdvance(f"{column}0…0") > room:
        column = ""
    room -= metrics.horizontalAdvance(column)
    return column + metrics.elidedText(name[len(column) :], Qt.TextElideMode.ElideMiddle, room)


def paint_names(
    painter: QPainter,
    layout: Layout,
    area: QRectF,
    model: Model,
    importance: Floats | None,
    *,
    class_dots: bool,
) -> None:
    """As many as fit without touching. Behind an input's name, a bar shows its `importance`."""
    painter.save()
    painter.setPen(QColor(theme.colours.text))
    font, tint = painter.font(), blend(theme.colours.paper, theme.colours.classes[2], 0.3)
    for layer in (0, len(layout.xs) - 1):
        dotted = class_dots and layer > 0
        reach = max(4, layout.radii[layer]) + NAME_GAP + (DOT_ROOM if dotted else 0)
        left, right = (
            (area.left() + 4, layout.xs[0] - reach)
            if layer == 0
            else (layout.xs[layer] + reach, area.right() - 4)
        )
        full = QFontMetrics(font)
        names = list(_names(layout, area, model, layer, full.ascent() - 1))
        widest = max((full.horizontalAdvance(name[:100]) for _, name in names), default=0)
        crowded = layout.pitches[layer] < full.height() or widest > right - left
        painter.setFont(small_font(font) if crowded else font)
        metrics, free_from = painter.fontMetrics(), area.top()
        line, side = metrics.ascent() + 1, Align.AlignRight if layer == 0 else Align.AlignLeft
        for units, name in names:
            y = (layout.y(layer, units[0]) + layout.y(layer, units[-1])) / 2
            if y - line / 2 < free_from - 0.01 or y + line / 2 > area.bottom() or right - left < 10:
                continue
            if layer == 0 and importance is not None:
                length = min(right - left, max(widest, 48)) * max(importance[units])
                height = min(metrics.height() + 2, max(line, layout.pitches[0] - 2))
                painter.fillRect(QRectF(right + 3 - length, y - height / 2, length, height), tint)
            if dotted:
                draw_dot(painter, QPointF(left - DOT_ROOM / 2 - 2, y), units[0])
            box = QRectF(left, y - line, right - left, 2 * line)
            painter.drawText(box, side | Align.AlignVCenter, _fitted(name, metrics, right - left))
            free_from = y + line / 2
    painter.restore()


def _names(
    layout: Layout, area: QRectF, model: Model, layer: int, line: int
) -> Iterator[tuple[range, str]]:
    """Where a label column's units are too close to name, the column is named once for them all."""
    encoder, pitch = model.encoder, layout.pitches[layer]
    grouped = len(encoder.inputs) < layout.network.sizes[0] and not layout.left_out[0]
    if layer == 0 and pitch < line and grouped:
        for source, span in zip(encoder.inputs, encoder.spans, strict=True):
            if source.features:
                yield range(span.start, span.stop), source.name
        for at, unit in enumerate(encoder.derived, encoder.spans[-1].stop):
            yield range(at, at + 1), unit.name
        return
    for slot in layout.visible(layer, area)[:: int(line / pitch) + 1]:
        number = int(layout.units[layer][slot])
        yield range(number, number + 1), model.unit_name(layer, number)


def paint_small_print(
    painter: QPainter, layout: Layout, area: QRectF, model: Model, taken: list[QRectF]
) -> None:
    """The hidden units' names where nothing has `taken` their place, and how many are left out."""
    painter.save()
    painter.setFont(small_font(painter.font()))
    metrics = painter.fontMetrics()
    roomy = metrics.horizontalAdvance(f"and {max(layout.left_out):,} more") + WORD_GAP < layout.gap
    for layer, place in enumerate(layout.name_places):
        painter.setPen(QColor(theme.colours.muted))
        radius = layout.radii[layer]
        for unit in layout.visible_units(layer, area) if place else ():
            name = model.unit_name(*unit)
            above = QPointF(-metrics.horizontalAdvance(name) / 2, -radius - metrics.descent() - 2)
            beside = QPointF(radius + 3, metrics.capHeight() / 2)
            start = layout.centre(unit) + (above if place == "above" else beside)
            if not any(
                box.intersects(QRectF(metrics.tightBoundingRect(name)).translated(start))
                for box in taken
            ):
                painter.drawText(start, name)
        if (count := layout.left_out[layer]) and len(layout.units[layer]):
            box, words = layout.rest_box(layer), f"and {count:,} more" if roomy else f"+{count:,}"
            painter.setPen(QColor(theme.colours.accent))
            painter.drawText(box, Align.AlignCenter | Qt.TextFlag.TextDontClip, words)
    painter.restore()


def layer_title(layout: Layout, layer: int) -> tuple[str, str]:
    size, last = layout.network.sizes[layer], len(layout.xs) - 1
    if layer == 0:
        return ("1 input" if size == 1 else f"{size:,} inputs"), ""
    activation = layout.network.layers[layer].traits.title
    if layer == last:
        return ("1 output" if size == 1 else f"{size:,} outputs"), activation
    return (f"{size:,} hidden" if layout.gap > 90 else f"{size:,}"), activation


def paint_titles(painter: QPainter, layout: Layout, band: QRectF) -> None:
    """The first and the last may reach outwards, over the names."""
    metrics, half, last = painter.fontMetrics(), band.height() / 2, len(layout.xs) - 1
    for layer, x in enumerate(layout.xs):
        for row, words in enumerate(layer_title(layout, layer)):
            width = metrics.horizontalAdvance(words) + 4
            excess = max(0, width - layout.gap)
            if not excess or layer in (0, last):
                painter.setPen(QColor(theme.colours.muted if row else theme.colours.text))
                left = x - width / 2 + (excess if layer else -excess) / 2
                box = QRectF(left, band.top() + row * half, width, half)
                painter.drawText(box, Align.AlignCenter, words)


def paint_notes(painter: QPainter, layout: Layout, model: Model, overlay: Overlay) -> list[QRectF]:
    """The overlay's notes, or else weights and thresholds. None covers another. Gives their boxes."""
    painter.save()
    painter.setFont(small_font(painter.font()))
    metrics, notes = painter.fontMetrics(), overlay.notes
    if not notes and overlay.focus is None:
        notes = _weights(layout, model, metrics) | _thresholds(layout, model)
    taken: list[QRectF] = []
    for noted, text in notes.items():
        box = QRectF(0, 0, metrics.horizontalAdvance(text) + 6, metrics.height())
        for place in _places(layout, noted, box.size()):
            box.moveCenter(place)
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.colours.paper))
                painter.drawRoundedRect(box, 3, 3)
                painter.setPen(QColor(theme.colours.text))
                painter.drawText(box, Align.AlignCenter, text)
                break
    painter.restore()
    return taken


def _weights(layout: Layout, model: Model, metrics: QFontMetrics) -> dict[Part, str]:
    """Every weight, if they are few and there is room for them."""
    groups = [*layout.straight, *layout.curved]
    if layout.heat_maps or any(len(edges.ends) > FEW_CONNECTIONS for edges in groups):
        return {}
    notes: dict[Part, str] = {
        part: short_number(model.weights[weight_position(model.network, part)])
        for edges in groups
        for part in map(edges.connection, range(len(edges.ends)))
    }
    widest = max(map(metrics.horizontalAdvance, notes.values()), default=0)
    fits = layout.gap > min(ROOMY_GAP, 2 * (max(layout.radii) + widest))
    return notes if fits else {}


def _thresholds(layout: Layout, model: Model) -> dict[Part, str]:
    """A hard-limit unit fires from the threshold θ, which is its bias with the other sign."""
    network = model.network
    return {
        Unit(layer, at): f"θ = {short_number(-network.biases(model.weights, layer)[at])}"
        for layer, units in enumerate(layout.units)
        if not network.layers[layer].traits.has_slope and len(units) <= FEW_CONNECTIONS
        for at in units.tolist()
    }


def _places(layout: Layout, part: Part, size: QSizeF) -> Iterator[QPointF]:
    """Where a note of this size may lie. On a connection, it keeps clear of both units."""
    height = size.height()
    if not all(map(layout.shows, part if isinstance(part, Connection) else [part])):
        return
    if isinstance(part, Connection):
        source, target = part.source.layer, part.target.layer
        start, end = layout.exits[source], layout.xs[target]
        clear = size.width() / 2 + 2
        first = max(start, layout.xs[source] + layout.radii[source]) + clear
        last = end - layout.radii[target] - clear
        ends = (np.array([first, last]) - start) / (end - start)
        shares = np.clip((0.3, 0.7, 0.45, 0.58), *ends) if first < last else np.array([0.5])
        yield from map(layout.path(part).pointAtPercent, shares.tolist())
    elif layout.pitches[part.layer] >= 2 * layout.radii[part.layer] + height:
        yield layout.centre(part) + QPointF(0, layout.radii[part.layer] + height / 2 + 2)


def paint_legend(
    painter: QPainter, layout: Layout, band: QRectF, scale: float, remarks: list[str]
) -> None:
    """Of the `remarks`, the first is always begun, and the others are written if they fit.

    In a `band` of two lines they have the second.
    """
    painter.save()
    painter.setFont(small_font(painter.font()))
    painter.setPen(QColor(theme.colours.muted))
    metrics, x = painter.fontMetrics(), band.left()
    two_lines = band.height() >= 2 * metrics.height() + 4
    line = band.adjusted(0, 0, 0, -band.height() / 2 if two_lines else 0)

    def write(text: str) -> None:
        nonlocal x
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(band.right() - x))
        painter.drawText(line.translated(x - band.left(), 0), Align.AlignVCenter, text)
        x += metrics.horizontalAdvance(text) + 6

    low, high = ("−", "+") if layout.paths_only else (number(-scale, 2), f"+{number(scale, 2)}")
    write(("Strongest paths" if layout.paths_only else "Weights") + f"  {low}")
    painter.drawImage(
        QRectF(x, line.center().y() - 4, 72, 8), heat_image(np.linspace(-1, 1, 36)[None], 1)
    )
    x += 78
    write(f"{high}   ")
    if two_lines:
        x, line = band.left(), line.translated(0, line.height() - 2)
    write(remarks[0])
    maps = ["Each map has a row for each unit on its left."] if layout.heat_maps else []
    for remark in (*remarks[1:], *maps):
        if x + metrics.horizontalAdvance(remark) <= band.right():
            write(remark)
    painter.restore()


def part_name(model: Model, part: Part) -> str:
    if isinstance(part, Unit):
        return model.unit_name(*part)
    return f"{part_name(model, part.source)} → {part_name(model, part.target)}"
