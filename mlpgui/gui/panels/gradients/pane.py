"""The Gradients tab: the size of each layer's gradient over the run, on a log scale."""

import numpy as np

from mlpgui.data.table import Floats
from mlpgui.errors import Progress
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import Elided, column, holding, placeholder
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.plots.epochs import Curve, EpochPlot
from mlpgui.training.gradient_sizes import gradient_sizes

MOST_CURVES = 12


class GradientsPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.plot = EpochPlot("Gradients")
        self.plot.log, self.plot.picture_title = True, "RMS gradient"
        self.plot.scrubbed.connect(lambda epoch: self.document.rewind(round(epoch)))
        caption = Elided("muted")
        caption.setText(
            "Each layer's typical (RMS) gradient. A layer far below the others hardly learns."
        )
        caption.setContentsMargins(10, 6, 10, 0)
        self._pages = self.stack(
            placeholder("Press Start, and the size of each layer's gradient will be drawn here."),
            holding(column(caption, self.plot, spacing=0)),
        )
        self._run_id: int | None = None
        self.sizes: dict[int, Floats] = {}
        self.follow(self._refresh, self.document.weights_changed, theme.changed)

    def _refresh(self) -> None:
        run, snapshot = self.document.run, self.document.snapshot
        self._pages.setCurrentIndex(int(snapshot is not None))
        if (run_id := run.id if run else None) != self._run_id:
            self._run_id, self.sizes = run_id, {}
            self.bench.tasks.drop("gradients")
        if run is None or snapshot is None or run.design.data is None:
            return
        frames, data = snapshot.frames, run.design.data
        epochs = [epoch for epoch in frames.epochs.tolist() if epoch in self.sizes]
        sizes = np.array([self.sizes[epoch] for epoch in epochs]).reshape(
            len(epochs), len(snapshot.model.network.layers) - 1
        )
        last = sizes.shape[1] - 1
        layers = sorted({*range(0, last, 1 + last // MOST_CURVES), last})
        names = ["output layer" if at == last else f"hidden layer {at + 1}" for at in layers]
        curves = [
            Curve(name, np.array(epochs), sizes[:, at], theme.colours.of_class(at))
            for at, name in zip(layers, names, strict=True)
        ]
        self.plot.show_curves(curves, snapshot.state.epoch, cursor=self.document.rewound)
        wanted = [at for at, epoch in enumerate(frames.epochs.tolist()) if epoch not in self.sizes]
        if not wanted or self.bench.tasks.running("gradients"):
            return

        def work(progress: Progress) -> Floats:
            self.bench.warm_up.wait(snapshot.settings.precision, progress)
            return gradient_sizes(
                run.recipe.problem, data.sample, snapshot, frames.values[wanted], progress
            )

        def done(found: Floats) -> None:
            kept = {epoch: self.sizes[epoch] for epoch in epochs}
            self.sizes = kept | dict(zip(frames.epochs[wanted].tolist(), found, strict=True))
            self.notice(self._refresh)

        self.bench.tasks.start("gradients", "", work, done)
