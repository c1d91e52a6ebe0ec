"""Each way in which work was once lost without a question."""

import os
import time

import openpyxl
import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from mlpgui.export.formats import export
from mlpgui.gui.shell.files import recovery, saving
from mlpgui.gui.shell.files.new_tables import type_table
from mlpgui.network.edits import Unit
from mlpgui.storage.project.file import load_project
from tests.gui.harness import driven_window

Button = QMessageBox.StandardButton


def save_as(app, path):
    app.answer_file_dialog(path)
    app.command("save_as")
    app.settle()


def run_names(path):
    return [run.name for run in load_project(path).runs]


def train(app, hidden):
    app.window.activateWindow()
    app.type("Hidden layers", hidden)
    app.train()


@pytest.mark.parametrize("name", ["rate 0.3", "rate 0.3.", "rate 0.3.mlpgui"])
def test_the_question_is_about_the_file_that_is_written(app, tmp_path, name):
    (path := tmp_path / "rate 0.3.mlpgui").write_text("earlier")
    app.sample()
    asked = app.answer_question(
        Button.No, then=lambda: app.when_asked(QFileDialog, QFileDialog.reject)
    )
    save_as(app, tmp_path / name)
    assert asked == ["rate 0.3.mlpgui already exists. Replace it?"]
    assert path.read_text() == "earlier"
    app.answer_question(Button.Yes)
    save_as(app, tmp_path / name)
    assert load_project(path).design.name == "iris.arff"


@pytest.mark.parametrize(
    ("typed", "written", "start"),
    [("net lr0.3", "net lr0.3.svg", b"<?xml"), ("net.PDF", "net.PDF", b"%PDF")],
)
def test_a_picture_has_the_chosen_format_unless_its_name_has_one(
    app, tmp_path, typed, written, start
):
    app.sample()
    app.answer_file_dialog(tmp_path / typed, "SVG drawing (*.svg)")
    app.window.diagram_picture().ask_and_save()
    assert (tmp_path / written).read_bytes().startswith(start)


def test_training_after_a_save_is_a_change_and_a_pause_is_not(app, tmp_path, monkeypatch):
    app.sample()
    app.set_pace(60)
    app.command("step")
    app.wait(lambda: app.document.snapshot and app.document.snapshot.state.epoch == 1)
    save_as(app, tmp_path / "work")
    end = time.monotonic() + 0.2
    app.wait(lambda: time.monotonic() > end and not list(recovery.folder().glob("*.mlpgui")))
    assert not app.window.isWindowModified()
    monkeypatch.setattr(saving, "AUTOSAVE_SECONDS", 0)
    app.command("step")
    app.wait(lambda: app.document.snapshot.state.epoch == 2)
    assert app.window.isWindowModified()
    app.wait(lambda: list(recovery.folder().glob("*.mlpgui")))
    (copy,) = recovery.folder().glob("*.mlpgui")
    assert load_project(copy).shown.snapshot.state.epoch == 2


def test_a_restored_table_outlasts_opening_another(app, tmp_path):
    type_table(app.bench)
    app.document.edit("Type", data=app.document.design.data.with_targets(("x1",)))
    app.window.shut_down(keep_recovery=True)
    with driven_window(tmp_path / "home") as again:
        again.window.saver.offer_recovery()
        again.click("Restore it")
        again.settle()
        again.sample()
        again.window.saver.autosave()
        again.settle()
        (copy,) = recovery.folder().glob("*.mlpgui")
        assert [run.design.name for run in load_project(copy).runs] == ["Typed table"]


def test_only_a_model_that_was_edited_by_hand_is_kept_as_a_draft(app, tmp_path):
    app.sample()
    export(app.document.model, tmp_path / "m.json")
    app.open(tmp_path / "m.json")
    app.sample()
    assert not app.document.runs
    app.open(tmp_path / "m.json")
    app.document.edit_network("Type", lambda editor: editor.set_weight(Unit(1, 0), 7.0))
    app.sample("cpu")
    app.click("Copy")
    save_as(app, tmp_path / "work")
    app.open(tmp_path / "work.mlpgui")
    app.document.restore_run(app.document.runs[0])
    model = app.document.model
    assert model.network.biases(model.weights, 1)[0] == 7


@pytest.mark.parametrize("answer", [Button.Cancel, Button.Save, Button.Yes])
def test_a_second_window_asks_before_it_replaces_the_first_ones_runs(app, tmp_path, answer):
    path = tmp_path / "work.mlpgui"
    app.sample()
    save_as(app, path)
    with driven_window(tmp_path / "home") as other:
        other.set_pace(0)
        other.open(path)
        train(other, "1")
        for _ in range(2):
            other.command("save")
            other.settle()
    train(app, "2")
    asked = app.answer_question(answer)
    if answer == Button.Save:
        app.answer_file_dialog(tmp_path / "mine")
    app.command("save")
    app.settle()
    assert "work.mlpgui was changed by another window" in asked[0]
    assert run_names(path) == (["2"] if answer == Button.Yes else ["1"])
    assert app.window.isWindowModified() == (answer == Button.Cancel)
    assert answer != Button.Save or run_names(tmp_path / "mine.mlpgui") == ["2"]


def test_saving_on_the_way_to_reopening_shows_what_was_saved(app, tmp_path):
    app.sample()
    save_as(app, tmp_path / "work")
    train(app, "2")
    app.answer_question(Button.Save)
    app.window.opener.open(tmp_path / "work.mlpgui")
    app.settle()
    assert [run.name for run in app.document.runs] == ["2"] and not app.document.undo_steps


@pytest.mark.parametrize("fault", ["folder", "disk"])
def test_a_recovery_copy_that_cannot_be_written_is_reported(app, tmp_path, monkeypatch, fault):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    app.sample()
    app.type("Hidden layers", "3")
    saver = app.window.saver
    with monkeypatch.context() as patch:
        if fault == "disk":
            patch.setattr(os, "fsync", full)
        else:
            recovery.folder().parent.mkdir(exist_ok=True)
            recovery.folder().write_text("in the way")
        saver.autosave()
        app.settle()
    assert saver.banner.isVisible() and "No recovery copy can be kept" in saver.banner.text.text()
    if fault == "folder":
        recovery.folder().unlink()
    saver.autosave()
    app.settle()
    assert not saver.banner.isVisible()


def test_predictions_are_saved_as_a_workbook_and_ask_what_they_replace(app, tmp_path):
    (data := tmp_path / "rows.csv").write_text(
        "x,y\n" + "".join(f"{n / 7},{'ab'[n > 3]}\n" for n in range(8))
    )
    before = data.read_bytes()
    app.open(data)
    app.train()
    save_as(app, tmp_path / "work")
    app.open(tmp_path / "work.mlpgui")
    app.tab("results")
    app.settle()
    asked = app.answer_question(Button.No, then=lambda: app.answer_file_dialog(tmp_path / "a.xlsx"))
    app.answer_file_dialog(data)
    app.click("Save predictions…")
    app.settle()
    assert "rows.csv, which this work was read from" in asked[0] and data.read_bytes() == before
    rows = list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.values)
    assert rows[0] == ("x", "y", "prediction", "p(a)", "p(b)") and len(rows) == 9
