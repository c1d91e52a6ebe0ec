"""Times whole jobs on a small and a large messy table: as commands, from Python and in the window.

Usage: python scripts/benchmarks/jobs.py [ROWS ...]

Run it on a display, or under `xvfb-run`. In the window, each line also gives its longest pause.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import best_of
from measuring import mlpgui as command
from window import delays_until, warm_window

import mlpgui

TRAINING = {
    "Auto, by groups": {},
    "a formula and a filter": {"add": "ratio = x0 / income", "where": "x1 > -1", "target": "cost"},
    "Levenberg-Marquardt": {"preset": "fitting", "epochs": 30},
    "a threshold": {"add": "dear = cost > 6", "target": "dear", "threshold": 0.2},
}


def visits(rows):
    """Customers who come four times, with labels, gaps, a long tail and a jump."""
    random = np.random.default_rng(rows)
    frame = pd.DataFrame(random.normal(size=(rows, 12)).round(3)).add_prefix("x")
    frame["customer id"] = [f"c{number}" for number in random.permutation(rows) // 4]
    frame["town"] = random.choice([f"town {number}" for number in range(30)], rows)
    frame["income"] = random.lognormal(10, 1, rows).round()
    cost = frame.x0 * frame.x1 + 3 * (frame.x2 > 1) + np.log(frame.income) / 3
    frame["x3"] = frame.x3.mask(random.random(rows) < 0.1)
    return frame.assign(cost=(cost + random.normal(0, 0.5, rows)).round(2))


def hours(rows):
    at = np.arange(rows)
    load = 50 + 9 * np.sin(at * np.pi / 12) + np.random.default_rng(0).normal(size=rows)
    return pd.DataFrame(
        {"time": pd.date_range("2001", periods=rows, freq="h"), "load": load.round(2)}
    )


def show(name, work):
    print(f"  {name:44} {best_of(work, 1):6.2f} s", flush=True)


def as_commands(table, series, folder):
    model = folder / "model.json"
    for name, options in reversed(TRAINING.items()):
        flags = [f"--{key}={value}" for key, value in options.items()]
        show(f"train: {name}", partial(command, "train", table, "--out", model, *flags))
    few = ("--hidden", 8, "--epochs", 20)
    for name, words in {
        "train --report": ["train", table, *few, "--report", folder / "report.pdf"],
        "compare, four rates": ["compare", table, *few, "--vary", "rate=0.01|0.03|0.1|0.3"],
        "predict --interval": ["predict", model, table, "--interval", 90],
        "predict, as a workbook": ["predict", model, table, "--out", folder / "answers.xlsx"],
        "optimise": ["optimise", model, "--minimise"],
        "export .xlsx": ["export", model, folder / "model.xlsx"],
        "forecast": ["forecast", series, "--steps", 168],
    }.items():
        show(name, partial(command, *words))


def from_python(frame, folder):
    for name, options in TRAINING.items():
        show(f"mlpgui.train: {name}", partial(mlpgui.train, frame, **options))
    model = mlpgui.load(folder / "model.json")
    show("model.predict", partial(model.predict, frame))
    show("model.predict_interval", partial(model.predict_interval, frame))
    show("model.explain, 1,000 rows", partial(model.explain, frame[:1000]))
    show("model.optimise", partial(model.optimise, minimise=True))


def in_the_window(table, series, folder):
    with warm_window() as app:
        bench = app.bench

        def timed(name, *actions):
            start = time.perf_counter()
            for action in actions:
                action()
            blocked = time.perf_counter() - start
            delays = delays_until(lambda: not (bench.training.busy or bench.tasks.active))
            app.settle()
            seconds, pause = time.perf_counter() - start, max(blocked * 1000, delays.max())
            print(f"  window: {name:36} {seconds:6.2f} s, pause {pause:4.0f} ms", flush=True)

        def click(*names):
            return [partial(app.click, name) for name in names]

        def save():
            app.document.path = folder / "work.mlpgui"
            app.command("save")

        timed("open", partial(app.window.opener.open, table))
        timed("train, test and advise", partial(app.command, "start"))
        timed("results", partial(app.tab, "results"))
        timed("maps", partial(app.tab, "boundary"))
        timed("what if", partial(app.tab, "predict"), *click("What if"))
        timed("why this answer", *click("Why this answer?"))
        timed("best inputs", *click("Best inputs", "Find the best"))
        timed("the answers beside the rows", partial(app.tab, "data"))
        app.click("+ Formula")
        timed("a formula", partial(app.type, "Formula", "x0 / income"))
        timed("save", save)
        app.type("Hidden layers", "8")
        timed("a sweep of the layers", partial(app.tab, "compare"), *click("Run sweep"))
        timed("save", save)
        timed("open a series", partial(app.window.opener.open, series))
        timed("forecast", partial(app.tab, "predict"), *click("Forecast"))


def main():
    for rows in map(int, sys.argv[1:] or (1000, 50_000)):
        print(f"{rows:,} rows", flush=True)
        with tempfile.TemporaryDirectory() as name:
            folder, frame = Path(name), visits(rows)
            frame.to_csv(table := folder / "visits.csv", index=False)
            hours(rows).to_csv(series := folder / "hours.csv", index=False)
            as_commands(table, series, folder)
            from_python(frame, folder)
            in_the_window(table, series, folder)


if __name__ == "__main__":
    main()
