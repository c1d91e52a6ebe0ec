"""Every lesson is run from its buttons, and must bear out what its text claims."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from mlpgui.evaluation.metrics import confusion
from mlpgui.gui.shell.tabs import LOWER_TABS, UPPER_TABS
from mlpgui.network.edits import Unit
from mlpgui.teaching.lessons.lesson_file import bundled_lessons, read_lesson
from mlpgui.teaching.lessons.lesson_schema import Tab
from mlpgui.training.trainer import Trainer


def press(app, button):
    app.click(button)
    app.settle()
    assert button in app.window.side.lesson.text.toPlainText()
    return app.document.run


def score(run):
    return run.evaluation.score.value


def losses(run):
    return run.snapshot.losses.values[:, 0]


def ending(run):
    return run.snapshot.state.ending, run.snapshot.state.epoch


def epochs_to_target(run):
    assert run.snapshot.state.ending == "target"
    return run.snapshot.state.epoch


def beside(app):
    return {run.name: run for run in app.document.runs if run.overlaid}


def with_settings(run, **changes):
    return Trainer(replace(run.recipe, settings=replace(run.recipe.settings, **changes))).run()


def test_the_perceptron_learns_and_and_or_but_not_xor(app):
    app.submenu("lessons", "What one unit can learn")
    assert app.window.upper_tabs.current.key == "boundary"
    for gate in ("AND", "OR"):
        run = press(app, gate)
        assert epochs_to_target(run) <= 20 and score(run) == 1
    run = press(app, "XOR")
    assert score(run) < 1
    assert with_settings(run, epochs=5000).losses.values[:, 0].min() > 0


def test_hard_limits_set_by_hand_solve_xor(app):
    app.submenu("lessons", "set by hand")
    press(app, "The two lines")
    assert app.document.evaluation.score.value == 1 and not app.document.runs
    for button, fired in (("Row (0, 1)", [1, 0, 1]), ("Row (1, 1)", [1, 1, 0])):
        press(app, button)
        values = app.window.upper_tabs.pane("network").diagram.overlay.values
        assert [*values[1], *values[2]] == fired
    press(app, "Spoil it")
    assert app.document.evaluation.predictions.predicted.tolist() == [0, 1, 1, 1]


def test_descent_learns_xor_from_most_starts(app):
    app.submenu("lessons", "XOR by gradient descent")
    run = press(app, "Learn XOR")
    assert epochs_to_target(run) < 50 and score(run) == 1
    assert 32 <= sum(with_settings(run, seed=s).state.ending == "target" for s in range(50)) <= 46
    stalled = press(app, "A bad start")
    assert ending(stalled) == ("epochs", 5000)
    assert losses(stalled)[-1] == pytest.approx(0.5, abs=0.01)
    slow = press(app, "tanh output")
    assert epochs_to_target(slow) > 10 * epochs_to_target(beside(app)["identity output"])
    online = press(app, "Stochastic")
    assert epochs_to_target(online) and with_settings(online, rate=0.5).state.ending == "diverged"
    for gate in ("AND", "OR"):
        online, (batch,) = press(app, gate), beside(app).values()
        assert online.design.settings.rate == batch.design.settings.rate
        assert epochs_to_target(online) < epochs_to_target(batch)
        assert score(online) == score(batch) == 1


def test_the_hand_worked_step_opens_in_step_through(app):
    app.submenu("lessons", "One step by hand")
    assert app.window.upper_tabs.current.key == "step_through"
    pane = app.window.upper_tabs.pane("step_through")
    press(app, "The errors")
    assert [pane.diagram.overlay.values[at].tolist() for at in (2, 1)] == [[-1, -2], [1, -2]]
    press(app, "The changes")
    assert pane.stage.currentText() == "9. Hidden layer: new weights"
    assert (pane.step.update.model.weights == pane.step.model.weights)[[0, 2]].all()
    press(app, "The result")
    assert "from (2, 2) to (1.66, 0.32)" in pane.working.toPlainText()


def test_gradients_vanish_with_depth_and_with_saturation(app):
    app.submenu("lessons", "Gradients that vanish")
    sizes = lambda: app.window.lower_tabs.pane("gradients").sizes  # noqa: E731
    run = press(app, "Sigmoid")
    assert (np.diff(sizes()[0]) > 0).all() and sizes()[0][-1] > 100 * sizes()[0][0]
    assert score(run) < 0.6 and losses(run)[-1] > 0.24
    run = press(app, "tanh")
    assert sizes()[0].max() < 20 * sizes()[0].min() and score(run) > 0.8
    run = press(app, "Saturated")
    assert max(map(max, sizes().values())) < 1e-5 and np.ptp(losses(run)) < 1e-6
    press(app, "In numbers")
    pane = app.window.upper_tabs.pane("step_through")
    place = pane.diagram.places.centre(Unit(2, 0)).toPoint()
    QTest.mouseClick(pane.diagram, Qt.MouseButton.LeftButton, pos=place)
    assert pane.stage.currentText().endswith("Hidden layer 2: new weights")
    assert "∂E/∂w" in pane.working.toPlainText() and "∂E/∂b" in pane.working.toPlainText()
    assert (np.diff([np.abs(errors).max() for errors in pane.step.before.errors[1:]]) > 0).all()


def test_more_layers_draw_more_intricate_regions(app):
    app.submenu("lessons", "decision regions")
    none, one, two = (
        score(press(app, name))
        for name in ("No hidden layer", "One hidden layer", "Two hidden layers")
    )
    assert none < 0.75 and none < one < 0.95 and two >= 0.97


def test_more_sigmoids_fit_a_curve_better(app):
    app.submenu("lessons", "Any curve")
    errors = [score(press(app, name)) for name in ("1 unit", "2 units", "3 units", "8 units")]
    assert errors == sorted(errors, reverse=True)
    assert errors[0] > 0.5 and errors[-1] == pytest.approx(0.05, abs=0.01)
    run = press(app, "8 units, sigmoid output")
    assert run.snapshot.model.predict(run.recipe.problem.table).min() >= 0 and score(run) > 0.4


def test_online_learning_momentum_and_the_adaptive_rate_get_there_sooner(app):
    app.submenu("lessons", "Faster ways downhill")
    online, batch = losses(press(app, "Batch or online")), losses(beside(app)["batch"])
    assert len(online) == len(batch) == 150 and 10 * online[-1] < batch[-1]
    assert (np.diff(batch) < 0).all() and (np.diff(online) > 0).any()

    fast = epochs_to_target(press(app, "Momentum: speed"))
    none, half = map(epochs_to_target, beside(app).values())
    assert fast < half < none and fast / none == pytest.approx(0.1, abs=0.03)

    calm = losses(press(app, "Momentum: calm"))
    wild = losses(beside(app)["no momentum"])
    assert (np.diff(calm) < 0).all() and wild.max() > wild[0]

    adaptive = losses(press(app, "The adaptive rate"))[-20:]
    large, small = (losses(run)[-20:] for run in beside(app).values())
    assert adaptive[-1] < min(large[-1], small[-1]) and large.std() > 5 * adaptive.std()
    legend = [name for name, _ in app.window.lower_tabs.pane("loss").plot.legend_entries]
    assert legend == ["adaptive, from 2", "rate 2", "rate 0.02"]
    app.sample()
    assert not beside(app)


def test_the_loss_on_unseen_rows_turns_upward(app):
    app.submenu("lessons", "Overtraining")
    overtrained = press(app, "Overtrain")
    learnt, unseen = overtrained.evaluation.curve.values.T
    best = int(unseen.argmin())
    assert unseen[-1] > 1.5 * unseen[best] and learnt[-1] < learnt[best] / 2
    early = press(app, "Stop early")
    assert ending(early)[0] == "patience" and score(early) > score(overtrained) + 0.05
    reason, epoch = ending(press(app, "Stop when flat"))
    assert reason == "still" and epoch > 2 * best
    plot = app.window.lower_tabs.pane("loss").plot
    assert plot.marks == {plot.curves[1].epochs[-1]: "a fold stopped here"}
    assert score(press(app, "Own rows")) > 0.95
    held_out, folds = (press(app, name).evaluation.score for name in ("Hold-out", "Ten folds"))
    assert held_out.value < 0.9 and folds.high - folds.low < held_out.high - held_out.low


def test_wekas_examples(app):
    app.submenu("lessons", "Weka's examples")
    iris = press(app, "Classify iris")
    assert iris.recipe.network.sizes == (4, 2, 4, 3) and score(iris) == pytest.approx(
        0.96, abs=0.014
    )
    mistakes = confusion(iris.evaluation.predictions)
    assert mistakes[0].tolist() == mistakes[:, 0].tolist() == [50, 0, 0]
    cpu = press(app, "Predict cpu")
    assert (
        cpu.recipe.network.sizes == (6, 3, 1) and cpu.recipe.network.output.activation == "identity"
    )
    assert score(cpu) < cpu.evaluation.blind.value / 2


def test_a_lesson_keeps_earlier_work_and_can_be_left(app):
    app.sample()
    earlier = app.train()
    app.type("Hidden layers", "7")
    app.submenu("lessons", "What one unit can learn")
    assert earlier in app.document.runs
    app.command("undo")
    assert (app.document.design.name, app.document.design.settings.hidden) == ("iris.arff", "7")
    app.command("redo")
    app.click("Next lesson")
    app.settle()
    assert app.window.side.lesson.lesson.title == "XOR with weights set by hand"
    app.click("Leave")
    assert not app.window.side.lesson.isVisible() and app.document.design.start_model


def test_a_button_works_over_a_half_typed_setting_and_a_running_experiment(app):
    app.submenu("lessons", "XOR by gradient descent")
    app.set_pace(60)
    app.click("A bad start")
    app.wait(lambda: app.bench.training.running)
    app.type("Hidden layers", "2,,x")
    app.set_pace(0)
    assert ending(press(app, "Learn XOR"))[0] == "target"


def test_a_teacher_copies_changes_and_opens_a_lesson(app, tmp_path):
    app.submenu("lessons", "Any curve")
    app.answer_file_dialog(copy := tmp_path / "mine.toml")
    app.click("Save…")
    text = copy.read_text(encoding="utf-8")
    copy.write_text(text.replace("points = 100", "pionts = 40"), encoding="utf-8")
    app.click("Open it")
    app.settle()
    assert "Write “points”" in app.message and app.document.design.data.table.rows == 100
    copy.write_text(text.replace("points = 100", "points = 40"), encoding="utf-8")
    app.open(copy)
    assert press(app, "2 units").recipe.problem.table.rows == 40


def test_a_project_keeps_a_lesson_whose_files_are_gone(app, tmp_path):
    (table := tmp_path / "few.csv").write_text("x,y\n0.1,1.5\n0.7,2.5\n0.4,2.25\n0.9,3.5\n")
    (lesson := tmp_path / "mine.toml").write_text(
        'title = "Mine"\ndata.file = "few.csv"\n[[experiments]]\nbutton = "R&D"\nsettings.hidden = 3'
    )
    app.open(lesson)
    app.answer_file_dialog(project := tmp_path / "class.mlpgui")
    app.command("save")
    app.settle()
    table.unlink(), lesson.unlink()
    app.open(project)
    app.click("R&D")
    app.settle()
    assert app.document.run.recipe.network.sizes == (1, 3, 1)
    assert app.document.path == project


def test_a_lessons_text_loads_nothing(app, tmp_path):
    picture = tmp_path / "picture.png"
    app.window.grab().save(str(picture))
    text = f'**bold** ![a]({picture.as_uri()}) <img src="{picture.name}"> ![b][c]\n\n[c]: {picture.name}'
    (lesson := tmp_path / "mine.toml").write_text(
        f"title = '<b>T</b>'\ntext = '''{text}'''\ndata.sample = 'iris'"
    )
    app.open(lesson)
    shown = app.window.side.lesson.text
    assert shown.toPlainText().startswith("<b>T</b>\nbold") and "<img src" in shown.toPlainText()
    assert not any(format.isImageFormat() for format in shown.document().allFormats())


def test_lessons_may_name_every_tab():
    assert set(get_args(Tab)) - {"search"} == {tab.key for tab in (*UPPER_TABS, *LOWER_TABS)}


def test_a_guess_comes_before_the_answer(app):
    assert all(read_lesson(path).question for path in bundled_lessons())
    app.submenu("lessons", "What one unit can learn")
    pane = app.window.side.lesson
    assert "XOR" in pane.question.text() and not pane.previous.isVisible()
    app.click("It can")
    app.settle()
    assert "You guessed “It can”. In fact: It cannot." in pane.text.toPlainText()
    assert app.document.run.name == "XOR" and not pane.question.isVisible()
    for turn in ("Next lesson", "Previous lesson", "It cannot"):
        app.click(turn)
        app.settle()
    assert "You were right" in pane.text.toPlainText()


def test_a_narrow_layer_invents_a_code(app):
    def copied(button):
        model = press(app, button).snapshot.model
        _, hidden, outputs = model.network.activations(model.weights, np.eye(8))
        return (outputs.round() == np.eye(8)).all(axis=1).sum(), hidden

    app.submenu("lessons", "8-3-8")
    right, codes = copied("Learn to copy")
    assert right == len(np.unique(codes.round(), axis=0)) == 8
    right, codes = copied("Only two units")
    assert right == 8 and (np.abs(codes - 0.5).max(axis=1) > 0.4).all()
    assert copied("Only one unit")[0] <= 2
