import json

import numpy as np
import pytest

from mlpgui.cli import main
from mlpgui.data.reading.reader import read_text
from mlpgui.data.roles.assignment import assign_roles, make_problem
from mlpgui.data.roles.choices import RoleChoices
from mlpgui.errors import UserError

NOISE = np.random.default_rng(0).normal(size=60).round(2).tolist()


def table_of(**columns):
    rows = zip(*columns.values(), strict=False)
    return read_text("\n".join(",".join(map(str, row)) for row in [columns, *rows]), "t").table


@pytest.mark.parametrize("low", [0, -1])
def test_xor_is_a_classification_with_both_inputs(low):
    table = table_of(a=[low, low, 1, 1], b=[low, 1, low, 1], y=[low, 1, 1, low])
    problem = make_problem(table, assign_roles(table))
    assert [column.name for column in problem.inputs] == ["a", "b"]
    assert problem.classes == (str(low), "1")
    assert problem.targets[0].values.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("target", "task"),
    [
        ([2, 4] * 30, "classification"),
        ([9, 10, 11] * 20, "classification"),
        (list(range(10)) * 6, "classification"),
        (list(range(1, 21)) * 3, "regression"),
        ([2, 4, 6, 8], "regression"),
        ([0.5, 1.5] * 30, "regression"),
    ],
)
def test_the_task_follows_the_target(target, task):
    assert assign_roles(table_of(x=NOISE, y=target)).task == task


def test_useless_columns_are_ignored_with_a_note():
    table = table_of(
        line=range(1, 61),
        PatientID=range(900, 0, -7),
        name=[f"p{n}" for n in range(60)],
        size=NOISE,
        paid=range(500, 0, -3),
        kind=["a", "b", "?"] * 20,
        site=["north"] * 60,
        empty=["?"] * 60,
    )
    roles = assign_roles(table)
    assert (roles.inputs, roles.targets) == (("size", "paid"), ("kind",))
    assert all(f"“{name}”" in " ".join(map(str, roles.notes)) for name in roles.ignored)
    assert "20 rows have no target" in roles.notes[-1].fact
    chosen = assign_roles(table, RoleChoices(used=("name", "kind"), ignored=("size",)))
    assert (chosen.inputs, chosen.targets) == (("name", "kind"), ("paid",))
    assert make_problem(table, chosen).inputs[0].kind == "nominal"


def test_a_counting_input_is_kept_where_it_is_a_measure():
    assert assign_roles(table_of(pos=range(1, 21), y=NOISE)).inputs == ("pos",)
    assert assign_roles(table_of(x=range(1, 21), z=NOISE[::-1], y=NOISE)).inputs == ("x", "z")


def test_columns_may_be_taken_as_declared():
    table = table_of(id=range(60), one=[1] * 60, y=[0, 1] * 30)
    roles = assign_roles(table, as_declared=True)
    assert (roles.inputs, roles.task) == (("id", "one"), "regression")


def test_several_targets_and_a_chosen_task():
    table = table_of(x=NOISE, a=[10, 9] * 30, b=NOISE[::-1])
    several = make_problem(table, assign_roles(table, RoleChoices(targets=("a", "b"))))
    assert (several.task, len(several.targets)) == ("regression", 2)
    assert make_problem(table, assign_roles(table, RoleChoices(("a",)))).classes == ("9", "10")
    assert assign_roles(table, RoleChoices(("a",), task="regression")).task == "regression"


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        (RoleChoices(task="regression"), "holds labels"),
        (RoleChoices(("x", "kind")), "only target"),
        (RoleChoices(("one",), task="classification"), "only one class"),
        (RoleChoices(ignored=("x",)), "input"),
        (RoleChoices(("knid",)), "no column “knid”"),
    ],
)
def test_what_cannot_be_trained_says_why(choices, words):
    table = table_of(x=NOISE, one=[1] * 60, kind="ab" * 30)
    with pytest.raises(UserError, match=words):
        make_problem(table, assign_roles(table, choices))


def test_thousands_of_labels_are_set_aside():
    table = table_of(town=[f"t{n % 2000}" for n in range(6000)], x=NOISE * 100, y="ab" * 3000)
    assert assign_roles(table).ignored == {"town": "many labels"}
    assert "limit" in assign_roles(table, RoleChoices(("town",))).obstacle


def test_inspect_reports_columns_and_obeys_flags(tmp_path, capsys):
    (path := tmp_path / "pots.csv").write_text("land;size;ok\nNA;1,5;1\nZA;-9;0\nNA;2,5;0\n")
    assert not main(["inspect", str(path), "--json", "--missing=-9", "--not-missing", "NA"])
    report = json.loads(capsys.readouterr().out)
    land, size, ok = report["columns"]
    assert (report["rows"], report["task"], land["labels"]) == (3, "classification", ["NA", "ZA"])
    assert (size["missing"], size["mean"], ok["type"], ok["role"]) == (1, 2, "numeric", "target")
    assert not main(["inspect", str(path)])
    assert "separator semicolon, decimal comma" in capsys.readouterr().out
    assert main(["inspect", str(path), "--type", "size=huge"]) == 2
    assert "“huge”" in capsys.readouterr().err


def test_a_target_other_than_the_last_column_is_named():
    table = table_of(x=NOISE, z=NOISE[::-1], y=[0] * 60)
    assert "The target is “z”" in " ".join(map(str, assign_roles(table).notes))
    assert not assign_roles(table, RoleChoices(ignored=("y",))).notes


def test_too_many_classes_are_refused_and_no_other_column_is_predicted():
    table = table_of(x=NOISE * 51, z=NOISE[::-1] * 51, y=[f"k{n % 1001}" for n in range(3060)])
    assert "limit is 1,000 classes" in assign_roles(table).obstacle


@pytest.mark.filterwarnings("error")
def test_targets_and_weights_that_cannot_be_scored_are_refused():
    assert "limit for a target" in assign_roles(table_of(x=NOISE, y=[1e308, -1e308, 5])).obstacle
    text = "@attribute x real\n@attribute y real\n@data\n1,2.5,{0}\n3,1,{0}\n2,?,{1}"
    assert "weight 0" in assign_roles(read_text(text, "t").table).obstacle


ONE_HOT = {"oak": [1, 0, 0] * 20, "elm": [0, 1, 0] * 20, "ash": [0, 0, 1] * 20}


@pytest.mark.parametrize("bits", [(0, 1), (-1, 1), ("False", "True"), ("0.0", "1.0")])
def test_trailing_one_hot_columns_are_one_class_target(bits):
    spread = {name: [bits[bit] for bit in column] for name, column in ONE_HOT.items()}
    table = table_of(x=NOISE, wet=[0, 1] * 30, dry=[1, 0] * 30, **spread)
    roles = assign_roles(table)
    assert (roles.inputs, roles.targets) == (("x", "wet", "dry"), ("oak", "elm", "ash"))
    problem = make_problem(table, roles)
    assert problem.classes == ("oak", "elm", "ash")
    assert problem.targets[0].values.tolist() == [0, 1, 2] * 20


@pytest.mark.parametrize(
    ("choices", "inputs", "targets", "task"),
    [
        (RoleChoices(("elm",)), "x z", "elm", "classification"),
        (RoleChoices(("elm",), used=("oak",)), "x z oak", "elm", "classification"),
        (RoleChoices(ignored=("ash",)), "x z", "oak elm", "classification"),
        (RoleChoices(("z",)), "x oak elm ash", "z", "regression"),
        (RoleChoices(task="regression"), "x z", "oak elm ash", "regression"),
    ],
)
def test_choices_among_one_hot_columns(choices, inputs, targets, task):
    roles = assign_roles(table_of(x=NOISE, z=NOISE[::-1], **ONE_HOT), choices)
    assert (" ".join(roles.inputs), " ".join(roles.targets), roles.task) == (inputs, targets, task)


@pytest.mark.parametrize(
    "columns",
    [
        {"wet": [0, 1] * 30, "dry": [1, 0] * 30, "y": NOISE},
        {"x": NOISE, "a": [1, 0, 0] * 20, "y": [0, 1, 0] * 20},
        {"x": NOISE, "a": [1, 0, 1] * 20, "y": [0, 1, 1] * 20},
        {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [1, 0, 1, 0]},
    ],
)
def test_other_columns_of_bits_stay_inputs(columns):
    roles = assign_roles(table_of(**columns))
    assert (*roles.inputs, *roles.targets) == tuple(columns)
    assert roles.targets == ("y",)


def test_a_constant_last_word_is_ignored_unless_it_is_named_as_the_class():
    assert assign_roles(table_of(x=NOISE, y=NOISE[::-1], eor=["eor"] * 60)).targets == ("y",)
    assert "one class" in assign_roles(table_of(x=NOISE, y=NOISE, species="a" * 60)).obstacle


def test_one_class_of_several_declared_is_no_reason_to_predict_another_column():
    header = "@attribute x real\n@attribute z real\n@attribute y {a,b}\n@data\n"
    roles = assign_roles(read_text(header + "1,2.5,a\n3,1,a\n", "t").table)
    assert "“y” has only one class" in roles.obstacle
