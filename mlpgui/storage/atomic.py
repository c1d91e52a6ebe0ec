"""Writes a file so that it is either whole or untouched."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mlpgui.errors import UserError

if sys.platform != "win32":
    import fcntl

WINDOWS = sys.platform == "win32"
DRAFT_SUFFIX = ".mlpgui-tmp"
RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.75)
"""A virus scanner or an indexer lets go of a file within these waits. Excel does not."""
ABANDONED_SECONDS = 60
_FULL = "the disk is full. Make room on it"
_CAUSES = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EFBIG: "it passes the limit on a file's size. Raise the limit, or choose another disk",
    errno.EBADF: "it is not open. Name a file in its place",
}


def cause_and_remedy(error: OSError) -> str:
    return _CAUSES.get(error.errno or 0) or error.strerror or str(error)


def check_writable(path: Path) -> None:
    """Names what can be told beforehand, so that long work need not be done in vain."""
    with _naming_in_errors(path):
        there, folder = path.exists(), Path(os.path.realpath(path)).parent
        if path.is_dir():
            raise OSError("it is a folder. Name a file in it")
        if not there and not folder.is_dir():
            raise OSError(f"there is no folder {path.parent}. Make it first")
        if there and not os.access(path, os.W_OK):
            raise OSError("the file is read-only. Choose another name")
        if (not there or path.is_file()) and not os.access(folder, os.W_OK):
            raise OSError(f"the folder {folder} is read-only. Choose another folder")
        if WINDOWS and path.is_file():
            _once_released(lambda: path.open("r+b").close())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block has ended without an error."""
    check_writable(path)
    with _naming_in_errors(path):
        # A device or a pipe must not be renamed over.
        special = path.exists() and not path.is_file()
        with path.open("wb") if special else _beside(Path(os.path.realpath(path))) as file:
            yield file


@contextmanager
def _naming_in_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{path.name} cannot be saved: {cause_and_remedy(error)}.") from None


@contextmanager
def _beside(path: Path) -> Iterator[BinaryIO]:
    _remove_abandoned_drafts(path.parent)
    draft, file = _new_draft(path)
    try:
        with file:
            # Before the first byte, so that a private file's content is never open to others.
            with suppress(OSError):
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            # Windows cannot rename an open file. Elsewhere, its lock must last until it is renamed.
            if WINDOWS:
                file.close()
            _once_released(lambda: draft.replace(path))
    finally:
        with suppress(OSError):
            draft.unlink()
    _sync_folder(path.parent)


def _new_draft(path: Path) -> tuple[Path, BinaryIO]:
    while True:
        draft = path.with_name(f".{path.name[:40]}.{os.urandom(4).hex()}{DRAFT_SUFFIX}")
        file = draft.open("xb")
        if sys.platform != "win32":
            with suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
        # Another writer may have taken it for abandoned, in the moment before it was locked.
        if draft.exists():
            return draft, file
        file.close()


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of a writer that was killed. A live one's is locked, or on Windows open or new."""
    for draft in folder.glob(f".*{DRAFT_SUFFIX}"):
        with suppress(OSError):
            if WINDOWS:
                if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                    draft.unlink()
            elif sys.platform != "win32":
                with draft.open("r+b") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    draft.unlink()


def _once_released(action: Callable[[], object]) -> None:
    """Windows, and its shared folders, refuse to replace a file that another program holds."""
    for seconds in (0, *RETRY_SECONDS):
        time.sleep(seconds)
        try:
            action()
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EBUSY):
                raise
        else:
            return
    raise OSError("it is open in another program, such as Excel. Close it there, and try again")


def _sync_folder(folder: Path) -> None:
    """Makes the rename outlast a power cut. Windows cannot open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
