"""The tested rows that the network got wrong, as pictures."""

import numpy as np

from mlpgui.data.table import Integers, Table
from mlpgui.evaluation.explain.pixels import PixelGrid
from mlpgui.evaluation.predictions import Predictions
from mlpgui.gui.kit.clipboard import Figures
from mlpgui.gui.kit.text import count
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import Elided, column, on_paper, scrolling
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.shades import ink_image
from mlpgui.gui.views.gallery import Gallery, Tile

MOST_MISTAKES = 120


class MistakesPage(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.gallery, self.caption = Gallery("Mistakes", lambda: self._figures), Elided("muted")
        self.gallery.picked.connect(self._pick)
        self.setLayout(column(on_paper(scrolling(self.gallery)), self.caption, spacing=2))
        self._tested: tuple[Predictions, Table, PixelGrid] | None = None
        self.rows: Integers = np.empty(0, int)
        self._figures: Figures = ()
        self.follow(self._refresh, theme.changed)

    def show_mistakes(self, predictions: Predictions, table: Table | None) -> bool:
        """False where the rows are not pictures of classes."""
        data = self.document.design.data
        grid = data.pixels if data and predictions.classes else None
        self._tested = (predictions, table, grid) if table and grid else None
        self.notice(self._refresh)
        return self._tested is not None

    def _refresh(self) -> None:
        if self._tested is None:
            return
        predictions, table, grid = self._tested
        said, names = predictions.predicted, predictions.classes
        wrong = np.flatnonzero(said != predictions.truth)
        surest = wrong[np.argsort(-predictions.answers[wrong, said[wrong]])[:MOST_MISTAKES]]
        self.rows = predictions.rows[surest]
        lines = [
            (table.row_number(row), names[predictions.truth[at]], names[said[at]])
            for row, at in zip(self.rows.tolist(), surest, strict=True)
        ]
        self._figures = [("Row", "True class", "Predicted class"), *lines]
        pictures = grid.pictures(grid.columns(table), self.rows)
        self.gallery.show_tiles(
            [
                Tile(ink_image(picture), f"{truth} → {answer}")
                for (_, truth, answer), picture in zip(lines, pictures, strict=True)
            ]
        )
        mistakes = count(len(wrong), "mistake", "mistakes")
        if len(wrong):
            self.caption.setText(
                f"{mistakes}, the surest first: what it is → what the network said. Click one to see it.",
                f"{mistakes}: what it is → what the network said.",
            )
        else:
            self.caption.setText("No tested row was wrong.")

    def _pick(self, at: int) -> None:
        data = self.document.design.data
        if self._tested and data and self._tested[1] is data.table:
            self.document.select_row(int(self.rows[at]))
            self.bench.show_tab("network", "results")
        elif self._tested:
            self.bench.list_rows(
                self._tested[1], self.rows[at : at + 1], self.gallery.tiles[at].caption
            )
