import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from mlpgui.data.reading.reader import read_text
from mlpgui.data.table import Column, Table
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.gui.kit.theme import theme

LEFT = Qt.MouseButton.LeftButton
PEOPLE = "id,code,height,weight,grade\n" + "".join(
    f"{at + 1},00{at % 3},{150 + at * 7 % 41}.5,{'?' if at < 3 else 50 + at * 5 % 37},{at % 2}\n"
    for at in range(40)
)


@pytest.fixture
def opened(app, tmp_path):
    def open_text(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        app.open(tmp_path / name)
        return app.tab("data") if app.document.design.data else None

    return open_text


def click_cell(table, row, column):
    place = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), LEFT, pos=place)


def set_column(app, name, field, choice):
    app.choose("Column", name)
    app.choose(field, choice)
    app.settle()
    return app.document.design.data


def read_again(app):
    app.click("Read again")
    app.settle()
    return app.document.design.data


def test_each_column_shows_its_role_type_range_and_gaps(app, opened):
    pane = opened(PEOPLE)
    headings = [pane.table.header.heading(at) for at in range(5)]
    assert [heading.caption for heading in headings[::2]] == [
        "Ignored, numeric",
        "Input, numeric",
        "Target, numeric",
    ]
    assert (headings[2].extent, headings[3].gaps) == ("150.5 to 190.5", "3 missing")
    assert headings[3].counts.sum(axis=0).tolist() == [0, 18, 19]
    assert "“id” is ignored" in pane.notes.toPlainText()
    QTest.mouseClick(pane.table.header.viewport(), LEFT, pos=QPoint(30, 10))
    assert "no input, because" in pane.details.facts.text()
    assert app.document.row is None


def test_roles_and_the_task_change_and_can_be_undone(app, opened):
    opened(PEOPLE)
    assert set_column(app, "grade", "Task", "Regression").problem.task == "regression"
    assert "id" in set_column(app, "id", "Role", "Input").roles.inputs
    assert set_column(app, "weight", "Role", "One more target").roles.targets == ("weight", "grade")
    assert set_column(app, "grade", "Role", "Ignored").roles.targets == ("weight",)
    roles = set_column(app, "height", "Role", "The only target").roles
    assert (roles.inputs, roles.targets) == (("id", "code", "weight"), ("height",))
    app.command("undo")
    assert app.find("Role", QComboBox).currentText() == "Input"


def test_a_type_comes_from_the_file_and_an_impossible_one_is_refused(app, opened):
    opened(PEOPLE.replace(",0\n", ",no\n").replace(",1\n", ",yes\n"))
    data = set_column(app, "code", "Type", "Nominal")
    assert data.table.column("code").labels == ("000", "001", "002")
    assert set_column(app, "grade", "Type", "Numeric") is data
    assert "No cell of “grade” is a number" in app.message
    assert app.find("Type", QComboBox).currentText() == "Nominal"


def test_rows_without_a_file_say_so_and_still_change_type(app):
    app.window.opener.begin_with("Pasted rows", lambda _: read_text(PEOPLE, "Pasted rows"))
    app.settle()
    pane = app.tab("data")
    assert "no file to read again" in pane.reading.text() and not pane.change.isVisible()
    assert set_column(app, "code", "Type", "Nominal").table.column("code").labels == ("0", "1", "2")
    code = set_column(app, "code", "Type", "Numeric").table.column("code")
    assert code.values[:4].tolist() == [0, 1, 2, 0]


def test_a_time_can_be_parted_from_its_day_again(app, opened):
    opened("day,at,y\n2024-01-05,6:30,1.5\n2024-01-06,18:00,2.5\n")
    assert set_column(app, "at", "Type", "Numeric").table.column("at").text(1) == "18:00:00"


def test_reading_options_read_the_file_again(app, opened):
    pane = opened("a;when;b\n1,250;01/02/2024;x\n2,500;03/02/2024;y\n-200;04/02/2024;x\n")
    assert "separator semicolon" in pane.reading.text()
    assert "--" not in pane.notes.toPlainText()
    app.click("Reading options…")
    app.choose("Decimal mark", "Point: 1.5")
    app.choose("Date order", "Month first")
    app.type("Also missing", '-200 "not known"', enter=False)
    table = read_again(app).table
    np.testing.assert_array_equal(table.column("a").values, [1250, 2500, np.nan])
    assert table.column("when").text(0) == "2024-01-02"
    assert "month first" in pane.reading.text()
    app.command("undo")
    assert app.document.design.data.table.column("a").values[0] == 1.25


def test_a_second_press_of_read_again_replaces_the_first(app, opened):
    opened("a;b\n1,250;x\n2,500;y\n")
    steps = len(app.document.undo_steps)
    app.click("Reading options…")
    confirm, mark = app.find("Read again"), app.find("Decimal mark", QComboBox)
    confirm.click()
    mark.setCurrentText("Point: 1.5")
    confirm.click()
    app.settle()
    assert app.document.design.data.table.column("a").values[0] == 1250
    assert len(app.document.undo_steps) == steps + 1


def test_roles_and_types_of_columns_that_are_gone_do_not_block_a_new_reading(app, opened):
    opened(PEOPLE)
    set_column(app, "code", "Type", "Nominal")
    set_column(app, "height", "Role", "Ignored")
    app.click("Reading options…")
    app.choose("First row", "Is data")
    assert read_again(app).table.names[0] == "column 1"


def test_a_failed_reading_explains_itself_and_changes_nothing(app, opened):
    opened("naïve,y\n1,a\n2,b\n", encoding="cp1252")
    before = app.document.design.data
    app.click("Reading options…")
    app.choose("Encoding", "utf-8")
    assert read_again(app) is before
    problem = app.find("Read again").window().problem.text()
    assert "not utf-8 text" in problem and "--encoding" not in problem


def test_a_refused_file_can_be_read_another_way(app, opened):
    opened("name:size\n" + "a,b:1\nc,d:2\n" * 20 + "e,f,g:3\n" + "a,b:1\n" * 20)
    assert "values" in app.message and app.document.design.data is None
    app.click("Reading options…")
    field = app.find("Separator", QComboBox).findChild(QLineEdit)
    field.selectAll()
    QTest.keyClicks(field, ":")
    assert read_again(app).table.names == ("name", "size")
    assert not app.message


def test_another_sheet_can_be_chosen(app, tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name in ("One", "Two"):
            sheet = book.add_worksheet(name)
            for at, cells in enumerate([[name, "y"], [1.5, "a"], [2.5, "b"]]):
                sheet.write_row(at, 0, cells)
    app.open(tmp_path / "book.xlsx")
    app.tab("data")
    app.click("Reading options…")
    app.choose("Sheet", "Two")
    assert read_again(app).table.names == ("Two", "y")


def test_listed_rows_select_the_right_row_and_lead_back(app):
    app.sample()
    table = app.document.design.data.table
    app.bench.list_rows(table, np.array([70, 83]), "really b, predicted as c")
    pane = app.tab("data")
    assert pane.listed.text() == "2 rows of iris.arff: really b, predicted as c"
    click_cell(pane.table, 1, 0)
    assert app.document.row == 83
    app.click("Show all rows")
    assert (pane.table.model().rowCount(), pane.table.currentIndex().row()) == (150, 83)

    app.bench.list_rows(table.take(slice(0, 9)), np.array([4]), "from a test file")
    click_cell(pane.table, 0, 0)
    assert app.document.row == 83 and not pane.details.role.isEnabled()


def test_the_scatter_plot_shows_any_two_columns_and_a_dot_selects_its_row(app):
    app.sample()
    scatter = app.tab("data").details.scatter
    app.choose("Column", "petallength")
    app.choose("Plot against", "sepalwidth")
    table = app.document.design.data.table
    wanted = np.column_stack([table.columns[2].values, table.columns[1].values])
    np.testing.assert_array_equal(scatter.points, wanted[scatter.rows])
    scatter.grab()
    place = scatter.mapFromScene(scatter.getViewBox().mapViewToScene(QPointF(1.5, 4.4)))
    QTest.mouseClick(scatter.viewport(), LEFT, pos=place)
    assert app.document.row == 15


def test_a_long_table_is_counted_in_full_in_the_background(app):
    values = np.arange(300_000) / 7
    values[::1000] = np.nan
    columns = Column("x", "numeric", values), Column("y", "numeric", np.sin(np.arange(300_000)))
    app.bench.begin("Open", Design(Data.made(Table("long", columns))))
    pane = app.tab("data")
    app.wait(lambda: pane.table.header.heading(0).gaps == "300 missing")
    click_cell(pane.table, 0, 0)
    QTest.keyClick(pane.table, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    assert app.document.row == 299_999
    assert "20,000 cells" in pane.editor.hint.text()


@pytest.mark.parametrize(
    "text",
    [
        "<b>a&b</b>,"
        + "long " * 80
        + ",when,none,y\n1e308,<i>x,2024-01-01,,0\n-1e308,z,1024-01-01,,1\n",
        "a,b\n",
        "a,b\n5,1e-300\n",
    ],
)
def test_awkward_tables_draw_in_a_small_pane(app, opened, text):
    pane = opened(text)
    for at in range(pane.details.name.count()):
        app.choose("Column", pane.details.name.itemText(at))
        theme.choose(("dark", "light")[at % 2])
        assert not pane.grab().isNull()
    size = pane.minimumSizeHint()
    assert size.width() < 560 and size.height() < 380
    assert app.find("Table", QWidget).isVisible()


def test_reading_options_show_the_header_under_each_encoding(app, opened):
    opened("Výška;Třída\n1;a\n2;b\n", encoding="cp1250")
    app.click("Reading options…")
    app.settle()
    app.choose("Encoding", "cp1250:  Výška;Třída")
    assert read_again(app).table.names == ("Výška", "Třída")


def test_a_refused_workbook_lists_its_sheets(app, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Pots")
    sheet.sheet_state = "hidden"
    for cells in (["x", "y"], [1, 2.5], [3, 4.5]):
        sheet.append(cells)
    book.save(path := tmp_path / "pots.xlsx")
    app.open(path)
    app.click("Reading options…")
    app.settle()
    app.choose("Sheet", "Pots")
    assert read_again(app).table.names == ("x", "y")


def test_one_hot_classes_train_and_show_in_every_tab(app, opened):
    rows = (f"{n % 24}:15,{n * 7 % 11}.5,{('1,0,0', '0,1,0', '0,0,1')[n % 3]}\n" for n in range(30))
    pane = opened("at,x,oak,elm,ash\n" + "".join(rows))
    assert "00:15:00 to 23:15:00" in str(pane.table.header.heading(0))
    app.train()
    app.document.select_row(1)
    for tab in ("network", "data", "boundary", "predict", "results"):
        app.tab(tab)
        app.settle()
    assert app.document.design.problem.classes == ("oak", "elm", "ash")
    assert not app.message
