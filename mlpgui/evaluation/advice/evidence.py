"""What the advice knows about a run, and the form that a piece of it takes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mlpgui.data.table import Floats, Integers
from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation import metrics
from mlpgui.evaluation.advice.units import IdleUnits, idle_units
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.plans import TestPlan
from mlpgui.evaluation.predictions import Predictions, predict_and_compare
from mlpgui.network.model import Model
from mlpgui.training.preparation import labelled
from mlpgui.training.recipe import Recipe
from mlpgui.training.series import Series
from mlpgui.training.settings import Settings
from mlpgui.training.snapshot import Snapshot

MOST_ROWS, FEWEST_ROWS, MOST_WORK = 2000, 200, 200_000_000
LARGE_INPUT = 10.0


@dataclass(frozen=True)
class Remedy:
    """`text` is for a button. It adopts `settings` or a `plan`, or changes the choice of roles."""

    text: str
    settings: Settings | None = None
    ignore: tuple[str, ...] = ()
    plan: TestPlan | None = None
    keep_wild: bool = False


@dataclass(frozen=True)
class Finding:
    """`name` is stable, for tests and lessons. The other texts are plain, and may quote the user's."""

    name: str
    title: str
    text: str
    remedy: Remedy | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    recipe: Recipe
    snapshot: Snapshot
    evaluation: Evaluation | None
    progress: Progress = unwatched

    @property
    def used(self) -> Settings:
        """The settings that the run ended with, without any `auto`."""
        return self.snapshot.settings

    @property
    def curve(self) -> Series | None:
        return self.evaluation.curve if self.evaluation else None

    @cached_property
    def rows(self) -> Integers:
        """A sample in random order, and never the few rows of a file's top."""
        problem = self.recipe.problem
        kept = self.evaluation and self.evaluation.plan.kept_split(problem)
        rows = labelled(problem, kept.train) if kept else problem.labelled_rows
        most = min(MOST_ROWS, max(FEWEST_ROWS, MOST_WORK // self.recipe.network.length))
        return np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False)

    @cached_property
    def values(self) -> list[Floats]:
        """Each layer's values on the sample."""
        model = self.snapshot.model
        features = model.encoder.encode(model.encoder.cells(self.recipe.problem.table), self.rows)
        return model.network.activations(model.weights, features)

    @cached_property
    def idle(self) -> dict[int, IdleUnits]:
        """By the number of each hidden layer."""
        hidden = enumerate(self.recipe.network.layers[1:-1], 1)
        return {at: idle_units(layer.activation, self.values[at]) for at, layer in hidden}

    @cached_property
    def largest_input(self) -> float:
        """The size of the largest input, where that calls for scaling; otherwise 0."""
        largest = float(np.abs(self.values[0]).max()) if self.used.input_scaling == "none" else 0.0
        return largest if largest > LARGE_INPUT else 0.0

    @cached_property
    def misfit(self) -> float:
        return self.misfit_of(self.snapshot.model)

    def misfit_of(self, model: Model, rows: Integers | None = None) -> float:
        """The RMSE on `rows`, or the training rows, as a share of a blind guess's."""
        predictions = self.predictions(model, rows)
        if not predictions.weights.any():
            return 0.0
        targets = [None] if predictions.classes else range(len(predictions.names))
        with np.errstate(over="ignore", invalid="ignore"):
            errors = [metrics.errors(predictions, target) for target in targets]
        # A target that never varies has no blind error to compare with.
        shares = [e.relative_rmse / 100 for e in errors if not np.isnan(e.relative_rmse)]
        return float(np.mean(shares)) if shares else 0.0

    def predictions(self, model: Model, rows: Integers | None = None) -> Predictions:
        return predict_and_compare(
            model, self.recipe.problem.table, self.rows if rows is None else rows
        )

    def remedy(self, text: str, **changes: Any) -> Remedy:
        return Remedy(text, replace(self.recipe.settings, **changes))


def fall(losses: Series, column: int, share: float) -> tuple[float, float]:
    """A loss before the last `share` of the epochs, and at their end, each smoothed a little."""
    values = losses.values[:, column]
    span = max(1, len(values) // 20)
    start = min(losses.nearest((1 - share) * losses.epochs[-1]), max(0, len(values) - 2))
    return float(values[max(0, start + 1 - span) : start + 1].mean()), float(values[-span:].mean())
