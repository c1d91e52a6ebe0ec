import numpy as np
import pandas as pd

from tests.frames import line, visits, walk


def opened(app, frame, folder):
    frame.to_csv(folder / "rows.csv", index=False)
    app.open(folder / "rows.csv")
    app.click("More settings")
    app.type("Epochs", "40")
    app.click("Testing")


def test_groups_are_found_and_the_other_choice_is_one_click(app, tmp_path):
    opened(app, visits(0), tmp_path)
    app.train()
    assert app.window.score.words.text().endswith("cross-validation by “who”")
    app.click("Keep related rows together")
    app.train()
    assert "The honest score" in app.message
    app.click("Test on new rows")
    app.settle()
    assert app.document.evaluation.plan.by == ("who",)
    app.tab("data").table.go_to(0, 0)
    app.choose("Role", "Input")
    assert app.document.design.problem.clusters is None
    app.choose("Role", "Group")
    assert app.document.design.data.roles.role("who") == "group"


def test_the_time_is_found_and_can_be_changed(app, tmp_path):
    opened(app, walk(0), tmp_path)
    assert app.find("Time").currentText() == "Auto: date"
    assert app.train().evaluation.mode == "time"
    app.choose("Time", "None")
    assert app.train().evaluation.mode == "cv"


def test_after_a_split_the_score_says_which_network_is_on_screen(app, tmp_path):
    opened(app, line(0), tmp_path)
    app.choose("Test by", "Percentage split")
    retrained = app.train()
    assert app.window.score.words.text().endswith("then trained on all")
    app.click("Keep the tested network")
    kept = app.train()
    assert app.window.score.words.text().endswith("kept from training")
    rows = kept.evaluation.predictions.rows
    answers = app.document.model.predict(kept.design.data.table, rows)
    np.testing.assert_allclose(answers, retrained.evaluation.predictions.answers, rtol=1e-12)
    assert app.tab("boundary").answers.plot.points.tested.sum() == len(rows)
    assert "Looked for inputs that give the target away" in app.tab("advice").message.text()


def test_an_impossible_mix_is_marked(app, tmp_path):
    shares = pd.DataFrame(
        np.random.default_rng(0).dirichlet([2] * 3, 200).round(3), columns=list("abc")
    )
    opened(app, shares.assign(y=np.sin(5 * shares.a) + shares.b), tmp_path)
    app.train()
    pane = app.tab("predict")
    (tmp_path / "new.csv").write_text("a,b,c\n0.3,0.3,0.4\n0.6,0.6,0.6\n")
    app.answer_file_dialog(tmp_path / "new.csv")
    app.click("Open rows…")
    app.settle()
    assert "Row 2 is unlike any" in pane.rows.notes.toPlainText()
    app.click("What if")
    assert not pane.what_if.doubt.text()
    app.type("a", "0.7")
    assert "No training row was like this one" in pane.what_if.doubt.text()


def test_results_say_what_the_pilot_runs_found(app, tmp_path):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.uniform(20, 40, (900, 3)).round(1), columns=["bmi", "a", "b"])
    frame["cost"] = (frame.a / 9 + 8 * (frame.bmi > 30) + generator.normal(0, 0.2, 900)).round(2)
    opened(app, frame, tmp_path)
    app.click("Against overfitting")
    assert app.find("Dropout").placeholderText() == "auto: by pilot"
    app.train()
    app.tab("results")
    app.settle()
    app.choose("Details", "Pilot runs")
    found = app.find("What the pilot runs found").toPlainText()
    assert "a jump in “bmi” at 30" in found
    assert "* (bmi > 30)" in found
    app.click("Preparing the data")
    app.click("Pilot runs")
    assert app.find("Dropout").placeholderText() == "auto: 0"
    assert not app.train().snapshot.findings
