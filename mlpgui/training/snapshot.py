"""A run at one moment, as a value that any thread may keep."""

from dataclasses import dataclass, field, replace

from mlpgui.network.model import Model
from mlpgui.notes import Note
from mlpgui.training.engines.base import EngineState
from mlpgui.training.recipe import Change
from mlpgui.training.series import Series
from mlpgui.training.settings import Settings
from mlpgui.training.state import TrainingState

NO_ENGINE = Note("")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`losses` has two columns, training and validation (or NaN). `frames` holds earlier weights.

    `settings` are the resolved ones, with the changes so far. `kept_epoch` is set where the model
    has the weights of an earlier epoch. `memory` is what it takes to carry on, if it was asked for.
    `findings` say what the pilot runs changed.
    """

    model: Model
    settings: Settings
    state: TrainingState
    losses: Series
    frames: Series
    changes: tuple[Change, ...] = ()
    seconds: float = 0.0
    within_epoch: float = 0.0
    kept_epoch: int | None = None
    engine: Note = NO_ENGINE
    notes: tuple[Note, ...] = ()
    memory: EngineState = field(default_factory=dict)
    findings: tuple[Note, ...] = ()

    @property
    def is_whole(self) -> bool:
        """Whether it ended as its recipe says, so that folds of that recipe describe it."""
        return self.state.ending not in (None, "stopped", "diverged")

    @property
    def explanation(self) -> str:
        return " ".join(filter(None, [self.outcome, *(note.in_window for note in self.notes)]))

    @property
    def outcome(self) -> str:
        """Why the run ended, and with which weights."""
        state, settings = self.state, self.settings
        sentences = [self._ending(), self._kept(), self.damping]
        if state.restarts:
            sentences.append(
                f"It diverged at the rate {settings.rate:g} and started again, as Weka does, "
                f"at {state.base_rate(settings):g}."
            )
        return " ".join(filter(None, sentences))

    @property
    def damping(self) -> str:
        """How Levenberg-Marquardt stands; empty for the other methods."""
        mu, effective = self.state.mu, self.state.effective_parameters
        if mu is None:
            return ""
        if effective is None:
            return f"Damping μ = {mu:.2g}."
        count = self.model.network.weight_count
        return f"Damping μ = {mu:.2g}, with {effective:.1f} effective parameters of {count:,}."

    def without_frames(self) -> "Snapshot":
        """A small copy for a run that is kept for long. It can be rewound only to its start."""
        return replace(self, frames=self.frames.until(0).trimmed(), losses=self.losses.trimmed())

    def _ending(self) -> str:
        state, settings = self.state, self.settings
        at = f"epoch {state.epoch:,}"
        rate = (
            f", at the learning rate of {state.base_rate(settings):g}"
            if settings.traits.has_rate
            else ""
        )
        return {
            None: "",
            "epochs": "Finished 1 epoch."
            if state.epoch == 1
            else f"Finished {state.epoch:,} epochs.",
            "target": f"Stopped at {at}: the loss fell below {settings.loss_target:g}.",
            "still": f"Stopped at {at}: the loss changed by less than {settings.min_change:g}.",
            "patience": f"Stopped at {at}: the validation loss had stopped improving.",
            "converged": f"Stopped at {at}: no step lowers the loss any further.",
            "stopped": f"Stopped by you at {at}.",
            "diverged": f"Diverged in epoch {state.epoch + 1:,}: the loss blew up{rate}.",
        }[state.ending]

    def _kept(self) -> str:
        if self.kept_epoch is None:
            return ""
        if self.kept_epoch == 0:
            return "No epoch improved on the first weights, so those were kept."
        if self.kept_epoch == self.state.best_epoch:
            return f"Kept the weights of epoch {self.kept_epoch:,}, the best on validation rows."
        return f"The last good weights were kept, those of epoch {self.kept_epoch:,}."
