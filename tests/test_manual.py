"""The manual's examples run, its links lead somewhere, and it names every flag and setting."""

import re
import shlex
import shutil
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtWidgets import QWidget

from mlpgui.api.options import flag
from mlpgui.cli import main
from mlpgui.gui.shell.manual import PAGES, Manual
from mlpgui.training.settings.catalogue import CATALOGUE
from tests.problems import sample_path

ROOT = Path(__file__).parents[1]
TEXTS = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
SUBCOMMANDS = ("inspect", "train", "compare", "search", "forecast", "predict", "optimise", "export")
COMMANDS = {
    path.name: commands
    for path, text in TEXTS.items()
    if (commands := re.findall(rf"(?m)^mlpgui ((?:{'|'.join(SUBCOMMANDS)}) .*)$", text))
}


@pytest.mark.parametrize("page", COMMANDS)
def test_the_commands_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("iris", "cpu", "sales"):
        shutil.copy(sample_path(name), tmp_path)
    for command in COMMANDS[page]:
        assert main(shlex.split(command, comments=True)) == 0, command


def test_the_commands_mean_the_same_to_cmd_exe():
    """It knows neither single quotes nor comments, and other shells read $ and ` in double quotes."""
    for command in chain(*COMMANDS.values()):
        assert not re.search(r"['#\\|&<>^]", re.sub(r'"[^"]*"', "", command)), command
        assert not re.search(r"[$`%]|![^=]", command), command


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_path("iris"), tmp_path)
    examples = re.findall(r"(?s)```python\n(.*?)```", TEXTS[ROOT / "docs" / "python.md"])
    exec("\n".join(examples), {})
    assert "Iris-setosa" in capsys.readouterr().out


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)$", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings]


def test_links_and_pictures_exist():
    for path in {*TEXTS, *ROOT.glob("*.md")}:
        text = path.read_text(encoding="utf-8")
        for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", text):
            target = path.parent / (name or path.name)
            assert target.exists(), (path.name, name)
            assert not anchor or anchor in anchors(target), (path.name, name, anchor)


def test_the_window_and_the_readme_list_every_page():
    assert sorted(PAGES) == sorted(path.stem for path in ROOT.glob("docs/*.md"))
    assert re.findall(r"\| \[.*?\]\(docs/(.*?)\.md\)", TEXTS[ROOT / "README.md"]) == list(PAGES)


def test_every_setting_is_described():
    text = TEXTS[ROOT / "docs" / "settings.md"]
    wanted = [f"`{word}`" for s in CATALOGUE for word in (flag(s.name), *s.choices)]
    assert [word for word in (*wanted, *(s.title for s in CATALOGUE)) if word not in text] == []


def test_the_manual_and_the_commands_have_the_same_flags(capsys):
    for command in (*SUBCOMMANDS, "desktop"):
        with suppress(SystemExit):
            main([command, "--help"])

    def flags(text):
        return set(re.findall(r"(?<![\w-])--(?:no-)?([a-z][a-z-]*)", text))

    own = flags(capsys.readouterr().out) | {"version"}
    assert flags("\n".join(re.sub(r".*pip install.*", "", text) for text in TEXTS.values())) == own


def test_a_link_in_the_window_leads_to_its_heading(qtbot):
    qtbot.addWidget(parent := QWidget())
    (manual := Manual(parent)).show()
    manual.page.anchorClicked.emit(QUrl("exports.md#exporting"))
    assert manual.page.cursorForPosition(QPoint(30, 10)).block().text() == "Exporting"
