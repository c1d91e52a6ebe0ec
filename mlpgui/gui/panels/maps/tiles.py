"""The first layer's weights as pictures, for a table of pixels."""

import numpy as np

from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import on_paper, scrolling
from mlpgui.gui.panels.maps.page import MapPage
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.pixels import pixel_weights, weight_tiles
from mlpgui.gui.views.gallery import Gallery, Tile
from mlpgui.network.edits import Unit

MOST_TILES, MOST_PIXELS = 100, 80_000


class TilesPage(MapPage):
    def __init__(self, bench: Workbench) -> None:
        self.gallery = Gallery("Weights as tiles", self._numbers)
        super().__init__(bench, on_paper(scrolling(self.gallery)))
        self.gallery.picked.connect(lambda at: self.document.select([Unit(1, at)]))
        self.follow(
            self._refresh, self.document.weights_changed, self.document.selected, theme.changed
        )

    def _numbers(self) -> Figures:
        """Each tile's name, and under it its weights, laid out as the pixels are."""
        model, tiles = self.document.model, self.gallery.tiles
        if model and (row := self.bench.sample.pixel_row(model)):
            weights = pixel_weights(model, row.units, np.arange(len(tiles)))
            for tile, lines in zip(tiles, weights.tolist(), strict=True):
                yield from ([tile.caption], *lines)

    def _refresh(self) -> None:
        model = self.document.model
        row = self.bench.sample.pixel_row(model) if model else None
        if model is None or row is None:
            return
        size = model.network.sizes[1]
        count = min(size, MOST_TILES, max(4, MOST_PIXELS // row.units.size))
        images = weight_tiles(model, row.units, np.arange(count))
        chosen = (at for at in images if Unit(1, at) in self.document.selection)
        tiles = [Tile(image, model.unit_name(1, at)) for at, image in images.items()]
        self.gallery.show_tiles(tiles, next(chosen, None))
        some = f" The first {count} of {size:,}." if count < size else ""
        self.caption.setText(f"Ink on blue excites a unit, and on orange holds it back.{some}")
