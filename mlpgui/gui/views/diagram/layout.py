"""Where a network's parts lie on screen, at which level of detail, and what is under the pointer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainterPath

from mlpgui.data.table import Floats, Integers
from mlpgui.network.edits import Connection, Part, Unit, exists
from mlpgui.network.network import Link, Network

WEIGHTED_EDGES, HAIRLINE_EDGES = 300, 2000
"""Up to so many connections are drawn with widths, or as hairlines. Beyond, as heat maps."""
WIDEST_GAP, LARGEST_PITCH = 300.0, 88.0
SMALLEST_CIRCLE = 2.2
REACH = 5.0
TIDY_EDGES = 120
"""Among more connections than these, an excerpt stresses the strongest paths."""


@dataclass(frozen=True)
class Camera:
    """Zooming spreads the units out and leaves the text its size, so more names find room."""

    zoom: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @property
    def zoom_across(self) -> float:
        return float(self.zoom**0.35)


@dataclass(frozen=True, eq=False)
class Edges:
    """A link's drawn connections: their units, and their ends as rows of x1, y1, x2, y2."""

    link: Link
    targets: Integers
    sources: Integers
    ends: Floats

    @cached_property
    def lines(self) -> list[QLineF]:
        return [QLineF(*row) for row in self.ends.tolist()]

    def connection(self, at: int) -> Connection:
        source, target = int(self.sources[at]), int(self.targets[at])
        return Connection(Unit(self.link.source, source), Unit(self.link.target, target))


class Layout:
    """`frame` is the room for the units' centres when the whole network is in view.

    An `excerpt` has each layer's units from the top down, and the rest share one place below them.
    Without one, every unit is drawn. A hidden unit's name takes `name_size`.
    """

    def __init__(
        self,
        network: Network,
        frame: QRectF,
        camera: Camera,
        largest_radius: float,
        excerpt: Sequence[Integers] | None,
        name_size: QSizeF,
    ) -> None:
        self.network, self.frame = network, frame
        self.units = excerpt or [np.arange(size) for size in network.sizes]
        self.left_out = [n - len(u) for n, u in zip(network.sizes, self.units, strict=True)]
        self._slots = []
        for size, units in zip(network.sizes, self.units, strict=True):
            self._slots.append(slots := np.full(size, len(units)))
            slots[units] = np.arange(len(units))
        counts = [int(slots.max()) + 1 for slots in self._slots]
        count = len(counts)
        self.gap = min(WIDEST_GAP, frame.width() / (count - 1)) * camera.zoom_across
        middle = frame.center() + QPointF(camera.x, camera.y)
        self.xs = [middle.x() + (at - (count - 1) / 2) * self.gap for at in range(count)]
        self.pitches = [min(LARGEST_PITCH, frame.height() / n) * camera.zoom for n in counts]
        self.heights = [n * pitch for n, pitch in zip(counts, self.pitches, strict=True)]
        self.tops = [middle.y() - height / 2 for height in self.heights]
        self.radii = [min(largest_radius, 0.44 * pitch, 0.3 * self.gap) for pitch in self.pitches]
        neighbours = [link for link in network.links if link.target == link.source + 1]
        self.heat_maps = [] if excerpt else _heat_maps(network, neighbours)
        self.name_places = [self._name_place(layer, name_size) for layer in range(count)]
        self.exits = [
            x + radius + name_size.width() if place == "beside" else x
            for x, radius, place in zip(self.xs, self.radii, self.name_places, strict=True)
        ]
        """Where each layer's connections begin: after the units' names, if those are in the way."""
        self.straight = [self._edges(link) for link in neighbours if link not in self.heat_maps]
        self.curved = [self._edges(link) for link in network.links if link.target > link.source + 1]
        edge_count = sum(len(edges.ends) for edges in self.straight)
        self.weighted = edge_count <= WEIGHTED_EDGES
        self.paths_only = bool(excerpt) and (any(self.left_out) or edge_count > TIDY_EDGES)

    def y(self, layer: int, number: int) -> float:
        return self.slot_y(layer, int(self._slots[layer][number]))

    def ys(self, layer: int, numbers: Integers) -> Floats:
        return np.asarray(self.slot_y(layer, 0) + self._slots[layer][numbers] * self.pitches[layer])

    def slot_y(self, layer: int, slot: float) -> float:
        return self.tops[layer] + (slot + 0.5) * self.pitches[layer]

    def shows(self, unit: Unit) -> bool:
        return bool(self._slots[unit.layer][unit.number] < len(self.units[unit.layer]))

    def centre(self, unit: Unit) -> QPointF:
        return QPointF(self.xs[unit.layer], self.y(*unit))

    def visible(self, layer: int, area: QRectF) -> range:
        """Places in the layer's `units`."""
        first, last = (
            (edge - self.tops[layer]) / self.pitches[layer] for edge in (area.top(), area.bottom())
        )
        return range(max(0, int(first)), min(len(self.units[layer]), int(last) + 1))

    def visible_units(self, layer: int, area: QRectF) -> list[Unit]:
        slots = self.visible(layer, area)
        return [Unit(layer, number) for number in self.units[layer][slots].tolist()]

    def rest_box(self, layer: int) -> QRectF:
        """Where the units that are left out are counted."""
        box = QRectF(0, 0, min(self.gap, 120), min(self.pitches[layer], 24))
        box.moveCenter(QPointF(self.xs[layer], self.slot_y(layer, len(self.units[layer]))))
        return box

    def is_on_rest(self, point: QPointF) -> bool:
        layers = (
            layer for layer, count in enumerate(self.left_out) if count and len(self.units[layer])
        )
        return any(self.rest_box(layer).contains(point) for layer in layers)

    def heat_map_box(self, link: Link) -> QRectF:
        """Its rows are level with the source units, and it has a column for each target unit."""
        left = self.xs[link.source] + max(self.radii[link.source], 4) + 5
        right = self.xs[link.target] - max(self.radii[link.target], 4) - min(26, self.gap / 6)
        height = self.heights[link.source]
        return QRectF(left, self.tops[link.source], max(1.0, right - left), height)

    def path(self, connection: Connection) -> QPainterPath:
        """A link that skips layers bows outwards, to pass clear of the units between."""
        start, end = map(self.centre, connection)
        start.setX(self.exits[connection.source.layer])
        path = QPainterPath(start)
        if connection.target.layer <= connection.source.layer + 1:
            path.lineTo(end)
            return path
        between = range(connection.source.layer + 1, connection.target.layer)
        top = min(self.tops[layer] for layer in between)
        bottom = max(self.tops[layer] + self.heights[layer] for layer in between)
        middle = (start + end) / 2
        above = middle.y() <= (top + bottom) / 2
        crest = min(top, middle.y() - 12) if above else max(bottom, middle.y() + 12)
        bend = (crest - middle.y()) * 4 / 3
        path.cubicTo(
            start + (end - start) * 0.25 + QPointF(0, bend),
            start + (end - start) * 0.75 + QPointF(0, bend),
            end,
        )
        return path

    def unit_at(self, point: QPointF) -> Unit | None:
        for layer, (x, radius) in enumerate(zip(self.xs, self.radii, strict=True)):
            slot = int((point.y() - self.tops[layer]) // self.pitches[layer])
            near = abs(point.x() - x) <= max(radius + 1, REACH)
            if not (near and 0 <= slot < len(self.units[layer])):
                continue
            unit = Unit(layer, int(self.units[layer][slot]))
            if abs(point.y() - self.centre(unit).y()) <= radius + 3:
                return unit
        return None

    def part_at(self, point: QPointF) -> Part | None:
        if unit := self.unit_at(point):
            return unit
        for edges in self.curved:
            for connection in map(edges.connection, range(len(edges.ends))):
                path = self.path(connection)
                samples = np.array([path.pointAtPercent(step / 24).toTuple() for step in range(25)])
                if _distances(np.hstack([samples[:-1], samples[1:]]), point).min() <= REACH / 2:
                    return connection
        for link in self.heat_maps:
            if (box := self.heat_map_box(link)).contains(point):
                targets, sources = self.network.shape(link)
                source = int((point.y() - box.top()) / box.height() * sources)
                target = int((point.x() - box.left()) / box.width() * targets)
                connection = Connection(Unit(link.source, source), Unit(link.target, target))
                return connection if exists(self.network, connection) else None
        nearest, found = REACH, None
        for edges in self.straight:
            distances = _distances(edges.ends, point)
            if len(distances) and distances.min() < nearest:
                nearest, found = distances.min(), edges.connection(int(distances.argmin()))
        return found

    def parts_in(self, box: QRectF) -> list[Part]:
        """The units in a box or, if it has none, the straight connections that cross it."""
        units: list[Part] = [
            unit
            for layer, x in enumerate(self.xs)
            if box.left() <= x <= box.right()
            for unit in self.visible_units(layer, box)
            if box.contains(self.centre(unit))
        ]
        if units:
            return units
        for edges in self.straight:
            x1, y1, x2, y2 = edges.ends.T
            left, right = np.maximum(x1, box.left()), np.minimum(x2, box.right())
            ys = [y1 + (x - x1) / (x2 - x1) * (y2 - y1) for x in (left, right)]
            crossing = (
                (left <= right) & (np.maximum(*ys) >= box.top()) & (np.minimum(*ys) <= box.bottom())
            )
            units += map(edges.connection, np.flatnonzero(crossing).tolist())
        return units

    def _name_place(self, layer: int, size: QSizeF) -> Literal["above", "beside", ""]:
        pitch, radius = self.pitches[layer], self.radii[layer]
        if not 0 < layer < len(self.xs) - 1 or self.gap < size.width():
            return ""
        if pitch >= 2 * radius + size.height() + 2:
            return "above"
        roomy = pitch >= size.height() and self.gap > 2 * radius + 2.5 * size.width()
        return "beside" if roomy and not self.heat_maps else ""

    def _edges(self, link: Link) -> Edges:
        most = HAIRLINE_EDGES if link.target == link.source + 1 else WEIGHTED_EDGES
        targets, sources = self.units[link.target], self.units[link.source]
        present = (
            np.ones((len(targets), len(sources)), bool)
            if link.mask is None
            else link.mask[np.ix_(targets, sources)]
        )
        rows, columns = (places[:most] for places in np.nonzero(present))
        targets, sources = targets[rows], sources[columns]
        ends = np.empty((len(targets), 4))
        ends[:, 0], ends[:, 1] = self.exits[link.source], self.ys(link.source, sources)
        ends[:, 2], ends[:, 3] = self.xs[link.target], self.ys(link.target, targets)
        return Edges(link, targets, sources, ends)


def _heat_maps(network: Network, neighbours: list[Link]) -> list[Link]:
    """The largest links, once there are too many lines; and then all the other large ones too."""
    sizes = {link: int(np.prod(network.shape(link))) for link in neighbours}
    by_size = sorted(neighbours, key=lambda link: sizes[link])
    totals = np.cumsum([sizes[link] for link in by_size])
    if totals[-1] <= HAIRLINE_EDGES:
        return []
    return [
        link
        for link, total in zip(by_size, totals.tolist(), strict=True)
        if total > HAIRLINE_EDGES or sizes[link] > WEIGHTED_EDGES
    ]


def _distances(segments: Floats, point: QPointF) -> Floats:
    starts, along = segments[:, :2], segments[:, 2:] - segments[:, :2]
    offsets = np.array([point.x(), point.y()]) - starts
    shares = np.clip(
        (offsets * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-9), 0, 1
    )
    return np.asarray(np.hypot(*(offsets - shares[:, None] * along).T))
