import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mlpgui.data.reading.reader import read_text
from mlpgui.errors import UserError
from mlpgui.evaluation.evaluate import evaluate_recipe
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.naming import with_name
from mlpgui.experiment.run import Project, Run
from mlpgui.network.edits import Connection, NetworkEditor, Unit
from mlpgui.storage.project import file as project_file
from mlpgui.storage.project.file import load_project, save_project
from mlpgui.training.settings import Settings
from mlpgui.training.trainer import Trainer

VERSION_1 = Path(__file__).with_name("project-version-1.mlpgui")


def example_project(**changes):
    colours = ("붉은", "b", "c")
    rows = [f"{at / 7:.2f},{colours[at % 3]},{'yn'[at % 5 < 2]}" for at in range(30)]
    data = Data(read_text("\n".join(["x,colour,fine", "?,b,y", *rows]), "example.csv"))
    design = Design(
        data, Settings(hidden="3", epochs=12, validation=20, **changes), TestPlan("cv", 3)
    )
    draft = NetworkEditor(design.network, design.model.weights)
    draft.connect([Connection(Unit(0, 0), Unit(2, 1))])
    design = replace(design, wiring=draft.finish()[0])
    trainer = Trainer(design.recipe(), rewindable=True)
    trainer.advance(1)
    trainer.change("rate", 0.05)
    trainer.advance(1)
    trainer.stop()
    run = Run("first try", design, design.settings, trainer.snapshot(resumable=True), overlaid=True)
    run = replace(
        run, evaluation=evaluate_recipe(run.recipe, design.test_plan, show_curve=lambda _: None)
    )
    draft_run = Run("Draft", replace(design, start_model=design.model), design.settings)
    return Project(design, (run, draft_run), run)


def finished(run):
    return Trainer(replace(run.recipe, changes=()), resume=run.snapshot).run().model.weights


@pytest.fixture
def saved(tmp_path):
    save_project(example_project(), path := tmp_path / "work.mlpgui")
    return path


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    document = json.loads(members["project.json"])
    change(document)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(document)}).items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"optimiser": "lbfgs"},
        {"optimiser": "rprop"},
        {"optimiser": "lm-bayes"},
        {"engine": "torch"},
    ],
)
def test_a_project_comes_back_whole_and_its_run_carries_on_exactly(tmp_path, changes):
    project = example_project(**changes)
    save_project(project, tmp_path / "work.mlpgui")
    back = load_project(tmp_path / "work.mlpgui")
    run, original = back.shown, project.shown
    assert (run.name, run.overlaid, run.design.settings) == (
        "first try",
        True,
        original.design.settings,
    )
    assert run.design.data is back.design.data
    assert back.design.network == project.design.network
    assert run.evaluation.headline() == original.evaluation.headline()
    np.testing.assert_array_equal(run.evaluation.curve.values, original.evaluation.curve.values)
    np.testing.assert_array_equal(
        back.runs[1].design.start_model.weights, project.runs[1].design.start_model.weights
    )
    np.testing.assert_array_equal(finished(run), Trainer(original.recipe).run().model.weights)


def test_a_document_written_in_parts_is_the_same_text(tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "CHUNK_ITEMS", 2)
    save_project(example_project(), tmp_path / "work.mlpgui")
    with zipfile.ZipFile(tmp_path / "work.mlpgui") as archive:
        text = archive.read(project_file.DOCUMENT).decode()
    assert text == json.dumps(json.loads(text))
    assert len(load_project(tmp_path / "work.mlpgui").design.data.table.columns) == 3


def test_format_version_1_opens():
    project = load_project(VERSION_1)
    run, table = project.shown, project.design.data.table
    assert (table.rows, table.column("colour").text(1)) == (31, "붉은")
    assert (run.snapshot.state.epoch, run.snapshot.model.network.weight_count) == (2, 27)
    assert run.snapshot.model.predict(table)[0, 0] == pytest.approx(0.5544504716191295)
    assert np.isfinite(finished(run)).all()


def test_what_auto_chose_survives_a_release_that_chooses_otherwise(tmp_path, monkeypatch):
    design = replace(example_project().design, settings=Settings(), wiring=None)
    save_project(Project(design), tmp_path / "auto.mlpgui")
    monkeypatch.setattr("mlpgui.training.settings.auto.hidden_sizes", lambda size: [7, 7, 7])
    assert load_project(tmp_path / "auto.mlpgui").design.network == design.network


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d: d.update(version=3), "newer mlpgui"),
        (lambda d: d.pop("runs"), "damaged"),
        (lambda d: d["runs"][0]["evaluation"]["predictions"].update(classes=["n"]), "predictions"),
        (
            lambda d: (p := d["runs"][0]["evaluation"]["predictions"]).update(fits=p["rows"]),
            "predictions",
        ),
        (
            lambda d: (p := d["runs"][0]["evaluation"]["predictions"]).update(truth=p["weights"]),
            "predictions",
        ),
        (lambda d: d["tables"][0]["columns"][1].update(labels=["b"]), "“colour” does not fit"),
        (lambda d: d["tables"][0]["columns"][0]["values"].update(type="|O"), "damaged"),
        (lambda d: d["design"]["settings"].update(rate="fast"), "Learning rate must be"),
        (lambda d: d["runs"][0]["snapshot"]["memory"]["first"].update(shape=[2, 18]), "damaged"),
        (lambda d: d["runs"][0]["snapshot"]["course"].update(epoch="two"), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, change, words):
    with pytest.raises(UserError, match=words):
        load_project(rewritten(saved, change))


def test_a_cut_flipped_or_oversized_file_is_refused(saved, monkeypatch):
    whole, generator = saved.read_bytes(), np.random.default_rng(0)
    expected = load_project(saved).shown.snapshot.model.weights
    for at in generator.integers(0, len(whole), 60).tolist():
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            saved.write_bytes(content)
            try:
                np.testing.assert_array_equal(
                    load_project(saved).shown.snapshot.model.weights, expected
                )
            except UserError as error:
                assert "work.mlpgui" in str(error)
    saved.write_bytes(whole)
    monkeypatch.setattr(project_file, "MOST_BYTES", 1000)
    with pytest.raises(UserError, match="larger than the limit"):
        load_project(saved)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(
    "fault",
    [
        "progress = lambda share: os.kill(os.getpid(), 9)",
        "progress = float; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))",
    ],
    ids=["kill", "full disk"],
)
def test_an_interrupted_save_leaves_the_earlier_file_whole(saved, fault):
    script = (
        "import os, pathlib, resource, sys; from mlpgui.storage.project.file import *\n"
        f"path = pathlib.Path(sys.argv[1]); project = load_project(path); {fault}\n"
        "save_project(project, path, progress)"
    )
    before = saved.read_bytes()
    done = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True)
    assert done.returncode == -9 or "cannot be saved: it passes the limit" in done.stderr
    assert saved.read_bytes() == before


def test_a_given_name_is_known_for_one_even_if_it_looks_automatic(tmp_path):
    design = example_project().design
    usual = with_name(Run.of(design))
    save_project(
        Project(design, (usual, Run.of(design, usual.name))), path := tmp_path / "w.mlpgui"
    )
    assert [run.renamed for run in load_project(path).runs] == [False, True]
    assert [run.renamed for run in load_project(VERSION_1).runs] == [True, True]
    assert not load_project(VERSION_1.parent / "version_1" / "weka.mlpgui").runs[0].renamed
