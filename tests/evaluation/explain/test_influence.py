"""A unit's influence, against autograd and against tables whose truth is known."""

import numpy as np
import pytest
import torch

from mlpgui.evaluation.explain.influence import between, influence, leading
from mlpgui.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from mlpgui.network.network import Layer, Link, Network
from tests.problems import fit, problem_of


@pytest.mark.parametrize("name", [name for name in HIDDEN_ACTIVATIONS if name != "step"])
def test_slopes_are_autograds(name):
    sums = torch.linspace(-6, 6, 48, dtype=torch.float64, requires_grad=True)
    eval(ACTIVATIONS[name].torch, {"nn": torch.nn})(sums).sum().backward()
    np.testing.assert_allclose(ACTIVATIONS[name].slope(sums.detach().numpy()), sums.grad, atol=1e-8)


def test_influence_is_autograds_gradient_times_the_spread_with_a_skipping_link():
    layers = (Layer(3), Layer(5, "tanh"), Layer(1))
    network = Network(layers, (Link(0, 1), Link(0, 2), Link(1, 2)))
    random = np.random.default_rng(0)
    weights, rows = random.normal(size=network.length), random.normal(size=(40, 3))
    first, skip, last = (torch.tensor(network.matrix(weights, link)) for link in network.links)
    inputs = torch.tensor(between(rows), requires_grad=True)
    hidden = torch.tanh(inputs @ first.T + torch.tensor(network.biases(weights, 1)))
    gradients = torch.autograd.grad((hidden @ last.T + inputs @ skip.T).sum(), (inputs, hidden))
    found = influence(network, weights, rows)
    for layer, values in enumerate((inputs, hidden)):
        expected = gradients[layer].abs().mean(0) * values.detach().std(0, correction=0)
        np.testing.assert_allclose(found.of_units(layer), expected, rtol=1e-6)


def test_a_switch_counts_by_its_whole_effect_though_the_network_is_flat_at_both_ends():
    network = Network.chain([Layer(2), Layer(2, "tanh"), Layer(1)])
    weights = np.zeros(network.length)
    network.matrix(weights, network.links[0])[:] = np.diag([8, 0.1])
    network.matrix(weights, network.links[1])[:] = [3, 5]
    random = np.random.default_rng(0)
    rows = np.column_stack([random.choice([-1, 1], 200), random.normal(size=200)])
    switch, slope = influence(network, weights, rows).of_units(0)
    assert switch > 2 * slope


def test_the_inputs_that_decide_lead_among_forty():
    points = np.random.default_rng(0).normal(size=(600, 40))
    problem = problem_of(points, (points[:, 7] > 0) + 1 * (points[:, 31] > 0), "abc")
    model = fit(problem).model
    features = model.encoder.encode(model.encoder.cells(problem.table))
    scores = influence(model.network, model.weights, features).of_units(0)
    assert leading(scores, 2).tolist() == [7, 31]
    assert np.delete(scores, [7, 31]).max() < scores[[7, 31]].min() / 3


def test_a_leading_unit_keeps_its_place_until_it_is_clearly_beaten():
    earlier = leading(np.array([1.0, 5, 4, 3]), 3)
    assert earlier.tolist() == [1, 2, 3]
    assert leading(np.array([5.0, 5, 3, 4]), 3, earlier, 2).tolist() == [1, 2, 3]
    assert leading(np.array([7.0, 5, 3, 4]), 3, earlier, 2).tolist() == [1, 0, 3]
    assert leading(np.array([0.0, 5, 3, 4]), 3, pinned=[0]).tolist() == [0, 1, 3]
