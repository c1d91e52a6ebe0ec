from itertools import permutations

import numpy as np
import pytest

import mlpgui
from mlpgui.evaluation.explain.contributions import contributions
from tests.problems import fit, problem_of, sample


def test_they_are_the_mean_over_every_order():
    iris = sample("iris")
    model = fit(iris, hidden="5").model
    row = np.array([column.values[60] for column in iris.inputs])
    expected = np.zeros((4, 3))
    for order in permutations(range(4)):
        cells = np.array([[source.typical] for source in model.encoder.inputs])
        for at in order:
            before, cells[at] = model.predict_cells(list(cells))[0], row[at]
            expected[at] += (model.predict_cells(list(cells))[0] - before) / 24
    np.testing.assert_allclose(contributions(model, row).parts, expected, atol=1e-12)


@pytest.mark.parametrize("inputs", [3, 30])
def test_a_linear_model_gives_slope_times_distance_from_the_mean(inputs):
    random = np.random.default_rng(0)
    x, slopes = random.normal(size=(100, inputs)), random.normal(size=inputs)
    options = {"optimiser": "lm", "input_scaling": "standard", "on_training_set": True}
    model = mlpgui.train(x, x @ slopes, hidden="0", **options).model
    np.testing.assert_allclose(model.explain(x[:2]), (x[:2] - x.mean(axis=0)) * slopes, atol=1e-6)


def test_a_formula_of_two_columns_shares_its_part_between_them():
    x = np.random.default_rng(0).normal(size=(100, 12))
    options = {"optimiser": "lm", "input_scaling": "standard", "on_training_set": True}
    model = mlpgui.train(x, x[:, 0] * x[:, 1], add="both = x1 * x2", hidden="0", **options).model
    row, mean, expected = x[0], x.mean(axis=0), np.zeros(12)
    expected[:2] = (row - mean)[:2] * (row + mean)[1::-1] / 2
    np.testing.assert_allclose(model.explain(x[:1])[0], expected, atol=1e-6)


def test_sampled_orders_still_add_up_even_with_a_gap():
    x = np.random.default_rng(0).normal(size=(100, 14))
    model = fit(problem_of(x, np.prod(x[:, :3], axis=1)), hidden="8", epochs=20).model
    found = contributions(model, np.array([np.nan, *x[0, 1:]]))
    assert not found.exact
    np.testing.assert_allclose(found.parts.sum(axis=0), found.answer - found.typical)
