"""The menu entry and the file types, as the desktop's own tools read them."""

import shutil
import subprocess
import sys
import time

import pytest

from mlpgui.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the command is for Linux")
TOOLS = ("gio", "desktop-file-validate", "update-desktop-database", "update-mime-database")


@pytest.fixture
def share(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "share"


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


@pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason=f"needs {', '.join(TOOLS)}")
@pytest.mark.parametrize("name", ["my work.mlpgui", "iris.arff"])
def test_opening_a_file_starts_this_python_with_it(name, share, tmp_path, monkeypatch):
    python, file, heard = tmp_path / 'a "b" $c \\d', tmp_path / name, tmp_path / "heard"
    python.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >{heard}.new && mv {heard}.new {heard}\n')
    python.chmod(0o755)
    file.write_text("PK")
    monkeypatch.setattr(sys, "executable", str(python))
    assert main(["desktop"]) == 0
    assert output("desktop-file-validate", share / "applications/mlpgui.desktop") == ""
    output("gio", "open", file)
    end = time.monotonic() + 30
    while not heard.exists() and time.monotonic() < end:
        time.sleep(0.01)
    assert heard.read_text().splitlines() == ["-P", "-m", "mlpgui", str(file)]


def test_removing_leaves_no_trace_and_spares_other_entries(share):
    assert main(["desktop", "--remove"]) == 0
    assert main(["desktop"]) == 0
    (other := share / "applications/other.txt").write_text("other")
    assert (share / "icons/hicolor/scalable/apps/mlpgui.svg").is_file()
    assert main(["desktop", "--remove"]) == 0
    files = [path for path in share.rglob("*") if path.is_file()]
    assert [path for path in files if b"mlpgui" in path.name.encode() + path.read_bytes()] == []
    assert other in files


def test_a_missing_tool_and_a_blocked_folder_are_named(share, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert main(["desktop"]) == 0
    assert "Install shared-mime-info" in capsys.readouterr().err
    shutil.rmtree(share)
    share.touch()
    assert main(["desktop"]) == 2
    assert f"{share} cannot be changed" in capsys.readouterr().err
