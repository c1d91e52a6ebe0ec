"""Intervals, reasons and the best inputs, as the Predict tab shows them."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QLineEdit


@pytest.fixture
def pane(app, tmp_path):
    """The yield is highest at a heat of 6, with many passes, on nickel."""
    random = np.random.default_rng(0)
    heat, passes, nickel = (
        random.uniform(0, 10, 400),
        random.integers(1, 5, 400),
        random.random(400) < 0.4,
    )
    result = 50 - (heat - 6) ** 2 + passes + 5 * nickel + random.normal(0, 0.3, 400)
    cells = zip(heat, passes, np.where(nickel, "nickel", "iron"), result, strict=True)
    lines = ["heat,passes,metal,yield", *("{:.2f},{},{},{:.2f}".format(*row) for row in cells)]
    (tmp_path / "reactor.csv").write_text("\n".join(lines))
    app.open(tmp_path / "reactor.csv")
    app.choose("Preset", "Fitting")
    app.train()
    pane = app.tab("predict")
    app.click("What if")
    return pane


def test_an_interval_is_shown_until_the_weights_are_rewound(app, pane):
    assert "Damping μ" in app.window.statusBar().words.text()
    low, high = map(
        float, pane.what_if.interval.text().removeprefix("90% interval: ").split(" to ")
    )
    assert low < float(pane.what_if.prediction.text()) < high and 0.6 < high - low < 1.8
    assert "90% interval" in pane.what_if.cards[0].curve.words_at(50)

    app.click("New rows")
    QGuiApplication.clipboard().setText("heat\tpasses\tmetal\n6\t2\tiron\n")
    app.click("Paste rows")
    app.settle()

    def width():
        shown = {column.name: column.values[0] for column in pane.rows.table.rows.columns}
        return shown["high"] - shown["low"] if "low" in shown else None

    wide = width()
    app.choose("Interval", "50% interval")
    app.settle()
    assert 0 < width() < wide / 1.5
    app.document.rewind(2)
    app.settle()
    assert width() is None and pane.rows.no_interval.isVisible()
    app.click("What if")
    assert app.find("Prediction interval", QLabel).text().startswith("No interval")


def test_the_reasons_add_up(app, pane):
    typical = float(pane.what_if.prediction.text())
    app.click("Why this answer?")
    app.settle()
    assert "typical row" in pane.what_if.why.words.text() and not pane.what_if.why.bars.bars
    app.type("heat", "1")
    app.choose("metal", "nickel")
    app.settle()
    heat, metal = pane.what_if.why.bars.bars
    assert (heat.name, metal.name) == ("heat = 1", "metal = nickel")
    assert metal.value == pytest.approx(5, abs=0.5)
    change = float(pane.what_if.prediction.text()) - typical
    assert heat.value + metal.value == pytest.approx(change, abs=0.002)


def test_the_best_inputs_obey_locks_limits_and_conditions(app, pane):
    def find():
        app.click("Find the best")
        app.settle()
        numbers = [float(app.find(name, QLineEdit).text()) for name in ("heat", "passes")]
        return *numbers, pane.what_if.cards[2].choice.currentText()

    app.click("Best inputs")
    assert find() == (pytest.approx(6, abs=0.3), 4, "nickel")
    assert "edge of the training rows, in “passes”" in pane.what_if.best.remark.text()
    app.click("Copy")
    copied = dict(line.split("\t") for line in QGuiApplication.clipboard().text().splitlines())
    assert len(copied["heat"]) <= len("6.123") and copied["metal"] == "nickel"
    assert float(copied["90% interval from"]) < float(copied["Predicted yield"]) < 60
    app.choose("metal", "iron")
    assert "edge" not in pane.what_if.best.remark.text()
    app.click("Lock metal")
    app.type("passes to", "3.5")
    app.type("Condition", "heat <= passes + 1", enter=False)
    assert find() == (pytest.approx(4, abs=0.01), 3, "iron")
    app.choose("Goal", "Aim for")
    app.type("Aim", "40", enter=False)
    find()
    assert float(pane.what_if.prediction.text()) == pytest.approx(40, abs=0.01)
    app.type("Condition", "heet > 1")
    assert "heet" in pane.what_if.best.remark.text()


def test_an_answer_far_beyond_every_row_is_called_a_guess(app, tmp_path):
    """No row has much of all four, though each value is usual."""
    parts = np.random.default_rng(0).random((400, 4)).round(2)
    lines = [",".join(map(str, [*row, row.sum().round(2)])) for row in parts if row.sum() < 2.2]
    (tmp_path / "mix.csv").write_text("\n".join(["a,b,c,d,y", *lines]))
    app.open(tmp_path / "mix.csv")
    app.type("Hidden layers", "0")
    app.train()
    page = app.tab("predict").what_if
    app.click("What if")
    assert not page.doubt.text()
    for name in "abcd":
        app.type(name, "0.65")
    assert "No training row is above 2.2" in page.doubt.text().replace("2.19", "2.2")
