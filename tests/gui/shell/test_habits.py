"""What people expect of any window: the keyboard, copying, and fitting the screen."""

import time

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from mlpgui.gui.shell.welcome import WelcomePane
from mlpgui.gui.state.tasks import writing

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def trained(app):
    app.sample()
    app.train()
    return app


def test_tab_follows_the_layout_through_panes_built_later(trained):
    trained.click("More settings")
    trained.tab("results")
    trained.settle()
    trained.find("Target").setFocus()
    visited = []
    for _ in range(60):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        visited.append(QApplication.focusWidget().accessibleName())
    expected = [
        *("Hidden layers", "Preset", "More settings", "Epochs", "Learning rate"),
        *("Views of the network and the data", "Row", "Network diagram", "Details"),
        *(
            "Confusion matrix",
            "Copy summary",
            "Views of the run",
            "Runs",
            "Open",
            "Lessons",
            "Target",
        ),
    ]
    assert [name for name in dict.fromkeys(visited) if name in expected] == expected


def test_undo_in_a_field_takes_back_the_setting(app):
    app.sample()
    app.click("More settings")
    earlier = app.document.design.settings.rate
    app.type("Learning rate", "0.123")
    QTest.keyClick(app.find("Learning rate", QLineEdit), Qt.Key.Key_Z, CONTROL)
    assert app.document.design.settings.rate == earlier != 0.123


def test_the_window_fits_a_small_screen(app):
    room = app.window.screen().availableSize()
    app.window.hide()
    app.window.resize(room)
    app.window.show_on_screen()
    assert app.window.isMaximized()


def test_the_score_never_covers_a_tab(trained):
    trained.window.resize(900, 640)
    QApplication.processEvents()
    bar = trained.window.lower_tabs.tabBar()
    assert trained.window.score.x() >= bar.sizeHint().width() - 1


def test_the_confusion_matrix_is_copied_whole_and_the_window_says_so(trained):
    pane = trained.tab("results")
    trained.settle()
    QTest.keyClick(pane.matrix, Qt.Key.Key_C, CONTROL)
    lines = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert lines[0][1:] == ["Iris-setosa", "Iris-versicolor", "Iris-virginica"]
    assert [sum(map(int, line[1:])) for line in lines[1:]] == [50, 50, 50]
    assert trained.window.status.copied.isVisible()


def test_many_classes_are_headed_by_their_labels_and_can_have_the_whole_height(app, tmp_path):
    rows = "".join(f"{at % 12 + at / 999},long class name {at % 12}\n" for at in range(120))
    (tmp_path / "many.csv").write_text("x,y\n" + rows)
    app.open(tmp_path / "many.csv")
    app.train()
    matrix = app.tab("results").matrix
    app.settle()
    assert "long class name 11" in matrix.heat.across.names
    small = matrix.cell_box(11, 11)
    assert matrix.rect().contains(small.toRect())
    app.click("Enlarge")
    app.wait(lambda: matrix.cell_box(11, 11).height() > small.height(), 5)
    app.command("show_network")
    assert app.find("Network diagram").height() > 300


def test_other_data_starts_with_a_clean_loss_plot(trained):
    trained.document.update_run(trained.document.run.id, overlaid=True)
    trained.sample("cpu")
    trained.train()
    names = [curve.name for curve in trained.tab("loss").plot.curves]
    assert names == ["training", "validation (held-out rows)"]


def test_overlaid_runs_with_another_loss_are_pointed_out(trained):
    trained.document.update_run(trained.document.run.id, overlaid=True)
    trained.choose("Preset", "Weka")
    trained.train()
    assert "different losses" in trained.tab("loss").caption.text()


def test_the_score_is_not_claimed_for_an_earlier_epoch(trained):
    trained.document.rewind(1)
    assert trained.window.score.words.text().startswith("At the end")
    trained.document.rewind(None)
    assert not trained.window.score.words.text().startswith("At the end")


def test_a_png_prints_at_its_size_on_screen(trained, tmp_path):
    plot = trained.tab("loss").plot
    plot.picture.save(tmp_path / "loss.png")
    image = QImage(str(tmp_path / "loss.png"))
    inches = image.width() / image.dotsPerMeterX() / 0.0254
    assert inches == pytest.approx(plot.width() / plot.logicalDpiX(), rel=0.01)


def test_a_test_file_is_never_replaced(app, tmp_path, monkeypatch):
    text = "x,y\n" + "".join(f"{x / 7},{'ab'[x > 3]}\n" for x in range(8))
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text(text)
    app.open(tmp_path / "train.csv")
    app.click("More settings")
    app.click("Testing")
    app.answer_file_dialog(tmp_path / "test.csv")
    app.choose("Test by", "Test file")
    app.settle()
    app.train()
    app.tab("results")
    app.settle()
    for buttons in (["Save predictions…"], ["Export", "Export…"]):
        app.answer_file_dialog(tmp_path / "test.csv")
        asked = app.answer_question(
            QMessageBox.StandardButton.No, lambda: app.when_asked(QFileDialog, QFileDialog.reject)
        )
        for button in buttons:
            app.click(button)
        assert "would replace test.csv" in asked[0]
    assert (tmp_path / "test.csv").read_text() == text


def test_closing_lets_a_file_be_written_to_the_end(app, tmp_path):
    def write(progress):
        time.sleep(0.1)
        progress(0.5)
        (tmp_path / "late").touch()

    app.bench.tasks.start(writing(tmp_path / "late"), "Saving", write, print)
    app.window.shut_down(keep_recovery=False)
    assert (tmp_path / "late").exists()


def test_reports_that_are_still_being_drawn_outlast_each_other_and_the_window(app, tmp_path):
    app.sample()
    app.train()
    for name in ("first.html", "second.pdf"):
        app.command("report")
        app.answer_file_dialog(tmp_path / name)
        app.click("Save report…")
    app.window.shut_down(keep_recovery=False)
    assert "Training took" in (tmp_path / "first.html").read_text(encoding="utf-8")
    assert (tmp_path / "second.pdf").read_bytes().startswith(b"%PDF")


def test_the_empty_window_offers_recent_files(app, tmp_path):
    (tmp_path / "a&b.csv").write_text("x,y\n1,a\n2,b\n")
    app.open(tmp_path / "a&b.csv")
    app.sample()
    page = WelcomePane(app.bench, app.window.opener)
    page.setParent(app.window)
    page.show()
    app.click("a&b.csv")
    app.settle()
    assert app.document.design.name == "a&b.csv"


def test_no_pane_flashes_up_as_a_window_of_its_own(trained):
    shown = []

    class Watch(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
                shown.append(type(watched))
            return False

    QApplication.instance().installEventFilter(watch := Watch())
    for key in (*trained.window.upper_tabs.keys, *trained.window.lower_tabs.keys):
        trained.tab(key)
    QApplication.instance().removeEventFilter(watch)
    assert shown == []


def test_a_network_that_cannot_train_does_not_invite_start(app):
    app.submenu("lessons", "set by hand")
    assert "hard limit" in app.window.design.obstacle.text()
    assert app.window.status.words.text() == app.window.design.hint.text() == ""


def test_a_refusal_goes_once_the_text_is_mended(app):
    app.sample()
    app.type("Hidden layers", "2.5")
    app.command("start")
    assert "whole number" in app.message
    app.type("Hidden layers", "3")
    assert not app.message


def test_turning_to_a_tab_does_not_start_typing_in_it(trained):
    trained.tab("compare")
    trained.find("Run sweep").setFocus()
    trained.command("show_network")
    assert QApplication.focusWidget() is trained.window.upper_tabs.tabBar()


def test_rewinding_and_tall_tabs_leave_a_small_window_as_it_is(trained):
    trained.window.resize(1024, 640)
    QApplication.processEvents()
    earlier = trained.window.size(), trained.window.lower_tabs.size()
    trained.document.rewind(1)
    for key in ("data", "network"):
        trained.tab(key)
    assert (trained.window.size(), trained.window.lower_tabs.size()) == earlier


def test_renaming_a_run_twice_keeps_one_field(trained):
    tree = trained.window.side.runs.tree
    tree.setCurrentItem(item := tree.topLevelItem(0))
    for _ in range(2):
        trained.context_menu(tree.viewport(), tree.visualItemRect(item).center(), "Rename")
    assert len([field for field in tree.findChildren(QLineEdit) if field.isVisible()]) == 1


def test_sorting_the_runs_ends_a_rename_that_has_lost_the_focus(trained):
    trained.type("Hidden layers", "3", enter=False)
    trained.train()
    tree = trained.window.side.runs.tree
    tree.rename(tree.topLevelItem(0))
    (field,) = tree.findChildren(QLineEdit)
    # As when a menu takes the focus, which does not end the editing.
    field.removeEventFilter(tree.itemDelegateForColumn(1))
    tree.setFocus()
    QTest.mouseClick(tree.header().viewport(), Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
    assert not [field for field in tree.findChildren(QLineEdit) if field.isVisible()]
    assert tree.topLevelItem(0).run is trained.document.runs[1]
