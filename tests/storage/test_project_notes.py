import json
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from mlpgui.data.reading.notes import Cell, WildCells
from mlpgui.data.reading.reader import read_text
from mlpgui.errors import UserError
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Project
from mlpgui.storage.project.file import load_project, save_project
from mlpgui.storage.project.notes import KINDS
from tests.storage.test_project_file import rewritten

RELEASE_1 = Path(__file__).parent / "version_1"
SAMPLES = {
    str: "a {b}",
    int: 1234,
    Cell: Cell("line", 7, "x", "?"),
    WildCells: WildCells(42, "y", 765432.0, 20.5, 41.0, 2),
    tuple[str, ...]: ("a", "b"),
    tuple[tuple[str, float], ...]: (("a", 0.5),),
}


def one_of_each_kind():
    for word in KINDS.values():
        hints = get_type_hints(word)
        del hints["return"]
        yield word(*(SAMPLES.get(hint) or get_args(hint)[0] for hint in hints.values()))


def project_of(notes=None):
    reading = read_text("x,y\n1,2\n2,3\n-999,5\n4,4\n", "rows.csv")
    table = replace(reading.table, notes=notes or reading.table.notes)
    return Project(Design(Data(replace(reading, table=table))))


def document_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("project.json"))


def test_every_kind_of_note_comes_back(tmp_path):
    notes = tuple(replace(note, file="test.csv") for note in one_of_each_kind())
    save_project(project_of(notes), path := tmp_path / "notes.mlpgui")
    assert load_project(path).design.data.table.notes == notes


def test_a_note_is_saved_as_values_and_worded_for_each_face(tmp_path):
    save_project(project_of(), path := tmp_path / "notes.mlpgui")
    cell = {"counted_by": "line", "number": 4, "column": "x", "text": "-999"}
    assert document_of(path)["tables"][0]["notes"] == [
        {"kind": "mark_as_missing", "cell": cell, "count": 1}
    ]
    (note,) = load_project(path).design.data.table.notes
    assert note.in_report == "Line 4, column “x”: -999 is read as missing."
    assert note.in_window == f"{note.in_report} To keep it, list it as not missing."
    assert str(note).endswith("To keep it, list it as not missing (--not-missing=-999).")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda note: note.update(kind="omen"), ".kind should be one of “text”"),
        (lambda note: note.pop("count"), " lacks “count”"),
        (lambda note: note.update(count="many"), ".count should be a whole number"),
        (lambda note: note["cell"].update(counted_by="page"), ".cell.counted_by should be one of"),
    ],
)
def test_a_damaged_note_is_named(tmp_path, change, words):
    save_project(project_of(), path := tmp_path / "notes.mlpgui")
    with pytest.raises(UserError) as refusal:
        load_project(rewritten(path, lambda document: change(document["tables"][0]["notes"][0])))
    assert f"notes.mlpgui is damaged: tables[0].notes[0]{words}" in str(refusal.value)


def test_the_sentences_of_release_1_read_as_they_did(tmp_path):
    fact = "The numbers on line 1 are taken as column names."
    sentence = f"{fact} If they are data, turn the header off (--no-header)."
    (path := tmp_path / "old.mlpgui").write_bytes((RELEASE_1 / "search.mlpgui").read_bytes())
    old = document_of(rewritten(path, lambda d: d["tables"][0].update(notes=[sentence])))
    save_project(load_project(path), again := tmp_path / "again.mlpgui")
    for project in map(load_project, (path, again)):
        (note,) = project.design.data.table.notes
        assert (str(note), note.in_report) == (sentence, fact)
        assert note.in_window == f"{fact} If they are data, turn the header off."
        run, stored = project.runs[-1], old["runs"][-1]
        assert str(run.snapshot.engine) == stored["snapshot"]["engine"]
        assert list(map(str, run.evaluation.remarks)) == stored["evaluation"]["notes"] != []
