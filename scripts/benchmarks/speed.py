"""Runs mlpgui beside its peers on the same work, and prints how many times faster it is.

Usage: python scripts/benchmarks/speed.py [weka] [commands] [adam] [busy] [scale] [cuda]

Needs Linux, Debian's weka and libfann-dev, a JDK, gcc, and `pip install jax scikit-learn`.
On a processor with AVX-512, MLPGUI_VECTOR_BITS=256 holds mlpgui, and not its peers, to AVX2.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import itertools
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

from measuring import CORES, WEKA_DATA, best_of, learnable_problem, mlpgui, on_cores, output
from weka_peers import fann_fit, weka_cross_validation, weka_fit

from mlpgui.data.reading.reader import read_table
from mlpgui.data.roles.assignment import assign_roles, make_problem
from mlpgui.training.preparation import make_examples, training_rows
from mlpgui.training.trainer import Trainer
from tests.problems import recipe_for

WEKA_SETS = ("iris", "cpu", "vote", "segment-challenge", "credit-g", "soybean")
WIDE = ("784-512-256-10", 256, 8192, 8)
ADAM_JOBS = (
    ("4-8-3", 32, 1024, 200),
    ("20-64-2", 32, 4096, 50),
    ("30-24-24-5", 64, 4096, 50),
    ("16-64-64-26", 128, 16384, 30),
    ("54-256-256-7", 256, 16384, 8),
    WIDE,
)


def weka():
    print("Weka preset, one fit with its encoding, one core")
    ratios = []
    with tempfile.TemporaryDirectory() as folder, on_cores(1):
        for name in WEKA_SETS:
            table = read_table(path := WEKA_DATA / f"{name}.arff").table
            recipe = recipe_for(make_problem(table, assign_roles(table, as_declared=True)), "weka")
            model = Trainer(recipe).run().model
            ours = best_of(lambda recipe=recipe: Trainer(recipe, rewindable=True).run(), 5)
            examples = make_examples(
                recipe.problem,
                model,
                recipe.settings,
                training_rows(recipe.problem, recipe.settings),
            )
            fann = fann_fit(examples, recipe.network.sizes[1], Path(folder))
            ratios.append(weka_fit(path, Path(folder)) / ours)
            print(
                f"  {name:18} {recipe.network.weight_count:5} weights {ours:7.3f} s   "
                f"Weka {ratios[-1]:5.1f}×   FANN {fann / ours:4.1f}×"
            )
    print(f"  geometric mean: Weka {geometric_mean(ratios):.1f}×")


def commands():
    print("Weka preset, 10-fold cross-validation, whole process, two cores")
    with on_cores(2):
        for name, repeats in (("iris", 5), ("credit-g", 1)):
            path = WEKA_DATA / f"{name}.arff"
            ours = best_of(
                lambda path=path: mlpgui("train", path, "--preset", "weka", "--cv", 10), 5
            )
            theirs = best_of(lambda path=path: weka_cross_validation(path), repeats)
            print(f"  {name:18} {ours:6.2f} s   Weka {theirs:6.2f} s, {theirs / ours:.2f}×")
        with tempfile.TemporaryDirectory() as cache:
            first = best_of(
                lambda: mlpgui("train", WEKA_DATA / "iris.arff", MLPGUI_CACHE_DIR=cache), 1
            )
        print(f"  The very first run, of Auto on iris, which compiles the kernel: {first:.1f} s")


def contest(name, job, cores):
    with on_cores(cores):
        script = Path(__file__).with_name("adam_peers.py")
        return float(output(sys.executable, script, name, *job, OPENBLAS_NUM_THREADS=str(cores)))


def adam():
    print("Adam, float32")
    for job, cores in (*((job, 1) for job in ADAM_JOBS), (WIDE, 2)):
        ours = contest("mlpgui", job, cores)
        peers = (
            f"{peer} {contest(peer, job, cores) / ours:6.1f}×"
            for peer in ("scikit-learn", "torch", "JAX")
        )
        print(f"  {job[0]:15} batch {job[1]:3}, {cores} core {ours:6.3f} s  ", "   ".join(peers))
        if (job, cores) == (WIDE, 1):
            products = [a * b for a, b in itertools.pairwise(map(int, job[0].split("-")))]
            rate = (6.2 * sum(products) - 2 * products[0]) * job[2] * job[3] / ours / 1e9
            sgemm, limit = (1 / contest(name, job, 1) for name in ("sgemm", "fma"))
            print(
                f"    {rate:.0f} GFLOP/s: {rate / limit:.0%} of one core's limit of {limit:.0f}, "
                f"and {rate / sgemm:.0%} of sgemm's {sgemm:.0f}"
            )


def busy():
    print("Two cores while another process keeps one busy, against one free core")
    for job in (ADAM_JOBS[1], ADAM_JOBS[4], WIDE):
        alone = contest("mlpgui", job, 1)
        with on_cores(1), subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
            try:
                print(f"  {job[0]:15} {contest('mlpgui', job, 2) / alone:.2f} of the time")
            finally:
                hog.kill()


def scale():
    print("Auto on 50 columns, for 3 epochs, with its encoding")
    for rows in (100_000, 1_000_000):
        recipe = recipe_for(
            learnable_problem(rows, 50, 3), pilot=False, epochs=3, hidden="128,128", batch_size=256
        )
        seconds = best_of(lambda recipe=recipe: Trainer(recipe, rewindable=True).run(), 2)
        tracemalloc.start()
        Trainer(recipe, rewindable=True).run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"  {rows:9,} rows {seconds:6.2f} s, peak {peak / 1e6:4.0f} MB, "
            f"{peak / (200 * rows):.1f} float32 matrices"
        )


def cuda():
    print("CUDA, against the eager torch loop on the same GPU, and the compiled engine on one core")
    for job in (("54-256-256-7", 256, 131072, 4), ("784-512-256-10", 256, 32768, 8)):
        ours = contest("mlpgui-cuda", job, len(CORES))
        eager, compiled = contest("torch-cuda", job, len(CORES)), contest("mlpgui", job, 1)
        print(
            f"  {job[0]:15} {ours:6.3f} s   eager torch {eager / ours:.1f}×   one core {compiled / ours:.1f}×"
        )


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    parts = {part.__name__: part for part in (weka, commands, adam, busy, scale, cuda)}
    for wanted in sys.argv[1:] or list(parts)[:-1]:
        parts[wanted]()
