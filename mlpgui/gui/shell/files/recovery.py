"""Copies of unsaved work, which outlive a crash or a kill."""

import contextlib
import secrets
from pathlib import Path

from PySide6.QtCore import QLockFile, QStandardPaths

from mlpgui.storage import PROJECT_SUFFIX


def folder() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "recovery"
    )


class RecoveryFile:
    """Its lock tells other windows that its owner is alive."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or folder() / f"{secrets.token_hex(6)}{PROJECT_SUFFIX}"
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError:
            return False
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            for file in (self.path, *self.path.parent.glob(f".{self.path.name}.*")):
                file.unlink(missing_ok=True)
        self.release()


def orphan() -> RecoveryFile | None:
    """The newest copy whose window is gone, claimed."""
    with contextlib.suppress(OSError):
        for path in sorted(
            folder().glob(f"*{PROJECT_SUFFIX}"), key=lambda file: -file.stat().st_mtime
        ):
            if (found := RecoveryFile(path)).claim():
                return found
    return None
