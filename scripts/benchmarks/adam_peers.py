"""One contestant's time for a ReLU classifier under Adam, in a process of its own.

Usage: adam_peers.py CONTESTANT 4-8-3 BATCH ROWS EPOCHS   (prints seconds)

Each is warmed up, then timed from its first step to its last. mlpgui goes through the trainer
that the window uses, with its history, and alone also measures a tenth as many validation rows.
"""

import itertools
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from measuring import CORES, best_of, learnable, learnable_problem, output

RATE = 1e-3
FMA_SOURCE = r"""
#include <stdio.h>
#include <time.h>
typedef float vector __attribute__((vector_size(BYTES)));
volatile vector given, kept;

int main(void) {
    vector factor = given, sums[12];
    for (int at = 0; at < 12; at++) sums[at] = given;
    clock_t start = clock();
    for (int turn = 0; turn < 10000000; turn++)
        for (int at = 0; at < 12; at++) sums[at] = sums[at] * factor + factor;
    double seconds = (double) (clock() - start) / CLOCKS_PER_SEC;
    for (int at = 0; at < 12; at++) kept = sums[at];
    printf("%f", seconds / (0.01 * 12 * 2 * BYTES / 4));
    return 0;
}
"""


def mlpgui(sizes, batch, rows, epochs, device="cpu"):
    from mlpgui.training.trainer import Trainer
    from tests.problems import recipe_for

    recipe = recipe_for(
        learnable_problem(rows + rows // 10, sizes[0], sizes[-1]),
        "textbook", hidden=",".join(map(str, sizes[1:-1])), activation="relu", device=device,
        output_activation="softmax", class_units="each", loss="cross-entropy", optimiser="adam",
        rate=RATE, momentum=0.9, updates="mini-batch", batch_size=batch, epochs=epochs,
        loss_target=0.0, precision="single",
    )  # fmt: skip
    watched, times = np.arange(rows, rows + rows // 10), []
    for _ in range(3):
        trainer = Trainer(
            recipe, np.arange(rows), watched=watched, cores=len(CORES), rewindable=True
        )
        times.append(best_of(trainer.run, 1))
        assert not trainer.snapshot().notes
    return min(times)


def scikit_learn(sizes, batch, rows, epochs):
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore")
    data = learnable(rows, sizes[0], sizes[-1])
    model = MLPClassifier(
        sizes[1:-1], batch_size=batch, max_iter=epochs, alpha=0, n_iter_no_change=10**6
    )
    return best_of(lambda: model.fit(*data), 2)


def torch_loop(sizes, batch, rows, epochs, device="cpu"):
    import torch

    torch.set_num_threads(len(CORES))
    points, labels = (
        torch.as_tensor(part, device=device) for part in learnable(rows, sizes[0], sizes[-1])
    )

    def fit():
        layers = [(torch.nn.Linear(*pair), torch.nn.ReLU()) for pair in itertools.pairwise(sizes)]
        model = torch.nn.Sequential(*itertools.chain(*layers))[:-1].to(device)
        optimiser = torch.optim.Adam(model.parameters(), RATE, fused=True)
        start = time.perf_counter()
        for _ in range(epochs):
            for chosen in torch.randperm(rows, device=device).split(batch):
                optimiser.zero_grad()
                loss = torch.nn.functional.cross_entropy(model(points[chosen]), labels[chosen])
                loss.backward()
                optimiser.step()
        loss.item()
        return time.perf_counter() - start

    return min(fit(), fit())


def jax_epochs(sizes, batch, rows, epochs):
    import jax
    import jax.numpy as jnp

    points, labels = map(jnp.asarray, learnable(rows, sizes[0], sizes[-1]))
    random, each = np.random.default_rng(0), jax.tree.map
    start = [
        (jnp.asarray(random.uniform(-1, 1, (a, b)) / a**0.5, "float32"), jnp.zeros(b))
        for a, b in itertools.pairwise(sizes)
    ]

    def loss(weights, x, y):
        for matrix, bias in weights[:-1]:
            x = jax.nn.relu(x @ matrix + bias)
        logs = jax.nn.log_softmax(x @ weights[-1][0] + weights[-1][1])
        return -jnp.take_along_axis(logs, y[:, None], 1).mean()

    @jax.jit
    def epoch(state, batches, points, labels):
        def step(state, chosen):
            weights, mean, square, age = state
            value, gradient = jax.value_and_grad(loss)(weights, points[chosen], labels[chosen])
            mean = each(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
            square = each(lambda s, g: 0.999 * s + 0.001 * g * g, square, gradient)
            rate = RATE * jnp.sqrt(1 - 0.999**age) / (1 - 0.9**age)
            weights = each(
                lambda w, m, s: w - rate * m / (jnp.sqrt(s) + 1e-8), weights, mean, square
            )
            return (weights, mean, square, age + 1), value

        return jax.lax.scan(step, state, batches)[0]

    def fit():
        state = (start, each(jnp.zeros_like, start), each(jnp.zeros_like, start), jnp.float32(1))
        for _ in range(epochs):
            state = epoch(state, random.permutation(rows).reshape(-1, batch), points, labels)
        jax.block_until_ready(state)

    return best_of(fit, 3)


def sgemm(*_job):
    """Seconds for a billion floating-point operations, by the faster of two BLAS libraries."""
    import torch

    torch.set_num_threads(1)
    square = np.ones((2048, 2048), np.float32)
    both = (square, torch.as_tensor(square))
    return min(best_of(lambda m=matrix: m @ m) for matrix in both) / (2 * 2048**3 / 1e9)


def fma_limit(*_job):
    """The same by the processor's own limit: fused multiply-adds that wait for nothing."""
    from mlpgui.training.engines.compiled.target import VECTOR_BYTES

    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "fma.c"), Path(folder, "fma")
        source.write_text(FMA_SOURCE)
        output("gcc", "-O3", "-march=native", f"-DBYTES={VECTOR_BYTES}", source, "-o", program)
        return min(float(output(program)) for _ in range(10))


CONTESTANTS = {
    "mlpgui": mlpgui,
    "scikit-learn": scikit_learn,
    "torch": torch_loop,
    "JAX": jax_epochs,
    "sgemm": sgemm,
    "fma": fma_limit,
    "mlpgui-cuda": lambda *job: mlpgui(*job, device="cuda"),
    "torch-cuda": lambda *job: torch_loop(*job, device="cuda"),
}

if __name__ == "__main__":
    name, shape, *numbers = sys.argv[1:]
    print(CONTESTANTS[name]([int(size) for size in shape.split("-")], *map(int, numbers)))
