import os

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu, QSpinBox

from mlpgui.experiment import reloading
from mlpgui.gui.panels.data import edits

HEADER = "a,b,c,town,kind\n"
LINES = [
    f"{at * 7 % 40},{at % 5}.5,{at * 3 % 11}.25,{'Ely' if at % 4 else 'Rye'},{'xyz'[at * 7 % 40 // 14]}\n"
    for at in range(40)
]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "rows.csv").write_text(HEADER + "".join(LINES))
    return tmp_path / "work" / "rows.csv"


@pytest.fixture
def pane(app, path):
    app.open(path)
    return app.tab("data")


def pick(app, menu, title):
    app.click(menu)
    opened = next(m for m in app.window.findChildren(QMenu) if m.isVisible())
    opened.hide()
    next(action for action in opened.actions() if action.text() == title).trigger()
    opened.close()
    app.settle()


def keep(app, condition):
    pick(app, "Rows", "Keep rows where…")
    app.type("Condition", condition)


def click_heading(header, at, modifier=Qt.KeyboardModifier.NoModifier):
    place = QPoint(header.sectionViewportPosition(at) + 9, 9)
    place = place if header.orientation() == Qt.Orientation.Horizontal else place.transposed()
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, modifier, place)


def numbers(pane):
    rows = pane.table.rows
    return [int(rows.headerData(at, Qt.Orientation.Vertical)) for at in range(rows.rowCount())]


def shown(table, name):
    rows = table.rows
    at = [column.name for column in rows.columns].index(name)
    return [rows.index(down, at).data() for down in range(rows.rowCount())]


def test_steps_are_listed_changed_removed_and_undone(app, pane, path):
    app.click("+ Formula")
    app.type("Name", "twice", enter=False)
    app.type("Formula", "2 * a")
    keep(app, "twice < 20")
    pick(app, "Rows", "Sort by twice, descending")
    click_heading(pane.table.verticalHeader(), 0)
    click_heading(pane.table.verticalHeader(), 2, Qt.KeyboardModifier.ControlModifier)
    pick(app, "Rows", "Leave out 2 selected rows")
    assert shown(pane.table, "a") == list("86543210")
    assert [LINES[number - 1].split(",")[0] for number in numbers(pane)] == list("86543210")
    assert pane.step_line.text().split("  →  ") == [
        "Add twice = 2 * a",
        "Keep rows where twice < 20",
        "Leave out rows 2, 8",
        "Sort by twice, descending",
    ]
    app.click("Steps…")
    app.click("Remove step 1")
    assert "The condition “twice < 20” fails" in app.message
    app.click("Remove step 3")
    app.click("Change step 2")
    app.type("Condition", "a < 3")
    assert shown(pane.table, "a") == list("210")
    for _ in range(5):
        app.command("undo")
    assert numbers(pane) == list(range(1, 41))
    assert path.read_text() == HEADER + "".join(LINES)


def test_kept_rows_are_counted_on_the_left_and_a_nameless_formula_is_listed_once(app, pane):
    app.click("+ Formula")
    app.type("Formula", "2 * a")
    keep(app, "a < 30")
    assert pane.step_line.text() == "Add 2 * a  →  Keep rows where a < 30"
    left = app.window.design
    assert left.data_summary.text().startswith("30 of 40 rows,")
    assert not left.notes.isVisible() and not pane.notes.isVisible()


def test_a_sort_keeps_the_run_and_its_score(app, pane):
    run = app.train()
    pick(app, "Rows", "Sort by a, ascending")
    assert app.document.run is run
    assert app.document.design.problem is run.design.problem
    assert (
        shown(pane.answers, "Answer")
        == shown(pane.table, "kind")
        == sorted(shown(pane.table, "kind"))
    )


def test_a_row_has_one_number_everywhere_and_an_edit_reaches_it(app, pane):
    keep(app, 'town == "Rye"')
    pick(app, "Rows", "Sort by a, descending")
    assert numbers(pane)[0] == 29
    pane.table.rows.setData(pane.table.rows.index(0, 1), "77")
    assert app.document.design.data.whole.column("b").values[28] == 77
    pane.table.go_to(0, 0)
    app.tab("step_through")
    app.settle()
    number = app.find("Row", QSpinBox)
    assert number.value() == 29
    for key, wanted in ((Qt.Key.Key_Up, 33), (Qt.Key.Key_Down, 29), (Qt.Key.Key_Down, 25)):
        QTest.keyClick(number, key)
        app.wait(lambda wanted=wanted: number.value() == wanted, 2)
    app.tab("network")
    QTest.keyClick(app.find("Row", QSpinBox), Qt.Key.Key_Down)
    assert app.find("Row", QSpinBox).value() == 21
    app.tab("data")
    assert numbers(pane)[pane.table.block[0].start] == 21


def test_a_renamed_column_takes_its_condition_and_sort_along(app, pane):
    keep(app, "a < 10")
    pick(app, "Rows", "Sort by a, ascending")
    pane.table.header.sectionDoubleClicked.emit(0)
    app.type("Column name", "my age")
    assert pane.step_line.text() == "Keep rows where `my age` < 10  →  Sort by my age, ascending"


def test_several_columns_take_a_role_at_once(app, pane):
    click_heading(pane.table.header, 0)
    click_heading(pane.table.header, 2, Qt.KeyboardModifier.ControlModifier)
    app.choose("Role", "Ignored")
    assert app.document.design.data.roles.inputs == ("b", "town")
    app.choose("Role", "Target")
    assert app.document.design.data.roles.targets == ("a", "c")


def test_answers_that_come_late_wait_for_the_new_table(app, path):
    app.command("new_table")
    pane = app.tab("data")
    app.tab("network")
    app.open(path)
    app.train()
    pane.answers.refresh()
    app.tab("data")
    assert set(shown(pane.answers, "Answer")) == set("xyz")


def test_xor_shows_its_answers_outputs_and_hidden_values(app):
    app.command("new_table")
    pane = app.tab("data")
    assert not pane.answers.isVisible()
    model = app.train().model
    pick(app, "Answers", "Raw outputs")
    pick(app, "Answers", "Hidden layer 1")
    assert shown(pane.answers, "Answer") == list("0110")
    table = app.document.design.data.table
    inputs = model.encoder.encode(model.encoder.cells(table))
    sums = inputs @ model.network.matrix(model.weights, model.network.links[0]).T
    hidden = np.tanh(sums + model.network.biases(model.weights, 1))
    assert np.array(shown(pane.answers, "h1.2"), float) == pytest.approx(hidden[:, 1])
    errors = np.array(shown(pane.answers, "Error"), float)
    assert errors == pytest.approx(1 - model.predict(table)[range(4), [0, 1, 1, 0]])
    assert np.array(shown(pane.answers, "1"), float)[[0, 3]] == pytest.approx(errors[[0, 3]])
    app.command("reset")
    assert not pane.answers.isVisible()


def test_the_largest_errors_come_first_on_request(app):
    app.sample("cpu")
    model, pane = app.train().model, app.tab("data")
    pick(app, "Answers", "List the largest errors first")
    table = app.document.design.data.table
    errors = model.predict(table)[:, 0] - table.column("class").values
    assert numbers(pane)[0] == np.abs(errors).argmax() + 1
    assert np.array(shown(pane.answers, "Error"), float) == pytest.approx(
        errors[np.array(numbers(pane)) - 1]
    )
    pane.table.verticalScrollBar().setValue(50)
    assert pane.answers.rowAt(0) == pane.table.rowAt(0) == 50


def test_listed_mistakes_show_what_the_test_answered(app, pane):
    keep(app, "a != 3")
    tested = app.train().evaluation.predictions
    mistaken = tested.rows[tested.predicted != tested.truth]
    assert len(mistaken)
    app.bench.list_rows(app.document.design.data.table, mistaken, "mistakes")
    assert [LINES[number - 1][-2] for number in numbers(pane)] == shown(pane.table, "kind")
    assert all(map(str.__ne__, shown(pane.answers, "In the test"), shown(pane.table, "kind")))


@pytest.mark.parametrize("preset_first", [False, True])
def test_one_tick_makes_8_3_8_under_textbook(app, tmp_path, preset_first):
    np.savetxt(tmp_path / "eight.csv", np.eye(8), "%d", ",")
    app.open(tmp_path / "eight.csv")
    app.tab("data")
    acts = [
        lambda: app.choose("Target", "Targets are the inputs"),
        lambda: app.choose("Preset", "Textbook"),
    ]
    for act in acts[:: -1 if preset_first else 1]:
        act()
    run = app.train()
    assert (run.model.network.sizes, run.evaluation.score.value) == ((8, 3, 8), 1)
    app.click("Targets are the inputs")
    assert app.document.design.network.sizes[0] == 7


def test_every_view_copes_with_an_autoencoder(app, pane, path):
    app.choose("Column", "kind")
    app.click("Targets are the inputs")
    app.type("Hidden layers", "2")
    assert app.train().model.network.sizes == (3, 2, 3)
    for tab in (*app.window.lower_tabs.keys, *app.window.upper_tabs.keys):
        app.tab(tab)
        app.settle()
        assert not app.window.grab().isNull()
    app.answer_file_dialog(path.with_name("p.mlpgui"))
    app.command("save")
    app.settle()
    app.open(path.with_name("p.mlpgui"))
    assert app.document.run.model.target.names == ("a", "b", "c")
    app.tab("data")
    app.click("Targets are the inputs")
    assert app.document.design.data.roles.targets == ("kind",)


def test_opening_the_same_file_again_keeps_the_work(app, pane, path):
    keep(app, "a > 4")
    app.choose("Role", "Ignored")
    app.choose("Column", "b")
    app.choose("Type", "Nominal")
    app.settle()
    app.type("Hidden layers", "3,3")
    run = app.train()
    app.open(path)
    assert "nothing was changed" in app.message
    assert app.document.run is run
    path.write_text(HEADER + "".join(LINES) + "30,1.5,2,Ely,z\n")
    app.open(path)
    design = app.document.design
    assert (design.data.table.rows, design.settings.hidden) == (36, "3,3")
    assert (design.data.roles.role("a"), design.data.table.column("b").kind) == (
        "ignored",
        "nominal",
    )
    app.click("Start afresh")
    app.settle()
    assert app.document.design.data.table.rows == 41


def test_a_moved_project_finds_its_file_and_reads_it_only_when_asked(app, pane, path, monkeypatch):
    keep(app, "a > 4")
    app.answer_file_dialog(path.with_name("p.mlpgui"))
    app.command("save")
    app.settle()
    moved = path.parent.rename(path.parent.with_name("elsewhere"))
    app.open(moved / "p.mlpgui")
    assert app.message == ""
    os.utime(moved / "rows.csv", (0, 0))
    app.window.opener.watch.look()
    assert "may have changed" in app.message
    (moved / "rows.csv").write_text(HEADER + "".join(LINES[:20]))
    with monkeypatch.context() as patch:
        for module in (reloading, edits):
            patch.setattr(module, "read_table", lambda *_: pytest.fail("read unasked"))
        app.open(moved / "p.mlpgui")
        assert "rows.csv has changed" in app.message
        app.choose("Column", "b")
        app.choose("Type", "Nominal")
        app.settle()
        assert app.document.design.data.whole.rows == 40
    app.command("undo")
    app.click("Reload")
    app.settle()
    assert "20 rows, where it had 40" in app.message
    (moved / "rows.csv").rename(moved / "renamed.csv")
    app.answer_file_dialog(moved / "renamed.csv")
    app.command("reload")
    app.settle()
    assert app.document.design.data.reading.file.path.name == "renamed.csv"
