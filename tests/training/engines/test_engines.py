"""The compiled engine against torch's autograd and optimisers."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from mlpgui.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from mlpgui.network.initial_weights import random_weights
from mlpgui.network.network import Layer, Link, Network
from mlpgui.training.engines.base import Examples, StepRule
from mlpgui.training.engines.compiled.engine import CompiledEngine
from mlpgui.training.engines.compiled.online.listing import listing_for
from mlpgui.training.engines.torch_engine.engine import TorchEngine
from mlpgui.training.settings.optimisers import OPTIMISERS

SMOOTH = [name for name in HIDDEN_ACTIVATIONS if ACTIVATIONS[name].has_slope]
WITH_RATE = [name for name, one in OPTIMISERS.items() if one.has_rate]
HEADS = [
    *itertools.product(ACTIVATIONS, ["mse", "half-sse", "huber"]),
    *((name, "cross-entropy") for name, one in ACTIVATIONS.items() if one.probability),
]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def random_job(seed, output, loss, rows=45, dtype=np.float64, widest=21):
    """A network with random sizes, masks and skipping links, and weighted rows for it."""
    generator = np.random.default_rng(seed)
    sizes = generator.integers(1, widest, generator.integers(2, 6)).tolist()
    layers = [Layer(size, str(generator.choice(SMOOTH))) for size in sizes[:-1]]
    layers.append(Layer(sizes[-1] + 1, output))
    links = []
    for target in range(1, len(layers)):
        for source in range(target):
            if source == target - 1 or generator.random() < 0.4:
                mask = generator.random((layers[target].size, layers[source].size)) < 0.7
                links.append(Link(source, target, mask if generator.random() < 0.5 else None))
    network = Network(tuple(layers), tuple(links))
    wanted = generator.dirichlet(np.ones(layers[-1].size), rows)
    if loss != "cross-entropy":
        wanted = 1.5 * generator.normal(size=wanted.shape)
    features = generator.normal(size=(rows, sizes[0])).astype(dtype)
    examples = Examples(features, wanted, np.arange(rows), generator.uniform(0, 2, rows), rows - 7)
    return network, random_weights(network, "fan-in", seed), examples


def run(engine, rates, momenta=(0.5,), budget=10**9):
    losses = []
    for rate, momentum in zip(rates, itertools.cycle(momenta), strict=False):
        while not len(epoch := engine.advance(np.array([rate]), momentum, budget)):
            pass
        losses.append(epoch[0])
    return np.array(losses)


@pytest.mark.parametrize(("output", "loss"), HEADS)
def test_gradients_match_autograd(output, loss):
    for seed in range(6):
        job = random_job([seed, len(output), len(loss)], output, loss)
        rule = StepRule(loss, "none", job[2].training)
        ours, theirs = CompiledEngine(*job, rule), TorchEngine(*job, rule, "cpu")
        np.testing.assert_allclose(run(ours, [(0, 0)]), run(theirs, [(0, 0)]), rtol=1e-12)
        np.testing.assert_allclose(ours.gradient(), theirs.gradient(), atol=1e-13)


@pytest.mark.parametrize("batch", [1, 8, 38])
@pytest.mark.parametrize("optimiser", WITH_RATE)
def test_steps_match_torch_while_the_rate_and_momentum_change(optimiser, batch):
    rates = [(0.01, 0.02), (0.02, 0.005), (0.01, 0.01)]
    if not OPTIMISERS[optimiser].stochastic:
        rates, batch = [(0.01, 0.01)] * 8, 38
    for seed, (output, loss) in list(enumerate(HEADS))[batch % 3 :: 3]:
        job = random_job([seed, batch], output, loss)
        rule = StepRule(
            loss,
            optimiser,
            batch,
            weight_decay=0.05 * (seed % 2),
            lasso=0.5 * (seed % 3 > 0 and OPTIMISERS[optimiser].adam),
            group_lasso=2.0 * (seed % 3 > 1 and OPTIMISERS[optimiser].adam),
            rate_by_fan_in=seed % 4 < 2 and OPTIMISERS[optimiser].stochastic,
        )
        ours, theirs = CompiledEngine(*job, rule), TorchEngine(*job, rule, "cpu")
        both = [run(engine, rates, (0.0, 0.8, 0.5)) for engine in (ours, theirs)]
        np.testing.assert_allclose(*both, rtol=1e-8)
        np.testing.assert_allclose(ours.weights(), theirs.weights(), atol=1e-8)
        assert np.array_equal(job[0].masked(ours.weights()), ours.weights())


@pytest.mark.parametrize("seed", range(3))
def test_single_precision_on_wide_layers_and_many_tiles(seed):
    job = random_job(seed, "softmax", "cross-entropy", rows=700, dtype=np.float32, widest=330)
    rule = StepRule("cross-entropy", "sgd", 300)
    ours, theirs = CompiledEngine(*job, rule), TorchEngine(*job, rule, "cpu")
    np.testing.assert_allclose(
        run(ours, [(0.1, 0.1)] * 2), run(theirs, [(0.1, 0.1)] * 2), rtol=1e-5
    )
    np.testing.assert_allclose(ours.weights(), theirs.weights(), atol=1e-5)


def one_hot_job(low, rows=600):
    """Labels coded as `low` and 1 beside two numbers, which also skip to the outputs."""
    generator = np.random.default_rng(0)
    labels = [np.eye(n)[generator.integers(0, n, rows)] for n in (2, 9, 30)]
    never = np.zeros((rows, 1))
    features = np.hstack([*labels, never]) * (1 - low) + low
    features = np.hstack([features, generator.normal(size=(rows, 2))])
    layers = (Layer(44), Layer(21, "sigmoid"), Layer(3, "tanh"))
    network = Network(layers, (Link(0, 1), Link(0, 2), Link(1, 2)))
    wanted, weights = generator.uniform(-1, 1, (rows, 3)), generator.uniform(0, 2, rows)
    examples = Examples(features, wanted, np.arange(rows), weights, rows - 50)
    return network, random_weights(network, "fan-in", 0), examples


ONLINE = StepRule("half-sse", "sgd", 1, rate_by_fan_in=True)


@pytest.mark.parametrize("low", [0, -1])
def test_single_rows_of_one_hot_inputs_match_torch(low):
    job = one_hot_job(low)
    assert listing_for(job[0], job[2], ONLINE)
    ours, theirs = CompiledEngine(*job, ONLINE), TorchEngine(*job, ONLINE, "cpu")
    rates = [(0.1, 0.05), (0.01, 0.02), (1e-4, 1e-4)]
    np.testing.assert_allclose(*(run(e, rates, (0.0, 0.8, 1.0)) for e in (ours, theirs)), rtol=1e-9)
    np.testing.assert_allclose(ours.weights(), theirs.weights(), atol=1e-9)


@pytest.mark.parametrize("job", [one_hot_job(-1), random_job(2, "tanh", "mse")])
def test_single_rows_can_be_cut_and_resumed_anywhere(job):
    whole, state = CompiledEngine(*job, ONLINE), {}
    expected, losses = run(whole, [(0.1, 0.05)] * 2), []
    while len(losses) < 2:
        (piece := CompiledEngine(*job, ONLINE)).restore(state)
        losses += piece.advance(np.array([(0.1, 0.05)]), 0.5, 7).tolist()
        state = piece.state()
    np.testing.assert_array_equal(piece.weights(), whole.weights())
    np.testing.assert_array_equal(losses[1][0], expected[1, 0])


def test_one_hot_rows_carry_on_from_where_torch_stopped():
    job = one_hot_job(-1)
    ours, theirs = CompiledEngine(*job, ONLINE), TorchEngine(*job, ONLINE, "cpu")
    theirs.advance(np.array([(0.1, 0.1)]), 0.5, 40)
    ours.restore(theirs.state())
    assert 0 < ours.position < 256
    np.testing.assert_allclose(*(run(e, [(0.1, 0.1)]) for e in (ours, theirs)), rtol=1e-9)
    np.testing.assert_allclose(ours.weights(), theirs.weights(), atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("batch", "inputs_on"), [(9, 0.1), (150, 0.1), (150, 1)])
def test_batches_that_are_mostly_zeros_match_torch(batch, inputs_on, dtype):
    """The biases keep most units off, so the products skip their values and their errors."""
    layers = (Layer(150), Layer(171, "relu"), Layer(70, "relu"), Layer(3, "softmax"))
    network = Network(layers, (Link(0, 1), Link(0, 2), Link(1, 2), Link(1, 3), Link(2, 3)))
    generator, weights = np.random.default_rng(0), random_weights(network, "he", 0)
    for layer in (1, 2):
        network.biases(weights, layer)[:] = -0.3
    features = generator.normal(size=(320, 150)) * (generator.random((320, 150)) < inputs_on)
    features *= (0.1 / inputs_on) ** 0.5
    examples = Examples(features.astype(dtype), np.eye(3), np.arange(320) % 3, np.ones(320), 300)
    job = network, weights, examples, StepRule("cross-entropy", "sgd", batch)
    ours, theirs, close = CompiledEngine(*job), TorchEngine(*job, "cpu"), 100 * np.finfo(dtype).eps
    np.testing.assert_allclose(*(run(e, [(0.02, 0.02)]) for e in (ours, theirs)), rtol=close)
    np.testing.assert_allclose(ours.weights(), theirs.weights(), atol=close)


@pytest.mark.parametrize("batch", [1, 8])
def test_a_restored_engine_forgets_that_it_diverged(batch):
    job, rule = one_hot_job(0), replace(ONLINE, batch=batch)
    fresh, used = CompiledEngine(*job, rule), CompiledEngine(*job, rule)
    assert np.isnan(run(used, [(np.inf, np.inf)])).all()
    used.restore(fresh.state())
    np.testing.assert_array_equal(run(used, [(0.1, 0.1)]), run(fresh, [(0.1, 0.1)]))


def test_the_engine_computes_what_the_model_does():
    for seed, output in enumerate(ACTIVATIONS):
        network, weights, examples = random_job(seed, output, "mse")
        engine = CompiledEngine(network, weights, examples, StepRule("mse", "none", 38))
        outputs = network.activations(weights, examples.features)[-1]
        losses = np.mean((outputs - examples.wanted) ** 2, axis=1)
        expected = np.average(losses[38:], weights=examples.weights[38:])
        assert run(engine, [(0, 0)])[0, 1] == pytest.approx(expected, rel=1e-12)


def test_threads_do_not_change_the_result():
    network = Network.chain([Layer(70), Layer(200, "relu"), Layer(90, "silu"), Layer(3, "softmax")])
    generator = np.random.default_rng(0)
    features = generator.normal(size=(600, 70)).astype(np.float32)
    examples = Examples(features, np.eye(3), np.arange(600) % 3, np.ones(600), 550)
    rule = StepRule("cross-entropy", "adamw", 250, shuffle=True, dropout=0.2, input_noise=0.1)
    results = []
    for cores in (1, 2):
        engine = CompiledEngine(network, random_weights(network, "he", 0), examples, rule, cores)
        run(engine, [(0.01, 0.01)] * 2)
        assert engine.threads == cores
        results.append((run(engine, [(0.01, 0.01)] * 2), engine.weights()))
        engine.close()
    np.testing.assert_array_equal(results[0][0], results[1][0])
    np.testing.assert_array_equal(results[0][1], results[1][1])


def test_dropout_and_noise_have_the_stated_size_and_spare_validation_rows():
    network = Network.chain([Layer(1), Layer(1), Layer(1)])
    rows = 40_000
    examples = Examples(
        np.ones((rows, 1)), np.ones((1, 1)), np.zeros(rows, int), np.ones(rows), rows - 9
    )
    job = (network, np.array([1.0, 1.0, 0.0, 0.0]), examples)
    for rule, variance in [
        (StepRule("mse", "sgd", 200, dropout=0.2), 0.2 / 0.8),
        (StepRule("mse", "sgd", 200, input_noise=0.3), 0.3**2),
    ]:
        for engine in (CompiledEngine(*job, rule), TorchEngine(*job, rule, "cpu")):
            assert run(engine, [(0, 0)])[0] == pytest.approx([variance, 0], rel=0.04)


def test_a_shuffled_epoch_visits_every_row_once():
    job = random_job(1, "identity", "mse")
    plain, shuffled = (CompiledEngine(*job, StepRule("mse", "sgd", 4, shuffle=s)) for s in (0, 1))
    np.testing.assert_allclose(run(plain, [(0, 0)] * 3), run(shuffled, [(0, 0)] * 3), rtol=1e-12)
    assert run(plain, [(0.01, 0.01)])[0, 0] != run(shuffled, [(0.01, 0.01)])[0, 0]


@pytest.mark.parametrize(("output", "optimiser"), [("sigmod", "sgd"), ("sigmoid", "adamx")])
def test_an_unknown_name_raises(output, optimiser):
    job, rule = random_job(0, output, "mse"), StepRule("mse", optimiser, 4)
    with pytest.raises(KeyError):
        CompiledEngine(*job, rule)
    with pytest.raises(KeyError):
        run(TorchEngine(*job, rule, "cpu"), [(0, 0)])


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_torch_fits_on_several_threads_leave_torch_as_it_was(device):
    def fit(_):
        rule = StepRule("mse", "adamw", 2, shuffle=True, dropout=0.2, input_noise=0.1)
        engine = TorchEngine(*random_job(1, "tanh", "mse"), rule, device)
        return run(engine, [(0.01, 0.01)] * 2, budget=8).tolist()

    def settings():
        state = (torch.cuda if device == "cuda" else torch).get_rng_state().tolist()
        return state, torch.get_num_threads(), torch.backends.cuda.matmul.fp32_precision

    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    before = settings()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fit, range(3))) == [fit(0)] * 3
    after = settings()
    torch.set_num_threads(threads)
    assert after == before


@needs_gpu
@pytest.mark.parametrize("optimiser", WITH_RATE)
def test_cuda_graphs_match_the_compiled_engine(optimiser):
    job = random_job(3, "softmax", "cross-entropy", rows=300)
    rule = StepRule("cross-entropy", optimiser, 8, weight_decay=0.01, rate_by_fan_in=True)
    rule = replace(rule, lasso=0.1) if OPTIMISERS[optimiser].adam else rule
    rates = [(0.01, 0.02), (0.02, 0.005), (0.01, 0.01)]
    if not OPTIMISERS[optimiser].stochastic:
        rule, rates = replace(rule, batch=293, rate_by_fan_in=False), [(0.01, 0.01)] * 3
    ours, theirs = CompiledEngine(*job, rule), TorchEngine(*job, rule, "cuda")
    np.testing.assert_allclose(*(run(e, rates, (0.9, 0.5), 100) for e in (ours, theirs)), rtol=1e-5)
    np.testing.assert_allclose(ours.weights(), theirs.weights(), atol=1e-5)


@needs_gpu
def test_cuda_runs_repeat_and_resume_with_dropout_and_shuffling():
    job = random_job(3, "softmax", "cross-entropy", rows=300, dtype=np.float32)
    rule = StepRule("cross-entropy", "adamw", 8, shuffle=True, dropout=0.2, input_noise=0.1)
    whole, first, second = (TorchEngine(*job, rule, "cuda") for _ in range(3))
    run(whole, [(0.01, 0.01)] * 3)
    run(first, [(0.01, 0.01)], budget=10)
    second.restore(first.state())
    run(second, [(0.01, 0.01)] * 2, budget=50)
    np.testing.assert_array_equal(whole.weights(), second.weights())
