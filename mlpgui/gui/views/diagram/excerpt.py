"""Which units of a wide layer are drawn, kept steady while the weights change."""

import time
from collections.abc import Collection, Sequence

import numpy as np

from mlpgui.data.table import Floats, Integers
from mlpgui.evaluation.explain.influence import Influence, influence, leading
from mlpgui.network.edits import Unit
from mlpgui.network.model import Model

DOZEN, FEWEST = 12, 4
WHOLE_HIDDEN, WHOLE_END = 16, 20
"""The most units of a layer that is drawn whole. The inputs and outputs have names to show."""
MEASURE_SECONDS = 0.7
LIVE_MARGIN = 2.0
"""While the weights move, a unit gives up its place only to one that is so many times stronger."""


class Excerpt:
    def __init__(self) -> None:
        self.influence = Influence([], [], [])
        self._measured: tuple[Model, Floats | None, float] | None = None
        self._live = False
        self._units: dict[int, Integers] = {}

    def measure(self, model: Model, features: Floats | None, *, live: bool) -> None:
        """`live` weights are about to change again, so they are measured only now and then."""
        now, self._live = time.monotonic(), live
        if self._measured:
            earlier, rows, then = self._measured
            if earlier.network.sizes != model.network.sizes:
                self._units = {}
            elif rows is features and earlier.network == model.network:
                recent = live and now - then < MEASURE_SECONDS
                if recent or earlier.weights is model.weights:
                    return
        self._measured = model, features, now
        self.influence = influence(model.network, model.weights, features)

    def units(self, sizes: Sequence[int], room: int, pinned: Collection[Unit]) -> list[Integers]:
        """Each layer's units from the top down, where there is `room` for so many lines of text."""
        chosen: list[Integers] = []
        for layer, size in enumerate(sizes):
            most = WHOLE_HIDDEN if 0 < layer < len(sizes) - 1 else WHOLE_END
            count = max(FEWEST, min(DOZEN, room * 4 // 5 - 1))
            if size <= max(count + 1, min(most, room)):
                chosen.append(np.arange(size))
                continue
            self._units[layer] = leading(
                self.influence.of_units(layer),
                count,
                self._units.get(layer) if self._live else None,
                LIVE_MARGIN,
                [unit.number for unit in pinned if unit.layer == layer],
            )
            chosen.append(self._units[layer])
        return chosen
