"""Sweeps, the table of runs and the list of runs, by clicks."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from mlpgui.gui.kit.text import fitted_name
from tests.gui.driver import LEFT, PLAIN

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def pane(app):
    app.sample()
    app.choose("Preset", "Weka")
    app.type("Options", "-N 30 -H 3")
    return app.tab("compare")


def sweep(app, *axes):
    for which, (setting, values) in zip(("First", "Second"), axes, strict=False):
        app.choose(f"{which} setting", setting)
        app.type(f"{which} values", values, enter=False)
    app.click("Run sweep")
    app.settle()


def click_row(listing, row, modifiers=PLAIN):
    place = QPoint(10, listing.rowViewportPosition(row) + 5)
    QTest.mouseClick(listing.viewport(), LEFT, modifiers, place)


def shown(listing):
    return {column.title: list(column.texts) for column in listing.columns}


def test_a_cell_of_the_heat_map_brings_up_the_run_that_start_would_give(app, pane):
    sweep(app, ("Learning rate", "0.001, 0.5"), ("Momentum", "0 0.3 0.6"))
    heat = pane.sweep.heat
    assert heat.heat.text(0, 0).endswith("▼")
    assert "clearly worse" in pane.sweep.outcome.text()
    QTest.mouseClick(heat, LEFT, pos=heat.cell_box(1, 2).center().toPoint())
    cell = app.document.run
    assert (app.document.design.settings.rate, app.document.design.settings.momentum) == (0.5, 0.6)
    assert [item.run for item in app.window.side.runs.tree.selectedItems()] == [cell]
    by_hand = app.train()
    assert by_hand.id != cell.id
    np.testing.assert_array_equal(by_hand.model.weights, cell.model.weights)
    np.testing.assert_array_equal(by_hand.evaluation.curve.values, cell.evaluation.curve.values)
    assert by_hand.evaluation.context() == cell.evaluation.context()


def test_a_learning_curve_has_bars_for_training_and_test(app, pane):
    app.find("Repeats").setValue(2)
    sweep(app, ("Rows used % (learning curve)", "10 | 100"))
    lines = pane.sweep.lines
    assert [name for name, _ in lines.legend_entries] == ["training", "test"]
    assert "standard deviation over the 2 repeats" in pane.sweep.outcome.text()
    few = [run.evaluation.score.value for run in app.document.runs if run.place.cell == 0]
    mean, spread = np.mean(few), np.std(few, ddof=1)
    assert list(lines.numbers())[1][-3:] == pytest.approx((mean, mean - spread, mean + spread))
    QTest.mouseClick(lines.viewport(), LEFT, pos=lines.position(0).toPoint())
    assert app.document.design.settings.train_share == 10
    app.choose("Measure", "Log loss")
    app.settle()
    assert pane.sweep.table.cells[1].test.value < pane.sweep.table.cells[0].test.value


def test_results_fill_in_live_and_a_stopped_sweep_keeps_them(app, pane):
    app.choose("First setting", "Epochs")
    app.type("First values", "1 | 2 | 90000000")
    app.wait(lambda: "From 2 of 3 runs" in pane.sweep.outcome.text())
    app.click("Stop sweep")
    app.settle()
    assert [run.snapshot.state.epoch for run in app.document.runs] == [1, 2]
    assert app.find("Run sweep").isEnabled()


@pytest.mark.parametrize(
    ("axis", "message"),
    [
        (("Hidden layers", "2, 4, 8"), "at least two values, with | between them"),
        (("Hidden layers", "2 | 2.5"), "With hidden 2.5"),
        (("Momentum", "0.5 | 3"), "from 0 to 1, not 3"),
    ],
)
def test_bad_values_are_explained_in_place(app, pane, axis, message):
    sweep(app, axis)
    assert message in pane.sweep.form.error.text()
    assert not app.document.runs


def test_a_decimal_comma_is_read_and_copied(app, pane):
    QLocale.setDefault(QLocale(QLocale.Language.German))
    try:
        sweep(app, ("Learning rate", "0,1, 0,25"))
        app.find("Copy the table").click()
    finally:
        QLocale.setDefault(QLocale.c())
    assert sorted(run.design.settings.rate for run in app.document.runs) == [0.1, 0.25]
    assert QGuiApplication.clipboard().text().split("\n")[2].startswith("0,25\t0,")


def test_all_runs_show_what_differs_and_two_are_tested(app, pane):
    for options in ("-N 30 -H 3 -L 0.001", "-N 30 -H 3 -L 0.5", "-N 30 -H 3 -L 0.5 -S 1"):
        app.type("Options", options)
        app.train()
    app.click("All runs")
    app.settle()
    listing, outcome = pane.runs.listing, pane.runs.outcome
    assert list(shown(listing)) == [
        *("Run", "Accuracy", "Against the best", "Hidden layers", "Learning rate", "Seed"),
        *("Seconds", "Table"),
    ]
    assert shown(listing)["Against the best"][0] == "worse"
    click_row(listing, 0)
    assert app.document.run is app.document.runs[0]
    click_row(listing, 1, CONTROL)
    assert outcome.text().startswith("“run 2”")
    assert "is better than “run 1”" in outcome.text()
    app.find("Copy the table").click()
    assert len(QGuiApplication.clipboard().text().split("\n")) == 3
    click_row(listing, 2)
    click_row(listing, 1, CONTROL)
    assert outcome.text().startswith("No clear difference")
    app.choose("Measure", "Log loss")
    app.settle()
    header = listing.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(1) + 15, 8))
    assert listing.keys[-1] == app.document.runs[0].id
    assert len(listing.chosen) == 2


def test_the_list_groups_by_table_and_names_an_error(app, pane):
    sweep(app, ("Learning rate", "0.05 | 0.1"))
    app.sample("cpu")
    app.train()
    tree = app.window.side.runs.tree
    iris, cpu = (tree.topLevelItem(at) for at in range(2))
    assert (iris.text(0), iris.child(0).text(0)) == (
        "iris.arff: Accuracy",
        "Sweep 1: rate (2 runs)",
    )
    assert sorted(iris.child(0).child(at).text(1) for at in range(2)) == ["rate 0.05", "rate 0.1"]
    assert cpu.text(0) == "cpu.arff: RMSE"
    assert tree.selectedItems() == [cpu.child(0)]
    app.command("undo")
    assert not tree.selectedItems()
    app.context_menu(tree.viewport(), tree.visualItemRect(iris.child(0)).center(), "Delete 2 runs")
    assert [tree.topLevelItemCount(), tree.topLevelItem(0).text(0)] == [1, "cpu.arff: RMSE"]


def test_ticked_runs_get_colours_of_their_own(app, pane):
    sweep(app, ("Seed", " ".join(map(str, range(9)))))
    for run in app.document.runs[:8]:
        app.document.update_run(run.id, overlaid=True)
    app.document.restore_run(app.document.runs[8])
    entries = app.tab("loss").plot.legend_entries
    colours = np.array([ink.color().getRgb()[:3] for _, ink in entries])
    gaps = np.linalg.norm(colours[:, None] - colours, axis=2) + 999 * np.eye(10)
    assert gaps.min() > 60
    assert len({name for name, _ in entries}) == 10


@pytest.mark.parametrize("name", ["learning rate 0.05 · momentum 0.25", "128,128 · rate 1e-05"])
def test_a_name_is_never_cut_into_another_value(app, name):
    numbers = set(re.findall(r"\d[\d.,e-]*", name))
    for width in range(10, 300, 3):
        fitted = fitted_name(name, app.window.fontMetrics(), width)
        assert {found.rstrip(",") for found in re.findall(r"\d[\d.,e-]*", fitted)} <= numbers


def test_a_narrow_name_keeps_all_its_values(app):
    metrics = app.window.fontMetrics()
    width = metrics.horizontalAdvance("r 0.001, m 0.2")
    assert fitted_name("rate 0.001 · momentum 0.2", metrics, width) == "r 0.001, m 0.2"
    assert fitted_name("adaptive, from 2", metrics, width).startswith("adapt")
