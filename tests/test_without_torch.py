"""An Intel Mac has no torch. Everything else works, and what needs torch says why it is absent."""

import platform
import sys
from types import SimpleNamespace

import pytest

from mlpgui import bundled
from mlpgui.cli import main
from tests.gui.shell.test_export_dialog import open_dialog
from tests.problems import sample_path

TRAIN = ["train", str(sample_path("iris")), "--epochs", "3", "--on-training-set"]


@pytest.fixture(autouse=True)
def no_torch(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)


@pytest.mark.parametrize("flags", ["--engine torch", "--device cuda"])
def test_the_compiled_engine_stands_in_and_says_so(flags, tmp_path, capsys):
    assert main([*TRAIN, *flags.split(), "--out", "model.npz"]) == 0
    assert "torch is not installed. The compiled engine trained" in capsys.readouterr().err


def test_a_run_that_needs_no_torch_says_nothing_of_it(capsys):
    assert main([*TRAIN, "--out", "model.onnx"]) == 0
    assert "torch" not in "".join(capsys.readouterr())


def test_a_state_dict_is_refused_before_training(monkeypatch, capsys):
    monkeypatch.setattr(bundled, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    assert main([*TRAIN, "--out", "model.pt"]) == 2
    printed = capsys.readouterr()
    assert "no longer built for Intel Macs" in printed.err and not printed.out


def test_the_export_dialog_says_why(app):
    app.sample()
    app.train()
    dialog = open_dialog(app, ".pt")
    assert "torch is not installed" in dialog.problem.text()
    assert not dialog.confirm.isEnabled() and not dialog.code.isVisible()
