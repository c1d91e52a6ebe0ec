"""One fold: train on some rows, and answer for others. Every held-out figure starts here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlpgui.data.splits import Split
from mlpgui.data.table import Table
from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.predictions import Predictions, blind_guess, predict_and_compare
from mlpgui.network.model import Model
from mlpgui.training.preparation import labelled
from mlpgui.training.recipe import Recipe
from mlpgui.training.series import Series
from mlpgui.training.trainer import Trainer


class Fit(NamedTuple):
    predictions: Predictions
    losses: Series
    diverged: bool


def fit_fold(
    recipe: Recipe,
    split: Split,
    progress: Progress = unwatched,
    *,
    table: Table | None = None,
    watch: Callable[[Series], None] | None = None,
    cores: int = 1,
) -> tuple[Model, Fit]:
    """The test rows are those of `table`, if there is one. `watch` gets their loss as it grows."""
    problem, watched = recipe.problem, split.test if watch else None
    trainer = Trainer(
        recipe, split.train, watched=watched, cores=cores, progress=lambda _: progress(0)
    )

    def report(share: float) -> None:
        if watch:
            watch(trainer.losses)
        progress(share)

    result, guess = trainer.run(report), blind_guess(problem, labelled(problem, split.train))
    predictions = predict_and_compare(
        result.model, table or problem.table, split.test, guess, lambda _: progress(1)
    )
    diverged = result.state.ending == "diverged" or not np.isfinite(predictions.answers).all()
    return result.model, Fit(predictions, result.losses, diverged)
