"""Times whole jobs on a small and a large messy table: as commands, from Python and in the window.

Usage: python scripts/benchmarks/jobs.py [JOB ...] [ROWS ...]

Run it on a display, or under `xvfb-run`. Each cell has the seconds for each size, and is empty where
the job cannot be done that way. The longest pause is the window's.
A command's time includes its start and its reading of the file.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import mlpgui as command
from PySide6.QtCore import QPoint, Qt, QTimer
from window import warm_window

import mlpgui
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Project
from mlpgui.export.formats import export

SIZES = 1000, 50_000
COLUMNS = COMMAND, PYTHON, WINDOW, PAUSE = "Command", "Python", "Window", "Longest pause"
SMALL = {"hidden": "8", "epochs": 20}
"""A quick training, beside which the cost of a feature shows."""
REASONED_ROWS = 1000
JOBS = {}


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


def flags(options):
    return [f"--{key}={value}" for key, value in options.items()]


class Case:
    """One size: its files, what the jobs start from, and the seconds of the latest job."""

    def __init__(self, app, rows, folder):
        self.app, self.folder, self.frame, self.seconds = app, folder, visits(rows), {}
        self.table, self.series = folder / "visits.csv", folder / "hours.csv"
        self.frame.to_csv(self.table, index=False)
        hours(rows).to_csv(self.series, index=False)
        self._projects = {}

    @contextmanager
    def timed(self, way):
        start = time.perf_counter()
        yield
        self.seconds[way] = time.perf_counter() - start

    def command(self, *words):
        with self.timed(COMMAND):
            command(*words)

    def train(self, **options):
        """As a command and from Python."""
        self.command("train", self.table, *flags(options))
        with self.timed(PYTHON):
            mlpgui.train(self.frame, **options)

    @contextmanager
    def in_the_window(self):
        """Until the work that the clicks began has ended."""
        ticks = [time.perf_counter()]
        timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        with self.timed(WINDOW):
            yield
            self.app.settle()
        timer.stop()
        self.seconds[PAUSE] = np.diff([*ticks, time.perf_counter()]).max()

    def keep(self, stage):
        self._projects[stage] = self.app.bench.training.project()

    def show(self, stage):
        """The window with the table `opened`, or `trained` by Auto, and no other work."""
        app = self.app
        if stage not in self._projects:
            if stage == "opened":
                app.bench.load(Project(Design()))
                app.window.opener.open(self.table)
            else:
                self.show("opened").train()
            app.settle()
            self.keep(stage)
        app.bench.show_tab("network", "loss")
        app.bench.load(self._projects[stage])
        app.settle()
        return app

    def show_small(self):
        app = self.show("opened")
        app.document.set_settings("Small", replace(app.document.design.settings, **SMALL))
        return app

    @cached_property
    def model_file(self):
        """Auto's network."""
        export(self.show("trained").document.model_to_save, path := self.folder / "model.json")
        return path


def job(title):
    def register(work):
        JOBS[work.__name__] = title, work
        return work

    return register


def press(app, *buttons):
    """Each once the one before has had its effect."""
    for name in buttons:
        app.click(name)
        app.settle()


def add_formula(app, name, text):
    app.tab("data")
    app.click("+ Formula")
    app.type("Name", name, enter=False)
    app.type("Formula", text)
    app.settle()


def open_rows(case):
    case.app.tab("predict")
    case.app.click("New rows")
    case.app.answer_file_dialog(case.table)
    press(case.app, "Open rows…")


def try_a_row(case):
    app = case.show("trained")
    app.document.select_row(0)
    app.tab("predict")
    press(app, "What if", "Charts", "Use the selected row")
    return app


@job("Opening the table")
def opening(case):
    case.command("inspect", case.table)
    case.app.bench.load(Project(Design()))
    with case.in_the_window():
        case.app.window.opener.open(case.table)


@job("Auto, tested by groups")
def auto(case):
    case.train()
    app = case.show("opened")
    with case.in_the_window():
        app.train()
    case.keep("trained")


@job("A search of 3 s, and training the winner")
def search(case):
    case.command("search", case.table, "--seconds", 3)
    app = case.show("opened")
    app.click("Find a network…")
    app.choose("Time", "3 s")
    with case.in_the_window():
        press(app, "Search", "Use the best")


@job("8 units for 20 epochs")
def small(case):
    case.train(**SMALL)
    app = case.show_small()
    with case.in_the_window():
        app.train()


@job("Those with a formula and a filter")
def formula(case):
    case.train(add="ratio = x0 / income", where="x1 > -1", target="cost", **SMALL)
    app = case.show_small()
    with case.in_the_window():
        add_formula(app, "ratio", "x0 / income")
        app.context_menu(app.tab("data").table.viewport(), QPoint(9, 9), "Keep rows where…")
        app.type("Condition", "x1 > -1")
        app.settle()
        app.train()
    assert app.document.run.design.data.table.rows < len(case.frame)


@job("Those with a threshold for a recall")
def threshold(case):
    case.train(add="dear = cost > 6", target="dear", recall=0.9, **SMALL)
    app = case.show_small()
    with case.in_the_window():
        add_formula(app, "dear", "cost > 6")
        app.choose("Target", "dear")
        app.settle()
        app.train()
        app.tab("results")
        app.settle()
        app.choose("Details", "Threshold")
        app.choose("Threshold rule", "for a recall of")
    assert app.document.model.threshold is not None


@job("Those with a report")
def report(case):
    case.command("train", case.table, *flags(SMALL), "--report", case.folder / "command.pdf")
    app = case.show_small()
    with case.in_the_window():
        app.train()
        app.command("report")
        app.answer_file_dialog(path := case.folder / "window.pdf")
        app.click("Save report…")
    assert path.exists()


@job("Those at four rates, as a sweep")
def sweep(case):
    rates = "0.01|0.03|0.1|0.3"
    case.command("compare", case.table, *flags(SMALL), "--vary", f"rate={rates}")
    app = case.show_small()
    with case.in_the_window():
        app.tab("compare")
        app.click("Sweep")
        app.choose("First setting", "Learning rate")
        app.type("First values", rates)
    assert len(app.document.runs) == 4


@job("30 epochs of Levenberg-Marquardt")
def marquardt(case):
    case.train(preset="fitting", epochs=30)
    app = case.show("opened")
    app.choose("Preset", "Fitting")
    app.type("Epochs", "30")
    with case.in_the_window():
        app.train()


@job("Auto's answers, with intervals")
def intervals(case):
    case.command("predict", case.model_file, case.table, "--interval", 90)
    with case.timed(PYTHON):
        mlpgui.load(case.model_file).predict_interval(case.frame)
    app = case.show("trained")
    with case.in_the_window():
        open_rows(case)
    assert "low" in app.tab("predict").rows.answers.answered.output.names


@job("Auto's answers, as a workbook")
def workbook(case):
    answers = case.folder / "command.xlsx"
    case.command("predict", case.model_file, case.table, "--interval", 90, "--out", answers)
    app = case.show("trained")
    with case.in_the_window():
        open_rows(case)
        app.answer_file_dialog(path := case.folder / "window.xlsx")
        app.click("Save…")
    assert path.exists()


@job(f"The reasons for {REASONED_ROWS:,} rows, or in the window for one")
def reasons(case):
    rows = case.frame[:REASONED_ROWS]
    rows.to_csv(path := case.folder / "some.csv", index=False)
    case.command("predict", case.model_file, path, "--why")
    with case.timed(PYTHON):
        mlpgui.load(case.model_file).explain(rows)
    app = try_a_row(case)
    with case.in_the_window():
        app.click("Why this answer?")


@job("The importance of each input")
def importance(case):
    app = case.show("trained")
    app.tab("predict")
    with case.in_the_window():
        app.click("Importance")


@job("The best inputs")
def best(case):
    case.command("optimise", case.model_file, "--maximise")
    with case.timed(PYTHON):
        mlpgui.load(case.model_file).optimise(maximise=True)
    app = try_a_row(case)
    with case.in_the_window():
        press(app, "Best inputs", "Find the best")


@job("Exporting the network as a workbook")
def exporting(case):
    case.command("export", case.model_file, case.folder / "command-model.xlsx")
    with case.timed(PYTHON):
        mlpgui.load(case.model_file).save(case.folder / "python-model.xlsx")
    app = case.show("trained")
    with case.in_the_window():
        app.command("export")
        app.answer_file_dialog(path := case.folder / "window-model.xlsx")
        app.click("Export…")
    assert path.exists()


@job("Looking at each tab of a trained network")
def tabs(case):
    app = case.show("trained")
    with case.in_the_window():
        for key in (*app.window.lower_tabs.keys, *app.window.upper_tabs.keys):
            app.tab(key)
            app.settle()


@job("Saving the project")
def saving(case):
    app = case.show("trained")
    with case.in_the_window():
        app.answer_file_dialog(path := case.folder / "work.mlpgui")
        app.command("save_as")
    assert path.exists()


@job("A week's forecast of an hourly series")
def forecast(case):
    case.command("forecast", case.series, "--steps", 168)
    app = case.show("opened")
    with case.in_the_window():
        app.window.opener.open(case.series)
        app.settle()
        app.click("Forecast…")
        app.type("Steps ahead", "168")
    assert len(app.tab("predict").forecast.forecast.prediction) == 168


def main():
    sizes = [int(word) for word in sys.argv[1:] if word.isdecimal()] or SIZES
    names = [word for word in sys.argv[1:] if not word.isdecimal()] or JOBS
    if not JOBS.keys() >= set(names):
        sys.exit(f"The jobs are {', '.join(JOBS)}.")
    print(f"Seconds for {' and '.join(f'{rows:,}' for rows in sizes)} rows\n")
    print(f"| Job | {' | '.join(COLUMNS)} |\n|{'---|' * (1 + len(COLUMNS))}")
    with tempfile.TemporaryDirectory() as home, warm_window() as app:
        cases = [Case(app, rows, Path(tempfile.mkdtemp(dir=home))) for rows in sizes]
        # Qt's own file dialog, which stands in for the system's, is slow the first time.
        app.open(cases[0].table)
        for title, work in map(JOBS.get, names):
            for case in cases:
                case.seconds.clear()
                work(case)
            cells = (
                ", ".join(f"{case.seconds[way]:.2f}" for case in cases if way in case.seconds)
                for way in COLUMNS
            )
            print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
