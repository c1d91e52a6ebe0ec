"""Rows that are pictures, in the diagram, the table, the results and the pad."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from mlpgui.network.edits import Unit
from tests.gui.driver import LEFT


def test_the_digits_lesson_shows_templates_mistakes_and_a_pad(app):
    def press(button):
        app.click(button)
        app.settle()

    def numbers(gallery):
        app.context_menu(gallery, QPoint(), "Copy the numbers")
        return [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]

    app.submenu("lessons", "handwritten digits")
    press("No hidden layer")
    assert app.document.evaluation.score.value > 0.9
    gallery = app.find("Weights as tiles")
    zero = gallery.tiles[0].image
    middle, ring = zero.pixelColor(4, 4), zero.pixelColor(2, 5)
    assert middle.red() > middle.blue() and ring.blue() > ring.red()
    name, *lines = numbers(gallery)[:9]
    assert name == ["0"] and float(lines[4][4]) < 0 < float(lines[5][2])
    QTest.mouseClick(gallery, LEFT, pos=gallery.boxes()[7].center())
    assert app.document.selection == (Unit(1, 7),) and app.find("Its weights on the pixels")

    press("The mistakes")
    gallery, predictions = app.find("Mistakes"), app.document.evaluation.predictions
    assert len(gallery.tiles) == (predictions.predicted != predictions.truth).sum() > 0
    QTest.mouseClick(gallery, LEFT, pos=gallery.boxes()[0].center())
    row = app.document.row
    assert gallery.tiles[0].caption == f"{predictions.truth[row]} → {predictions.predicted[row]}"
    assert numbers(gallery)[1] == [str(row + 1), *gallery.tiles[0].caption.split(" → ")]

    press("Draw your own")
    pad, answer = app.find("Pad"), app.find("Prediction")
    corners = [(0.5, 0.06), (0.3, 0.25), (0.3, 0.75), (0.5, 0.94), (0.72, 0.75), (0.72, 0.25)]
    points = [QPointF(pad.frame.topLeft()) + QPointF(*at) * pad.frame.width() for at in corners]
    for start, end in zip(points, points[1:] + points[:1], strict=True):
        app.drag(pad, start, end)
    app.wait(lambda: answer.text() == "digit: 0", 5)
    app.document.select_row(4)
    app.click("Try a row")
    assert answer.text() == "digit: 4"
    app.click("Clear")
    assert not pad.picture.any()


def test_the_user_says_that_rows_are_pictures_and_a_project_keeps_it(app, tmp_path):
    cells = np.random.default_rng(0).integers(0, 2, (6, 13))
    np.savetxt(path := tmp_path / "letters.csv", cells, "%d", ",")
    app.open(path)
    run, table = app.train(), app.tab("data").table
    plain = table.row_header.width()
    app.submenu("pictures", "3 wide and 4 high")
    assert app.document.run is run and table.row_header.width() > plain
    app.window.grab()
    assert not len(app.tab("network").diagram.places.units[0])
    app.answer_file_dialog(project := tmp_path / "letters.mlpgui")
    app.command("save")
    app.settle()
    app.sample()
    app.open(project)
    assert app.document.design.data.pixels.shape == (4, 3)
