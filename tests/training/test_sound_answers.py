"""Auto on generated tables whose truth is known: each trap, and the twin that it must leave alone."""

import numpy as np
import pytest

from mlpgui.data.problem import Problem
from mlpgui.data.table import Column, Table
from mlpgui.errors import SettingError
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.training.settings import Settings
from tests.problems import fit, problem_of

DAY, FIRST_DAY = 86_400_000, 16_436


def line(seed, rows=400):
    """The noise is 0.5."""
    a, b, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return np.column_stack([a, b]), 30 + 4 * a + 3 * b + noise / 2


def dated(days, target, *others):
    inputs = [Column("date", "date", (FIRST_DAY + np.asarray(days, float)) * DAY)]
    inputs += [Column(f"x{at}", "numeric", values) for at, values in enumerate(others)]
    wanted = Column("y", "numeric", np.asarray(target, float))
    return Problem(Table("dated", (*inputs, wanted)), tuple(inputs), (wanted,))


def rmse(model, problem):
    return np.sqrt(np.mean((model.predict(problem.table)[:, 0] - problem.targets[0].values) ** 2))


def unit_names(days, **settings):
    return fit(dated(days, np.cos(days)), epochs=1, **settings).model.unit_names(0)


def test_next_year_follows_the_season_and_the_weekday():
    days = np.arange(4 * 365)
    weekend = (FIRST_DAY + days + 3) % 7 > 4
    noise = np.random.default_rng(0).normal(size=len(days))
    sales = 20 + 6 * np.sin(days / 365.2425 * 2 * np.pi) + 3 * weekend + noise
    model = fit(dated(days[:-365], sales[:-365])).model
    assert rmse(model, dated(days[-365:], sales[-365:])) < 1.3


def test_a_trend_stands_still_beyond_the_training_dates():
    model = fit(dated(np.arange(10), np.arange(10))).model
    answers = model.predict(dated([0, 9, 9000], np.zeros(3)).table)[:, 0]
    np.testing.assert_allclose(answers, [0, 9, 9], atol=0.3)


@pytest.mark.parametrize(
    ("days", "parts"),
    [
        (np.arange(12) * 30.5 // 1, {"trend", "season"}),
        (np.arange(20) * 365.25 // 1, set()),
        (np.append(np.arange(100) / 24, -40_000), {"trend", "hour"}),
        (np.arange(100) / 24, {"trend", "hour"}),
        (np.arange(60) // 5 * 7 + np.arange(60) % 5, {"trend", "Thu", "Fri", "Sat", "Sun", "Mon"}),
    ],
)
def test_a_date_gets_the_cycles_that_it_spans(days, parts):
    assert {name.split()[1] for name in unit_names(days) if name != "date"} == parts
    for settings in ({"preset": "weka"}, {"preset": "textbook"}, {"dates": "number"}):
        assert unit_names(days, **settings) == ("date",)


def test_dates_of_birth_do_little_harm():
    def people(seed):
        inputs, target = line(seed)
        return dated(-np.random.default_rng(seed + 9).integers(9000, size=400), target, *inputs.T)

    assert rmse(fit(people(0)).model, people(1)) < 0.75


@pytest.mark.parametrize("cells", [1, 30])
def test_a_wild_input_leaves_its_column_useful(cells):
    inputs, target = line(0)
    inputs[:cells, 0] = 87_654_321
    problem, new = problem_of(inputs, target), problem_of(*line(1))
    model = fit(problem).model
    assert rmse(model, new) < 0.8
    assert model.encoder.inputs[0].high < 5
    assert rmse(fit(problem, robust_scaling=False).model, new) > 3


def test_a_long_tail_keeps_its_scaling_and_its_total():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    target = np.exp(1.5 * a + 0.3 * noise)
    problem = problem_of(np.column_stack([a, np.exp(1.5 * b)]), target)
    plain, model = fit(problem, pilot=False, epochs=1).model, fit(problem).model
    assert plain.encoder.features[1].scale == pytest.approx(np.exp(1.5 * b).std())
    assert model.target.scales == pytest.approx((target.std(),))
    assert model.predict(problem.table).sum() == pytest.approx(target.sum(), rel=0.12)


def test_a_rare_class_is_foretold_as_often_as_it_comes():
    generator = np.random.default_rng(0)
    inputs = generator.normal(size=(2, 2500, 6))
    chances = 1 / (1 + np.exp(5.5 - 2 * inputs[:, :, 0]))
    rare = generator.random(2500) < chances[0]
    model = fit(problem_of(inputs[0], rare, ["no", "yes"])).model
    foretold = model.predict(problem_of(inputs[1], rare, ["no", "yes"]).table)[:, 1]
    assert foretold.mean() == pytest.approx(chances[1].mean(), rel=0.3)
    assert np.mean(foretold > 0.02) == pytest.approx(np.mean(chances[1] > 0.02), rel=0.4)


def test_only_a_target_that_is_never_negative_gets_no_negative_answer():
    inputs, level = line(0)
    problem = problem_of(inputs, np.column_stack([np.maximum(level - 30, 0), level - 30]))
    lowest = fit(problem).model.predict(problem.table).min(axis=0)
    assert lowest[0] == 0
    assert lowest[1] < -5
    assert fit(problem, keep_sign=False).model.predict(problem.table)[:, 0].min() < 0


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "leaky-relu", "silu"])
def test_a_bounded_output_reaches_the_whole_target(activation):
    model = fit(problem_of(*line(0)), output_activation=activation, seed=5).model
    assert rmse(model, problem_of(*line(1))) < 0.8


def test_a_skewed_target_is_learnt_as_its_logarithm_and_answered_in_its_own_units():
    def prices(seed):
        inputs, level = line(seed)
        return problem_of(inputs, np.exp(level / 3))

    def relative_error(**settings):
        answers = fit(prices(0), **settings).model.predict(prices(1).table)[:, 0]
        return np.mean(np.abs(answers / prices(1).targets[0].values - 1))

    assert relative_error(target_scaling="log") < min(0.17, relative_error())


def test_a_logarithm_needs_a_positive_target():
    with pytest.raises(SettingError, match="“y0” goes down to 0"):
        fit(problem_of([[1], [2]], [0, 1]), target_scaling="log")


def test_the_notes_say_what_was_done_and_name_the_other_choice():
    data = Data.made(dated(np.arange(40) * 2, np.arange(40) % 7 * 1.5).table)
    notes = " ".join(map(str, Design(data).notes))
    assert "--dates number" in notes
    assert "--no-keep-sign" in notes
    other = " ".join(map(str, Design(data, Settings(dates="number", keep_sign=False)).notes))
    assert "--dates" not in other
    assert "keep-sign" not in other
