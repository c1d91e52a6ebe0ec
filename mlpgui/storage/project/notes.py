"""A note is saved as its kind and its values, and is worded anew when the project is opened."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Union, get_type_hints

from msgspec import Struct, defstruct, structs

from mlpgui.data.reading import notes as reading
from mlpgui.evaluation import notes as evaluation
from mlpgui.notes import Note
from mlpgui.training import notes as training


def _text(fact: str, remedy: str, flag: str) -> Note:
    """A note of no kind has only its words."""
    return Note(fact, remedy, flag)


KINDS = {"text": _text, **reading.KINDS, **training.KINDS, **evaluation.KINDS}


def _schema(kind: str, word: Callable[..., Note]) -> type[Struct]:
    fields = [each for each in get_type_hints(word).items() if each[0] != "return"]
    return defstruct(
        kind, [*fields, ("file", str, "")], tag=kind, tag_field="kind", omit_defaults=True
    )


_SCHEMAS = {kind: _schema(kind, word) for kind, word in KINDS.items()}
NoteSchema: Any = Union[tuple(_SCHEMAS.values())]  # noqa: UP007 (made from a table)


def describe_note(note: Note) -> NoteSchema:
    if not note.kind:
        return _SCHEMAS["text"](note.fact, note.remedy, note.flag, note.file)
    return _SCHEMAS[note.kind](**dict(note.values), file=note.file)


def build_note(stored: NoteSchema) -> Note:
    values = structs.asdict(stored)
    file = values.pop("file")
    return replace(KINDS[stored.__struct_config__.tag](**values), file=file)


def describe_notes(notes: Iterable[Note]) -> tuple[NoteSchema, ...]:
    return tuple(map(describe_note, notes))


def build_notes(stored: Iterable[NoteSchema]) -> tuple[Note, ...]:
    return tuple(map(build_note, stored))
