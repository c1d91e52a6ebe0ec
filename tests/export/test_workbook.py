"""Types rows into the exported workbook, and lets LibreOffice compute it."""

import shutil
import subprocess
from datetime import datetime, timedelta
from unittest import mock

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from mlpgui.evaluation.explain.what_if import WhatIf
from mlpgui.export.formats import export
from mlpgui.export.workbook import rows as rows_sheet
from mlpgui.export.workbook.model import FIRST_INPUT_ROW
from mlpgui.network.answer_names import answer_names
from tests import zoo

every_model = pytest.mark.parametrize("name", zoo.NAMES)


def telling_rows(table):
    """One with an unseen label, one with gaps, and one with a label that a pattern would match."""
    colours, gaps = table.columns[3].values, sum(column.missing for column in table.columns[:3])
    return [int(np.argmax(flags)) for flags in (colours == 5, gaps, colours == 2)]


def typed_cells(table, row):
    cells = [zoo.cells_of(column)[row] for column in table.columns]
    cells[2] = cells[2] and datetime(1970, 1, 1) + timedelta(milliseconds=cells[2])
    cells[1] = "NA" if cells[1] is None else cells[1]
    cells[4] = cells[4] and int(cells[4])
    return cells


def paste(sheet, table):
    """In another order than the training file's."""
    rows = [table.names, *(typed_cells(table, row) for row in range(table.rows))]
    for row, cells in enumerate(rows, 1):
        for column, value in enumerate(reversed(cells), 1):
            cell = sheet.cell(row, column, value)
            if isinstance(value, str):
                cell.data_type = "s"


def type_in(model, cells, path, table=None):
    with mock.patch.object(rows_sheet, "MOST_ROWS", table.rows + 1 if table else 0):
        export(model, path)
    book = openpyxl.load_workbook(path)
    if table:
        paste(book["Rows"], table)
    for row, value in enumerate(cells, FIRST_INPUT_ROW):
        cell = book["Predict"].cell(row, 2)
        cell.value = value
        if isinstance(value, str):
            cell.data_type = "s"
    # openpyxl drops the stored value of every formula, so each must be computed afresh.
    book.save(path)


def sheet(path, name="Predict"):
    return (
        CalamineWorkbook.from_path(path)
        .get_sheet_by_name(name, load_merged_cells=False)
        .to_python()
    )


def answers_in(path):
    return {row[5]: row[6] for row in sheet(path)[FIRST_INPUT_ROW - 1 :] if row[5]}


def check_answers(found, model, expected):
    zoo.assert_close([found[name] for name in answer_names(model)], expected)
    if model.classes:
        assert found["prediction"] == model.classes[model.decide(expected)]


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("workbooks")
    for name in zoo.NAMES:
        model, table = zoo.case(name)
        first = telling_rows(table)[0]
        for row in telling_rows(table):
            path = folder / f"{name} {row}.xlsx"
            type_in(model, typed_cells(table, row), path, table if row == first else None)
    type_in(zoo.case("softmax")[0], ["heavy"], folder / "word.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, timeout=200)
    return folder / "out"


@every_model
def test_libreoffice_computes_the_models_answers(name, computed):
    model, table = zoo.case(name)
    for row in telling_rows(table):
        check_answers(answers_in(computed / f"{name} {row}.xlsx"), model, model.predict(table)[row])


@every_model
def test_libreoffice_answers_every_pasted_row_and_no_empty_one(name, computed):
    model, table = zoo.case(name)
    header, *rows, end = sheet(computed / f"{name} {telling_rows(table)[0]}.xlsx", "Rows")
    first = len(rows_sheet.pasted_columns(model))
    answers = slice(first, first + len(answer_names(model)) + bool(model.classes))
    for row, expected in zip(rows[:-1], model.predict(table), strict=True):
        check_answers(dict(zip(header[answers], row[answers], strict=True)), model, expected)
    assert not any(rows[-1][answers])
    assert end[first].startswith("For more rows")


def test_an_unseen_label_is_pointed_out(computed):
    row = telling_rows(zoo.case("softmax")[1])[0]
    remarks = [line[2] for line in sheet(computed / f"softmax {row}.xlsx")[FIRST_INPUT_ROW - 1 :]]
    assert [remark.startswith("Never seen") for remark in remarks[3:5]] == [True, False]


def test_a_word_in_place_of_a_number_gives_no_answer(computed):
    book = openpyxl.load_workbook(computed / "word.xlsx", data_only=True)
    assert book["Predict"].cell(FIRST_INPUT_ROW + 1, 7).value == "#VALUE!"


@every_model
def test_it_opens_with_the_answer_for_typical_inputs_and_names_as_text(name, tmp_path, monkeypatch):
    monkeypatch.setattr(rows_sheet, "MOST_ROWS", 0)
    model, table = zoo.case(name)
    path = tmp_path / "model.xlsx"
    export(model, path)
    check_answers(answers_in(path), model, WhatIf(model).answer())
    assert tuple(row[0] for row in sheet(path)[FIRST_INPUT_ROW - 1 :]) == table.names
    listed = [row[1] for row in sheet(path, "Labels") if row[0] == table.names[3]]
    assert tuple(listed) == model.encoder.inputs[3].labels
