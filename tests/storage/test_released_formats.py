"""Files that each release saved. `expected.json` holds what that release read back."""

import json
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec import inspect

from mlpgui.experiment.answers import read_for_model
from mlpgui.experiment.execution import Execution
from mlpgui.export.formats import export
from mlpgui.storage.model.file import ModelFile, load_model
from mlpgui.storage.project.file import load_project, save_project
from mlpgui.storage.project.schema import VERSION, ProjectSchema
from mlpgui.teaching.lessons.designs import first_design
from mlpgui.teaching.lessons.lesson_file import parse_lesson, read_lesson
from mlpgui.training.settings import Settings

HERE = Path(__file__).parent
ROWS = HERE / "version_1" / "parcels.csv"


def saved(suffix):
    paths = [path for path in sorted(HERE.glob(f"version_*/*{suffix}")) if path.stem != "expected"]
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


def expected_of(path):
    return json.loads(path.with_name("expected.json").read_text(encoding="utf-8"))[path.name]


def assert_answers(model, data, expected, tolerance=1e-9):
    assert (model is None) == (expected is None)
    if model:
        table = data.table if data else read_for_model(model, ROWS)
        np.testing.assert_allclose(model.predict(table)[:3], expected, rtol=tolerance)


def continued(run):
    return Execution(run, baseline=False).carry_out().model


def assert_run(run, expected):
    snapshot, evaluation, data = run.snapshot, run.evaluation, run.design.data
    found = {"name": run.name, "overlaid": run.overlaid, "weights": run.design.network.weight_count}
    if snapshot:
        found |= {"epoch": snapshot.state.epoch, "ending": snapshot.state.ending}
        found |= {"frames": len(snapshot.frames), "changes": len(snapshot.changes)}
    if evaluation:
        found |= {"score": pytest.approx(evaluation.score.value)}
        assert expected["headline"].endswith(evaluation.rows)
        found["linear"] = evaluation.linear and evaluation.linear.value
    apart = "answers", "continued", "headline"
    assert found == {key: value for key, value in expected.items() if key not in apart}
    assert_answers(
        snapshot.model if snapshot else run.design.start_model, data, expected["answers"]
    )
    if "continued" in expected:
        # Other processors round single precision otherwise.
        assert_answers(continued(run), data, expected["continued"], 1e-3)


@saved(".json")
def test_a_model_gives_the_same_answers(path, tmp_path):
    export(load_model(path), tmp_path / "again.json")
    for file in (path, tmp_path / "again.json"):
        assert_answers(load_model(file), None, expected_of(path)["answers"])


@saved(".mlpgui")
def test_a_project_opens_whole(path, tmp_path):
    expected = expected_of(path)
    save_project(load_project(path), tmp_path / "again.mlpgui")
    for project in map(load_project, (path, tmp_path / "again.mlpgui")):
        design = project.design
        assert (project.shown and project.runs.index(project.shown)) == expected["shown"]
        assert bool(design.lesson) == expected["lesson"]
        assert_answers(design.start_model, design.data, expected["answers"])
        for run, facts in zip(project.runs, expected["runs"], strict=True):
            assert_run(run, facts)


def newest(suffix):
    paths = sorted(HERE.glob(f"version_{VERSION}/*{suffix}"))
    return [path for path in paths if path.stem != "expected"]


def document_of(path):
    """A project's arrays are given by their bytes, whichever members hold them."""
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    with zipfile.ZipFile(path) as archive:

        def filled(entry):
            is_array = entry.keys() == {"file", "type", "shape"}
            return entry | {"file": archive.read(entry["file"])} if is_array else entry

        return json.loads(archive.read("project.json"), object_hook=filled, parse_constant=str)


def values_in(document, place=""):
    if not isinstance(document, dict | list):
        return {(place, document)}
    members = document.items() if isinstance(document, dict) else enumerate(document)
    return {pair for key, member in members for pair in values_in(member, f"{place}/{key}")}


def test_what_is_opened_and_saved_again_loses_no_value(tmp_path):
    for path in newest(".json"):
        export(load_model(path), copy := tmp_path / path.name)
        assert not values_in(document_of(path)) - values_in(document_of(copy)), path.name
    for path in newest(".mlpgui"):
        (copy := tmp_path / path.name).write_bytes(path.read_bytes())
        save_project(load_project(copy), copy)
        assert not values_in(document_of(path)) - values_in(document_of(copy)), path.name


def structs_in(declared):
    if isinstance(declared, inspect.UnionType):
        return [struct for member in declared.types for struct in structs_in(member)]
    if isinstance(declared, inspect.CollectionType):
        return structs_in(declared.item_type)
    return [declared] if isinstance(declared, inspect.StructType) else []


def field_name(struct, field):
    """By the class that declares it."""
    owners = (c for c in struct.cls.__mro__ if field.name in vars(c).get("__annotations__", ()))
    return f"{next(owners).__name__}.{field.name}"


def declared_fields(declared):
    for struct in structs_in(declared):
        for field in struct.fields:
            yield field_name(struct, field)
            yield from declared_fields(field.type)


def fields_in_use(declared, value):
    """Those with another value than their default or, if they have none, than an empty one."""
    for struct in structs_in(declared):
        for entry in value if isinstance(value, list) else [value]:
            if entry is None or entry.get(struct.tag_field) != struct.tag:
                continue
            for field in (field for field in struct.fields if field.encode_name in entry):
                found, usual = entry[field.encode_name], [None, False, "", [], {}]
                if field.default is not msgspec.NODEFAULT:
                    usual = [json.loads(msgspec.json.encode(field.default))]
                elif isinstance(field.type, inspect.UnionType):
                    usual = [None]
                if found not in usual:
                    yield field_name(struct, field)
                yield from fields_in_use(field.type, found)


def test_every_field_is_in_use_in_some_example():
    declared, used = set(), set()
    for suffix, schema in ((".json", ModelFile), (".mlpgui", ProjectSchema)):
        kind = inspect.type_info(schema)
        declared.update(declared_fields(kind))
        used.update(*(fields_in_use(kind, document_of(path)) for path in newest(suffix)))
    assert declared == used


def test_what_pilot_runs_found_is_kept():
    run = load_project(HERE / "version_2" / "pilot.mlpgui").shown
    kinds = [note.kind for note in run.snapshot.findings]
    assert kinds == ["emphasised", "jumps", "left_out", "little_noise"]
    for model in (run.snapshot.model, load_model(HERE / "version_2" / "pilot.json")):
        size, weight, *grades = model.encoder.features
        assert weight.formula.text == "weight + 2.5 * (weight >= 5.03)"
        assert size.limit != weight.limit
        assert {unit.reads for unit in grades} == {"nothing"}


@saved(".toml")
def test_a_lesson_opens(path):
    lesson = read_lesson(path)
    assert len(lesson.experiments) == path.read_text(encoding="utf-8").count("[[experiments]]")
    assert first_design(lesson, path).problem is not None


def test_settings_that_release_1_lacked_keep_its_behaviour():
    project = load_project(HERE / "version_1" / "auto.mlpgui")
    lesson = 'title = "t"\n[data]\nsample = "iris"\n'
    old = [project.design.settings, parse_lesson(lesson).set_up.settings]
    old += [each for run in project.runs for each in (run.first_settings, run.snapshot.settings)]
    for settings in old:
        assert (settings.dates, settings.smooth_towards) == ("number", "even")
        assert not (settings.keep_sign or settings.robust_scaling)
        assert settings.target_scaling != "auto"
    assert parse_lesson("version = 2\n" + lesson).set_up.settings == Settings()
