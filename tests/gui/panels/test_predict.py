import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QSlider

from mlpgui.data.reading.reader import read_text
from mlpgui.evaluation.plans import TestPlan
from mlpgui.export.formats import export
from tests.gui.panels.test_data import LEFT, click_cell


def rows_text(count, seed):
    """Only `size` tells the class."""
    generator = np.random.default_rng(seed)
    lines = [
        f"{size:.3f},{noise:.3f},{generator.choice(['red', 'blue'])},{'big' if size > 5 else 'small'}"
        for size, noise in generator.uniform(0, 10, (count, 2))
    ]
    return "\n".join(["size,noise,colour,kind", *lines]) + "\n"


NEW = "colour,id,noise,size,kind\nred,007,1,9,big\ngreen,008,2,1,small\nblue,009,500,,\nred,010,3,9.5,small\n"


@pytest.fixture
def pane(app, tmp_path):
    (tmp_path / "train.csv").write_text(rows_text(80, 0))
    app.open(tmp_path / "train.csv")
    app.type("Hidden layers", "3")
    app.train()
    return app.tab("predict")


@pytest.fixture
def open_rows(app, tmp_path):
    def open_text(text, name="new.csv"):
        (tmp_path / name).write_text(text)
        app.answer_file_dialog(tmp_path / name)
        app.click("Open rows…")
        app.settle()

    return open_text


def shown(table, name):
    return next(column for column in table.rows.columns if column.name == name)


def answers_for(app, text):
    return app.document.model.predict(read_text(text, "rows").table)


def test_a_file_gets_answers_marks_and_a_score_and_is_saved(app, pane, open_rows, tmp_path):
    open_rows(NEW)
    page = pane.rows
    assert [shown(page.table, "prediction").text(row) for row in (0, 1, 3)] == [
        "big",
        "small",
        "big",
    ]
    assert page.score.text().startswith("66.7% correct on the 3 rows with a target.")
    captions = [page.table.header.heading(at).caption for at in range(8)]
    assert {"1 wrong", "1 unseen", "1 far out"} <= set(captions)
    assert "“green”" in page.notes.toPlainText()
    app.click("Only marked rows")
    app.click("Copy")
    copied = [line.split("\t") for line in QGuiApplication.clipboard().text().split("\n")]
    assert [cells[5] for cells in copied] == ["id", "008", "009", "010"]
    app.answer_file_dialog(tmp_path / "out.csv")
    app.click("Save…")
    app.settle()
    saved = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    np.testing.assert_allclose([float(row["p(big)"]) for row in saved], answers_for(app, NEW)[:, 0])


def test_a_missing_column_is_named_and_the_earlier_rows_stay(app, pane, open_rows):
    open_rows(NEW)
    open_rows("size,colour\n1,red\n", "short.csv")
    assert "lacks the column “noise”" in app.message
    assert pane.rows.title.text() == "new.csv: 4 rows"


def test_pasted_rows_follow_the_network_and_are_marked_stale_meanwhile(app, pane):
    QGuiApplication.clipboard().setText(NEW.replace(",", "\t"))
    app.click("What if")
    app.command("paste")
    app.settle()
    app.type("Hidden layers", "2,2")
    app.set_pace(60)
    app.command("start")
    app.wait(pane.rows.stale.isVisible)
    assert not pane.rows.save.isEnabled()
    app.set_pace(0)
    app.settle()
    assert not pane.rows.stale.isVisible()
    np.testing.assert_allclose(shown(pane.rows.table, "p(big)").values, answers_for(app, NEW)[:, 0])


def test_what_if_shows_and_takes_times(app, tmp_path):
    rows = "".join(f"{hour}:00,{hour * 5 % 7},{abs(hour - 12)}.5\n" for hour in range(6, 19))
    (tmp_path / "train.csv").write_text(f"at,cloud,y\n{rows}")
    app.open(tmp_path / "train.csv")
    app.train()
    page = app.tab("predict").what_if
    app.click("What if")
    assert page.cards[0].remark.text() == "06:00:00 to 18:00:00"
    app.type("at", "5:30 pm")
    app.type("at", "17")
    assert app.find("at", QLineEdit).text() == "17:30:00"


def test_what_if_answers_as_the_model_does(app, pane):
    app.click("What if")
    page = pane.what_if
    app.type("size", "8.5", enter=False)
    app.type("noise", "")
    app.choose("colour", "red")
    wanted = answers_for(app, "size,noise,colour\n8.5,,red\n0,,red\n")
    assert page.prediction.text() == "big"
    np.testing.assert_allclose([bar.value for bar in page.shares.bars], wanted[0], atol=1e-6)
    curve = page.cards[0].curve
    assert curve.response.answers[0, 0] < 0.5 < curve.response.answers[-1, 0]
    QTest.keyClick(app.find("size slider", QSlider), Qt.Key.Key_Home)
    assert page.prediction.text() == "small"
    QTest.mouseClick(curve, LEFT, pos=QPoint(curve.width() - 2, 9))
    assert float(app.find("size", QLineEdit).text()) > 9 and "big: " in curve.words_at(999)
    app.type("size", "1e6")
    assert "Far outside" in page.cards[0].remark.text()
    app.type("size", "wide", enter=False)
    assert page.cards[0].remark.text() == "Type a number"
    app.click("Typical values")
    assert 4 < float(app.find("size", QLineEdit).text()) < 6


def test_a_row_opens_in_what_if_and_its_values_outlast_the_network(app, pane, open_rows):
    open_rows(NEW)
    click_cell(pane.rows.table, 3, 0)
    QTest.keyClick(pane.rows.table, Qt.Key.Key_Return)
    app.type("Hidden layers", "200,200")
    app.document.edit("Keep", start_model=app.document.design.model)
    app.settle()
    assert app.find("size", QLineEdit).text() == "9.5"
    np.testing.assert_allclose(
        [bar.value for bar in pane.what_if.shares.bars], answers_for(app, NEW)[3], atol=1e-6
    )


def test_importance_uses_the_fairest_rows_and_says_which(app, pane, open_rows):
    page = pane.importance

    def rows_used():
        app.click("Importance")
        app.settle()
        assert page.chart.bars[0].name == "size" and page.chart.bars[0].value > 0.25
        assert abs(page.chart.bars[1].value) < 0.1
        return page.words.text()

    assert "from all 10 folds" in rows_used()
    app.click("New rows")
    open_rows(rows_text(80, 0), "copy.csv")
    assert "optimistic" in pane.rows.score.text()
    assert "folds" in rows_used()
    app.click("New rows")
    open_rows(rows_text(50, 1))
    assert "50 rows of new.csv" in rows_used()
    app.choose("Measure on", "Training rows")
    assert "trained on" in rows_used()
    app.click("Copy")
    assert QGuiApplication.clipboard().text().split("\n")[1].startswith("size\t")


def test_importance_uses_validation_rows_and_a_test_file(app, pane):
    app.click("Importance")
    app.document.set_settings("Validation", replace(app.document.design.settings, validation=25))
    app.train()
    assert "20 rows that the run set aside" in pane.importance.words.text()
    test = read_text(rows_text(30, 2), "test.csv").table
    app.document.edit("Testing", test_plan=TestPlan("test", test=test))
    app.settle()
    assert "30 rows of the test file test.csv" in pane.importance.words.text()


def test_a_model_file_needs_no_data(app, pane, open_rows, tmp_path):
    export(app.document.model, tmp_path / "model.json")
    app.open(tmp_path / "model.json")
    assert "holds no rows" in app.tab("data")._empty.text()
    app.tab("predict")
    app.click("What if")
    app.type("size", "1")
    assert pane.what_if.prediction.text() == "small"
    app.click("Importance")
    assert "takes rows that have the target" in pane.importance.waiting.text()
    app.click("New rows")
    open_rows(rows_text(50, 1))
    app.click("Importance")
    app.settle()
    assert pane.importance.chart.bars[0].name == "size"


def test_a_wide_regression_with_dates_and_two_targets(app, tmp_path):
    values = np.random.default_rng(0).normal(size=(30, 42)).round(2)
    names = ",".join(["when", *(f"<b>x{at}" for at in range(42))])
    lines = [f"2024-01-{at + 1:02}," + ",".join(map(str, row)) for at, row in enumerate(values)]
    (tmp_path / "wide.csv").write_text("\n".join([names, *lines]))
    app.open(tmp_path / "wide.csv")
    data = app.document.design.data
    choices = replace(data.choices, targets=("<b>x40", "<b>x41"))
    app.document.edit("Targets", data=replace(data, choices=choices))
    app.document.edit("Keep", start_model=app.document.model)
    app.document.select_row(4)
    pane = app.tab("predict")
    app.click("What if")
    app.click("Use the selected row")
    assert app.find("when", QLineEdit).text() == "2024-01-05"
    app.choose("Inputs shown", "Inputs 37–41")
    app.choose("Target to draw", "<b>x41")
    assert float(app.find("<b>x39", QLineEdit).text()) == values[4, 39]
    said = [float(text.replace("−", "-")) for text in pane.what_if.prediction.text().split(",")]
    np.testing.assert_allclose(said, app.document.model.predict(data.table)[4], rtol=1e-3)
    assert app.find("Target to draw", QComboBox).isVisible() and not pane.grab().isNull()
    size = pane.minimumSizeHint()
    assert size.width() < 560 and size.height() < 380
