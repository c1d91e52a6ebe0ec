"""What a run's network answers for the rows that it was given, to set beside its test."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from mlpgui.evaluation.predictions import Predictions, blind_guess, predict_and_compare
from mlpgui.experiment.run import Run
from mlpgui.training.preparation import training_rows


class OwnPredictions(NamedTuple):
    """`validation` is for the rows that told it when to stop, if any did."""

    training: Predictions
    validation: Predictions | None


_KNOWN: WeakKeyDictionary[Predictions, OwnPredictions] = WeakKeyDictionary()


def own_predictions(run: Run) -> OwnPredictions:
    """Of a run that has been tested. They are remembered for as long as its test is."""
    assert run.snapshot and run.evaluation
    if (tested := run.evaluation.predictions) not in _KNOWN:
        problem, model = run.recipe.problem, run.snapshot.model
        kept = run.evaluation.plan.kept_split(problem)
        split = training_rows(problem, run.snapshot.settings, kept.train if kept else None)
        guess = blind_guess(problem, split.train)
        _KNOWN[tested] = OwnPredictions(
            predict_and_compare(model, problem.table, split.train, guess),
            predict_and_compare(model, problem.table, split.test, guess)
            if len(split.test)
            else None,
        )
    return _KNOWN[tested]
