"""Auto must serve tiny typed networks and clean curves as well as its own choice of layers."""

import numpy as np
import pytest

from mlpgui.data.generators import Generator
from mlpgui.data.problem import Problem
from mlpgui.training.settings import Settings, auto
from mlpgui.training.settings.catalogue import SETTINGS
from tests.problems import accuracy, blobs, fit, problem_of, sample, xor


def spirals():
    table = Generator("spirals").table()
    return Problem(table, table.columns[:-1], table.columns[-1:])


@pytest.mark.parametrize(
    ("make", "hidden", "least"),
    [
        (lambda: sample("iris"), "2,4", 0.96),
        (lambda: sample("iris"), "0", 0.95),
        (xor, "4", 1.0),
        (xor, "auto", 1.0),
        (spirals, "8,8", 0.98),
    ],
)
def test_typed_networks_learn_from_every_seed(make, hidden, least):
    problem = make()
    scores = [accuracy(fit(problem, hidden=hidden, seed=s).model, problem) for s in range(10)]
    assert min(scores) >= least


def test_a_clean_curve_is_fitted_closely():
    points = np.linspace(-1, 1, 200)[:, None]
    problem = problem_of(points, np.sin(2 * np.pi * points))
    misses = fit(problem).model.predict(problem.table) - np.sin(2 * np.pi * points)
    assert np.sqrt(np.mean(misses**2)) < 0.02


def test_a_straight_line_is_followed_somewhat_past_its_rows():
    points = np.linspace(0, 10, 50)[:, None]
    model = fit(problem_of(points, 3 * points)).model
    assert model.predict(problem_of([[13.0]], [0.0]).table)[0, 0] == pytest.approx(39, rel=0.08)


@pytest.mark.parametrize("optimiser", ["sgd", "adam", "rprop", "lbfgs"])
def test_changing_only_the_method_still_learns(optimiser):
    problem = blobs()
    assert accuracy(fit(problem, optimiser=optimiser, epochs=100).model, problem) > 0.85


@pytest.mark.parametrize("rows", [1, 4, 150, 5000, 90_000, 10_000_000])
@pytest.mark.parametrize("classes", [0, 2, 10])
def test_values_are_valid_and_leave_a_curve_to_watch(rows, classes):
    size = auto.Size(classes, rows, 50, classes or 1)
    values = auto.values(
        size, tuple(auto.hidden_sizes(size)), Settings(), auto.regime_for(1, 1, rows)
    )
    for name, value in values.items():
        SETTINGS[name].check(value)
    assert values["epochs"] >= (30 if rows < 100_000 else 5)


@pytest.mark.parametrize("absent", [0, 1])
@pytest.mark.parametrize("bits", [2, 3, 4, 5])
def test_a_truth_table_gets_a_small_network_that_learns_parity(bits, absent):
    rows = np.arange(absent, 2**bits)[:, None] >> np.arange(bits) & 1
    problem = problem_of(rows, rows.sum(axis=1) % 2, "01")
    models = [fit(problem, seed=seed).model for seed in range(10)]
    assert sum(models[0].network.sizes[1:-1]) <= 12
    assert all(accuracy(model, problem) == 1 for model in models)


@pytest.mark.parametrize(("rows", "truth_table"), [(17, False), (50, False), (64, True)])
def test_more_than_a_handful_of_rows_keep_the_usual_layers(rows, truth_table):
    assert auto.hidden_sizes(auto.Size(2, rows, 6, 2, truth_table)) == [64, 64]
