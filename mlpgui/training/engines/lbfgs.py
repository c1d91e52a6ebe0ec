"""L-BFGS from SciPy's inverse-Hessian product and Wolfe line search, an iteration to an epoch.

`scipy.optimize.minimize` owns its loop, so a run inside it could be neither paused nor saved.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import LbfgsInvHessProduct, line_search

from mlpgui.data.table import Floats, Integers
from mlpgui.errors import Cancelled
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training.engines.base import EngineState, Examples, GradientEngine

REMEMBERED_STEPS = 10
WORK_BETWEEN_CHECKS = 10**8


def _silenced(function: Any) -> Any:
    """A copy that does not warn. A warnings filter would reach every thread of the host."""
    names = function.__globals__ | {"warn": lambda *_, **__: None}
    for name, one in function.__globals__.items():
        if isinstance(one, FunctionType) and one.__globals__ is function.__globals__:
            names[name] = FunctionType(one.__code__, names, name, one.__defaults__)
    return names[function.__name__]


def _same(first: Floats, second: Floats) -> bool:
    """By their bits, so that weights that are NaN equal themselves."""
    return first.tobytes() == second.tobytes()


# A failed search is ordinary at a minimum, and is handled below.
_line_search = _silenced(line_search)


class Point(NamedTuple):
    weights: Floats
    objective: float
    gradient: Floats
    losses: Floats


class Search(NamedTuple):
    """`trials` holds the objective and slope at each step length tried, by its `hex`."""

    start: Point
    direction: Floats
    trials: dict[str, tuple[float, float]]


class LbfgsEngine:
    """An interrupted iteration replays its search from the trials, and resumes at the same row."""

    position = 0

    def __init__(
        self,
        inner: GradientEngine,
        network: Network,
        examples: Examples,
        weight_decay: float,
        interrupted: Callable[[], bool],
    ) -> None:
        self.notes = inner.notes
        self._inner, self._interrupted = inner, interrupted
        self._decay = np.zeros(network.length)
        for link in network.links:
            network.matrix(self._decay, link)[:] = weight_decay
        # The loss is reported per unit of row weight, and the gradient is per row.
        self._mean_weight = float(examples.weight_totals[0]) / examples.training
        self._rows_between_checks = max(1, WORK_BETWEEN_CHECKS // network.length)
        self._weights = inner.weights()
        self._steps: Floats = np.empty((0, network.length))
        self._gradient_changes: Floats = self._steps
        self._latest: Point | None = None
        self._search: Search | None = None
        self._evaluating: Floats | None = None
        self._stuck = self._progressed = False

    @property
    def description(self) -> Note:
        return self._inner.description

    @property
    def threads(self) -> int:
        return self._inner.threads

    def advance(self, rates: Floats, momentum: float, budget: int) -> Floats:
        self._progressed = False
        try:
            with np.errstate(all="ignore"):
                return self._iterate()[None]
        except Cancelled:
            return np.empty((0, 2))

    def weights(self) -> Floats:
        return self._weights.copy()

    def weights_after(self, epochs: Integers) -> Floats:
        return np.tile(self._weights, (len(epochs), 1))

    def rewind(self, epoch: int) -> None:
        """A slice is one epoch, so there is never anything to undo."""

    def state(self) -> EngineState:
        return {"weights": self._weights, "steps": self._steps, "turns": self._gradient_changes}

    def restore(self, state: EngineState) -> None:
        self._weights, self._steps = state["weights"], state["steps"]
        self._gradient_changes = state["turns"]
        self._stuck, self._search = False, None

    def close(self) -> None:
        self._inner.close()

    def _iterate(self) -> Floats:
        if self._search is None:
            here = self._at(self._weights)
            if self._stuck:
                return here.losses
            self._search = Search(here, self._direction(here.gradient), {})
        here, direction, trials = self._search

        def trial(length: float) -> tuple[float, float]:
            if (key := float(length).hex()) not in trials:
                point = self._at(here.weights + length * direction)
                trials[key] = point.objective, np.dot(point.gradient, direction)
            return trials[key]

        slope = np.dot(here.gradient, direction)
        length = _line_search(
            lambda s: trial(s)[0], lambda s: trial(s)[1], 0, 1, slope, here.objective, maxiter=20
        )[0]
        there = here if length is None else self._at(here.weights + length * direction)
        self._search = None
        if not there.objective < here.objective:
            self._stuck = not len(self._steps)
            self._steps = self._gradient_changes = self._steps[:0]
            return here.losses
        step, change = there.weights - here.weights, there.gradient - here.gradient
        if step @ change > 1e-10 * (change @ change):
            self._steps = np.vstack([self._steps, step])[-REMEMBERED_STEPS:]
            self._gradient_changes = np.vstack([self._gradient_changes, change])[-REMEMBERED_STEPS:]
        self._weights = there.weights
        return there.losses

    def _direction(self, gradient: Floats) -> Floats:
        if not len(self._steps):
            return -gradient / max(1.0, float(np.linalg.norm(gradient)))
        # SciPy starts from the identity; scaling the changes starts it from the usual γ · I.
        change = self._gradient_changes[-1]
        gamma = self._steps[-1] @ change / (change @ change)
        inverse = LbfgsInvHessProduct(self._steps, gamma * self._gradient_changes)
        direction: Floats = -gamma * inverse.matvec(gradient)
        return direction

    def _at(self, weights: Floats) -> Point:
        if self._latest is not None and _same(weights, self._latest.weights):
            return self._latest
        if self._evaluating is None or not _same(weights, self._evaluating):
            start = {"position": 0, "training_loss": 0.0, "validation_loss": 0.0}
            self._inner.restore({"weights": weights} | {k: np.array([v]) for k, v in start.items()})
            self._evaluating = weights
        losses: Floats = np.empty((0, 2))
        while not len(losses):
            if self._progressed and self._interrupted():
                raise Cancelled
            losses = self._inner.advance(np.zeros((1, 2)), 0.0, self._rows_between_checks)
            self._progressed = True
        self._evaluating = None
        pull = self._decay * weights
        objective = float(losses[0, 0] * self._mean_weight + pull @ weights / 2)
        self._latest = Point(weights, objective, self._inner.gradient() + pull, losses[0])
        return self._latest
