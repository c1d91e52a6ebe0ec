"""Paints connections: by width and colour, as hairlines, as the strongest paths or as heat maps."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from mlpgui.data.table import Floats, Integers
from mlpgui.evaluation.explain.influence import Influence
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.diagram.layout import Edges, Layout
from mlpgui.gui.views.diagram.scene import Marks, Overlay
from mlpgui.gui.views.diagram.shades import STEPS, heat_image, levels, shade
from mlpgui.network.edits import Connection, weight_position
from mlpgui.network.network import Link

LINE_FLOOR = 0.35
FADED = 0.35
SCALE_SAMPLE = 5000
PATH_LEVELS, STRESSED_EDGES, MOST_FAINT_EDGES = 8, 48, 600


def weight_scale(weights: Floats) -> float:
    """The size that gets the full colour. A few outliers would bleach all the others."""
    sizes = np.nan_to_num(np.abs(weights[:: 1 + len(weights) // SCALE_SAMPLE]), posinf=1e300)
    sizes.sort()
    if len(weights) < 400:
        return max(0.5, min(float(sizes[-1]), 1.5 * float(sizes[int(0.9 * len(sizes))])))
    return max(1e-6, float(sizes[int(0.985 * len(sizes))]))


def paint_links(
    painter: QPainter,
    layout: Layout,
    area: QRectF,
    weights: Floats,
    scale: float,
    overlay: Overlay,
    influence: Influence,
) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setOpacity(1 if overlay.focus is None else FADED)
    for link in layout.heat_maps:
        _paint_heat_map(painter, layout, area, link, layout.network.matrix(weights, link), scale)
    for edges in layout.straight:
        if layout.paths_only:
            _paint_paths(painter, layout, edges, weights, influence)
        else:
            _paint_straight(painter, layout, edges, _levels(layout, edges, weights, scale))
    for edges in layout.curved:
        for at, level in enumerate(_levels(layout, edges, weights, scale).tolist()):
            painter.strokePath(layout.path(edges.connection(at)), _pen(level, 4.0))
    painter.setOpacity(1)
    for part in overlay.focus or ():
        if isinstance(part, Connection) and all(map(layout.shows, part)):
            painter.strokePath(
                layout.path(part), _pen(_level(layout, part, weights, scale), 4.0, 1.8, 0.6)
            )


def paint_marked_links(
    painter: QPainter, layout: Layout, weights: Floats, scale: float, marks: Marks
) -> None:
    colours = theme.colours
    for connection in marks.connections:
        if not all(map(layout.shows, connection)):
            continue
        halo = colours.text if connection in marks.selected else colours.muted
        path = layout.path(connection)
        ink = _pen(_level(layout, connection, weights, scale), 4.0, 1.5)
        painter.strokePath(path, QPen(QColor(halo), ink.widthF() + 3))
        painter.strokePath(path, ink)


def _levels(layout: Layout, edges: Edges, weights: Floats, scale: float) -> Integers:
    return levels(layout.network.matrix(weights, edges.link)[edges.targets, edges.sources], scale)


def _level(layout: Layout, connection: Connection, weights: Floats, scale: float) -> int:
    return int(levels(weights[weight_position(layout.network, connection)], scale))


def _pen(level: int, widest: float, thinnest: float = 0.8, floor: float = LINE_FLOOR) -> QPen:
    """Width already tells the size, so the colour comes up quickly and tells the sign."""
    share = abs(level) / STEPS
    colour = shade(round(np.sign(level) * STEPS * share**0.5), floor)
    width = thinnest + (widest - thinnest) * share
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)


def _by_level(edges: Edges, strengths: Integers) -> list[tuple[int, list[QLineF]]]:
    """Weakest first, so that the strong ones lie on top."""
    groups = defaultdict(list)
    for level, line in zip(strengths.tolist(), edges.lines, strict=True):
        groups[level].append(line)
    return sorted(groups.items(), key=lambda group: abs(group[0]))


def _paint_straight(painter: QPainter, layout: Layout, edges: Edges, strengths: Integers) -> None:
    if not layout.weighted:
        strengths = np.rint(strengths / 4).astype(int) * 4
    widest = 5.0 if len(strengths) <= 40 else 3.2
    for level, lines in _by_level(edges, strengths):
        painter.setPen(_pen(level, widest) if layout.weighted else QPen(shade(level, 0.1), 0))
        painter.drawLines(lines)


def _paint_paths(
    painter: QPainter, layout: Layout, edges: Edges, weights: Floats, influence: Influence
) -> None:
    """A connection stands out by how much of what reaches the outputs passes through it."""
    link, count = edges.link, len(edges.ends)
    if not count:
        return
    own = layout.network.matrix(weights, link)[edges.targets, edges.sources]
    with np.errstate(all="ignore"):
        flows = np.abs(own) * influence.spread[link.source][edges.sources]
        flows *= influence.by_sum[link.target][edges.targets]
        if not flows.any():
            flows = np.abs(own)
        # A curve with no threshold, so that no line blinks on and off during training.
        ranked = np.sort(flows)[::-1]
        weak = ranked[STRESSED_EDGES] if count > STRESSED_EDGES else 0.0
        strong = ranked[min(3, count // 10)]
        shares = np.clip((flows - weak) / (strong - weak), 0, 1) * np.sign(own)
    strengths = np.rint(np.nan_to_num(shares) * PATH_LEVELS).astype(int)
    crowded = sum(len(each.ends) for each in layout.straight) > MOST_FAINT_EDGES
    for level, lines in _by_level(edges, strengths):
        if crowded and level == 0:
            continue
        share = abs(level) / PATH_LEVELS
        colour = shade(round(np.sign(level) * STEPS * share**0.7), 0.1)
        painter.setPen(QPen(colour, 2.6 * share if share > 0.4 else 0))
        painter.drawLines(lines)


def _paint_heat_map(
    painter: QPainter, layout: Layout, area: QRectF, link: Link, matrix: Floats, scale: float
) -> None:
    """Only the rows in view are coloured, and at most one weight for each pixel."""
    box, rows = layout.heat_map_box(link), layout.visible(link.source, area)
    if not rows:
        return
    pitch = layout.pitches[link.source]
    shown = QRectF(box.left(), box.top() + rows.start * pitch, box.width(), len(rows) * pitch)
    across = max(1, int(len(matrix) / box.width() + 0.5))
    down = max(1, int(1 / pitch + 0.5))
    painter.drawImage(shown, heat_image(matrix[::across, rows.start : rows.stop : down].T, scale))
    painter.setPen(QPen(QColor(theme.colours.line), 0))
    painter.drawRect(box)
    # A funnel from the map to the layer that it feeds.
    x = layout.xs[link.target] - max(layout.radii[link.target], 4) - 2
    ends = (layout.slot_y(link.target, n - 0.5) for n in (0, len(matrix)))
    funnel = QPolygonF([box.bottomRight(), box.topRight(), *(QPointF(x, y) for y in ends)])
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(blend(theme.colours.paper, theme.colours.line, 0.45))
    painter.drawPolygon(funnel)
    painter.restore()
