"""A search's candidates, as a plot of error against size."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QColor, QMouseEvent

from mlpgui.evaluation.search import Candidate
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.plots.plot import Plot, pen


def ink(candidate: Candidate) -> QColor:
    colours = theme.colours
    if candidate.best or candidate.smallest:
        return QColor(colours.positive if candidate.best else colours.negative)
    return QColor(colours.muted)


class SizePlot(Plot):
    picked = Signal(object)
    """With the candidate whose dot was clicked."""

    def __init__(self) -> None:
        super().__init__("Error against size", "Weights", "Search error")
        self._candidates: Sequence[Candidate] = ()
        self._selected: Candidate | None = None

    def show_candidates(self, candidates: Sequence[Candidate], selected: Candidate | None) -> None:
        self._candidates = [candidate for candidate in candidates if candidate.error is not None]
        self._selected = selected
        self.restyle()

    def position(self, candidate: Candidate) -> QPointF:
        """Where its dot is, in the widget."""
        return self.widget_point(QPointF(*_place(candidate)))

    def restyle(self) -> None:
        self.clear()
        colours = theme.colours
        faint = blend(colours.paper, colours.muted, 0.3).name()
        inks = {
            "best": colours.positive,
            "smallest as good": colours.negative,
            "others": colours.muted,
            "out early (rough)": faint,
        }
        self.set_legend([(name, pen(colour, 8)) for name, colour in inks.items()])
        if not self._candidates:
            return
        spots = [
            {
                "pos": _place(candidate),
                "size": 12 if candidate.best or candidate.smallest else 8,
                "brush": faint if candidate.is_out else ink(candidate),
                "pen": pen(colours.text, 2) if candidate is self._selected else pen(colours.paper),
            }
            for candidate in reversed(self._candidates)
        ]
        self.addItem(pg.ScatterPlotItem(spots))
        sizes, errors = zip(*map(_place, self._candidates), strict=True)
        low, high = math.floor(min(sizes)), math.ceil(max(sizes) + 1e-9)
        ticks = [(power, f"{10**power:,}") for power in range(low, high + 1)]
        self.getAxis("bottom").setTicks([ticks])
        spread = max(0.01, max(errors) - min(errors))
        self.setRange(
            xRange=(low - 0.1, high + 0.06 * (high - low + 1)),
            yRange=(min(errors) - 0.1 * spread, min(errors) + 1.15 * spread),
            padding=0,
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (at := self.nearest([*map(_place, self._candidates)], event.position())) is not None:
            self.picked.emit(self._candidates[at])

    def numbers(self) -> Figures:
        yield "Hidden", "Other changes", "Weights", "Search error"
        for each in self._candidates:
            yield each.layers, each.change, each.network.weight_count, each.error or 0.0


def _place(candidate: Candidate) -> tuple[float, float]:
    """Errors far past a blind guess's would squash the rest."""
    return math.log10(candidate.network.weight_count), min(candidate.error or 0.0, 1.5)
