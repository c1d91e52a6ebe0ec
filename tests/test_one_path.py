"""The window, the command line and Python give one score and the same weights."""

import json

import numpy as np
import pandas as pd
import pytest

import mlpgui
from mlpgui.cli import main
from mlpgui.storage.model.file import load_model


@pytest.fixture
def table(tmp_path, case):
    generator, rows = np.random.default_rng(0), 520 if case == "with pilot runs" else 90
    frame = pd.DataFrame(generator.normal(size=(rows, 4)).round(3), columns=list("abcd"))
    frame["kind"] = generator.choice(["p", "q", "r"], rows)
    frame["y"] = (np.sin(frame.a) + frame.b * frame.c / 3 + (frame.kind == "q")).round(3)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return frame, tmp_path / "rows.csv"


CASES = {
    "auto": ("Auto", {}, None),
    "with pilot runs": ("Auto", {}, None),
    "textbook": ("Textbook", {"rate": 0.1}, None),
    "weka": ("Weka", {}, None),
    "dropout": ("Auto", {"dropout": 0.3}, None),
    "changed in mid-run": ("Auto", {"dropout": 0.3}, 0.01),
    "diverged": ("Textbook", {"rate": 0.1}, 40),
}
TITLES = {"epochs": "Epochs", "rate": "Learning rate", "dropout": "Dropout"}


@pytest.mark.parametrize("case", CASES)
def test_one_score_and_the_same_weights(app, table, tmp_path, capsys, case):
    (frame, path), (preset, settings, later_rate) = table, CASES[case]
    settings = settings | {"epochs": 60}
    app.open(path)
    app.choose("Preset", preset)
    app.click("More settings")
    app.click("Against overfitting")
    for name, value in settings.items():
        app.type(TITLES[name], str(value))
    options = settings | {"preset": preset.lower()}
    if later_rate:
        for _ in range(20):
            app.click("Step")
        app.wait(lambda: app.document.snapshot and app.document.snapshot.state.epoch == 20)
        app.type("Learning rate", str(later_rate))
        options["change"] = f"20:rate={later_rate}"
    shown = app.train()
    assert (shown.snapshot.state.ending == "diverged") == (case == "diverged")
    assert bool(shown.snapshot.findings) == (case == "with pilot runs")
    app.answer_file_dialog(project := tmp_path / "work.mlpgui")
    app.command("save")
    app.settle()
    score, out = shown.evaluation.score.value, tmp_path / "model.json"

    def command(*words):
        assert main([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    def assert_same_model():
        model = load_model(out)
        np.testing.assert_array_equal(model.weights, shown.snapshot.model.weights)
        assert model.provenance == shown.model.provenance
        assert (model.provenance.score, model.provenance.settings["epochs"]) == (score, 60)
        out.unlink()

    for source in ([path, *(f"--{name}={value}" for name, value in options.items())], [project]):
        report = command("train", *source, "--out", out)
        assert report["evaluation"]["rmse"] == pytest.approx(score, rel=1e-12)
        assert_same_model()
    for data in (path, frame):
        assert mlpgui.train(data, out=out, **options).score == score
        assert_same_model()
    assert main(["export", str(project), str(out)]) == 0
    assert_same_model()
    assert command("inspect", project)["runs"] == [{"name": shown.name, "score": score}]
    assert main(["predict", str(project), str(path), "--out", str(tmp_path / "answers.csv")]) == 0
    answers = pd.read_csv(tmp_path / "answers.csv").prediction
    np.testing.assert_allclose(answers, mlpgui.load(project).predict(frame), rtol=1e-12)
