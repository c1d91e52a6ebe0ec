import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import mlpgui
from mlpgui.cli import main
from mlpgui.data.reading.reader import read_table
from mlpgui.data.steps import DropCopies, Keep, LeaveOut, Sort
from mlpgui.errors import UserError
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.naming import short_names
from mlpgui.experiment.reloading import reloaded, what_changed
from mlpgui.experiment.run import Project, Run
from mlpgui.storage.project.file import load_project, save_project


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    size = random.normal(size=90).round(2)
    return pd.DataFrame(
        {
            "size": np.where(np.arange(90) % 11 == 5, np.nan, size),
            "town": random.choice(["Ely", "Rye", "Ayr"], 90),
            "age": random.integers(10, 60, 90),
            "kind": np.array(["low", "middle", "high"])[np.digitize(size, [-0.5, 0.5])],
        }
    )


@pytest.fixture
def opened(tmp_path):
    def write_and_open(frame):
        frame.to_csv(path := tmp_path / "rows.csv", index=False)
        return Data(read_table(path), path)

    return write_and_open


def leave_out(*rows):
    return LeaveOut(np.array(rows))


def test_steps_and_sorts_agree_with_pandas(frame, opened):
    frame = pd.concat([frame, frame[20:50]], ignore_index=True)
    steps = Keep('size > -1 and town != "Rye"'), leave_out(20, 21, 22), DropCopies()
    table = opened(frame).with_steps(steps).table
    wanted = frame.drop([20, 21, 22]).query('size > -1 and town != "Rye"').drop_duplicates()
    assert list(table.row_numbers) == list(wanted.index + 1)
    whole = opened(frame).table
    for name in ("size", "town"):
        for descending in (False, True):
            order = frame.sort_values(name, ascending=not descending, kind="stable").index
            assert list(Sort(name, descending).order(whole)) == list(order)


def test_where_trains_as_a_file_of_those_rows_would(frame):
    options = {"epochs": 5, "cv": 3, "hidden": "3"}
    run = mlpgui.train(frame, where=['kind != "middle"', "age > 15"], **options)
    alone = mlpgui.train(frame.query('kind != "middle" and age > 15'), **options)
    assert list(run.model.classes) == ["high", "low"]
    assert run.score == alone.score
    assert np.array_equal(run.model.predict_proba(frame), alone.model.predict_proba(frame))
    assert any("No row of “middle” is left" in note for note in run.notes)


def test_a_formula_of_a_label_that_is_left_out_still_saves(frame, tmp_path):
    run = mlpgui.train(
        frame, add='rye = town == "Rye" or age > 40', where='town != "Rye"', epochs=2
    )
    run.model.save(tmp_path / "model.json")
    assert list(mlpgui.load(tmp_path / "model.json").predict(frame)) == list(
        run.model.predict(frame)
    )


def test_a_filter_moves_neither_the_target_nor_the_task_nor_a_counter(frame, opened):
    frame.insert(0, "case", np.arange(1, 91))
    data = opened(frame).with_steps((Keep('kind == "low"'),))
    assert data.roles.targets == ("kind",)
    assert "only one class" in data.roles.obstacle
    assert data.roles.ignored["case"] == "identifier"
    ages = opened(frame.drop(columns="kind")).with_steps((Keep("age < 14"),))
    assert ages.roles.task == "regression"


@pytest.mark.parametrize("gone", ["high", "low", "middle"])
def test_a_filter_may_remove_a_one_hot_class(frame, opened, gone):
    data = opened(pd.get_dummies(frame, columns=["kind"], dtype=int))
    fewer = data.with_steps((Keep(f"kind_{gone} == 0"),))
    assert (fewer.roles.task, fewer.roles.inputs) == ("classification", data.roles.inputs)


@pytest.mark.parametrize(
    ("condition", "said"), [("age > 99", "would leave no row"), ("aeg > 3", "Did you mean age")]
)
def test_a_bad_condition_is_explained(frame, condition, said):
    with pytest.raises(UserError, match=said):
        mlpgui.train(frame, where=condition)


def test_runs_are_told_apart_by_their_rows(frame, opened):
    data = opened(frame)
    runs = [Run.of(Design(each)) for each in (data, data.with_steps((leave_out(4),)))]
    assert list(short_names(runs).values()) == ["90 rows", "89 rows; Leave out row 5"]


def test_a_wild_cell_keeps_the_number_of_its_row(frame, opened):
    frame.loc[70, ["size", "town"]] = 1e7, "Ely"
    notes = list(map(str, opened(frame).with_steps((Keep('town != "Rye"'),)).notes))
    assert any(note.startswith("Row 71, column “size”") for note in notes)


def test_inspect_and_predict_take_a_condition(frame, opened, tmp_path, capsys):
    path, model = opened(frame).path, tmp_path / "model.json"
    main(["inspect", str(path), "--where", "age >= 30", "--json"])
    assert json.loads(capsys.readouterr().out)["rows"] == (frame.age >= 30).sum()
    mlpgui.train(path, ignore="age", epochs=2, out=model)
    out = tmp_path / "answers.csv"
    main(["predict", str(model), str(path), "--where", "age >= 30", "--out", str(out)])
    assert list(pd.read_csv(out).age) == list(frame.age[frame.age >= 30])


def test_a_forecast_takes_formulas_and_a_condition(tmp_path):
    months = pd.date_range("2015-01-01", periods=60, freq="MS")
    wave = 100 + np.arange(60) + 10 * np.sin(np.arange(60) * np.pi / 6)
    shops = [
        pd.DataFrame({"month": months, "shop": s, "sold": wave * k})
        for s, k in (("a", 1), ("b", 9))
    ]
    both, alone = tmp_path / "both.csv", tmp_path / "alone.csv"
    pd.concat(shops).sort_values("month").to_csv(both, index=False)
    shops[1].to_csv(alone, index=False)
    options = ["--steps", "3", "--add", "dozens = sold / 12", "--target", "dozens", "--out"]
    main(["forecast", str(both), "--where", 'shop == "b"', *options, str(tmp_path / "1.csv")])
    main(["forecast", str(alone), *options, str(tmp_path / "2.csv")])
    made = pd.read_csv(tmp_path / "1.csv")
    assert made.equals(pd.read_csv(tmp_path / "2.csv"))
    assert made.prediction[0] == pytest.approx(160 * 9 / 12, rel=0.05)


def test_rows_left_out_are_found_again_by_their_cells(frame, opened):
    data = opened(frame).with_formula("older", "age + 1").with_steps((leave_out(3, 8, 40),))
    later = frame.copy()
    later.loc[8, "age"] += 1
    later.loc[90] = 0.5, "Aa", 33, "low"
    later = later.sample(frac=1, random_state=0).assign(extra=np.arange(91) % 7)
    after = reloaded(data, opened(later).path)
    assert set(later.index) - set(later.index[after.table.origins]) == {3, 40}
    assert (after.roles.inputs, after.roles.targets) == (data.roles.inputs, data.roles.targets)
    said = what_changed(data, after)
    assert "no longer has 1 unchanged" in said and "ignored for now: “extra”" in said


def test_a_reload_keeps_a_type_and_needs_the_target(frame, opened):
    data = opened(frame)
    later = reloaded(data, opened(frame.assign(town=frame.age % 3)).path)
    assert later.table.column("town").labels == ("0", "1", "2")
    with pytest.raises(UserError, match="no longer has the target “kind”"):
        reloaded(data, opened(frame.drop(columns="kind")).path)


def test_a_reload_keeps_the_inputs_when_columns_start_or_stop_varying(frame, opened):
    data = opened(frame.assign(age=30))
    later = reloaded(data, opened(frame.assign(town="Ely")).path)
    assert later.roles.inputs == data.roles.inputs == ("size", "town")


def test_a_project_keeps_its_steps_and_only_the_way_to_its_file(frame, tmp_path):
    (home := tmp_path / "private name" / "data").mkdir(parents=True)
    frame.to_csv(home / "rows.csv", index=False)
    data = Data(read_table(home / "rows.csv")).with_formula("older", "age + 1")
    data = data.with_steps((Keep("older > 20"), leave_out(1, 2), DropCopies()))
    save_project(Project(Design(data, sort=Sort("age", True))), home.parent / "work.mlpgui")
    moved = home.parent.rename(tmp_path / "moved")
    text = zipfile.ZipFile(moved / "work.mlpgui").read("project.json").decode()
    assert '"data/rows.csv"' in text and "private name" not in text
    design = load_project(moved / "work.mlpgui").design
    assert list(design.data.table.row_numbers) == list(data.table.row_numbers)
    assert (design.sort, design.data.whole.rows, design.data.path) == (Sort("age", True), 90, None)
    assert design.data.reading.file.state() == "same"


@pytest.mark.parametrize("way", ["/somewhere/rows.csv", "C:rows.csv", "\\rows.csv"])
def test_a_project_cannot_name_an_absolute_path(frame, opened, tmp_path, way):
    save_project(Project(Design(opened(frame))), tmp_path / "own.mlpgui")
    with (
        zipfile.ZipFile(tmp_path / "own.mlpgui") as old,
        zipfile.ZipFile(tmp_path / "b.mlpgui", "w") as new,
    ):
        document = json.loads(old.read("project.json"))
        document["data"][0]["file"]["path"] = way
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "project.json" else old.read(name))
    assert load_project(tmp_path / "b.mlpgui").design.data.reading.file is None
