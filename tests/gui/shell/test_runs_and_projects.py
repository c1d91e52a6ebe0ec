import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontMetrics, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from mlpgui.network.edits import Unit
from tests.gui.driver import LEFT
from tests.gui.harness import driven_window
from tests.problems import fit, sample, sample_path

Button = QMessageBox.StandardButton


@pytest.fixture
def tree(app):
    app.sample()
    for hidden in ("1", "5"):
        app.type("Hidden layers", hidden)
        app.train()
    return app.window.side.runs.tree


def click_run(tree, row, x=100):
    y = tree.visualItemRect(tree.topLevelItem(row)).center().y()
    QTest.mouseClick(tree.viewport(), LEFT, pos=QPoint(x, y))
    tree.setFocus()


def test_runs_are_restored_named_overlaid_sorted_copied_and_deleted(app, tree):
    first, second = app.document.runs
    click_run(tree, 0)
    assert (app.document.run, app.window.design.hidden.line.text()) == (first, "1")
    QTest.keyClick(tree, Qt.Key.Key_F2)
    QTest.keyClicks(QApplication.focusWidget(), "=narrow")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    app.wait(lambda: app.document.runs[0].name == "=narrow")
    click_run(tree, 1, x=10)
    assert app.tab("loss").plot.curves[-1].name == "hidden 5"
    assert app.document.run.id == first.id
    QTest.mouseClick(
        tree.header().viewport(), LEFT, pos=QPoint(tree.header().sectionPosition(2) + 15, 8)
    )
    assert (
        tree.topLevelItem(0).run.id
        == min(first, second, key=lambda run: run.evaluation.score.error).id
    )
    app.click("Copy")
    assert "\n'=narrow\tiris.arff\tclass\t1\t" in QGuiApplication.clipboard().text()
    click_run(tree, 0)
    QTest.keyClick(tree, Qt.Key.Key_Delete)
    assert len(app.document.runs) == 1
    app.click("Bring back")
    assert {run.id for run in app.document.runs} == {first.id, second.id}
    click_run(tree, 0)
    QTest.keyClick(tree, Qt.Key.Key_Backspace)
    assert len(app.document.runs) == 1


def test_the_list_can_be_rearranged_while_a_name_is_typed(app, tree, qtlog):
    click_run(tree, 0)
    QTest.keyClick(tree, Qt.Key.Key_F2)
    app.sample("cpu")
    assert tree.topLevelItem(0).childCount() == 2
    assert not [record for record in qtlog.records if "editor" in record.message]


def test_five_seeds(app, tree):
    app.click("× 5 seeds")
    app.wait(lambda: "“5” with 5 seeds" in app.message)
    assert [run.design.settings.seed for run in app.document.runs[1:]] == [0, 1, 2, 3, 4]
    np.testing.assert_array_equal(
        app.document.runs[-1].snapshot.model.weights,
        fit(sample("iris"), hidden="5", seed=4).model.weights,
    )


def test_opening_another_table_keeps_runs_and_untrained_hand_work(app, tree):
    app.document.edit_network("Type", lambda draft: draft.set_weight(Unit(1, 0), 7.0))
    app.sample("cpu")
    assert [run.name for run in app.document.runs] == ["1", "5", "Draft"]
    QTest.mouseClick(
        tree.viewport(), LEFT, pos=tree.visualItemRect(tree.topLevelItem(0).child(2)).center()
    )
    model = app.document.model
    assert model.network.biases(model.weights, 1)[0] == 7


def test_runs_stand_under_their_table_and_the_latest_table_comes_last(app, tree):
    def headings():
        return [tree.topLevelItem(at).text(0) for at in range(tree.topLevelItemCount())]

    app.sample("cpu")
    assert headings() == ["iris.arff: Accuracy"]
    app.train()
    app.sample("iris")
    app.train()
    assert headings() == ["cpu.arff: RMSE", "iris.arff: Accuracy"]
    for item in tree.items_by_id.values():
        assert (
            QFontMetrics(item.font(2)).horizontalAdvance(item.text(2)) <= tree.columnWidth(2) - 11
        )


def test_save_open_and_continue_gives_the_weights_of_an_uninterrupted_run(app, tmp_path):
    (data := tmp_path / "flowers.arff").write_bytes(sample_path("iris").read_bytes())
    app.open(data)
    app.set_pace(60)
    app.click("Start")
    app.wait(lambda: app.document.snapshot and app.document.snapshot.state.epoch >= 1)
    app.click("Pause")
    assert app.window.isWindowModified()
    app.answer_file_dialog(tmp_path / "work")
    app.command("save")
    app.wait(lambda: not app.window.isWindowModified())
    data.unlink()
    with driven_window(tmp_path / "elsewhere") as other:
        other.set_pace(0)
        other.open(tmp_path / "work.mlpgui")
        assert "work.mlpgui" in other.window.windowTitle()
        other.click("Continue")
        other.settle()
        np.testing.assert_array_equal(
            other.document.model.weights, fit(sample("iris")).model.weights
        )


def test_closing_asks_about_unsaved_work(app, tree, tmp_path):
    app.answer_question(Button.Cancel)
    assert not app.window.close()
    app.answer_question(Button.Save)
    app.answer_file_dialog(tmp_path / "kept.mlpgui")
    assert app.window.close()
    assert (tmp_path / "kept.mlpgui").exists()


def test_a_failed_save_keeps_the_window_open(app, tree, tmp_path):
    app.document.path = tmp_path / "gone" / "work.mlpgui"
    app.answer_question(Button.Save)
    assert not app.window.close()
    assert "there is no folder" in app.message


def test_a_damaged_project_changes_nothing(app, tree, tmp_path):
    (tmp_path / "bad.mlpgui").write_bytes(b"PK not really")
    app.open(tmp_path / "bad.mlpgui")
    assert "bad.mlpgui is damaged" in app.message
    assert len(app.document.runs) == 2


def test_the_next_start_offers_back_what_a_crash_left(app, tree, tmp_path):
    app.window.saver.autosave()
    app.settle()
    with driven_window(tmp_path / "home") as second:
        second.window.saver.offer_recovery()
        assert not second.window.saver.banner.isVisible(), "the first window is still alive"
    app.window.shut_down(keep_recovery=True)
    with driven_window(tmp_path / "home") as third:
        third.window.saver.offer_recovery()
        third.click("Restore it")
        third.settle()
        assert [run.name for run in third.document.runs] == ["1", "5"]
        assert third.window.isWindowModified()
    assert not list((tmp_path / "home" / "recovery").iterdir())


def test_an_unexpected_error_shows_its_details_and_the_work_survives(tmp_path, qtbot):
    with driven_window(tmp_path) as app:
        app.sample()
        app.bench.tasks.start("fault", "", lambda progress: 1 / 0, print)
        app.settle()
        app.click("Copy details")
        assert "ZeroDivisionError" in QGuiApplication.clipboard().text()
        app.set_pace(0)
        assert app.train().evaluation


def test_preferences_and_the_layout_are_remembered(app, tmp_path):
    app.sample()
    app.set_pace(15)
    app.window.resize(700, 600)
    QApplication.processEvents()
    height = app.window.height()
    app.window.close()
    with driven_window(tmp_path / "home", size=None) as again:
        assert (again.bench.training.pace, again.window.height()) == (15, height)
