"""Measures the window: its launch, its responsiveness, its frames, and what watching costs.

Usage: python scripts/benchmarks/window.py [launch] [watch] [controls] [frames] [views] [wide] [steps]

Run it on a display, or under `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from measuring import CORES, WEKA_DATA, best_of, learnable_problem, output
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

from mlpgui.data.steps import DropCopies, Keep, LeaveOut, Sort
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.network.edits import Unit
from mlpgui.training.runner import Runner
from mlpgui.training.settings import Settings
from mlpgui.training.trainer import Trainer
from tests.gui.harness import driven_window
from tests.problems import sample_path

WATCH_EVENTS = """
import os, sys, time
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication
class Watch(QObject):
    painted = False
    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint and not self.painted:
            self.painted = True
            QTimer.singleShot(0, lambda: (print(time.time(), flush=True), after_paint()))
        return False
watch = Watch()
"""
BARE_WINDOW = """
import pyqtgraph
app = QApplication([])
window = pyqtgraph.PlotWidget()
window.resize(1366, 768)
window.viewport().installEventFilter(watch)
after_paint = lambda: os._exit(0)
window.show()
app.exec()
"""
OUR_WINDOW = """
from mlpgui.cli import main
from mlpgui.gui.shell.app import MainWindow
ticks, build = [], MainWindow.__init__
def built(own):
    global window
    build(window := own)
    own.installEventFilter(watch)
MainWindow.__init__ = built
def after_paint():
    assert "torch" not in sys.modules
    ticks.append(time.time())
    QTimer(watch, interval=2, timeout=look).start()
def look():
    ticks.append(time.time())
    document = window.bench.document
    if document.design.data and not document.run:
        window.menus.actions["start"].trigger()
    if document.snapshot and document.snapshot.state.epoch:
        window.repaint()
        print(time.time(), max(b - a for a, b in zip(ticks, ticks[1:])), flush=True)
        window.shut_down(keep_recovery=False)
        os._exit(0)
main(sys.argv[1:])
"""


def launched(script, **environment):
    with tempfile.TemporaryDirectory() as home:
        start = time.time()
        places = {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        words = output(
            sys.executable,
            "-c",
            WATCH_EVENTS + script,
            sample_path("iris"),
            **places,
            **environment,
        )
    return [float(word) - start * (float(word) > 1e6) for word in words.split()]


def launch():
    (bare,) = min(launched(BARE_WINDOW) for _ in range(5))
    paint, epoch, _ = np.min([launched(OUR_WINDOW) for _ in range(5)], axis=0)
    print(f"First paint {paint:.2f} s, {paint / bare:.2f}× a bare pyqtgraph window's {bare:.2f} s")
    print(f"First epoch on screen {epoch:.2f} s, {epoch / paint:.2f}× the first paint")
    with tempfile.TemporaryDirectory() as cache:
        _, epoch, stall = launched(OUR_WINDOW, MLPGUI_CACHE_DIR=cache)
    print(
        f"The very first launch: first epoch at {epoch:.1f} s, longest pause {stall * 1000:.0f} ms"
    )


@contextmanager
def warm_window():
    with tempfile.TemporaryDirectory() as home, driven_window(Path(home)) as app:
        app.set_pace(0)
        app.sample()
        app.train()
        app.wait(lambda: app.bench.warm_up.is_ready("double"))
        yield app


class Paints(QObject):
    count = 0

    def eventFilter(self, _widget, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def delays_until(finished, clock=time.perf_counter):
    """How late, in milliseconds, a timer of one millisecond fires."""
    loop, ticks = QEventLoop(), [clock()]

    def tick():
        ticks.append(clock())
        if finished():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    loop.exec()
    timer.stop()
    return np.maximum(0, np.diff(ticks) * 1000 - 1)


def begin(app, problem, hidden, **settings):
    design = Design(Data.made(problem.table), Settings(hidden=hidden, **settings))
    app.bench.begin("Open", design.prepared())


def report_delays(app, name, diagram):
    """From its first snapshot on."""
    app.bench.training.start_new()
    app.wait(lambda: app.document.snapshot)
    diagram.installEventFilter(paints := Paints())
    start, work = time.perf_counter(), time.thread_time()
    delays = delays_until(lambda: not app.bench.training.active)
    seconds, work = time.perf_counter() - start, time.thread_time() - work
    app.settle()
    diagram.removeEventFilter(paints)
    words = f"{name:42} delay p99 {np.percentile(delays, 99):4.1f} ms, worst {delays.max():3.0f} ms"
    print(
        f"{words}, {paints.count / seconds:2.0f} frames a second, window busy {work / seconds:.0%}"
    )


def steps():
    with warm_window() as app:
        begin(app, learnable_problem(1_000_000, 20, 3), "8")
        pane = app.tab("data")
        a, b = app.document.design.data.table.names[:2]
        app.settle()
        for name, act in {
            "Keep rows": lambda: pane.steps.put("", Keep(f"{a} > -1 and {b} < 2")),
            "Leave out rows": lambda: pane.steps.put("", LeaveOut(np.arange(1000))),
            "Drop copies": lambda: pane.steps.put("", DropCopies()),
            "Sort": lambda: pane.steps.sort(Sort(a)),
        }.items():
            start, work = time.perf_counter(), time.process_time()
            QTimer.singleShot(0, act)
            delays = delays_until(
                lambda: (
                    pane.step_line.text()
                    and not any(t.title or t.key == "data" for t in app.bench.tasks.active)
                )
            )
            seconds, work = time.perf_counter() - start, time.process_time() - work
            print(
                f"{name:15} {seconds:.2f} s ({work:.2f} s of CPU), longest pause {delays.max():.0f} ms"
            )
            app.command("undo")
            app.settle()


def training_time(app):
    """The seconds of a watched run without its preparation, and the window's work in them.

    No timer probes the window here, as that would itself take time from the run.
    """
    loop, drive, spans, frames = QEventLoop(), Runner.drive, [], []
    windows_clock = time.pthread_getcpuclockid(threading.get_ident())

    def timed(runner, *arguments):
        start, work = time.perf_counter(), time.clock_gettime(windows_clock)
        drive(runner, *arguments)
        spans.append((time.perf_counter() - start, time.clock_gettime(windows_clock) - work))

    app.bench.training.ended.connect(loop.quit)
    with patch.object(Runner, "drive", timed):
        app.bench.training.start_new()
        counting = app.document.weights_changed.connect(lambda: frames.append(None))
        loop.exec()
    QObject.disconnect(counting)
    app.bench.training.stop()
    app.settle()
    return *spans[0], len(frames)


def watch():
    with warm_window() as app:
        document = app.document

        def unwatched_time():
            trainer = Trainer(document.design.recipe(), cores=len(CORES), rewindable=True)
            return best_of(trainer.run, 1)

        def compare(name, epochs, tab="network", *, fold=True):
            settings = replace(document.design.settings, epochs=epochs)
            document.edit("Epochs", settings=settings, test_plan=TestPlan("training"))
            report_delays(app, name, app.tab(tab).diagram)
            pairs = [(unwatched_time(), training_time(app)) for _ in range(2)]
            alone, watched = zip(*pairs, strict=True)
            (seconds, work, count), alone = min(watched), min(alone)
            words = f"{alone:.1f} s alone, {seconds / alone - 1:+.0%} watched"
            if fold:
                document.edit("Testing", test_plan=TestPlan("split", percent=80))
                words += f", {training_time(app)[0] / alone - 1:+.0%} beside a fold"
            print(
                f"    {words}; {count / seconds:.0f} frames a second, of {work / count * 1000:.1f} ms"
                f" of the window's CPU each; {document.snapshot.engine.in_window}"
            )

        compare("iris 2,4", 100_000)
        app.window.opener.open(WEKA_DATA / "soybean.arff")
        app.settle()
        compare("soybean, auto", 5000)
        begin(app, learnable_problem(8192, 784, 10), "512,256", batch_size=256)
        compare("784-512-256-10, short", 15)
        compare("784-512-256-10, long", 50)
        begin(app, learnable_problem(1_000_000, 50, 3), "64,64")
        compare("1,000,000 × 50, 64,64", 6)
        app.command("new_table")
        compare("XOR for five million epochs", 5_000_000, fold=False)
        app.submenu("samples", "Spirals")
        compare("spirals 8,8, with maps and boundary", 100_000, "boundary")
        app.set_pace(4)
        settings = replace(document.design.settings, epochs=None)
        document.edit("Epochs", settings=settings, test_plan=TestPlan())
        name = "the same at the default pace, with folds"
        report_delays(app, name, app.tab("boundary").diagram)


def controls():
    with warm_window() as app:
        for optimiser in ("adamw", "rprop", "lbfgs"):
            begin(app, learnable_problem(200_000, 50, 3), "512,512", optimiser=optimiser)
            app.bench.training.start_new()
            app.wait(lambda: app.document.snapshot)
            time.sleep(0.3)
            execution = app.bench.training.execution
            runner = execution.runner
            pause = best_of(lambda runner=runner: (runner.pause(), runner.checkpoint()), 1)
            runner.resume()
            time.sleep(0.2)
            stop = best_of(lambda e=execution: (e.stop(), e.runner.checkpoint()), 1)
            app.settle()
            print(
                f"In a long epoch of {optimiser}: Pause {pause * 1000:.0f} ms, Stop {stop * 1000:.0f} ms"
            )


def frames():
    with warm_window() as app:
        diagram = app.tab("network").diagram
        for inputs, hidden, classes in (
            (4, "2,4", 3),
            (10, "12,12", 3),
            (20, "40,24", 7),
            (84, "51", 19),
            (784, "512,256", 10),
            (5000, "2000", 1000),
        ):
            begin(app, learnable_problem(3000, inputs, classes), hidden)
            app.settle()
            milliseconds = best_of(diagram.repaint, 9) * 1000
            print(f"Diagram of {app.document.model.network.summary():52} {milliseconds:4.1f} ms")


def views():
    """Each view through a run at the default pace. Folds would take a core of their own."""
    with warm_window() as app:
        app.set_pace(4)

        def watch_view(name, tab, view, drawing):
            app.document.edit("Testing", test_plan=TestPlan("training"))
            pane = app.tab(tab)
            app.bench.show_view(view)
            app.settle()
            widget = drawing(pane)
            widget = widget.viewport() if hasattr(widget, "viewport") else widget
            app.document.edit(
                "Epochs", settings=replace(app.document.design.settings, epochs=1000, loss_target=0)
            )
            report_delays(app, name, widget)

        app.window.opener.open(WEKA_DATA / "soybean.arff")
        app.settle()
        watch_view("soybean: leading units", "network", "", lambda pane: pane.diagram)
        watch_view("soybean: hidden space", "boundary", "hidden", lambda pane: pane.hidden.plot)
        watch_view("soybean: error surface", "boundary", "error", lambda pane: pane.error.plot)
        app.sample("digits")
        watch_view("digits: tiles", "boundary", "tiles", lambda pane: pane.tiles.gallery)
        app.document.select([Unit(1, 0)])
        watch_view(
            "digits: the diagram and a selected unit", "network", "", lambda pane: pane.diagram
        )
        app.submenu("samples", "Noisy sine")
        watch_view("sine: the units' parts", "boundary", "answers", lambda pane: pane.answers.plot)
        app.submenu("samples", "Moons")
        watch_view("moons: error surface", "boundary", "error", lambda pane: pane.error.plot)
        app.type("Hidden layers", "2")
        watch_view(
            "moons: hidden space, shaded", "boundary", "hidden", lambda pane: pane.hidden.plot
        )


def wide():
    """The longest pause in showing each view of a table of 20,000 columns."""
    with warm_window() as app:
        begin(app, learnable_problem(100, 20_000, 3), "auto", epochs=3)
        app.document.edit("Testing", test_plan=TestPlan("training"))

        def pause(name, action):
            QTimer.singleShot(5, action)
            soonest = time.perf_counter() + 0.2
            bench, own = app.bench, [time.thread_time()]

            def finished():
                own.append(time.thread_time())
                busy = bench.tasks.active or bench.training.busy
                return time.perf_counter() > soonest and not busy

            longest, work = delays_until(finished).max(), np.diff(own).max() * 1000
            print(f"{name:32} longest pause {longest:4.0f} ms, longest own work {work:4.0f} ms")

        app.settle()
        pause("Start", app.bench.training.start_new)
        for key in (*app.window.lower_tabs.keys, *app.window.upper_tabs.keys):
            pause(key, partial(app.bench.show_tab, key))
            for button in {
                "boundary": ("Hidden space", "Error surface", "Answers"),
                "predict": ("What if",),
            }.get(key, ()):
                pause(f"{key}: {button}", partial(app.click, button))
            if key in ("network", "boundary", "predict"):
                pause(f"{key}: another run", app.bench.training.start_new)
        app.tab("network")
        pause("a selected unit", lambda: app.document.select([Unit(1, 0)]))
        pause("a selected row", lambda: app.document.select_row(5))


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    parts = {part.__name__: part for part in (launch, watch, controls, frames, views, wide, steps)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
