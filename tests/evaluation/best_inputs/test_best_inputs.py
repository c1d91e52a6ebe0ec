"""The optimiser on networks whose best inputs are known, by hand or from SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import mlpgui
from mlpgui.cli import main
from tests.problems import sample_path

EXACT = {"optimiser": "lm", "epochs": 150, "on_training_set": True}


@pytest.fixture(scope="module")
def hill():
    """Highest at a = 0.3, b = −0.2, n = 4.4 and in blue."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (500, 2)), columns=["a", "b"])
    frame["n"], frame["colour"] = (
        random.integers(0, 9, 500),
        random.choice(["red", "blue", "tan"], 500),
    )
    bonus = frame.colour.map({"red": 0.0, "blue": 1.0, "tan": 0.5})
    frame["y"] = 5 - (frame.a - 0.3) ** 2 - (frame.b + 0.2) ** 2 - (frame.n - 4.4) ** 2 / 20 + bonus
    return mlpgui.train(frame, **EXACT).model


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({}, (0.3, -0.2, 4, "blue")),
        (
            {"within": {"a": (0.5, 0.9), "n": (5.5, None), "colour": ["red", "tan"]}},
            (0.5, -0.2, 6, "tan"),
        ),
        ({"within": ["b=0.4", "colour=red"]}, (0.3, 0.4, 4, "red")),
        ({"where": "a + b >= 0.7"}, (0.6, 0.1, 4, "blue")),
        ({"where": "a + b == 0.7 and n > 6"}, (0.6, 0.1, 7, "blue")),
        ({"where": ["a ^ 2 + b ^ 2 == 0.52", 'colour != "blue"']}, (0.6, -0.4, 4, "tan")),
        ({"where": "a < -0.5 or b == 0.2"}, (0.3, 0.2, 4, "blue")),
        ({"where": "abs(a + 0.7) < 0.001 and abs(b - 0.6) < 0.001"}, (-0.7, 0.6, 4, "blue")),
    ],
)
def test_the_known_best_is_found(hill, options, best):
    found = hill.optimise(maximise=True, **options)
    a, b, n, colour = found["inputs"].values()
    assert (a, b) == pytest.approx(best[:2], abs=0.02)
    assert (n, colour) == best[2:] and isinstance(n, int)
    assert found["prediction"] == pytest.approx(hill.predict(pd.DataFrame([found["inputs"]]))[0])
    assert not found["at_edge"]


def test_an_aim_is_hit_or_said_to_be_missed(hill):
    assert hill.optimise(aim=4.5)["prediction"] == pytest.approx(4.5, abs=1e-3)
    missed = hill.optimise(aim=9)
    assert missed["prediction"] == pytest.approx(6, abs=0.02) and "nearest" in missed["notes"][0]


def test_it_stays_among_the_training_rows_unless_it_is_let_out():
    random = np.random.default_rng(0)
    a = random.uniform(0, 10, 400)
    b = a + random.normal(0, 0.2, 400)
    model = mlpgui.train(np.column_stack([a, b]), a - b + 10, hidden="0", **EXACT).model
    near, far = model.optimise(maximise=True), model.optimise(maximise=True, anywhere=True)
    assert near["prediction"] < 11.5 and near["at_edge"] and "edge" in near["notes"][0]
    assert far["prediction"] > 19 and "beyond the training rows" in far["notes"][0]
    with pytest.raises(mlpgui.UserError, match="No row like the training rows"):
        model.optimise(maximise=True, where="x1 > x2 + 5")


def test_a_saved_model_calls_an_answer_far_beyond_its_targets_a_guess(tmp_path):
    x = np.random.default_rng(0).random((200, 6))
    mlpgui.train(x, x.sum(axis=1), hidden="0", out=tmp_path / "sum.json", **EXACT)
    model = mlpgui.load(tmp_path / "sum.json")
    assert f"above {x.sum(axis=1).max():.6g}," in model.optimise(maximise=True)["notes"][-1]
    assert f"below {x.sum(axis=1).min():.6g}," in model.optimise(minimise=True)["notes"][-1]
    assert not model.optimise(aim=4)["notes"]


def test_a_mixture_of_eight_parts_matches_scipy():
    random = np.random.default_rng(1)
    x, wanted = random.random((600, 8)), random.random(8)
    model = mlpgui.train(
        x, np.square(x - wanted).sum(axis=1), hidden="16", **EXACT | {"epochs": 30}
    ).model
    found = model.optimise(minimise=True, where=" + ".join(model.inputs) + " == 3", anywhere=True)
    theirs = minimize(
        lambda row: model._model.predict_cells(list(row[:, None]))[0, 0],
        np.full(8, 3 / 8),
        bounds=list(zip(x.min(axis=0), x.max(axis=0), strict=True)),
        constraints={"type": "eq", "fun": lambda row: row.sum() - 3},
    )
    assert sum(found["inputs"].values()) == pytest.approx(3, abs=1e-8)
    assert found["prediction"] == pytest.approx(theirs.fun, abs=1e-4)


def test_a_condition_may_read_another_target():
    x = np.random.default_rng(0).random((200, 2))
    targets = pd.DataFrame({"cost": x @ [1, 3], "strength": x @ [1, 1]})
    model = mlpgui.train(x, targets, hidden="0", **EXACT).model
    found = model.optimise(minimise=True, of="cost", where="strength >= 1.2")
    assert found["answers"] == pytest.approx({"cost": 1.6, "strength": 1.2}, abs=0.03)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"within": "q=1:2"}, "no input “q”"),
        ({"within": "a=2:1"}, "above its upper"),
        ({"within": "a=5:6"}, "outside what training saw"),
        ({"within": "a=x:1"}, "takes numbers"),
        ({"within": "n=1.2:1.8"}, "whole numbers"),
        ({"within": "colour=pink"}, "no label “pink”"),
        ({"where": "a >"}, "formula"),
        ({"minimise": True}, "Choose one"),
    ],
)
def test_a_bad_question_names_its_cause(hill, options, words):
    with pytest.raises(mlpgui.UserError, match=words):
        hill.optimise(maximise=True, **options)


def test_the_command_raises_a_classes_probability(tmp_path, capsys):
    model = mlpgui.train(sample_path("iris"), hidden="4", on_training_set=True).model
    model.save(path := tmp_path / "iris.json")
    assert main(["optimise", str(path), "--maximise"]) == 2
    assert "Name the class with --of" in capsys.readouterr().err
    assert main(["optimise", str(path), "--maximise", "--of", "Iris-versicolor", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["prediction"] > 0.95 and 2.5 < found["inputs"]["petallength"] < 5.1
