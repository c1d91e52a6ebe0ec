"""The window's state and its undo stack. Panels edit it, and redraw when it says so."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from mlpgui.errors import UserError
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Project, Run
from mlpgui.network.edits import NetworkEditor, Part, exists
from mlpgui.network.model import Model
from mlpgui.training.settings import Settings
from mlpgui.training.settings.resolving import design_network, text_for
from mlpgui.training.snapshot import Snapshot

MOST_STEPS, MOST_STEP_BYTES = 200, 1 << 30
REWINDABLE_RUNS = 3


class Step(NamedTuple):
    """What to go back to, and the name of the edit that left it."""

    name: str
    design: Design
    run_id: int | None
    deleted: Run | None = None


class Document(QObject):
    """Only its own methods change it, and only they emit its signals."""

    changed = Signal()
    """The design, or which run is on screen. `weights_changed` and `scored` always follow."""
    weights_changed = Signal()
    """The weights or the losses on screen: up to thirty times a second."""
    scored = Signal()
    runs_changed = Signal()
    selected = Signal()
    """The selected parts of the network, or the selected row."""
    saved_state_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.design = Design()
        self.selection: tuple[Part, ...] = ()
        self.row: int | None = None
        self.rewound: int | None = None
        self.typing_errors: dict[str, str] = {}
        self.path: Path | None = None
        self.test_files: set[Path] = set()
        self.revision = self._saved_revision = self.saves = 0
        self.undo_steps: list[Step] = []
        self.redo_steps: list[Step] = []
        self._runs: dict[int, Run] = {}
        self._shown: int | None = None
        self._start_evaluation: Evaluation | None = None
        self._merge_key: str | None = None
        self._begun: Design | None = self.design
        """The design as it was opened, which can be had again from where it came."""

    @property
    def runs(self) -> list[Run]:
        return list(self._runs.values())

    @property
    def run(self) -> Run | None:
        """The one on screen."""
        return None if self._shown is None else self._runs.get(self._shown)

    def find_run(self, run_id: int) -> Run | None:
        return self._runs.get(run_id)

    def is_shown(self, run: Run) -> bool:
        return run.id == self._shown

    @property
    def snapshot(self) -> Snapshot | None:
        return self.run.snapshot if self.run else None

    @property
    def model(self) -> Model | None:
        """The network on screen: the run's, at the epoch rewound to, or the untrained one."""
        snapshot, data = self.snapshot, self.design.data
        model = snapshot.model if snapshot else self.design.model
        if snapshot and self.rewound is not None:
            frames = snapshot.frames
            model = replace(snapshot.model, weights=frames.values[frames.nearest(self.rewound)])
        return model.trained_on(data.reading) if model and data else model

    @property
    def weights_on_screen(self) -> object:
        """Equal for as long as the network on screen gives the same answers. None if untrained."""
        if self.snapshot is None:
            return self.design.start_model
        # The test brings the intervals.
        return self.snapshot.model, self.rewound, self.evaluation and self.evaluation.predictions

    @property
    def model_to_save(self) -> Model | None:
        """Only a run's last weights have its settings and score to go with them."""
        run = self.run
        ended = run and run.snapshot and run.snapshot.state.ending and self.rewound is None
        return run.model if run and ended else self.model

    @property
    def data_files(self) -> set[Path]:
        """Earlier designs count too, since a table that was edited no longer knows its file."""
        designs = [
            self.design,
            *(s.design for s in self.undo_steps),
            *(r.design for r in self.runs),
        ]
        files = (d.data.reading.file for d in designs if d.data)
        return self.test_files | {file.path for file in files if file}

    @property
    def is_trained(self) -> bool:
        """Whether the weights on screen mean something, by training or by hand."""
        return self.snapshot is not None or self.design.start_model is not None

    @property
    def evaluation(self) -> Evaluation | None:
        return self.run.evaluation if self.run else self._start_evaluation

    @property
    def modified(self) -> bool:
        return self.revision != self._saved_revision

    @property
    def has_work(self) -> bool:
        return bool(self.design.data or self.design.start_model or self._runs)

    def refuse_typing_errors(self) -> None:
        """A run would not have the settings that the fields show."""
        if self.typing_errors:
            raise UserError(next(iter(self.typing_errors.values())))

    def edit(self, name: str, *, merge: str | None = None, **changes: Any) -> None:
        """Change fields of the design as one undoable step, or as part of the last `merge` alike."""
        before = self.design
        design = replace(before, **changes).with_roles_for_preset().suited(before).coherent(before)
        same = design.problem is before.problem and design.network == before.network
        self._step(name, design, self.run if same and "start_model" not in changes else None, merge)

    def set_settings(self, name: str, settings: Settings, merge: str | None = None) -> None:
        """Raises `SettingError`, and changes nothing, if the layers typed cannot be built."""
        if settings == self.design.settings:
            return
        if self.design.problem and settings.hidden != self.design.settings.hidden:
            design_network(self.design.problem, settings)
        self.edit(name, merge=merge, settings=settings)

    def edit_network(
        self, name: str, change: Callable[[NetworkEditor], object], *, keep: bool = False
    ) -> None:
        """A hand edit. Weights stay if they were trained or typed, or if `keep` says so."""
        if (model := self.model) is None:
            return
        editor = NetworkEditor(model.network, model.weights)
        change(editor)
        network, weights = editor.finish()
        settings = self.design.settings
        if network.layers[1:-1] != model.network.layers[1:-1] or not network.is_chain:
            settings = replace(settings, hidden=text_for(network, settings))
        if network.output != model.network.output:
            if self.design.data is None:
                raise UserError("Without its data, a model's output units cannot be changed.")
            settings = replace(settings, output_activation=network.output.activation)
        start_model = (
            replace(model, network=network, weights=weights, provenance=None)
            if keep or self.is_trained
            else None
        )
        if network.sizes != model.network.sizes:
            self.selection = ()
        self.edit(
            name,
            settings=settings,
            wiring=None if network.is_chain else network,
            start_model=start_model,
        )

    def begin(
        self, name: str, design: Design, run: Run | None = None, *, same_project: bool = False
    ) -> None:
        """Put other work on screen. The runs stay, and untrained hand work joins them as a draft."""
        if not self.run and self.design is not self._begun:
            self.keep_as_draft(self.design)
        if run is None and not same_project:
            self.path = None
        self.selection = ()
        self._begun = design.with_roles_for_preset()
        self._step(name, self._begun, run, None, touch=False)

    def keep_as_draft(self, design: Design) -> None:
        """If it has hand work that no run holds: wiring, weights, or a table that is in no file."""
        kept, data = [run.design for run in self.runs], design.data
        typed = (
            data and not data.path and not any(d.data and d.data.whole is data.whole for d in kept)
        )
        wired = (design.wiring or design.start_model) and not any(d is design for d in kept)
        if typed or wired:
            self.add_run(Run("Draft", design, design.settings, renamed=True))

    def restore_run(self, run: Run) -> None:
        if not self.is_shown(run):
            self.begin("Restore run", run.design, run)

    def show_run(self, run: Run) -> None:
        """A new run of the current design. It is a step to undo only if it uses up a start model."""
        self._merge_key = None
        self.add_run(run)
        if self.design.start_model is run.design.start_model:
            self._show(run.design, run)
        else:
            self._step("Start", run.design, run, None)

    def add_run(self, *runs: Run) -> None:
        """They stand in the order of their making.

        Only ticked runs and the latest few keep the weights that rewinding needs.
        """
        self._runs = dict(sorted((self._runs | {run.id: run for run in runs}).items()))
        for old in self.runs[:-REWINDABLE_RUNS]:
            wanted = old.overlaid or self.is_shown(old)
            if old.snapshot and len(old.snapshot.frames) > 1 and not wanted:
                self._runs[old.id] = replace(old, snapshot=old.snapshot.without_frames())
        self._announce_runs()

    def update_run(self, run_id: int, **changes: Any) -> None:
        """Nothing happens if the run has been deleted, or is like that already."""
        run = self._runs.get(run_id)
        news = {name for name, value in changes.items() if run and getattr(run, name) != value}
        if run is None or not news:
            return
        earlier = run
        self._runs[run_id] = run = replace(run, **changes)
        in_training = run.snapshot is not None and run.snapshot.state.ending is None
        if news != {"snapshot"} or not in_training:
            self._announce_runs()
        elif _progress(run) != _progress(earlier):
            self._count_training()
        if self.is_shown(run) and news & {"snapshot", "evaluation"}:
            self.weights_changed.emit()
            if "evaluation" in news or not in_training:
                self.scored.emit()

    def remove_runs(self, runs: Iterable[Run]) -> None:
        """Undo brings back the one that was on screen."""
        gone = {run.id for run in runs}
        for steps in (self.undo_steps, self.redo_steps):
            steps[:] = [Step(s.name, s.design, None) if s.run_id in gone else s for s in steps]
        deleted = self.run if self._shown in gone else None
        self._runs = {key: run for key, run in self._runs.items() if key not in gone}
        if deleted:
            self._step("Delete run", self.design, None, None)
            self.undo_steps[-1] = self.undo_steps[-1]._replace(deleted=deleted)
        self._announce_runs()

    def untick(self, runs: Iterable[Run]) -> None:
        """Curves that would only puzzle beside other work. That is no change worth saving."""
        if ticked := {run.id: replace(run, overlaid=False) for run in runs if run.overlaid}:
            self._runs |= ticked
            self.runs_changed.emit()

    def score_start_model(self, evaluation: Evaluation) -> None:
        self._start_evaluation = evaluation
        self.scored.emit()

    def select(self, parts: Iterable[Part]) -> None:
        self.selection = tuple(dict.fromkeys(parts))
        self.selected.emit()

    def select_row(self, row: int | None) -> None:
        if row != self.row:
            self.row = row
            self.selected.emit()

    def rewind(self, epoch: int | None) -> None:
        snapshot = self.snapshot
        if snapshot is None or epoch is None or epoch >= snapshot.state.epoch:
            self.rewound = None
        else:
            self.rewound = int(snapshot.frames.epochs[snapshot.frames.nearest(epoch)])
        self.weights_changed.emit()

    def undo(self) -> None:
        self._travel(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._travel(self.redo_steps, self.undo_steps)

    def touch(self) -> None:
        self.revision += 1
        self.saved_state_changed.emit()

    def mark_saved(self, path: Path | None, revision: int) -> None:
        self.path, self._saved_revision = path, revision
        self.saves += 1
        self.saved_state_changed.emit()

    def mark_unsaved(self) -> None:
        """For work that belongs to no project file."""
        self.path = None
        self.touch()

    def load(self, project: Project) -> None:
        self._runs, self._shown = {run.id: run for run in project.runs}, None
        self._begun, self.selection, self.rewound = None, (), None
        self.undo_steps.clear()
        self.redo_steps.clear()
        self._show(project.design, project.shown)
        self._announce_runs()

    def _count_training(self) -> None:
        """More training is a change, but one too frequent to announce each time."""
        if self.modified:
            self.revision += 1
        else:
            self.touch()

    def _announce_runs(self) -> None:
        self.touch()
        self.runs_changed.emit()

    def _step(
        self, name: str, design: Design, run: Run | None, merge: str | None, *, touch: bool = True
    ) -> None:
        if merge is None or merge != self._merge_key:
            self.undo_steps.append(Step(name, self.design, self._shown))
            del self.undo_steps[: -_affordable(self.undo_steps)]
        self._merge_key = merge
        self.redo_steps.clear()
        if touch:
            self.touch()
        self._show(design, run)

    def _travel(self, source: list[Step], destination: list[Step]) -> None:
        if source:
            step = source.pop()
            destination.append(Step(step.name, self.design, self._shown))
            self._merge_key = None
            if step.deleted and step.run_id not in self._runs:
                self.add_run(step.deleted)
            self.touch()
            self._show(step.design, None if step.run_id is None else self._runs[step.run_id])

    def _show(self, design: Design, run: Run | None) -> None:
        earlier, self.design = self.design, design
        if (shown := run.id if run else None) != self._shown:
            self._shown, self.rewound = shown, None
        if design.start_model is not earlier.start_model or design.data is not earlier.data:
            self._start_evaluation = None
        if (
            design.data is None
            or earlier.data is None
            or design.data.table is not earlier.data.table
        ):
            self.row = None
        network = design.network
        self.selection = tuple(part for part in self.selection if network and exists(network, part))
        for signal in (
            self.changed,
            self.weights_changed,
            self.scored,
            self.selected,
            self.saved_state_changed,
        ):
            signal.emit()


def _progress(run: Run) -> tuple[int, float] | None:
    return (run.snapshot.state.epoch, run.snapshot.within_epoch) if run.snapshot else None


def _affordable(steps: list[Step]) -> int:
    """How many of the latest steps to keep, since each may hold on to a table and weights."""
    arrays: dict[int, int] = {}
    for count, step in enumerate(reversed(steps[-MOST_STEPS:]), 1):
        data, network = step.design.data, step.design.network
        if data:
            arrays[id(data.table)] = 8 * data.table.rows * len(data.table.columns)
        arrays[id(step)] = 8 * network.length if network else 0
        if sum(arrays.values()) > MOST_STEP_BYTES:
            return count
    return MOST_STEPS
