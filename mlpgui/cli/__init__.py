"""The command line. Each command is a module with `add_arguments` and `run`."""

import atexit
import gc
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol

from mlpgui.bundled import VERSION
from mlpgui.cli.streams import ReaderGone, guarded_notes, guarded_results, rereadable
from mlpgui.errors import SettingError, UserError

COMMANDS = {
    "inspect": "show a data file's columns and how they will be used",
    "train": "train a network, test it and save it",
    "compare": "vary some settings, and test which values are better",
    "search": "find a good network within a time budget",
    "forecast": "continue a series, with a band and a score",
    "predict": "answer for the rows of a file with a saved model",
    "optimise": "find the inputs that give the highest, lowest or a wanted answer",
    "export": "write a saved model in another format",
    "desktop": "add the menu entry and the file types on Linux",
}
INPUTS = ("model", "network", "file", "test")
"""The arguments that name a file to read."""


class _Command(Protocol):
    def add_arguments(self, parser: ArgumentParser) -> None: ...

    def run(self, options: Mapping[str, Any]) -> None: ...


def main(argv: Sequence[str] | None = None) -> int:
    # BLAS threads spin against the training threads, and starting them slows every launch.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Imports make many lasting objects. Scanning them, on the way and at exit, costs a fifth of a run.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    with guarded_notes():
        return _exit_status(list(sys.argv[1:] if argv is None else argv))


def _exit_status(words: list[str]) -> int:
    try:
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        return _open_window(words)
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    except MemoryError:
        advice = "Use smaller layers or fewer rows, or ignore columns that have many labels."
        print(f"The computer's memory ran out. {advice}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except ReaderGone:
        return 0


def _command(name: str) -> _Command:
    """Each loads only what it needs."""
    match name:
        case "inspect":
            from mlpgui.cli import inspect

            return inspect
        case "train":
            from mlpgui.cli import train

            return train
        case "compare":
            from mlpgui.cli import compare

            return compare
        case "search":
            from mlpgui.cli import search

            return search
        case "forecast":
            from mlpgui.cli import forecast

            return forecast
        case "predict":
            from mlpgui.cli import predict

            return predict
        case "optimise":
            from mlpgui.cli import optimise

            return optimise
        case "export":
            from mlpgui.cli import export

            return export
        case "desktop":
            from mlpgui.cli import desktop

            return desktop
    raise KeyError(name)


def _run_command(name: str, words: list[str]) -> int:
    from mlpgui.api.options import flag, given

    command = _command(name)
    parser = ArgumentParser(prog=f"mlpgui {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    try:
        with guarded_results(), ExitStack() as cleanup:
            options = given(vars(parser.parse_args(_joined_weka_options(words))))
            files = {name: rereadable(options[name], cleanup) for name in INPUTS if name in options}
            command.run(options | files)
    except SettingError as error:
        raise UserError(f"{flag(error.setting)}: {error}") from error
    return 0


def _joined_weka_options(words: list[str]) -> list[str]:
    """argparse would take the `-D` of `--weka -D` for a flag of its own."""
    if "--weka" not in words[:-1]:
        return words
    at = words.index("--weka")
    return [*words[:at], f"--weka={words[at + 1]}", *words[at + 2 :]]


def _open_window(words: list[str]) -> int:
    commands = "\n".join(f"  mlpgui {name:8} {purpose}" for name, purpose in COMMANDS.items())
    parser = ArgumentParser(
        prog="mlpgui",
        usage=f"mlpgui [FILE]\n       mlpgui {{{','.join(COMMANDS)}}} ...",
        description="Design, train and export multilayer perceptrons. Opens the window.",
        epilog=f"commands without the window (each has its own --help):\n{commands}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, help="a data file, model, project or lesson")
    parser.add_argument("--version", action="version", version=f"mlpgui {VERSION}")
    file = parser.parse_args(words).file
    from mlpgui.gui.shell.app import launch

    return launch(file)
