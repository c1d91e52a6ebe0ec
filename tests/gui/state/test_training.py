"""The main job, and the controls of a run."""

import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from mlpgui.data.reading.reader import read_table
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Project
from mlpgui.network.edits import Unit
from mlpgui.storage.model.file import load_model
from mlpgui.storage.project.file import load_project, save_project
from mlpgui.training.trainer import Trainer
from tests.problems import blobs, fit, sample, sample_path


def shown_texts(app):
    return [label.text() for label in app.window.findChildren(QLabel) if label.isVisible()]


def start_slowly(app):
    app.set_pace(60)
    app.click("Start")
    app.wait(lambda: app.document.snapshot and app.document.snapshot.state.epoch >= 1)


@pytest.fixture
def houses(tmp_path):
    generator = np.random.default_rng(0)
    lines = ["area,district,price"]
    for area, district in zip(generator.uniform(30, 150, 90), "abc" * 30, strict=True):
        lines.append(f"{area:.1f},{district},{3 * area + 100 * 'abc'.index(district):.1f}")
    (path := tmp_path / "houses.csv").write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("kind", ["ARFF classifier", "CSV regressor"])
def test_the_whole_job_from_the_file_dialog_to_the_exported_file(app, kind, houses, tmp_path):
    path = sample_path("iris") if kind == "ARFF classifier" else houses
    app.open(path)
    assert path.name in app.window.windowTitle()
    app.type("Hidden layers", "2,4", enter=False)
    assert any(text.startswith("4 → 2 → 4 → ") for text in shown_texts(app))
    QTest.keyClick(app.window, Qt.Key.Key_F5)
    app.settle()
    assert "in 10-fold cross-validation" in app.window.score.words.text()

    app.click("Export")
    app.answer_file_dialog(tmp_path / "out.json")
    app.click("Export…")
    app.settle()
    table = read_table(path).table
    answers, truth = load_model(tmp_path / "out.json").predict(table), table.columns[-1].values
    np.testing.assert_array_equal(answers, app.document.model.predict(table))
    if kind == "ARFF classifier":
        assert np.mean(answers.argmax(axis=1) == truth) >= 0.94
    else:
        assert np.corrcoef(answers[:, 0], truth)[0, 1] > 0.98

    app.open(tmp_path / "out.json")
    assert "out.json" in app.window.windowTitle()
    np.testing.assert_array_equal(app.tab("network").diagram.model.predict(table), answers)


def test_the_empty_window_offers_samples(app):
    app.click("CPU: predict a speed")
    app.settle()
    assert "209 rows, 6 inputs, regression" in shown_texts(app)


def test_a_dropped_file_opens_and_becomes_recent(app, houses):
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(str(houses))])
    how = (
        Qt.DropAction.CopyAction,
        dragged,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(app.window, QDragEnterEvent(QPointF(9, 9), *how))
    QApplication.sendEvent(app.window, QDropEvent(QPointF(9, 9), *how))
    app.wait(lambda: app.document.design.name == "houses.csv")
    app.sample()
    app.submenu("recent", "houses.csv")
    assert app.document.design.name == "houses.csv"
    app.choose("Target", "district")
    assert app.document.model.classes == ("a", "b", "c")


def test_a_failed_load_leaves_the_work_as_it_was(app, houses):
    app.open(houses)
    run = app.train()
    houses.unlink()
    app.submenu("recent", "houses.csv")
    assert "houses.csv cannot be opened" in app.message
    assert app.document.run is run


@pytest.mark.parametrize("text", ["2.5", "-3", "2,0", "90000,90000"])
def test_bad_layers_are_explained_and_the_last_good_network_stays(app, text):
    app.sample()
    field = app.window.design.hidden
    field.line.selectAll()
    field.line.insert(text)
    assert field.message.isVisible()
    assert app.document.model.network.sizes == (4, 2, 4, 3)
    app.click("Start")
    assert app.message == field.message.text()
    assert not app.document.runs
    app.type("Hidden layers", "2,4")
    assert not field.message.isVisible()


def test_pause_step_stop_continue_and_reset(app):
    app.sample()
    app.click("Step")
    app.wait(lambda: app.document.snapshot and app.document.snapshot.state.epoch == 1)
    app.click("Step")
    app.wait(lambda: "Paused at epoch 2 of" in app.window.status.words.text())
    app.click("Stop")
    app.wait(lambda: app.document.evaluation)
    assert "Stopped by you at epoch 2" in app.window.status.words.text()
    assert "training rows (optimistic)" in app.window.score.words.text()

    whole = fit(sample("iris"), hidden="2,4")
    run = app.train()
    np.testing.assert_array_equal(run.snapshot.model.weights, whole.model.weights)
    assert run.evaluation.mode == "cv"
    app.click("Continue")
    app.settle()
    assert [each.snapshot.state.epoch for each in app.document.runs] == [2 * whole.state.epoch]
    app.click("Reset")
    np.testing.assert_array_equal(app.document.model.weights, whole.frames.values[0])


def test_the_rate_changes_during_a_run_and_the_folds_follow(app):
    app.sample()
    app.click("More settings")
    start_slowly(app)
    assert app.bench.training.running
    app.type("Learning rate", "0.2")
    app.type("Epochs", "50")
    app.set_pace(0)
    app.settle()
    run = app.document.run
    assert [change.setting for change in run.snapshot.changes] == ["rate", "epochs"]
    assert "rate 0.2" in " ".join(app.tab("loss").plot.marks.values())
    assert run.evaluation.curve.epochs[-1] == run.snapshot.state.epoch == 50
    np.testing.assert_array_equal(
        Trainer(run.recipe).run().model.weights, run.snapshot.model.weights
    )


def test_closing_during_training_leaves_no_thread(app):
    app.sample()
    start_slowly(app)
    app.window.shut_down(keep_recovery=False)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("mlpgui")]


def test_divergence_is_explained(app):
    app.sample("cpu")
    app.choose("Preset", "Textbook")
    app.type("Hidden layers", "0")
    run = app.train()
    assert "blew up, at the learning rate of 0.5" in app.message
    assert np.isfinite(run.snapshot.model.weights).all()


def test_settings_hide_explain_and_undo(app):
    app.sample()
    app.click("More settings")
    app.choose("Method", "L-BFGS")
    assert "Learning rate" not in shown_texts(app)
    app.command("undo")
    app.type("Momentum", "1")
    assert "Adam's momentum must be below 1." in shown_texts(app)
    app.type("Momentum", "7")
    assert any(
        text.startswith("Momentum must be a number from 0 to 1") for text in shown_texts(app)
    )
    QLocale.setDefault(QLocale(QLocale.Language.German))
    try:
        app.type("Momentum", "0,25")
    finally:
        QLocale.setDefault(QLocale.c())
    assert app.document.design.settings.momentum == 0.25


def test_weka_options_go_in_and_out_and_give_wekas_results(app):
    app.sample()
    app.choose("Preset", "Weka")
    app.type("Options", "-H a")
    app.train()
    app.command("copy_options")
    assert QGuiApplication.clipboard().text() == "-L 0.3 -M 0.2 -N 500 -V 0 -S 0 -E 20 -H a"
    results = app.tab("results")
    app.settle()
    assert results.headline.text().startswith(
        "97.3% correct in 10-fold cross-validation. With other test rows the accuracy"
    )
    assert "commonest class: 33.3%. A linear model: 9" in results.headline.text()
    app.choose("Details", "Weka's text")
    app.click("Copy summary")
    assert "Threshold    -3.50159715" in QGuiApplication.clipboard().text()
    assert "  0 48  2 |  b = Iris-versicolor" in QGuiApplication.clipboard().text()


def test_each_way_of_testing(app, tmp_path):
    app.sample("cpu")
    app.click("More settings")
    app.click("Testing")
    app.choose("Test by", "Percentage split")
    assert len(app.train().evaluation.predictions.rows) == 71
    app.answer_file_dialog(sample_path("cpu"))
    app.choose("Test by", "Test file")
    app.settle()
    assert app.train().evaluation.rows == "on the test file cpu.arff"
    app.choose("Test by", "Cross-validation")
    app.type("Folds", "500")
    assert any("500 folds were asked of 209 rows" in text for text in shown_texts(app))
    app.type("Folds", "3")
    app.train()
    app.tab("results")
    app.settle()
    app.answer_file_dialog(tmp_path / "tested.csv")
    app.click("Save predictions…")
    app.settle()
    saved = read_table(tmp_path / "tested.csv").table.column("prediction").values
    np.testing.assert_array_equal(saved, app.document.evaluation.predictions.answers[:, 0])


def test_the_window_opens_without_the_heavy_libraries(tmp_path):
    script = (
        "import sys, pathlib; from tests.gui.harness import MainWindow, make_application\n"
        "make_application(); MainWindow().show()\n"
        "print(sorted({'torch', 'llvmlite', 'scipy', 'onnx', 'pyarrow'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[]"


def test_retyping_a_bias_after_changing_the_scaling_keeps_what_was_learnt(app):
    app.sample("cpu")
    trained = app.train().model
    app.click("More settings")
    app.click("Preparing the data")
    app.choose("Scale inputs", "None")
    app.document.edit_network(
        "Type", lambda editor: editor.set_weight(Unit(2, 0), trained.weights[-1])
    )
    app.train()
    app.document.rewind(0)
    table = app.document.design.data.table
    np.testing.assert_array_equal(app.document.model.predict(table), trained.predict(table))


def test_two_quick_changes_of_a_large_table_both_count(app):
    app.bench.begin("Open", Design(Data.made(blobs(30_000).table)))
    pane = app.tab("data")
    for column in (0, 1):
        pane.table.go_to(0, column)
        app.choose("Role", "Ignored")
    app.settle()
    assert app.document.design.data.roles.inputs == ("x2", "x3", "x4")
    app.command("undo")
    assert app.document.design.data.roles.inputs == ("x1", "x2", "x3", "x4")


def test_the_folds_of_an_opened_project_wait_for_the_engine(app, tmp_path, monkeypatch):
    app.sample()
    run = replace(app.train(), evaluation=None)
    save_project(Project(run.design, (run,), run), tmp_path / "work.mlpgui")
    events = []
    monkeypatch.setattr(app.bench.warm_up, "wait", lambda *_: events.append("waited"))
    monkeypatch.setattr(
        "mlpgui.evaluation.folds.Trainer", lambda *a, **k: events.append("fit") or Trainer(*a, **k)
    )
    app.bench.load(load_project(tmp_path / "work.mlpgui"))
    app.settle()
    assert events[:2] == ["waited", "fit"]
    assert app.document.evaluation.mode == "cv"


def test_a_run_that_is_deleted_while_it_trains_comes_back_whole(app):
    app.sample()
    start_slowly(app)
    app.bench.training.delete(app.document.runs)
    app.settle()
    app.command("undo")
    app.settle()
    assert (app.document.snapshot.state.ending, app.document.evaluation.mode) == (
        "stopped",
        "training",
    )
    app.set_pace(0)
    np.testing.assert_array_equal(
        app.train().model.weights, fit(sample("iris"), hidden="2,4").model.weights
    )
