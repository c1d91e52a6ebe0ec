"""Each of the pilot's remedies on a table that needs it, and on a twin that it must leave alone."""

from dataclasses import replace

import numpy as np
import pytest

from mlpgui.data.structure import Structure
from mlpgui.data.table import Column
from mlpgui.errors import Cancelled
from mlpgui.training.pilot.jumps import find_jumps
from mlpgui.training.trainer import Trainer
from tests.problems import accuracy, fit, problem_of, recipe_for

ROWS = 1500


def table(answer, seed=0, rows=ROWS, columns=6, noise=0.3, shape=lambda points: points):
    generator = np.random.default_rng(seed)
    points = generator.normal(size=(rows, columns))
    return problem_of(shape(points), answer(points) + noise * generator.normal(size=rows))


def found(problem, **changes):
    return {note.kind: dict(note.values) for note in fit(problem, epochs=1, **changes).findings}


def error(snapshot, problem):
    misses = snapshot.model.predict(problem.table)[:, 0] - problem.targets[0].values
    return np.sqrt(np.mean(misses**2))


def gain(answer, **how):
    """The error on new rows, over that without pilot runs."""
    problem, new = table(answer, **how), table(answer, seed=1, **how)
    with_pilot, without = (
        fit(problem, hidden="32,32", epochs=60, pilot=on) for on in (True, False)
    )
    return error(with_pilot, new) / error(without, new)


def stepped(points):
    return 3 * (points[:, 0] > 0.5) * np.sign(points[:, 1] - 1) + points[:, 2]


def every_column(points):
    return np.sin(points).sum(axis=1) + points[:, 0] * points[:, 1]


def test_jumps_are_found_at_their_thresholds():
    places = dict(found(table(stepped))["jumps"]["places"][:2])
    assert places == pytest.approx({"x0": 0.5, "x1": 1}, abs=0.02)
    assert gain(stepped) < 0.8


def test_a_logarithm_is_taken_of_a_long_tail():
    def long_tailed(points):
        return np.column_stack([np.exp(2 * points[:, :2]), points[:, 2:]])

    assert set(found(table(every_column, shape=long_tailed))["logarithms"]["columns"]) == {
        "x0",
        "x1",
    }
    assert gain(every_column, shape=long_tailed) < 0.8


def test_a_long_tail_that_acts_in_a_straight_line_is_left_straight():
    problem = table(lambda x: np.exp(x[:, :3]).sum(axis=1), columns=3, shape=np.exp)
    assert "logarithms" not in found(problem)


def test_useless_columns_are_left_out_and_those_that_act_jointly_stay():
    def product(points):
        return points[:, 0] * points[:, 1] + points[:, 2]

    units = fit(table(product, columns=40), epochs=1).model.encoder.features
    used = {unit.name for unit in units if unit.reads != "nothing"}
    assert {"x0", "x1", "x2"} <= used
    assert len(used) < 15
    assert gain(product, columns=40) < 0.8


@pytest.mark.parametrize("seed", range(3))
def test_a_smooth_answer_of_every_column_keeps_them_as_they_are(seed):
    assert found(table(every_column, seed, noise=1.0)).keys() == {"emphasised"}


def test_dropout_follows_the_noise_unless_it_was_typed():
    clean, noisy = (table(every_column, columns=4, noise=noise) for noise in (0, 1.5))
    assert fit(clean, epochs=1).settings.dropout == 0
    assert fit(noisy, epochs=1).settings.dropout > 0
    assert fit(noisy, epochs=1).settings.lasso > 2 * fit(clean, epochs=1).settings.lasso
    assert fit(clean, epochs=1, dropout=0.3).settings.dropout == 0.3


def test_what_the_pilot_cannot_learn_is_left_to_the_run():
    problem = table(lambda points: 0)
    runs = [fit(problem, epochs=2, pilot=on) for on in (True, False)]
    assert np.array_equal(runs[0].model.weights, runs[1].model.weights)


def test_a_fine_pattern_under_noise_is_not_pulled_to_nothing():
    generator = np.random.default_rng(0)
    bits = generator.integers(0, 2, (3000, 12))
    truth = bits[:, :5].sum(axis=1) % 2
    model = fit(problem_of(bits, truth ^ (generator.random(3000) < 0.2), "01")).model
    assert accuracy(model, problem_of(bits, truth, "01")) > 0.95


def test_parity_is_learnt_as_well_as_without_it():
    bits = np.random.default_rng(0).integers(0, 2, (1200, 9))
    problem = problem_of(bits, bits[:, :5].sum(axis=1) % 2, "01")
    assert accuracy(fit(problem).model, problem) == 1


@pytest.mark.parametrize(
    "changes",
    [{"preset": "weka"}, {"preset": "textbook"}, {"preset": "fitting"}, {"hidden": "8"}],
    ids=str,
)
def test_other_presets_and_small_networks_take_the_columns_as_they_are(changes):
    assert found(table(stepped), **{"hidden": "32", **changes}) == {}


def test_rows_outside_a_fold_have_no_say():
    problem, rows = table(stepped), np.arange(1000)
    other = table(stepped)
    for column in other.table.columns:
        column.values[1000:] = np.random.default_rng(2).exponential(50, ROWS - 1000)
    ours, theirs = (Trainer(recipe_for(p, epochs=1), rows).run() for p in (problem, other))
    assert ours.findings
    assert ours.model.encoder == theirs.model.encoder
    assert np.array_equal(ours.model.weights, theirs.model.weights)


def test_a_group_of_a_few_rows_cannot_judge_anything():
    problem = table(stepped)
    site = Column("site", "nominal", (np.arange(ROWS) < 5).astype(np.int32), ("a", "b"))
    grouped = replace(problem, structure=Structure(groups=(site,)))
    assert not found(grouped)


def test_a_continued_run_keeps_what_was_found():
    recipe = recipe_for(table(stepped), epochs=1)
    first = Trainer(recipe).run(resumable=True)
    later = Trainer(recipe, resume=first).run()
    assert (later.findings, later.model.encoder) == (first.findings, first.model.encoder)
    assert replace(later.settings, epochs=1) == first.settings


def test_it_can_be_cancelled():
    def halfway(share):
        if 0.4 < share < 0.7:
            raise Cancelled

    with pytest.raises(Cancelled):
        Trainer(recipe_for(table(stepped)), progress=halfway)


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_extreme_numbers_train(size):
    problem = table(stepped, shape=lambda points: np.exp(points) * size)
    assert error(fit(problem, hidden="32,32", epochs=20), problem) < 1


def test_a_steep_slope_is_no_jump():
    points = np.random.default_rng(0).normal(size=(2000, 3))
    noise = np.random.default_rng(1).normal(0, 0.3, 2000)
    wanted = (2 * points[:, 0] + np.tanh(points[:, 1]) + noise)[:, None]
    assert not list(find_jumps(points, wanted, np.ones(3, bool)))
