"""Made-up tables with one or two inputs, on which a network's boundary is easy to see."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from mlpgui.data.table import Column, Floats, Integers, Table

MOST_ROWS = 100_000
Points = tuple[Floats, Floats, Integers]
Random: TypeAlias = "np.random.Generator"


def _circles(random: Random, rows: int) -> Points:
    labels = np.arange(rows) % 2
    angle, radius = random.uniform(0, 2 * np.pi, rows), 0.4 * np.sqrt(random.uniform(0, 1, rows))
    radius = np.where(labels, 0.7 + radius * 0.6, radius)
    return radius * np.cos(angle), radius * np.sin(angle), labels


def _moons(random: Random, rows: int) -> Points:
    labels, angle = np.arange(rows) % 2, random.uniform(0, np.pi, rows)
    side = 1 - 2 * labels
    return side * (np.cos(angle) - 0.5) / 1.5, side * (np.sin(angle) - 0.25), labels


def _spirals(random: Random, rows: int) -> Points:
    labels, along = np.arange(rows) % 2, np.sqrt(random.uniform(0.01, 1, rows))
    angle = 3 * np.pi * along + np.pi * labels
    return along * np.cos(angle), along * np.sin(angle), labels


def _blobs(random: Random, rows: int) -> Points:
    labels = np.arange(rows) % 3
    angle, scatter = np.pi / 2 + 2 * np.pi * labels / 3, random.normal(0, 0.15, (2, rows))
    return 0.55 * np.cos(angle) + scatter[0], 0.55 * np.sin(angle) + scatter[1], labels


def _xor(random: Random, rows: int) -> Points:
    x, y = random.uniform(0.06, 1, (2, rows)) * random.choice([-1, 1], (2, rows))
    return x, y, (x * y < 0).astype(int)


CLASS_SHAPES: dict[str, Callable[[Random, int], Points]] = {
    "circles": _circles,
    "moons": _moons,
    "spirals": _spirals,
    "blobs": _blobs,
    "xor": _xor,
}
SHAPE_TITLES = {
    "circles": "Circles",
    "moons": "Moons",
    "spirals": "Spirals",
    "blobs": "Blobs",
    "xor": "XOR",
    "sine": "Noisy sine",
}


@dataclass(frozen=True)
class Generator:
    """`noise` is the standard deviation added to coordinates that span about −1 to 1."""

    shape: str
    rows: int = 300
    noise: float = 0.03
    seed: int = 0

    def table(self) -> Table:
        random = np.random.default_rng(self.seed)
        if self.shape == "sine":
            along = np.sort(random.uniform(-1, 1, self.rows))
            wave = np.sin(2 * np.pi * along) + random.normal(0, self.noise, self.rows)
            return Table(SHAPE_TITLES["sine"], (_numbers("x", along), _numbers("y", wave)))
        x, y, labels = CLASS_SHAPES[self.shape](random, self.rows)
        jitter = random.normal(0, self.noise, (2, self.rows))
        classes = Column(
            "class", "nominal", labels.astype(np.int32), tuple("ABC"[: labels.max() + 1])
        )
        return Table(
            SHAPE_TITLES[self.shape],
            (_numbers("x1", x + jitter[0]), _numbers("x2", y + jitter[1]), classes),
        )


def with_row(table: Table, cells: dict[str, float]) -> Table:
    """The table with one more row. A label is given by its position, and other cells are gaps."""
    columns = tuple(
        replace(
            c,
            values=np.append(c.values, cells.get(c.name, -1 if c.has_labels else np.nan)).astype(
                c.values.dtype
            ),
        )
        for c in table.columns
    )
    weights = None if table.weights is None else np.append(table.weights, 1.0)
    return replace(table, columns=columns, weights=weights)


def _numbers(name: str, values: Floats) -> Column:
    return Column(name, "numeric", np.round(values, 4))
