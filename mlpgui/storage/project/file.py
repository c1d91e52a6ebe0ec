"""The `.mlpgui` file: a zip archive of one JSON document and the raw arrays that it refers to."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.experiment.run import Project
from mlpgui.storage.atomic import replacing
from mlpgui.storage.project.building import build_project
from mlpgui.storage.project.describing import describe_project
from mlpgui.storage.project.migrations import migrate
from mlpgui.storage.project.schema import FORMAT, VERSION, ArraySchema, ProjectSchema
from mlpgui.storage.validation import validated

DOCUMENT = "project.json"
MOST_BYTES, MOST_DOCUMENT_BYTES = 4_000_000_000, 500_000_000
CHUNK_BYTES, SHARED_BYTES = 1 << 22, 1 << 16
MODEL_DEPTH, CHUNK_ITEMS = 5, 1000
"""How deep in the document a model's list of inputs lies, and how many are written at once."""


def save_project(project: Project, path: Path, progress: Progress = unwatched) -> None:
    arrays: dict[object, tuple[str, NDArray[Any]]] = {}

    def keep(array: NDArray[Any] | np.generic) -> object:
        if isinstance(array, np.generic):
            return array.item()
        # Runs on one table repeat many small arrays, and each member of the archive is slow to open.
        key = (array.dtype.str, array.tobytes()) if array.nbytes <= SHARED_BYTES else id(array)
        name, _ = arrays.setdefault(key, (f"arrays/{len(arrays)}", array))
        return {"file": name, "type": array.dtype.newbyteorder("<").str, "shape": array.shape}

    document = msgspec.to_builtins(describe_project(project, path.parent), enc_hook=keep)
    text = _json(document, MODEL_DEPTH).encode()
    total, written = len(text) + sum(array.nbytes for _, array in arrays.values()), 0
    if total > MOST_BYTES or len(text) > MOST_DOCUMENT_BYTES:
        raise UserError(
            f"{path.name} cannot be saved: it would pass the limit of {MOST_BYTES // 10**9} GB. "
            "Delete the runs on other tables first."
        )
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(DOCUMENT, text, zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.values():
            raw = (
                np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
                .reshape(-1)
                .view(np.uint8)
            )
            with archive.open(name, "w", force_zip64=len(raw) >= 1 << 30) as member:
                for start in range(0, len(raw), CHUNK_BYTES):
                    written += member.write(raw[start : start + CHUNK_BYTES].data)
                    progress(written / total)


def _json(value: Any, depth: int) -> str:
    """Written part by part down to a `depth`, as one long call would stop every other thread."""
    # The standard library writes the NaN that a loss may be.
    if depth and isinstance(value, dict):
        pairs = (f"{json.dumps(key)}: {_json(part, depth - 1)}" for key, part in value.items())
        return "{" + ", ".join(pairs) + "}"
    if not isinstance(value, list | tuple):
        return json.dumps(value)
    if depth and len(value) <= CHUNK_ITEMS:
        return "[" + ", ".join(_json(part, depth - 1) for part in value) + "]"
    starts = range(0, len(value), CHUNK_ITEMS)
    return "[" + ", ".join(json.dumps(value[at : at + CHUNK_ITEMS])[1:-1] for at in starts) + "]"


def load_project(path: Path, progress: Progress = unwatched) -> Project:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path, progress)
    except OSError as error:
        raise UserError(f"{path.name} cannot be opened: {error.strerror or error}.") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        TypeError,
        LookupError,
        RuntimeError,
    ):
        raise UserError(f"{path.name} is damaged, or is not an mlpgui project.") from None


def _read(archive: zipfile.ZipFile, path: Path, progress: Progress) -> Project:
    name = path.name
    # zipfile never yields more than a member's stated size.
    total = sum(member.file_size for member in archive.infolist())
    if total > MOST_BYTES or archive.getinfo(DOCUMENT).file_size > MOST_DOCUMENT_BYTES:
        raise UserError(
            f"{name} is larger than the limit of {MOST_BYTES // 10**9} GB for a project."
        )
    document = json.loads(archive.read(DOCUMENT))
    if document["format"] != FORMAT:
        raise ValueError(document["format"])
    if document["version"] > VERSION:
        raise UserError(
            f"{name} comes from a newer mlpgui: its format is version {document['version']}, and "
            f"this one reads up to version {VERSION}. Update mlpgui to open it."
        )
    members: dict[str, NDArray[np.uint8]] = {}
    done = 0

    def fetch(entry: Any) -> NDArray[Any]:
        nonlocal done
        if isinstance(entry, np.ndarray):
            return entry
        stored = validated(entry, ArraySchema)
        if (file := stored.file) not in members:
            members[file] = raw = np.empty(archive.getinfo(file).file_size, np.uint8)
            with archive.open(file) as member:
                for start in range(0, len(raw), CHUNK_BYTES):
                    raw[start : start + CHUNK_BYTES] = np.frombuffer(
                        member.read(CHUNK_BYTES), np.uint8
                    )
                    progress((done + start) / total)
            done += len(raw)
        return np.reshape(members[file].view(stored.type), stored.shape)

    try:
        migrate(document, fetch)
        stored = validated(document, ProjectSchema, lambda _kind, entry: fetch(entry))
        return build_project(stored, path.parent)
    except UserError as error:
        raise UserError(f"{name} is damaged: {error}") from None
