"""The Loss tab: this run's curves beside those of ticked runs, and rewinding."""

from PySide6.QtCore import QSettings
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox

from mlpgui.experiment.naming import short_names
from mlpgui.experiment.run import Run
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Elided,
    button,
    column,
    describe,
    holding,
    placeholder,
    row,
)
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.state.document import Document
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.plots.colours import overlay_colours
from mlpgui.gui.views.plots.epochs import Curve, EpochPlot, loss_curves, loss_marks, loss_title


def ticked_runs(document: Document) -> dict[Run, QColor]:
    """Those to draw beside the run on screen, in the same colours wherever they are drawn."""
    runs = [r for r in document.runs if r.overlaid and not document.is_shown(r) and r.snapshot]
    colours = overlay_colours(document.runs)
    return {run: colours[run.id] for run in runs}


class LossPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.plot = EpochPlot("Loss")
        self.plot.scrubbed.connect(self._scrub)
        self.log = QCheckBox("Log scale")
        describe(self.log, "Log scale", "Spread out small losses, so that late progress shows.")
        self.log.setChecked(QSettings().value("log_loss", False, bool) is True)
        self.log.toggled.connect(self._set_log)
        self.caption = Elided("muted")
        self.rewinding = holding(
            row(
                button("Keep", "Make this epoch's weights the network's own.", self._keep),
                button("Branch", "Start a new run from this epoch's weights.", self._branch),
                button(
                    "To the end",
                    "Show the latest weights again.",
                    lambda: self.document.rewind(None),
                ),
            )
        )
        bar = row(self.caption, STRETCH, self.rewinding, self.log)
        bar.setContentsMargins(10, 4, 10, 0)
        bar.addStrut(self.rewinding.sizeHint().height())
        self._pages = self.stack(
            placeholder("Press Start, and the loss of each epoch will be drawn here."),
            holding(column(bar, self.plot, spacing=0)),
        )
        self.follow(
            self._refresh, self.document.weights_changed, self.document.runs_changed, theme.changed
        )

    def _refresh(self) -> None:
        document = self.document
        run, snapshot = document.run, document.snapshot
        others = ticked_runs(document)
        self._pages.setCurrentIndex(int(run is not None or bool(others)))
        names = short_names([*others, *filter(None, [run])]) if others else {}
        title = names.get(run.id, "training") if run else ""
        curves = loss_curves(snapshot, self.bench.training.fold_curve, title) if snapshot else []
        kinds = {loss_title(r.snapshot) for r in (run, *others) if r and r.snapshot}
        mixed = len(kinds) > 1
        self.plot.picture_title = kinds.pop() if len(kinds) == 1 else "loss"
        for other, colour in others.items():
            assert other.snapshot is not None
            losses = other.snapshot.losses
            curves.append(Curve(names[other.id], losses.epochs, losses.values[:, 0], colour))
        last = max([1, *(int(curve.epochs[-1]) for curve in curves if len(curve.epochs))])
        marks, caption = {}, "Training loss by epoch"
        if snapshot:
            marks = loss_marks(snapshot)
            folds = document.evaluation.curve if document.evaluation else None
            if (
                folds
                and not snapshot.settings.validation
                and folds.epochs[-1] < snapshot.state.epoch
            ):
                marks[int(folds.epochs[-1])] = "a fold stopped here"
            if snapshot.state.ending is None:
                last = max(last, _horizon(snapshot.state.epoch, snapshot.state.last_epoch))
            caption = f"{loss_title(snapshot)} by epoch. Drag along the plot to rewind."
        if mixed:
            caption = "These runs use different losses, so compare shapes and not heights."
        if document.rewound is not None:
            caption = f"At epoch {document.rewound:,}"
        self.caption.setText(caption)
        self.rewinding.setVisible(document.rewound is not None)
        self.plot.log = self.log.isChecked()
        self.plot.show_curves(curves, last, marks, document.rewound)

    def _set_log(self, on: bool) -> None:
        QSettings().setValue("log_loss", on)
        self._refresh()

    def _scrub(self, epoch: float) -> None:
        self.document.rewind(round(epoch))

    def _keep(self) -> None:
        self.document.edit("Keep weights", start_model=self.document.model)

    def _branch(self) -> None:
        self._keep()
        with self.bench.explaining():
            self.bench.training.start_new()


def _horizon(epoch: int, last_epoch: int) -> int:
    """The planned end, unless the run may well stop long before it."""
    return (
        last_epoch if last_epoch <= 1000 else min(last_epoch, 50 * 2 ** (epoch // 50).bit_length())
    )
