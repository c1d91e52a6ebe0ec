"""What the benchmarks share: timing, pinning to cores, and made-up problems."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tests.problems import problem_of

WEKA_JAR = "/usr/share/java/weka.jar"
WEKA_DATA = Path("/usr/share/doc/weka/examples")
CORES = sorted(os.sched_getaffinity(0))


def best_of(work, repeats=3):
    """The shortest time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def on_cores(count):
    """This thread, and the threads and processes that it starts."""
    os.sched_setaffinity(0, CORES[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def output(*command, **environment):
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def mlpgui(*words, **environment):
    return output(sys.executable, "-m", "mlpgui", *words, **environment)


def learnable(rows, inputs, classes):
    """Rows, and classes that follow from them."""
    random = np.random.default_rng(0)
    points = random.standard_normal((rows, inputs), np.float32)
    scores = np.tanh(points @ random.standard_normal((inputs, 16), np.float32) / inputs**0.5)
    return points, (scores @ random.standard_normal((16, classes), np.float32)).argmax(axis=1)


def learnable_problem(rows, inputs, classes):
    return problem_of(*learnable(rows, inputs, classes), [f"c{at}" for at in range(classes)])
