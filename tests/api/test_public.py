import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mlpgui
from tests.problems import sample_path

QUICK = {"hidden": "4", "epochs": 40, "cv": 3}


@pytest.fixture
def frame():
    generator, rows = np.random.default_rng(0), 80
    size = generator.normal(size=rows).round(3)
    return pd.DataFrame(
        {
            "size": np.where(np.arange(rows) % 9, size, np.nan),
            "count": pd.array([None, *generator.integers(0, 50, rows - 1)], "Int64"),
            "colour": pd.Categorical(generator.choice(["red", "green", None], rows)),
            "open": generator.random(rows) < 0.5,
            "born": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(generator.integers(900, size=rows), "D"),
            "big": (size > 0).astype(int),
        }
    )


def test_a_frame_gives_what_its_csv_file_gives(frame, tmp_path):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    original = frame.copy()
    from_frame, from_file = mlpgui.train(frame, **QUICK), mlpgui.train(path, **QUICK)
    assert from_frame.score == from_file.score == from_file.report["evaluation"]["accuracy"]
    np.testing.assert_array_equal(
        from_file.model.predict_proba(frame[frame.columns[::-1]]),
        from_frame.model.predict_proba(path),
    )
    assert (from_frame.model.predict(frame) == frame.big).mean() > 0.85
    pd.testing.assert_frame_equal(frame, original)


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("no", "yes"), ("007", "x")])
def test_classes_come_back_as_they_went_in(labels):
    points = np.random.default_rng(0).normal(size=(60, 2))
    wanted = np.array(labels)[(points[:, 0] > 0).astype(int)]
    model = mlpgui.train(points, wanted, **QUICK).model
    assert model.classes.tolist() == list(labels)
    assert model.predict([[-2, 0], [2, 0]]).tolist() == list(labels)


def test_arrays_with_several_targets_and_a_test_set():
    points = np.random.default_rng(0).normal(size=(200, 2))
    targets = points @ [[1, 2], [3, -1]]
    run = mlpgui.train(
        points, targets, hidden=0, input_scaling="standard", test=np.hstack([points, targets])[:50]
    )
    assert run.report["evaluation"]["rows"] == 50
    np.testing.assert_allclose(run.model.predict(points), targets, atol=0.4)


def test_numpy_scalars_are_settings(tmp_path):
    plain = mlpgui.train(
        sample_path("iris"), hidden="3,2", epochs=20, rate=0.25, cv=3, rate_by_fan_in=False
    )
    scalars = mlpgui.train(
        str(sample_path("iris")),
        hidden=np.array([3, 2]),
        epochs=np.float64(20),
        rate=np.float32(0.25),
        cv=np.int64(3),
        rate_by_fan_in=np.False_,
        out=tmp_path / "m.json",
    )
    assert scalars.score == plain.score
    assert mlpgui.load(tmp_path / "m.json").inputs == plain.model.inputs


def test_kept_weights_answer_alike_on_other_rows(frame):
    rows = frame[["size", "count", "big"]].fillna(0)
    first = mlpgui.train(rows, **QUICK).model
    others = rows[rows["size"] > -0.3]
    kept = mlpgui.train(others, network=first, init="keep", rate=1e-9, epochs=1, cv=3).model
    np.testing.assert_allclose(kept.predict_proba(rows), first.predict_proba(rows), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"hiden": 3}, TypeError, "Did you mean 'hidden'"),
        ({"rate": -1}, mlpgui.UserError, "Learning rate must be"),
        ({"optimiser": "magic"}, mlpgui.UserError, "one of sgd"),
        ({"cv": 3, "split": 80}, mlpgui.UserError, "two ways to test"),
        ({"change": "soon"}, mlpgui.UserError, "20:rate=0.01"),
        ({"target": "nothing"}, mlpgui.UserError, "no column “nothing”"),
    ],
)
def test_bad_input_names_its_cause(frame, options, error, words):
    with pytest.raises(error, match=words):
        mlpgui.train(frame, **options)


def test_it_loads_no_heavy_library_and_changes_nothing_in_its_host():
    script = f"""
import gc, os, random, signal, sys, threading, warnings
import numpy as np, scipy.optimize
def state():
    return (
        dict(os.environ), gc.get_threshold(), gc.isenabled(), sys.getswitchinterval(), np.geterr(),
        list(warnings.filters), random.getstate(), np.random.get_state()[1].tolist(), os.getcwd(),
        signal.getsignal(signal.SIGINT), threading.active_count(), sys.stdout.encoding,
        os.nice(0) if hasattr(os, "nice") else 0, np.float32(1e-40) * np.float32(1) > 0,
    )
before = state()
import mlpgui
assert "mlpgui.training" not in sys.modules
for optimiser in ("adamw", "lbfgs"):
    path = {str(sample_path("iris"))!r}
    mlpgui.train(path, optimiser=optimiser, epochs=30).model.predict(path)
assert state() == before
assert not {{"PySide6", "torch", "sklearn", "pandas"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
