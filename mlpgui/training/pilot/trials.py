"""One small network at a time, trained on three quarters of the rows and judged on the rest."""

import contextlib
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlpgui.data.encoding.targets import ClassTarget
from mlpgui.data.problem import Problem
from mlpgui.data.splits import Split, Splitter
from mlpgui.data.table import Floats, Integers
from mlpgui.errors import Progress
from mlpgui.network.initial_weights import random_weights
from mlpgui.network.model import Model
from mlpgui.network.network import Layer, Network
from mlpgui.training.engines.base import StepRule
from mlpgui.training.engines.choice import step_rule
from mlpgui.training.pilot.shapes import Sample, Shapes
from mlpgui.training.preparation import make_examples
from mlpgui.training.settings import Settings, auto
from mlpgui.training.state import TrainingState

JUDGED_SHARE, FEWEST_ROWS = 0.25, 25
MOST_ROWS, MOST_CELLS, MOST_SAMPLED = 40_000, 10_000_000, 10_000
EPOCHS, FEWEST_EPOCHS, MOST_ROW_VISITS = 33, 8, 250_000
SMALLEST_BATCH = 32
USUAL = auto.Regime(0.3, 0.4)
GROUP_LASSO = 1.0
"""In standard errors of a gradient: an input that pulls less than this is dropped."""
TRIALS, SLICE_WORK = 5, 1 << 27


@dataclass(frozen=True, eq=False)
class Trial:
    """`losses` has one for each judged row, and `strengths` the size of each input's weights."""

    shapes: Shapes
    rule: StepRule
    weights: Floats
    strengths: Floats
    losses: Floats

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    def lead_over(self, losses: Floats) -> float:
        """In standard errors of the difference."""
        gains = losses - self.losses
        error = float(gains.std()) / math.sqrt(len(gains))
        return float(gains.mean()) / error if error > 0 else 0.0


def trial_rows(problem: Problem, rows: Integers, inputs: int, seed: int) -> Split | None:
    """As many of `rows` as there is time for. None if groups or time leave a side too few."""
    if len(rows) < FEWEST_ROWS / JUDGED_SHARE:
        return None
    splitter = Splitter(problem, seed, True, problem.structure.time is not None)
    affordable = min(MOST_ROWS, max(MOST_CELLS // inputs, auto.LARGE_ROWS))
    split = splitter.validation(np.sort(splitter.sample(rows, affordable)), JUDGED_SHARE)
    return split if min(map(len, split)) >= FEWEST_ROWS else None


class Trials:
    """`blind` holds the losses of always guessing the mean."""

    def __init__(
        self, problem: Problem, model: Model, settings: Settings, split: Split, progress: Progress
    ) -> None:
        self._progress, self._done = progress, 0
        self.rows, inputs, classes = np.concatenate(split), model.network.sizes[0], problem.classes
        count = len(split.train)
        units = auto.ROOMY // 2 if len(self.rows) < auto.LARGE_ROWS else auto.ROOMY
        output = Layer(len(classes), "softmax") if classes else Layer(len(problem.targets))
        self._network = Network.chain([Layer(inputs), *[Layer(units, "relu")] * 2, output])
        self._size = replace(auto.size_of(problem, inputs, output.size), rows=count)
        self._epochs = max(FEWEST_EPOCHS, min(EPOCHS, MOST_ROW_VISITS // count))
        self._settings = replace(
            settings,
            loss="cross-entropy" if classes else "mse",
            batch_size=max(SMALLEST_BATCH, auto.batch_size(self._size)),
        )
        target = ClassTarget(model.target.names[0], classes) if classes else model.target
        own = replace(model, network=self._network, target=target)
        self._examples = examples = make_examples(
            problem, own, self._settings, split, lambda _: progress(0)
        )
        wanted, weights = examples.wanted[examples.wanted_rows[:count]], examples.weights[:count]
        self.blind = self._losses(weights @ wanted / (weights.sum() or 1.0))

    def fit(self, shapes: Shapes, regime: auto.Regime = USUAL) -> Trial:
        start = random_weights(self._network, "fan-in", self._settings.seed)
        return self._train(shapes, start, self._rule(regime))

    def select(self, earlier: Trial) -> Trial:
        """Go on under a group lasso. From fresh weights, it would drop inputs that act jointly."""
        rule = earlier.rule
        pull = GROUP_LASSO * auto.gradient_error(rule.batch, self._size.rows)
        rule = replace(rule, lasso=0.0, group_lasso=pull)
        return self._train(earlier.shapes, earlier.weights, rule)

    def sample(self, shapes: Shapes, units: Integers, *, judged: bool) -> Sample:
        """These units in enough of the rows, with or without the `judged` ones."""
        examples = self._examples
        count = examples.rows if judged else examples.training
        places = np.arange(0, count, 1 + count // MOST_SAMPLED)
        inputs = self._features(shapes)[np.ix_(places, units)]
        return Sample(self.rows[places], inputs, examples.wanted[examples.wanted_rows[places]])

    def _features(self, shapes: Shapes) -> Floats:
        features = self._examples.features
        if shapes.changed:
            features = features.copy()
            features[:, list(shapes.changed)] = shapes.encode(self.rows)
        return features

    def _rule(self, regime: auto.Regime) -> StepRule:
        settings, hidden = self._settings, self._network.sizes[1:-1]
        values: dict[str, Any] = auto.values(self._size, hidden, settings, regime)
        return step_rule(replace(settings, **values), self._size.rows)

    def _train(self, shapes: Shapes, start: Floats, rule: StepRule) -> Trial:
        from mlpgui.training.engines.compiled.engine import CompiledEngine

        network, features, whole = self._network, self._features(shapes), self._examples
        own = slice(whole.training)
        examples = replace(
            whole,
            features=features[own],
            wanted_rows=whole.wanted_rows[own],
            weights=whole.weights[own],
        )
        rates, epoch = TrainingState(self._epochs).rates(self._settings, self._epochs), 0
        budget = max(rule.batch, SLICE_WORK // network.length)
        with contextlib.closing(CompiledEngine(network, start, examples, rule)) as engine:
            while epoch < self._epochs:
                self._progress((self._done + epoch / self._epochs) / TRIALS)
                epoch += len(engine.advance(rates[epoch:], self._settings.momentum, budget))
            weights = engine.weights()
        self._done += 1
        outputs = network.activations(weights.astype(features.dtype), features[own.stop :])[-1]
        strengths = np.linalg.norm(network.matrix(weights, network.links[0]), axis=0)
        # An input that never varied keeps its first weights, which say nothing.
        strengths[np.ptp(features, axis=0) == 0] = 0
        return Trial(shapes, rule, weights, strengths, self._losses(outputs))

    def _losses(self, outputs: Floats) -> Floats:
        """Squared errors also of probabilities, as one confident mistake would swamp a log loss."""
        examples, judged = self._examples, slice(self._examples.training, None)
        misses = outputs - examples.wanted[examples.wanted_rows[judged]]
        losses: Floats = np.square(misses).sum(axis=1) * examples.weights[judged]
        return losses
