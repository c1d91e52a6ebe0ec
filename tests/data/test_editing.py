import pytest

from mlpgui.data.editing import TypedTable, table_of, truth_table, typed_of
from mlpgui.data.reading.reader import read_text
from mlpgui.data.roles.assignment import assign_roles
from mlpgui.errors import UserError


def test_a_truth_table_is_filled_in_and_trains():
    assert assign_roles(table_of(truth_table(2), "XOR")).targets != ("y",)
    table = table_of(truth_table(2).with_cells(0, 2, ["0", "1", "1", "0"]).with_row(4), "XOR")
    roles = assign_roles(table)
    assert (table.rows, roles.inputs, roles.task) == (4, ("x1", "x2"), "classification")


def test_edits_keep_the_grid_whole():
    draft = TypedTable(("a", "b"), (("1", "2"),)).with_cells(1, 1, [["3", "4"]]).with_name(2, "c")
    assert draft == TypedTable(("a", "b", "c"), (("1", "2", ""), ("", "3", "4")))
    assert draft.without_columns([0]).without_rows([0]) == TypedTable(("b", "c"), (("3", "4"),))
    with pytest.raises(UserError, match="name"):
        draft.with_name(0, "b")
    with pytest.raises(UserError, match="20,000 cells"):
        draft.with_cells(50_000, 0, [["1"]])


def test_declared_labels_survive_an_edit():
    text = "@attribute n {2,1,NA}\n@attribute x real\n@attribute d date yyyy\n@data\n"
    original = read_text(text + "1,1.250,2001\nNA,?,?", "t").table
    draft = typed_of(original).with_cells(0, 0, [["3"]])
    table = table_of(draft, "t", original=original)
    assert table.columns[0].labels == ("2", "1", "NA", "3")
    assert [column.kind for column in table.columns] == ["nominal", "numeric", "date"]
    assert typed_of(table) == draft


def test_a_draft_without_rows_is_an_empty_table():
    assert table_of(TypedTable(("a",), (("",),)), "t").rows == 0
