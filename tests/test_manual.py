"""The manual's commands run, its links lead somewhere, and it names every setting."""

import re
import shlex
import shutil
from itertools import chain
from pathlib import Path

import pytest

from mlpgui.api.options import flag
from mlpgui.cli import main
from mlpgui.gui.shell.manual import PAGES
from mlpgui.training.settings.catalogue import CATALOGUE
from tests.problems import sample_path

ROOT = Path(__file__).parents[1]
TEXTS = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
COMMANDS = {
    path.name: commands
    for path, text in TEXTS.items()
    if (
        commands := re.findall(
            r"(?m)^mlpgui ((?:inspect|train|compare|search|forecast|predict|export) .*)$", text
        )
    )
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


def test_links_and_pictures_exist():
    links = [
        (path, link)
        for path, text in TEXTS.items()
        for link in re.findall(r"\]\(([^):#]+)[)#]", text)
    ]
    assert [link for path, link in links if not (path.parent / link).exists()] == []


def test_the_window_and_the_readme_list_every_page():
    assert sorted(PAGES) == sorted(path.stem for path in ROOT.glob("docs/*.md"))
    assert [page for page in PAGES if f"docs/{page}.md" not in TEXTS[ROOT / "README.md"]] == []


def test_every_setting_is_described():
    text = TEXTS[ROOT / "docs" / "settings.md"]
    wanted = [word for s in CATALOGUE for word in (flag(s.name), *s.choices)]
    assert [word for word in wanted if f"`{word}`" not in text] == []
