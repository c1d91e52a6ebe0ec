from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from mlpgui.errors import SettingError
from mlpgui.training.recipe import Change
from mlpgui.training.settings.catalogue import SETTINGS
from mlpgui.training.trainer import MOST_FRAMES, MOST_LOSSES, Trainer
from tests.problems import accuracy, blobs, fit, problem_of, recipe_for, sample, wave, xor

RECIPES = [
    {},
    {"validation": 20, "patience": 3, "hidden": "40", "dropout": 0.3},
    {"optimiser": "sgd", "updates": "online", "schedule": "adaptive", "rate": 0.5},
    {"optimiser": "rprop", "loss_target": 0.3},
    {"optimiser": "lbfgs"},
    {"optimiser": "lm", "validation": 20, "patience": 3},
    {"optimiser": "lm-bayes"},
    {"engine": "torch", "epochs": 6, "dropout": 0.2},
]


def small(recipe):
    return recipe_for(blobs(), **{"hidden": "6", "epochs": 60} | recipe)


@pytest.mark.parametrize("recipe", RECIPES)
def test_slicing_saving_and_resuming_never_change_the_result(recipe, monkeypatch):
    whole = Trainer(small(recipe)).run()
    monkeypatch.setattr("mlpgui.training.trainer.SLICE_SECONDS", 0)
    monkeypatch.setattr("mlpgui.training.trainer.FIRST_SLICE_WORK", 0)
    first = Trainer(small(recipe))
    while first.state.epoch < 2:
        first.advance()
    first.advance()
    pieces = Trainer(small(recipe), resume=first.snapshot(resumable=True)).run()
    assert pieces.state == whole.state
    np.testing.assert_array_equal(pieces.model.weights, whole.model.weights)
    np.testing.assert_array_equal(pieces.losses.values, whole.losses.values)


def test_a_fold_can_repeat_a_steered_and_continued_run():
    recipe = small({})
    steered = Trainer(recipe)
    while steered.state.epoch < 10:
        steered.advance(1)
    steered.change("rate", 0.2)
    steered.change("epochs", 30)
    while not steered.finished:
        steered.advance()
    steered.carry_on()
    result = steered.run()
    assert result.changes[-1] == Change(30, "continue", 60)
    assert result.state.epoch == 90
    repeated = Trainer(replace(recipe, changes=result.changes)).run()
    np.testing.assert_array_equal(repeated.model.weights, result.model.weights)


def test_narrow_layers_fit_iris_on_every_seed():
    iris = sample("iris")
    assert min(accuracy(fit(iris, hidden="2,4", seed=s).model, iris) for s in range(10)) >= 0.94


def test_xor_is_learnt_from_all_four_rows():
    assert all(accuracy(fit(xor(), hidden="4", seed=s).model, xor()) == 1 for s in range(20))


def test_a_truth_table_of_parity_is_learnt():
    bits = (np.arange(32)[:, None] >> np.arange(5)) & 1
    parity = problem_of(bits, bits.sum(axis=1) % 2, "01")
    assert accuracy(fit(parity).model, parity) == 1


def test_patience_keeps_the_best_weights():
    recipe = recipe_for(
        blobs(60, 20),
        hidden="64",
        validation=30,
        patience=5,
        schedule="constant",
        label_smoothing=0.0,
    )
    result = Trainer(recipe, rewindable=True).run()
    best = int(result.losses.values[:, 1].argmin()) + 1
    assert (result.state.ending, result.state.epoch) == ("patience", best + 5)
    np.testing.assert_array_equal(result.model.weights, result.frames.until(best).values[-1])
    assert f"epoch {best}," in result.explanation


def test_a_still_loss_ends_the_run():
    result = fit(wave(), "textbook", hidden="0", rate=0.1, loss_target=0.0, min_change=1e-4)
    changes = np.abs(np.diff(result.losses.values[:, 0]))
    assert result.state.ending == "still"
    assert changes[-5:].max() < 1e-4 <= changes[-6]


@pytest.mark.parametrize("updates", ["full-batch", "mini-batch", "online"])
@pytest.mark.parametrize("rewindable", [False, True])
def test_divergence_keeps_weights_that_had_learnt(updates, rewindable):
    problem = wave()
    recipe = recipe_for(problem, "textbook", hidden="0", rate=0.02, updates=updates, epochs=900)
    calm = Trainer(replace(recipe, settings=replace(recipe.settings, epochs=150))).run()
    result = Trainer(
        replace(recipe, changes=(Change(150, "rate", 5.0),)), rewindable=rewindable
    ).run()

    def error(model):
        return np.std(model.predict(problem.table)[:, 0] - problem.targets[0].values)

    assert result.state.ending == "diverged"
    assert "at the learning rate of 5" in result.explanation
    assert f"last good weights were kept, those of epoch {result.kept_epoch}." in result.explanation
    assert error(result.model) < 1.05 * error(calm.model)
    assert error(result.model) < 0.5 * error(Trainer(recipe).snapshot().model)
    assert np.isfinite(result.losses.values[:, 0]).all()


def test_a_run_that_never_improved_says_that_its_weights_are_the_first():
    result = fit(wave(), "textbook", hidden="0", rate=5.0)
    np.testing.assert_array_equal(result.model.weights, result.frames.values[0])
    assert "No epoch improved on the first weights" in result.explanation
    assert not result.model.trained


def test_watching_rows_changes_no_weight():
    recipe, rows = small({"dropout": 0.3, "input_noise": 0.2}), np.arange(120)
    plain, watched = (Trainer(recipe, rows[:90], watched=w).run() for w in (None, rows[90:]))
    np.testing.assert_array_equal(watched.model.weights, plain.model.weights)


def test_a_rate_that_no_epoch_used_is_not_recorded():
    recipe = small({})
    result = Trainer(replace(recipe, changes=(Change(60, "rate", 0.5),))).run()
    assert (result.changes, result.settings.rate) == ((), recipe.settings.rate)


def test_lbfgs_reaches_the_optimum_of_penalised_logistic_regression():
    problem = blobs()
    result = fit(
        problem, hidden="0", optimiser="lbfgs", weight_decay=0.1, label_smoothing=0.0,
        input_scaling="none", precision="double", epochs=80,
    )  # fmt: skip
    points = np.column_stack([column.values for column in problem.inputs])
    oracle = LogisticRegression(C=1 / (0.1 * 120), tol=1e-10).fit(points, problem.targets[0].values)
    np.testing.assert_allclose(
        result.model.predict(problem.table), oracle.predict_proba(points), atol=1e-5
    )


def test_huber_regression_reaches_scipys_optimum():
    problem = wave()
    result = fit(
        problem, "textbook", hidden="0", loss="huber", optimiser="rprop", rate=0.01,
        loss_target=0.0, epochs=400,
    )  # fmt: skip
    points = np.column_stack([*(column.values for column in problem.inputs), np.ones(120)])

    def huber(weights):
        miss = np.abs(points @ weights - problem.targets[0].values)
        return np.where(miss < 1, miss**2 / 2, miss - 0.5).mean()

    np.testing.assert_allclose(result.model.weights, minimize(huber, np.zeros(3)).x, atol=1e-3)


def test_a_row_of_weight_two_counts_as_two_rows():
    points, labels = np.array([[0.0], [1], [2], [3]]), [0, 1, 0, 1]
    recipe = {"hidden": "2", "epochs": 20, "loss_target": 0.0}
    weighted = fit(problem_of(points, labels, "ab", np.array([2.0, 1, 1, 1])), "textbook", **recipe)
    repeated = fit(problem_of(points[[0, 0, 1, 2, 3]], [0, *labels], "ab"), "textbook", **recipe)
    np.testing.assert_allclose(weighted.model.weights, repeated.model.weights, atol=1e-12)


def test_balancing_makes_a_rare_class_count_as_much():
    problem = problem_of(np.zeros((50, 1)), [0] * 45 + [1] * 5, "ab")
    recipe = {"hidden": "0", "optimiser": "lbfgs", "label_smoothing": 0.0, "epochs": 30}
    for weighting, share in (("relative", 0.1), ("balanced", 0.5)):
        model = fit(problem, row_weights=weighting, **recipe).model
        assert model.predict(problem.table)[0, 1] == pytest.approx(share, abs=1e-3)


def test_a_very_long_run_keeps_a_bounded_history():
    recipe = recipe_for(xor(), "textbook", epochs=100_001, loss_target=0.0, rate=0.1)
    result = Trainer(recipe, rewindable=True).run()
    assert MOST_LOSSES / 2 <= len(result.losses) <= MOST_LOSSES + 1
    assert MOST_FRAMES / 2 <= len(result.frames) <= MOST_FRAMES
    assert result.losses.epochs[-1] == 100_001


@pytest.mark.parametrize("scale", [1e300, 1e-300])
def test_extreme_magnitudes_train_as_ordinary_ones_do(scale):
    plain = wave()
    points = np.column_stack([column.values for column in plain.inputs])
    extreme = problem_of(points * scale, plain.targets[0].values * scale)
    answers = [
        fit(p, hidden="8", epochs=50, precision="double").model.predict(p.table)
        for p in (plain, extreme)
    ]
    np.testing.assert_allclose(answers[1] / scale, answers[0], atol=1e-6)


@pytest.mark.parametrize(
    ("problem", "changes", "setting"),
    [
        (wave(), {"loss": "cross-entropy"}, "loss"),
        (wave(), {"output_activation": "softmax"}, "output_activation"),
        (wave(), {"row_weights": "balanced"}, "row_weights"),
        (blobs(), {"loss": "cross-entropy", "output_activation": "tanh"}, "loss"),
        (blobs(), {"hidden": "2:step"}, "hidden"),
        (blobs(), {"hidden": "0", "output_activation": "step"}, "optimiser"),
        (blobs(), {"momentum": 1.0}, "momentum"),
        (blobs(), {"rate": 0.0}, "rate"),
        (blobs(), {"dropout": 1.0}, "dropout"),
    ],
)
def test_what_cannot_train_names_its_setting(problem, changes, setting):
    with pytest.raises(SettingError) as caught:
        fit(problem, **changes)
    assert caught.value.setting == setting


@pytest.mark.parametrize("text", ["nan", "inf", "-1", "fast", ""])
def test_a_bad_number_is_refused_with_the_limits(text):
    with pytest.raises(SettingError, match="above 0 and up to 1,000"):
        SETTINGS["rate"].parse(text)


@pytest.mark.parametrize(
    ("built", "found", "cause"),
    [
        (False, False, "was built without CUDA"),
        (True, False, "No CUDA GPU was found"),
        (True, True, "cannot use the GPU (CUDA error: no kernel image)"),
    ],
)
def test_a_gpu_that_cannot_be_used_falls_back_with_the_cause(monkeypatch, built, found, cause):
    def too_old(*_, **__):
        raise RuntimeError("CUDA error: no kernel image\nSearch for more.")

    monkeypatch.setattr("torch.backends.cuda.is_built", lambda: built)
    monkeypatch.setattr("torch.cuda.is_available", lambda: found)
    monkeypatch.setattr("torch.ones", too_old)
    result = fit(blobs(), hidden="3", epochs=2, device="cuda")
    assert cause in result.explanation
    assert "compiled" in result.engine.fact
