"""Times every other feature on a small and a large table, as commands and in the window.

Usage: python scripts/benchmarks/features.py

Run it on a display, or under `xvfb-run`. In the window, each line also gives the longest time
that it did not respond.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import tempfile
import time
from functools import partial
from pathlib import Path

from measuring import best_of, learnable_problem, mlpgui
from window import delays_until, warm_window

from mlpgui.data.csv_writer import write_csv
from mlpgui.export.formats import FORMATS
from mlpgui.network.edits import Unit

SIZES = ((1000, 20), (1_000_000, 20), (2000, 1500))


def as_commands(table, folder):
    model = folder / "model.json"
    jobs = {
        "inspect": ["inspect", table],
        "train and test": ["train", table, "--out", model, "--json"],
        "search for 5 s, then train": ["search", table, "--seconds", 5, "--json"],
        "predict": ["predict", model, table, "--out", folder / "answers.csv"],
        **{
            f"export {kind.suffix}": ["export", model, folder / f"out{kind.suffix}"]
            for kind in FORMATS
            if kind.suffix not in (".txt", ".tex")  # Auto's larger networks are past their limit.
        },
    }
    for name, words in jobs.items():
        print(f"  mlpgui {name:28} {best_of(partial(mlpgui, *words), 1):6.2f} s")


def in_the_window(table, folder):
    with warm_window() as app:
        window, document = app.window, app.document

        def timed(name, action):
            start = time.perf_counter()
            action()
            blocked = time.perf_counter() - start
            delays = delays_until(lambda: not (app.bench.training.busy or app.bench.tasks.active))
            seconds, pause = time.perf_counter() - start, max(blocked * 1000, delays.max())
            print(f"  {name:35} {seconds:6.2f} s, longest pause {pause:4.0f} ms")

        timed("open", partial(window.opener.open, table))
        timed("type hidden layers", partial(app.type, "Hidden layers", "64,64"))
        timed("train, test and advise", partial(app.command, "start"))
        timed("select a unit", partial(document.select, [Unit(1, 0)]))
        for key in (*window.lower_tabs.keys[1:], *window.upper_tabs.keys[1:]):
            timed(f"show the {key} tab", partial(window.bench.show_tab, key))
        window.bench.show_tab("predict")
        timed("what if", partial(app.click, "What if"))
        timed("importance", partial(app.click, "Importance"))
        window.bench.show_tab("network")
        timed("choose the Weka preset", partial(app.choose, "Preset", "Weka"))
        document.path = folder / "work.mlpgui"
        timed("save the project", partial(app.command, "save"))
        timed("open the project", partial(window.opener.open, document.path))


def main():
    for rows, inputs in SIZES:
        print(f"{rows:,} rows of {inputs:,} inputs", flush=True)
        with tempfile.TemporaryDirectory() as name:
            folder, columns = Path(name), learnable_problem(rows, inputs, 3).table.columns
            for column in columns[:-1]:
                column.values.round(4, out=column.values)
            with (table := folder / "table.csv").open("w", encoding="utf-8", newline="") as stream:
                write_csv(stream, columns)
            as_commands(table, folder)
            in_the_window(table, folder)


if __name__ == "__main__":
    main()
