"""The values behind `auto`. They depend on the data's size and types, and on a pilot's regime."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mlpgui.data.problem import Problem
from mlpgui.training.settings import Settings

NARROW, ROOMY, WIDE = 16, 64, 96
"""The units from which a layer takes ReLU, the whole weight decay, and SiLU."""
HANDFUL = 16
"""So few rows, or a truth table of twice as many, get a network that is drawn whole."""
PILOT_ROWS, LARGE_ROWS = 500, 1300
WIDTHS = ((12_000, 160), (3000, 128), (LARGE_ROWS, WIDE))
"""From so many rows, three layers of so many units."""
EPOCHS, EPOCH_ROWS = 110, 8000
"""Past these rows, the epochs shrink."""
FEWEST_STEPS, FEWEST_NARROW_STEPS = 4000, 8000
PILOT_STEPS = 800
"""A small table's run gives up so many, so that it takes no longer with its pilot runs."""
MOST_WORK = 6e11
"""Weights × rows × epochs: about half a minute on one core."""
DAMPED_UNITS, DAMPED_EPOCHS = 10, 1000
"""For Levenberg-Marquardt, whose epoch costs the square of the weights."""


@dataclass(frozen=True)
class Regime:
    """How a network is held back. `lasso` is in standard errors of a gradient.

    The others are factors: on the weight decay, and on the dropout and the input noise.
    """

    lasso: float
    decay: float
    blur: float = 1.0


WITHOUT_PILOT, CLEAN = Regime(0.0, 1.0), Regime(0.1, 0.15, 0.0)
BY_PILOT = ("weight_decay", "lasso", "dropout", "input_noise")


@dataclass(frozen=True)
class Size:
    """`classes` counts those that have rows, and is 0 for regression.

    `imbalance` says how many times smaller the rarest of them is than an even share.
    """

    classes: int
    rows: int
    inputs: int
    outputs: int
    truth_table: bool = False
    imbalance: float = 1.0
    autoencoder: bool = False

    @property
    def small_and_binary(self) -> bool:
        """A row then teaches one bit at most, and the network most easily learns its noise."""
        return self.classes == 2 and self.rows < LARGE_ROWS

    @property
    def large_with_classes(self) -> bool:
        return self.classes > 0 and self.rows >= LARGE_ROWS


def size_of(problem: Problem, inputs: int, outputs: int) -> Size:
    rows, classes, imbalance = problem.labelled_rows, 0, 1.0
    if problem.classes:
        # An ARFF file may declare classes that no row has.
        counts = np.bincount(problem.targets[0].values[rows])
        counts = counts[counts > 0]
        classes, imbalance = len(counts), float(counts.mean() / counts.min())
    return Size(
        classes,
        len(rows),
        inputs,
        outputs,
        problem.is_truth_table,
        imbalance,
        problem.is_autoencoder,
    )


def hidden_sizes(size: Size) -> list[int]:
    if size.autoencoder:
        # Without a narrow layer it would only copy. A binary code for n classes has log2(n) digits.
        if size.classes:
            return [math.ceil(math.log2(size.classes))]
        return [ROOMY, round(math.sqrt(size.outputs)), ROOMY]
    if size.rows <= HANDFUL and not size.classes and not size.truth_table:
        # One small layer swings too far between so few numbers.
        return [NARROW] * 2
    if size.rows <= HANDFUL or (size.truth_table and size.rows <= 2 * HANDFUL):
        # Small enough to be drawn whole, and large enough to find parity from any seed.
        return [8 if size.truth_table and size.rows <= 8 else 12]
    return next(([units] * 3 for rows, units in WIDTHS if size.rows >= rows), [ROOMY] * 2)


def hidden_activation(units: int) -> str:
    """A narrow layer cannot afford the ReLU units that die. SiLU pays off in large networks."""
    return "tanh" if units < NARROW else "relu" if units < WIDE else "silu"


def regime_for(noise: float, need: float, rows: int) -> Regime:
    """`noise` is the share of a blind guess's error that a pilot left.

    As far as there is `need` of it, from 0 to 1, a lasso takes the place of some weight decay.
    """
    need = need / 2 if rows < LARGE_ROWS else need
    return Regime(need * (0.15 + 0.4 * noise), 1 - 0.55 * need)


def clean_regime(loss_share: float) -> Regime:
    """`CLEAN` left this share of a pilot's loss. A larger network needs more of a gain to follow."""
    blur = max(0.0, round((loss_share - 0.7) / 0.3, 1))
    return Regime(CLEAN.lasso, max(CLEAN.decay, blur / 2), blur)


def has_pilot(size: Size, hidden: tuple[int, ...], settings: Settings) -> bool:
    """A small network is meant to be read, so it takes the columns as they are."""
    plain = size.truth_table or size.autoencoder or min(hidden, default=0) < ROOMY // 2
    return settings.pilot and settings.suits_pilot and size.rows >= PILOT_ROWS and not plain


def values(
    size: Size, hidden: tuple[int, ...], settings: Settings, regime: Regime
) -> dict[str, float]:
    """A value for each setting that may be left to Auto."""
    batch = settings.batch_size or batch_size(size)
    # Rows cover one to three inputs densely, so there is more to lose by blurring than to gain.
    drops = min(hidden, default=0) >= ROOMY // 2 and size.inputs > 3 and not size.truth_table
    dropout = 0.2 if size.large_with_classes else 0.1 if size.classes else 0.06
    # Other methods would add the decay to the loss, where the same number is far too strong.
    decays = settings.traits.decoupled_decay
    steps = FEWEST_NARROW_STEPS if min(hidden, default=NARROW) < NARROW else FEWEST_STEPS
    if size.rows < LARGE_ROWS and has_pilot(size, hidden, settings):
        steps -= PILOT_STEPS
    decay = regime.decay * _weight_decay(size, hidden, batch)
    return {
        "batch_size": batch,
        "epochs": DAMPED_EPOCHS if settings.traits.damped else _epochs(size, hidden, batch, steps),
        "weight_decay": two_digits(decay) if decays else 0.0,
        "lasso": two_digits(regime.lasso * gradient_error(batch, size.rows)) if drops else 0.0,
        "dropout": two_digits(regime.blur * dropout) if drops else 0.0,
        "input_noise": two_digits(regime.blur * _input_noise(size)) if drops else 0.0,
        "label_smoothing": 0.05 if drops and size.large_with_classes else 0.0,
    }


def batch_size(size: Size) -> int:
    steps = 24 if size.classes else 16
    largest = 128 if size.rows < 30_000 else 256 if size.rows < 300_000 else 512
    return min(largest, max(8, 1 << round(math.log2(max(1, size.rows / steps)))))


def _epochs(size: Size, hidden: tuple[int, ...], batch: int, steps: int) -> int:
    rows = max(1, size.rows)
    wanted = max(EPOCHS * min(1, EPOCH_ROWS / rows) ** 0.4, steps / math.ceil(rows / batch))
    weights = sum(a * b for a, b in pairwise((size.inputs, *hidden, size.outputs)))
    fewest = 30 if rows < 100_000 else 5
    return int(two_digits(max(fewest, min(wanted, MOST_WORK / (weights * rows)))))


def _weight_decay(size: Size, hidden: tuple[int, ...], batch: int) -> float:
    """AdamW's decay pulls in proportion to the gradient's noise, so clean data feels little of it.

    That noise falls with the root of the batch, and a prior's weight falls with the rows.
    """
    if size.truth_table:
        # There is no unseen row to do well on, and parity would be shrunk away before it is found.
        return 0.0
    strength = 90 if size.large_with_classes else 300 if size.small_and_binary else 200
    room: float = min(1.0, min(hidden, default=1) / ROOMY) ** 0.4
    sparseness = min(1.0, size.inputs / 4) ** 3
    rows = size.rows + 50
    return strength * _rarity(size) * room * sparseness * math.sqrt(min(batch, rows) / 32) / rows


def gradient_error(batch: int, rows: int) -> float:
    """What chance gives a useless weight's gradient over all rows, in Adam's units of one batch."""
    return math.sqrt(min(1.0, batch / max(1, rows)))


def _rarity(size: Size) -> float:
    """A rare class's few rows are learnt by heart, and new rows then get it far too seldom."""
    most = 6 if size.large_with_classes else 3
    return min(most, max(1, size.imbalance / 2))


def _input_noise(size: Size) -> float:
    if size.small_and_binary:
        return two_digits(min(0.5, 1.5 * math.sqrt(size.inputs / max(1, size.rows))))
    return 0.05 if size.large_with_classes and size.inputs >= 8 else 0.0


def two_digits(value: float) -> float:
    """For values that people read."""
    return float(f"{value:.2g}")
