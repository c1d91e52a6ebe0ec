"""The main job in an installed copy, for the scripts that check one. It leaves its files here."""

import shutil
from pathlib import Path

import mlpgui
from tests.gui.harness import driven_window
from tests.problems import sample_path

assert "site-packages" in mlpgui.__file__
shutil.copy(sample_path("iris"), "iris.arff")
Path("model.json").unlink(missing_ok=True)
with driven_window(Path("home").resolve()) as app:
    app.set_pace(0)
    app.click("Iris: three kinds of flower")
    app.settle()
    app.type("Hidden layers", "2,4")
    assert app.train().evaluation.score.value > 0.9
    app.click("Export")
    app.answer_file_dialog(Path("model.json").resolve())
    app.click("Export…")
    app.settle()
    app.submenu("lessons", "One step")
    assert app.document.design.lesson
    app.command("manual")
    assert "Start" in app.find("Manual page").toPlainText()
