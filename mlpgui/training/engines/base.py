"""What the trainer asks of an engine, and what it hands one."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.table import Floats, Integers
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training.settings.optimisers import GRADIENT_ONLY, OPTIMISERS, Optimiser

ADAM_EPSILON = 1e-8
KNEE = 20.0
"""The group lasso lets go of an input that has grown strong, so as not to bias it."""
RPROP_GROWTH, RPROP_SHRINKAGE = 1.2, 0.5
RPROP_SMALLEST, RPROP_LARGEST = 1e-6, 50.0

COUNTERS = ("epoch", "position", "training_loss", "validation_loss")
SCALARS = (*COUNTERS, "mu", "penalty")
"""The arrays of an engine's state that hold one number."""

EngineState = dict[str, NDArray[Any]]
"""All that an engine needs to carry on, in a form that is the same on every machine."""


@dataclass(frozen=True, eq=False)
class Examples:
    """Encoded rows: the first `training` are learnt from, and the rest only measured.

    Row r should output `wanted[wanted_rows[r]]`, so the rows of one class share one entry.
    """

    features: Floats
    wanted: Floats
    wanted_rows: Integers
    weights: Floats
    training: int
    watched: int = 0
    """The last rows, which are measured only for a plot and must not change what is learnt."""

    @property
    def rows(self) -> int:
        return len(self.features)

    @property
    def weight_totals(self) -> Floats:
        """What divides the summed training and validation losses; NaN where there are no rows."""
        parts = np.split(self.weights, [self.training])
        return np.array([(part.sum() or 1.0) if len(part) else np.nan for part in parts])


@dataclass(frozen=True)
class StepRule:
    """How a batch changes the weights. Its gradient is the mean of weight × loss over its rows.

    After a step of Adam, each weight from an input moves towards zero by rate × `lasso`. Then the
    root mean square s of all the weights from one input shrinks by rate × `group_lasso` / (1 + KNEE s).
    """

    loss: str
    optimiser: str
    batch: int
    shuffle: bool = False
    weight_decay: float = 0.0
    lasso: float = 0.0
    group_lasso: float = 0.0
    dropout: float = 0.0
    input_noise: float = 0.0
    square_decay: float = 0.999
    rate_by_fan_in: bool = False
    seed: int = 0

    @property
    def traits(self) -> Optimiser:
        return GRADIENT_ONLY if self.optimiser == "none" else OPTIMISERS[self.optimiser]

    def rate_factor(self, network: Network, layer: int) -> float:
        return float(network.fan_in(layer) ** -0.5) if self.rate_by_fan_in else 1.0


class Engine(Protocol):
    notes: tuple[Note, ...]

    @property
    def description(self) -> Note:
        """Which engine, device and threads are at work, for the status bar."""

    @property
    def threads(self) -> int:
        """How many cores it can keep busy."""

    @property
    def position(self) -> int:
        """How many rows of the current epoch are done."""

    def advance(self, rates: Floats, momentum: float, budget: int) -> Floats:
        """Work through about `budget` rows, and at most one epoch for each row of `rates`.

        `rates[e]` holds the rate at the start of an epoch and at its end. The result has the
        training and validation loss of each epoch finished, and may be empty. If it is not,
        the engine rests between two epochs.
        """

    def weights(self) -> Floats:
        """A copy of the current weights."""

    def weights_after(self, epochs: Integers) -> Floats:
        """A row of weights for each of these epochs of the last `advance`, counted from 0."""

    def rewind(self, epoch: int) -> None:
        """Return to the end of an epoch of the last `advance`."""

    def state(self) -> EngineState: ...

    def restore(self, state: EngineState) -> None:
        """Take up a state. Arrays that it lacks stay as they are."""

    def close(self) -> None: ...


class GradientEngine(Engine, Protocol):
    def gradient(self) -> Floats:
        """The last batch's gradient, under the optimiser `none`."""


class Damping(NamedTuple):
    """It has `converged` once no step, however short, lowers the loss."""

    mu: float
    effective_parameters: float | None
    converged: bool


@runtime_checkable
class DampedEngine(Protocol):
    def damping(self) -> Damping:
        """As of the last epoch."""


def whole_epoch(engine: Engine, rate: float, momentum: float, rows: int) -> Floats:
    """One epoch of so many rows, in however many slices. Its training and validation loss."""
    while not len(losses := engine.advance(np.full((1, 2), rate), momentum, rows)):
        pass
    return losses.ravel()
