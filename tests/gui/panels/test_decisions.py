"""The threshold between two classes, as the Results tab sets it."""

import zipfile

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from mlpgui.evaluation import metrics
from mlpgui.export.formats import export
from mlpgui.storage.project.file import load_project, save_project
from tests.gui.driver import LEFT


@pytest.fixture
def page(app, tmp_path):
    random = np.random.default_rng(0)
    sizes = random.normal(size=300)
    kinds = np.where(sizes + random.normal(size=300) > 0.8, "sick", "fine")
    lines = ["size,kind", *map("{:.4f},{}".format, sizes, kinds)]
    (tmp_path / "patients.csv").write_text("\n".join(lines))
    app.open(tmp_path / "patients.csv")
    app.type("Hidden layers", "0")
    app.train()
    app.tab("results")
    app.settle()
    app.choose("Details", "Threshold")
    return app.find("Threshold on the ROC curve", QWidget).parent()


def recall(matrix):
    return matrix[1, 1] / matrix[1].sum()


def test_dragging_moves_the_matrix_at_once_and_is_one_step_to_undo(app, page):
    before, roc = page.matrix.heat.values, page.roc
    start, end = (
        QPointF(roc.mapFromScene(at)) for at in roc.scene_points(*np.array([[0.1, 0.7], [0.4, 1]]))
    )
    app.drag(roc.viewport(), start, end, release=False)
    dragged = page.matrix.heat.values
    assert recall(dragged) > 0.9 > recall(before) and app.document.model.threshold is None
    QTest.mouseRelease(roc.viewport(), LEFT, pos=end.toPoint())
    app.settle()
    assert page.isVisible() and app.document.model.threshold < 0.2
    np.testing.assert_array_equal(metrics.confusion(app.document.evaluation.predictions), dragged)
    app.command("undo")
    app.settle()
    assert app.document.model.threshold is None
    np.testing.assert_array_equal(page.matrix.heat.values, before)


def test_a_recall_outlasts_saving_and_the_next_run(app, page, tmp_path):
    app.choose("Threshold rule", "for a recall of")
    app.type("Threshold value", "800")
    assert "from 0 to 100" in page.summary.text()
    app.type("Threshold value", "80")
    app.settle()
    assert recall(page.matrix.heat.values) == pytest.approx(0.8, abs=0.04)
    save_project(app.bench.training.project(), path := tmp_path / "work.mlpgui")
    opened, run = load_project(path).shown, app.document.run
    assert (opened.model.threshold, opened.evaluation.score) == (
        run.model.threshold,
        run.evaluation.score,
    )
    app.tab("predict")
    QGuiApplication.clipboard().setText("size\n0.5\n")
    app.click("Paste rows")
    app.settle()
    rule = f"“sick” is answered from a probability of {run.model.threshold:.1%} up."
    assert app.tab("predict").rows.score.text() == rule
    export(run.model, tmp_path / "cut-off.xlsx")
    with zipfile.ZipFile(tmp_path / "cut-off.xlsx") as book:
        assert any(rule.encode() in book.read(name) for name in book.namelist())
    app.type("Hidden layers", "2")
    assert recall(metrics.confusion(app.train().evaluation.predictions)) == pytest.approx(
        0.8, abs=0.04
    )


def test_costs_move_the_line_towards_the_dearer_mistake(app, page):
    app.choose("Threshold rule", "if a miss costs")
    app.settle()
    assert app.document.model.threshold < 0.35
    app.type("Cost of a false alarm", "20")
    app.settle()
    assert app.document.model.threshold > 0.6
    app.choose("Positive class", "fine")
    app.settle()
    assert app.document.model.threshold < 0.35
    app.click("Reset the threshold")
    assert app.document.model.threshold is None
    app.choose("Details", "Calibration and gains")
    _, *points = app.find("Calibration", QWidget).numbers()
    assert max(abs(said - true) for _, said, true in points) < 0.2


def test_the_gains_are_of_the_rare_class_even_where_it_is_listed_first(app, tmp_path):
    sizes = np.random.default_rng(0).normal(size=200)
    lines = [f"{size:.4f},{'fraud' if size > 1 else 'honest'}" for size in np.sort(sizes)[::-1]]
    (tmp_path / "claims.csv").write_text("\n".join(["size,kind", *lines]))
    app.open(tmp_path / "claims.csv")
    app.type("Hidden layers", "0")
    assert app.train().model.classes == ("fraud", "honest")
    app.tab("results")
    app.settle()
    app.choose("Details", "Calibration and gains")
    assert app.find("Gains", QWidget).legend_entries[0][0] == "fraud"
