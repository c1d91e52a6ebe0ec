"""The status bar: how far training has come, the engine, and any other long work."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QProgressBar, QStatusBar

from mlpgui.gui.kit.text import duration
from mlpgui.gui.kit.widgets import Elided, flat_button, holding, label, row
from mlpgui.gui.state.workbench import Workbench

BAR_STEPS = 200
COPIED_MILLISECONDS = 2500


def _bar(name: str) -> QProgressBar:
    bar = QProgressBar(maximum=BAR_STEPS, textVisible=False)
    bar.setAccessibleName(name)
    bar.setFixedWidth(150)
    return bar


class StatusBar(QStatusBar):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.words, self.progress = Elided(), _bar("Training progress")
        # A size that follows the text would lay the whole window out again in every frame.
        self.words.setFixedHeight(self.fontMetrics().height() + 8)
        self.task_title, self.task_progress = Elided(), _bar("Progress")
        self.cancel = flat_button("Cancel", "Stop this work.", self._cancel)
        self.task = holding(row(self.task_title, self.task_progress, self.cancel))
        self.engine = label("", "muted")
        self.addWidget(self.progress)
        self.addWidget(self.words, 1)
        self.copied = label("Copied to the clipboard", "strong")
        self.addPermanentWidget(self.copied)
        self.copied.hide()
        self._copied_timer = QTimer(self, interval=COPIED_MILLISECONDS, singleShot=True)
        self._copied_timer.timeout.connect(self.copied.hide)
        QGuiApplication.clipboard().dataChanged.connect(self._confirm_copy)
        self.addPermanentWidget(self.task)
        self.addPermanentWidget(self.engine)
        self._task_key = ""
        bench.training.state_changed.connect(self._refresh_training)
        bench.tasks.progressed.connect(self._refresh_task)
        self._refresh_training()
        self._refresh_task()

    def _refresh_training(self) -> None:
        training, snapshot = self._bench.training, self._bench.document.snapshot
        execution = training.execution if training.active or training.testing else None
        self.progress.setVisible(execution is not None)
        self.engine.setText(snapshot.engine.in_window if snapshot else "")
        if execution and (snapshot is None or execution.state == "preparing"):
            self.progress.setValue(round(execution.share * BAR_STEPS))
            compiling = (
                "Compiling the engine for this computer. It takes a second, the first time only…"
            )
            piloting = "Trying the inputs in short pilot runs…"
            preparing = (
                piloting if snapshot is None and execution.design.has_pilot else "Preparing…"
            )
            self.words.setText(compiling if self._bench.warm_up.compiling else preparing)
        elif execution and snapshot and training.testing:
            self.progress.setValue(round(execution.share * BAR_STEPS))
            self.words.setText(f"{snapshot.explanation} Testing…")
        elif execution and snapshot:
            state, left = snapshot.state, training.seconds_left()
            self.progress.setValue(
                round((state.epoch + snapshot.within_epoch) / state.last_epoch * BAR_STEPS)
            )
            words = (
                "Paused at epoch {:,} of {:,}" if execution.runner.paused else "Epoch {:,} of {:,}"
            )
            ending = "" if left is None else f", {duration(max(1, round(left)))} left"
            words = words.format(state.epoch, state.last_epoch) + ending
            self.words.setText(f"{words}. {snapshot.damping}" if snapshot.damping else words)
        elif snapshot:
            took = duration(snapshot.seconds)
            self.words.setText(f"{snapshot.explanation} Training took {took}.")
        else:
            design = self._bench.document.design
            ready = design.problem is not None and design.obstacle is None
            self.words.setText("Ready. Press Start, or F5." if ready else "")

    def _refresh_task(self) -> None:
        titled = [task for task in self._bench.tasks.active if task.title]
        self.task.setVisible(bool(titled))
        if titled:
            self._task_key = titled[-1].key
            self.task_title.setText(titled[-1].title[:60])
            self.task_progress.setValue(round(titled[-1].share * BAR_STEPS))

    def _confirm_copy(self) -> None:
        if self.isActiveWindow():
            self.copied.show()
            self._copied_timer.start()

    def _cancel(self) -> None:
        self._bench.tasks.cancel(self._task_key)
