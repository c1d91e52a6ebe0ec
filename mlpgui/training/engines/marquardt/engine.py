"""Levenberg-Marquardt as the trainer sees it, an iteration to an epoch.

It minimises eᵀe + λ wᵀw by steps that solve (JᵀJ + λ I + μ I) Δw = −(Jᵀe + λ w).
Weight decay fixes λ, and Bayesian regularisation estimates it as MacKay does, from the evidence.
"""

import math
from collections.abc import Generator
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.linalg import lapack

from mlpgui.data.table import Floats, Integers
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training.engines.base import Damping, EngineState, Examples, StepRule
from mlpgui.training.engines.marquardt.jacobian import Jacobian, Pass, Piece
from mlpgui.training.notes import by_marquardt

FIRST_MU, LEAST_MU, MOST_MU = 1e-3, 1e-20, 1e10
FIRST_PENALTY, LEAST_PENALTY, PENALTY_PACE = 1e-3, 1e-12, 1.5
"""The estimate of λ is followed slowly. Before anything is learnt, it says that all is noise."""
ROUNDING = 1e-14
BUFFER = 256

Result = TypeVar("Result")
Work = Generator[None, None, Result]
"""It yields between two pieces of the rows, where the trainer may pause or stop."""


class Point(NamedTuple):
    """Where an iteration ends. `effective` is NaN unless it was estimated."""

    weights: Floats
    mu: float
    penalty: float
    effective: float = math.nan


class MarquardtEngine:
    """An iteration that is under way is no part of the state, and is repeated after a restore."""

    position, threads = 0, 1
    description = by_marquardt()
    notes: tuple[Note, ...] = ()

    def __init__(
        self, network: Network, weights: Floats, examples: Examples, rule: StepRule
    ) -> None:
        self._jacobian = jacobian = Jacobian(network)
        self._training = jacobian.pieces(examples, 0, examples.training)
        self._measured = jacobian.pieces(examples, examples.training, examples.rows)
        outputs, self._bayesian = network.output.size, rule.traits.bayesian
        share = 1 / outputs if rule.loss == "mse" else 0.5
        self._loss_factors = share / examples.weight_totals
        self._residual_count = outputs * np.count_nonzero(examples.weights[: examples.training])
        # Weight decay spares every bias. The prior spares only those that set the outputs' level.
        spared = network.bias_start(len(network.layers) - 1 if self._bayesian else 1)
        self._penalised = int(np.searchsorted(jacobian.free, spared))
        decay = rule.weight_decay * examples.training / (2 * share)
        self._point = Point(weights.copy(), FIRST_MU, FIRST_PENALTY if self._bayesian else decay)
        self._slice: list[Point] = []
        self._work: Work[tuple[float, float]] | None = None
        self._latest: Pass | None = None

    def damping(self) -> Damping:
        point = self._point
        effective = None if math.isnan(point.effective) else point.effective
        return Damping(min(point.mu, MOST_MU), effective, point.mu > MOST_MU)

    def advance(self, rates: Floats, momentum: float, budget: int) -> Floats:
        self._slice, squares = [], []
        with np.errstate(all="ignore"):
            # Broadcasting is quicker with a short buffer. Leaving the block restores its size.
            np.setbufsize(BUFFER)
            for _ in rates:
                self._work = self._work or self._iterate()
                try:
                    next(self._work)
                    break
                except StopIteration as end:
                    self._work = None
                    squares.append(end.value)
                self._slice.append(self._point)
                if self._point.mu > MOST_MU:
                    break
        losses: Floats = np.reshape(squares, (-1, 2)) * self._loss_factors
        return losses

    def weights(self) -> Floats:
        return self._point.weights.copy()

    def weights_after(self, epochs: Integers) -> Floats:
        weights = [self._slice[epoch].weights for epoch in epochs]
        return np.reshape(weights, (len(epochs), len(self._point.weights)))

    def rewind(self, epoch: int) -> None:
        if self._point is not self._slice[epoch]:
            self._point, self._work = self._slice[epoch], None

    def state(self) -> EngineState:
        weights, mu, penalty, _ = self._point
        return {"weights": weights, "mu": np.array([mu]), "penalty": np.array([penalty])}

    def restore(self, state: EngineState) -> None:
        weights, mu, penalty, _ = self._point
        mu, penalty = float(state.get("mu", [mu])[0]), float(state.get("penalty", [penalty])[0])
        self._point, self._work = Point(state.get("weights", weights), mu, penalty), None

    def close(self) -> None:
        self._work = None

    def _iterate(self) -> Work[tuple[float, float]]:
        """Returns the sums of squares of the training rows and of the others, after the step."""
        products = yield from self._products(self._point.weights)
        point = self._reestimated(self._point, products) if self._bayesian else self._point
        point, squares = yield from self._step(point, products)
        measured = yield from self._squares(self._measured, point.weights, remember=False)
        self._point = point
        return squares, measured

    def _step(self, point: Point, products: Floats) -> Work[tuple[Point, float]]:
        """Raises μ until a step gains. Nielsen's rule then wastes fewer trials than tenfold changes."""
        weights, mu, penalty, effective = point
        free, pulled = self._jacobian.free, self._jacobian.free[: self._penalised]
        squares = before = float(products[-1, -1])
        gradient = products[-1, :-1].copy()
        if penalty:
            gradient[: len(pulled)] += penalty * weights[pulled]
            before += penalty * _square(weights[pulled])
        mu, growth = max(LEAST_MU, mu), 2.0
        while mu <= MOST_MU:
            damped = self._curvature(products, penalty, mu)
            _, descent, failed = lapack.dposv(damped, gradient, lower=True, overwrite_a=True)
            if not failed:
                tried = weights.copy()
                tried[free] -= descent
                left = yield from self._squares(self._training, tried, remember=True)
                gain = before - left - (penalty * _square(tried[pulled]) if penalty else 0.0)
                if gain > ROUNDING * before:
                    foreseen = max(gain, float(np.dot(descent, gradient)) + mu * _square(descent))
                    mu *= max(1 / 3, 1 - (2 * gain / foreseen - 1) ** 3)
                    return Point(tried, mu, penalty, effective), left
            mu, growth = mu * growth, 2 * growth
        return Point(weights, mu, penalty, effective), squares

    def _reestimated(self, point: Point, products: Floats) -> Point:
        """γ = n − λ trace H⁻¹ weights are set by the data, and λ = γ eᵀe / ((N − γ) wᵀw)."""
        penalty, pulled = point.penalty, self._jacobian.free[: self._penalised]
        # Softmax's biases can all move together for nothing, which leaves H singular.
        curvature = self._curvature(products, penalty, ROUNDING * products.trace())
        factor, failed = lapack.dpotrf(curvature, lower=True, overwrite_a=True)
        if failed:
            return point
        inverse = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        effective = len(factor) - penalty * _square(inverse[:, : len(pulled)].T)
        earned = max(0.0, effective - (len(factor) - len(pulled)))
        spare = max(1.0, self._residual_count - effective)
        wanted = earned * float(products[-1, -1]) / spare / (_square(point.weights[pulled]) or 1.0)
        penalty = min(penalty * PENALTY_PACE, max(penalty / PENALTY_PACE, LEAST_PENALTY, wanted))
        return point._replace(penalty=penalty, effective=effective)

    def _curvature(self, products: Floats, penalty: float, mu: float) -> Floats:
        """JᵀJ + λ I + μ I, in the order of memory that LAPACK works in."""
        curvature = products[:-1, :-1].copy()
        diagonal = curvature.reshape(-1)[:: len(curvature) + 1]
        diagonal += mu
        if penalty:
            diagonal[: self._penalised] += penalty
        return curvature.T

    def _products(self, weights: Floats) -> Work[Floats]:
        """From the last piece back: the trial that was accepted has left its pass behind."""
        jacobian, done = self._jacobian, self._latest
        if done is None or done.weights is not weights:
            done = jacobian.forward(self._training[-1], weights)
        total = jacobian.products(done)
        for piece in self._training[:-1]:
            yield
            total += jacobian.products(jacobian.forward(piece, weights))
        return total

    def _squares(self, pieces: list[Piece], weights: Floats, *, remember: bool) -> Work[float]:
        total = 0.0
        for number, piece in enumerate(pieces):
            if number:
                yield
            done = self._jacobian.forward(piece, weights)
            total += done.squares
            if remember:
                self._latest = done
        return total


def _square(values: Floats) -> float:
    return float(np.vdot(values, values))
