"""What a diagram is asked to show."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from PySide6.QtGui import QImage

from mlpgui.data.table import Floats
from mlpgui.evaluation.explain.pixels import PixelRow
from mlpgui.network.edits import Connection, Part, Unit


@dataclass(frozen=True, eq=False)
class Overlay:
    """Numbers to show in place of the biases and the weights.

    `values` fills the units of the layers that it names, and `caption` says what they are.
    `notes` stand under units and on connections. With a `focus`, all else is faded.
    With `tiny_values`, one that would round to 0 is written as a power of ten.
    """

    values: Mapping[int, Floats] = field(default_factory=dict)
    caption: str = ""
    notes: Mapping[Part, str] = field(default_factory=dict)
    focus: frozenset[Part] | None = None
    tiny_values: bool = False


UnitMaps = Mapping[int, Mapping[int, QImage]]
"""For some layers, a picture to draw inside each unit."""


@dataclass(frozen=True, eq=False)
class SampleRows:
    """The encoded rows that the units' influence is measured on. `live` weights are on the move.

    With `pixels`, the inputs are drawn as that picture.
    """

    features: Floats | None = None
    live: bool = False
    pixels: PixelRow | None = None


@dataclass(frozen=True)
class Marks:
    selected: frozenset[Part] = frozenset()
    hovered: Part | None = None

    @property
    def units(self) -> list[Unit]:
        return [part for part in (*self.selected, self.hovered) if isinstance(part, Unit)]

    @property
    def connections(self) -> list[Connection]:
        return [part for part in (*self.selected, self.hovered) if isinstance(part, Connection)]
