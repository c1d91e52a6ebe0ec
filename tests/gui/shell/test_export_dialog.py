import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QTreeWidget

from mlpgui.export.formats import FORMATS
from mlpgui.storage.model.file import load_model


def open_dialog(app, suffix=None):
    app.click("Export")
    formats = app.find("Format", QTreeWidget)
    if suffix:
        item = formats.findItems(suffix, Qt.MatchFlag.MatchExactly, 1)[0]
        place = formats.visualItemRect(item).center()
        QTest.mouseClick(formats.viewport(), Qt.MouseButton.LeftButton, pos=place)
    return formats.window()


def export_to(app, path):
    app.answer_file_dialog(path)
    app.click("Export…")
    app.settle()


@pytest.fixture
def trained(app, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("x,y\n" + "".join(f"{x / 7},{'ab'[x > 3]}\n" for x in range(8)))
    app.open(path)
    app.train()
    return app


def test_the_default_is_a_model_file_that_predicts_alike(trained, tmp_path):
    dialog = open_dialog(trained)
    purposes = [dialog.formats.topLevelItem(at).text(2) for at in range(len(FORMATS))]
    assert purposes == [kind.purpose for kind in FORMATS]
    export_to(trained, tmp_path / "net")
    assert str(tmp_path / "net.json") in trained.message
    table = trained.document.design.data.table
    np.testing.assert_allclose(
        load_model(tmp_path / "net.json").predict(table),
        trained.document.model.predict(table),
        atol=1e-6,
    )


def test_only_the_state_dict_shows_code_to_copy(trained):
    dialog = open_dialog(trained, ".pt")
    trained.click("Copy")
    assert "weights_only=True" in QGuiApplication.clipboard().text()
    QTest.keyClick(dialog.formats, Qt.Key.Key_Up)
    assert not dialog.code.isVisible()


def test_the_question_says_that_it_is_the_data_file(trained, tmp_path):
    path = tmp_path / "rows.csv"
    before = path.read_bytes()
    open_dialog(trained, ".csv")
    asked = trained.answer_question(
        QMessageBox.StandardButton.No, lambda: trained.answer_file_dialog(tmp_path / "lr 0.3")
    )
    export_to(trained, path)
    assert "would replace rows.csv, which this work was read from" in asked[0]
    assert path.read_bytes() == before and (tmp_path / "lr 0.3.csv").exists()


def test_a_format_that_is_too_small_says_why(app):
    app.sample()
    app.type("Hidden layers", "500,500")
    app.document.edit("Keep", start_model=app.document.model)
    dialog = open_dialog(app, ".xlsx")
    assert "too slow to recalculate" in dialog.problem.text()
    assert not dialog.confirm.isEnabled()
    QTest.keyClick(dialog.formats, Qt.Key.Key_Down)
    assert dialog.confirm.isEnabled() and not dialog.problem.isVisible()
    assert not dialog.remark.isVisible()


def test_a_long_equation_is_announced(app):
    app.sample()
    app.type("Hidden layers", "30,30")
    app.document.edit("Keep", start_model=app.document.model)
    assert "1,173 weights the equation runs to many pages" in open_dialog(app, ".tex").remark.text()
