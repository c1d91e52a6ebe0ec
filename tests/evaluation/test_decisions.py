"""Thresholds on answers whose true probabilities are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

import mlpgui
from mlpgui.cli import main
from mlpgui.evaluation import decisions, metrics
from mlpgui.evaluation.decisions import Decision, tuned
from mlpgui.evaluation.predictions import Predictions
from mlpgui.experiment.row_answers import held_out_columns


def answers(count, fits=5, seed=0):
    random = np.random.default_rng(seed)
    chances, rows = random.random(count), np.arange(count)
    truth, both = (
        (random.random(count) < chances).astype(int),
        np.column_stack([1 - chances, chances]),
    )
    guesses = np.full((fits, 2), 0.5)
    return Predictions(
        ("y",), ("no", "yes"), rows, truth, both, np.ones(count), guesses, rows % fits
    )


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        (Decision("yes", "costs", 4, 1), 0.2),
        (Decision("no", "costs", 4, 1), 0.8),
        (Decision("yes", "recall", 0.91), 0.3),
        (Decision("no", "recall", 0.91), 0.7),
        (Decision("no", "threshold", 0.1), 0.9),
    ],
)
def test_the_threshold_is_the_one_that_theory_gives(decision, expected):
    assert tuned(decision, answers(50_000))[0] == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize("fits", [1, 5])
def test_a_rows_truth_never_moves_its_own_threshold(fits):
    tested, decision = answers(30, fits), Decision("yes", "recall", 0.7)
    whole, each = tuned(decision, tested)
    others = []
    for row in range(30):
        truth = np.where(tested.rows == row, 1 - tested.truth, tested.truth)
        others.append(tuned(decision, replace(tested, truth=truth)))
        assert others[-1][1][row] == each[row]
    assert any(other != whole for other, _ in others)


def test_calibration_and_gains_agree_with_scikit_learn():
    tested = answers(1000)
    true, said = calibration_curve(
        tested.truth, tested.answers[:, 1], n_bins=10, strategy="quantile"
    )
    np.testing.assert_allclose(decisions.calibration(tested, 1), [said, true])
    taken, found = decisions.gains(tested, 1)
    share, area = tested.truth.mean(), np.sum(np.diff(taken) * (found[1:] + found[:-1]) / 2)
    assert area == pytest.approx(
        share / 2 + (1 - share) * roc_auc_score(tested.truth, tested.answers[:, 1])
    )


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    x = random.normal(size=600)
    return pd.DataFrame({"x": x, "y": np.where(x + random.normal(size=600) > 1, "yes", "no")})


QUICK = {"hidden": "0", "epochs": 30, "cv": 3}


def test_a_recall_is_of_the_rare_class_though_it_comes_first(frame):
    run = mlpgui.train(frame.replace({"yes": "fraud", "no": "ok"}), recall=0.9, **QUICK)
    (found, missed), _ = run.report["evaluation"]["confusion"]
    assert found / (missed + found) == pytest.approx(0.9, abs=0.03)


def test_a_wanted_recall_is_met_on_the_tested_rows(frame):
    run = mlpgui.train(frame, recall=0.9, **QUICK)
    _, (missed, found) = run.report["evaluation"]["confusion"]
    assert found / (missed + found) == pytest.approx(0.9, abs=0.03)
    assert metrics.guessed(run._run.evaluation.predictions).predicted.sum() == 0
    chances = run.model.predict_proba(frame)[:, 1]
    assert (
        (run.model.predict(frame) == "yes") == (chances >= run.report["evaluation"]["threshold"])
    ).all()


def test_the_held_out_answers_beside_the_rows_are_those_that_were_scored(frame):
    run = mlpgui.train(frame, recall=0.9, **QUICK)._run
    tested = run.evaluation.predictions
    assert (run.model.decide(tested.answers) != tested.predicted).any()
    (column,) = held_out_columns(run.model, tested, len(frame))
    assert np.mean(column.values == (frame.y == "yes")) == pytest.approx(run.evaluation.score.value)


def test_predict_obeys_the_saved_threshold(frame, tmp_path):
    table, model, out = (str(tmp_path / name) for name in ("rows.csv", "model.json", "out.csv"))
    frame.to_csv(table, index=False)
    assert (
        main(["train", table, "--hidden", "0", "--cv", "2", "--threshold", "0.2", "--out", model])
        == 0
    )
    assert main(["predict", model, table, "--out", out]) == 0
    said = pd.read_csv(out)
    assert ((said.prediction == "yes") == (said["p(yes)"] >= 0.2)).all()
    assert said["p(yes)"].between(0.2, 0.5).any()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"threshold": 30}, "from 0 to 1"),
        ({"threshold": 0.3, "recall": 0.9}, "one of"),
        ({"costs": 5}, "as in 5:1"),
        ({"costs": (5, 0)}, "above 0"),
        ({"threshold": 0.3, "positive": "maybe"}, "no class here"),
        ({"threshold": 0.3, "target": "x"}, "is a number"),
    ],
)
def test_a_bad_decision_is_refused(frame, options, words):
    with pytest.raises(mlpgui.UserError, match=words):
        mlpgui.train(frame, **options)
