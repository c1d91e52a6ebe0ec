"""Keeps account of what the random user made. It must stay within reach, or be given up on purpose."""

import io
import zipfile
from collections import Counter

import numpy as np

from mlpgui.network.model import Model
from mlpgui.storage.project.file import load_project

SIGNATURES = {
    ".png": b"\x89PNG",
    ".svg": b"<?xml",
    ".pdf": b"%PDF",
    ".json": b"{",
    **dict.fromkeys((".xlsx", ".mlpgui", ".npz", ".pt"), b"PK"),
}
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tex", ".html", ".toml", ".py", ".c")


def progress_of(runs):
    """Each run's name and epoch."""
    return [(run.name, run.snapshot.state.epoch if run.snapshot else 0) for run in runs]


def covers(kept, made):
    return len(kept) >= len(made) and all(
        any(name == other and epoch >= least for other, epoch in kept) for name, least in made
    )


def hand_work(design):
    """What only this design holds."""
    data = design.data
    # The whole table, since each design makes its own copy of the rows that a filter keeps.
    typed = data.whole if data and not data.path and not data.generator else None
    return [part for part in (typed, design.wiring, design.start_model) if part is not None]


def _without(parts, others):
    return [part for part in parts if not any(_same(part, other) for other in others)]


def _same(part, other):
    """A change of settings makes a new object of the same wiring, or the same weights."""
    if isinstance(part, Model) and isinstance(other, Model):
        return np.array_equal(part.weights, other.weights)
    return part == other


class WindowLedger:
    """`answers` counts the questions that were answered since the last check."""

    def __init__(self, app, answers):
        self.app, self._document, self._answers = app, app.document, answers
        self.file, self.saved = None, False
        """The project file's path and bytes as the window last met them, and whether it just did."""
        self._in_file, self._runs, self._faults = [], {}, []
        self._opened, self._put_aside = hand_work(app.document.design), []
        self._watch(app.document, "begin", self._leave, self._arrive)
        self._watch(app.document, "load", self._replace_all)
        self._watch(app.document, "mark_saved", self._meet_file)
        self._watch(app.bench.training, "delete", self._delete)

    def check(self):
        document = self._document
        assert not self._faults, self._faults
        trained = {run.id: run.name for run in document.runs if run.snapshot}
        lost = [name for key, name in self._runs.items() if key not in trained]
        assert not lost, f"runs vanished: {lost}"
        self._runs = trained
        lost = [type(part).__name__ for part in _without(self._put_aside, self._held())]
        assert not lost, (
            f"hand work vanished: {lost}, after {[s.name for s in document.undo_steps[-5:]]}"
        )
        if not document.modified:
            made = progress_of(document.runs)
            assert covers(self._in_file, made), (
                f"closing would lose {made}, as the file has {self._in_file}"
            )

    def _held(self):
        runs = self._document.runs
        return [
            *hand_work(self._document.design),
            *(part for run in runs for part in (*hand_work(run.design), run.start)),
        ]

    def _watch(self, owner, name, before, after=lambda: None):
        method = getattr(owner, name)

        def watched(*args, **keywords):
            before(*args)
            result = method(*args, **keywords)
            after()
            return result

        setattr(owner, name, watched)

    def _leave(self, *_):
        made = hand_work(self._document.design)
        self._put_aside += _without(made, self._opened)

    def _arrive(self):
        self._opened = hand_work(self._document.design)

    def _replace_all(self, _project):
        if self._document.modified and not (self._answers["Discard"] or self._answers["Save"]):
            self._faults.append("unsaved work was replaced without a question")
        self._runs, self._put_aside, self._opened = {}, [], []

    def _meet_file(self, path, _revision):
        content = path.read_bytes()
        assert zipfile.is_zipfile(io.BytesIO(content))
        self.file, self.saved = (path, content), True
        self._in_file = progress_of(load_project(path).runs)

    def _delete(self, runs):
        for run in runs:
            self._runs.pop(run.id, None)
            theirs = (*hand_work(run.design), run.start)
            self._put_aside = _without(self._put_aside, theirs)


class Ledger:
    """Every window's work, and the files in the folder that they share."""

    def __init__(self, folder):
        self.answers, self.windows = Counter(), []
        self.agreed = []
        """The texts of the questions whose answer was to replace a file."""
        self._folder, self._tables = folder, {path.name for path in folder.iterdir()}
        self._files, self._met = self._read({}), {}

    def follow(self, app):
        self.windows.append(WindowLedger(app, self.answers))

    def forget(self, app):
        self.windows = [window for window in self.windows if window.app is not app]

    def append(self, path, text):
        """As another program would, if the file still is the table that it was."""
        if path.name in self._tables and path.parent == self._folder:
            path.write_bytes(path.read_bytes() + text.encode())
            self._files = self._read(self._files)

    def check(self):
        files = self._read(self._files)
        assert self._files.keys() <= files.keys(), "a file vanished"
        for path, (stamp, content) in files.items():
            if stamp != self._files.get(path, (None,))[0]:
                self._check_written(path, content)
        for window in self.windows:
            window.check()
            self._met[window], window.saved = window.file, False
        self._files = files
        self.answers.clear()
        self.agreed.clear()

    def _check_written(self, path, content):
        suffix = path.suffix.lower()
        assert suffix in (*SIGNATURES, *TEXT_SUFFIXES, ".onnx"), f"{path.name} names no format"
        assert content.startswith(SIGNATURES.get(suffix, b"")), f"{path.name} is in another format"
        if path not in self._files:
            return
        earlier = path, self._files[path][1]
        own = any(window.saved and self._met.get(window) == earlier for window in self.windows)
        asked = [text for text in self.agreed if path.name in text]
        assert own or asked, f"{path.name} was replaced without a question"
        if path.name in self._tables:
            self._tables.remove(path.name)
            assert "would replace" in asked[0], f"the question did not say that {path.name} is data"

    def _read(self, known):
        files = {}
        for path in filter(lambda path: path.is_file(), self._folder.iterdir()):
            stamp = path.stat().st_ino, path.stat().st_mtime_ns
            same = path in known and known[path][0] == stamp
            files[path] = known[path] if same else (stamp, path.read_bytes())
        return files
