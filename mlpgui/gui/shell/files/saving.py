"""Saves and opens projects, asks before unsaved work is lost, and keeps a recovery copy."""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from mlpgui.errors import Progress, UserError
from mlpgui.experiment.run import Project
from mlpgui.gui.kit.dialogs import Button, ask, choose_destination
from mlpgui.gui.shell.banner import Banner
from mlpgui.gui.shell.files.opening import Opener
from mlpgui.gui.shell.files.recovery import RecoveryFile, orphan
from mlpgui.gui.state.recent import remember
from mlpgui.gui.state.workbench import Message, Offer, Workbench
from mlpgui.storage import PROJECT_SUFFIX
from mlpgui.storage.project.file import load_project, save_project

AUTOSAVE_SECONDS, AUTOSAVE_SECONDS_IN_A_RUN = 2.0, 30.0
AUTOSAVE_SHARE = 0.03
"""The most of the time that keeping the recovery copy may take."""

Stamp = tuple[int, int, int] | None
"""Tells one version of a file from another. None where there is no file."""


def _stamp(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


class Saver(QObject):
    def __init__(self, bench: Workbench, window: QWidget, opener: Opener) -> None:
        super().__init__(window)
        self._bench, self._document, self._window = bench, bench.document, window
        self.banner = Banner()
        self._copy = RecoveryFile()
        self._orphan: RecoveryFile | None = None
        self._stamp: Stamp = None
        """The project's file as this window last read or wrote it."""
        self._copied_revision: int | None = None
        self._edited = self._copy_failed = False
        self._last_copy, self._rest = time.monotonic(), 0.0
        self._closed = False
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(self._autosave_if_due)
        self._timer.start()
        self._document.saved_state_changed.connect(self._note_edit)
        self._watch = opener.watch
        opener.by_suffix[PROJECT_SUFFIX] = self.open

    def save(self) -> None:
        self._bench.tasks.finish("save")
        path = self._document.path
        if path is None:
            self.save_as()
        elif not (objection := self._objection(path)):
            self._save(path)
        else:
            buttons = Button.Save | Button.Yes | Button.Cancel
            labels = {Button.Save: "Save under another name…", Button.Yes: "Replace it"}
            answer = ask(self._window, "Save project", objection, buttons, Button.Save, labels)
            if answer == Button.Save:
                self.save_as()
            elif answer == Button.Yes:
                self._save(path)

    def save_as(self) -> None:
        self._bench.tasks.finish("save")
        stem = (self._document.path or Path(self._document.design.name or "project")).stem
        kinds = {PROJECT_SUFFIX: "mlpgui project"}
        if path := choose_destination(
            self._window, "Save project", stem, kinds, objection=self._objection
        ):
            self._save(path)

    def open(self, path: Path) -> None:
        def opened(stamp: Stamp) -> None:
            self._stamp = stamp
            self._document.mark_saved(path, self._document.revision)
            remember(path)

        self._load(path, opened)

    def may_discard(self) -> bool:
        """Whether the work is saved, or the user lets it go."""
        self._bench.tasks.finish("save")
        if self._closed or not self._document.modified:
            return True
        text = "Save the project? Its runs and changes are lost otherwise."
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = ask(self._window, "Unsaved work", text, buttons, Button.Save)
        if answer != Button.Save:
            return answer == Button.Discard
        earlier = self._document.saves
        self.save()
        self._bench.tasks.finish("save")
        return self._document.saves > earlier

    def offer_recovery(self) -> None:
        self._orphan = found = orphan()
        if found is None:
            return

        def discard() -> None:
            found.discard()
            self.offer_recovery()

        def adopt(_stamp: Stamp) -> None:
            # The old copy goes on as this window's, so the work is never without one.
            self._bench.tasks.drop("autosave")
            self._copy.discard()
            self._copy, self._orphan = found, None
            self._document.mark_unsaved()
            self._copied_revision = self._document.revision
            self.offer_recovery()

        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(found.path.stat().st_mtime))
        offers = (
            Offer("Restore it", partial(self._load, found.path, adopt)),
            Offer("Discard it", discard),
        )
        self.banner.announce(
            Message(f"mlpgui closed with unsaved work from {when}.", False, offers)
        )

    def autosave(self) -> None:
        if self._closed or not self._document.modified:
            return
        project, path, started = self._bench.training.project(), self._copy.path, time.monotonic()
        revision, self._edited = self._document.revision, False

        def done(_nothing: None = None) -> None:
            self._copied_revision, self._last_copy = revision, time.monotonic()
            self._rest = (self._last_copy - started) / AUTOSAVE_SHARE
            if self._copy_failed:
                self._copy_failed = False
                self.banner.announce(None)

        def failed(cause: str) -> None:
            self._last_copy, self._rest = time.monotonic(), AUTOSAVE_SECONDS_IN_A_RUN
            if not self._copy_failed:
                self._copy_failed = True
                offer = Offer("Save project", self.save)
                self.banner.announce(Message(_no_copy(cause), True, (offer,)))

        if self._copy.claim():
            self._bench.tasks.start(
                "autosave", "", partial(save_project, project, path), done, failed
            )
        else:
            failed(f"Nothing can be written in {path.parent}.")

    def close(self, *, keep_recovery: bool) -> None:
        if self._closed:
            return
        self._closed = True
        self._timer.stop()
        for key in ("save", "autosave"):
            self._bench.tasks.finish(key)
        if keep_recovery and self._document.modified and self._copy.claim():
            try:
                save_project(self._bench.training.project(), self._copy.path)
            except UserError as error:
                print(_no_copy(str(error)), file=sys.stderr)
            self._copy.release()
        else:
            self._copy.discard()
        if self._orphan:
            self._orphan.release()

    def _objection(self, path: Path) -> str:
        if path != self._document.path or _stamp(path) in (None, self._stamp):
            return ""
        return (
            f"{path.name} was changed by another window or program since this one opened or saved "
            "it. Replacing it loses the runs that were saved there."
        )

    def _save(self, path: Path) -> None:
        project, revision = self._bench.training.project(), self._document.revision
        agreed = _stamp(path)

        def work(progress: Progress) -> Stamp:
            def watch(share: float) -> None:
                progress(share)
                if _stamp(path) != agreed:
                    raise UserError(f"{path.name} was not saved: another window was saving it too.")

            save_project(project, path, watch)
            return _stamp(path)

        def done(stamp: Stamp) -> None:
            self._stamp = stamp
            self._document.mark_saved(path, revision)
            remember(path)

        self._bench.tasks.start("save", f"Saving {path.name}", work, done)

    def _load(self, path: Path, then: Callable[[Stamp], None]) -> None:
        self._bench.tasks.finish("save")
        stamp = _stamp(path)

        def done(project: Project) -> None:
            if _stamp(path) == stamp and not self.may_discard():
                return
            if _stamp(path) == stamp:
                self._bench.load(project)
                then(stamp)
                self._watch.look()
            else:
                # It was saved meanwhile, perhaps in answer to that question.
                self._load(path, then)

        self._bench.tasks.start("open", f"Opening {path.name}", partial(load_project, path), done)

    def _note_edit(self) -> None:
        self._edited = True

    def _autosave_if_due(self) -> None:
        document, waited = self._document, time.monotonic() - self._last_copy
        if self._bench.tasks.running("autosave"):
            return
        if not document.modified:
            if self._copied_revision is not None:
                self._copied_revision = None
                self._copy.discard()
        elif document.revision != self._copied_revision:
            only_trains = self._bench.training.running and not self._edited
            due = AUTOSAVE_SECONDS_IN_A_RUN if only_trains else AUTOSAVE_SECONDS
            if waited > max(due, self._rest):
                self.autosave()


def _no_copy(cause: str) -> str:
    return f"No recovery copy can be kept, so a crash would lose unsaved work. {cause}"
