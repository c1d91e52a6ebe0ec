"""Checks a file's content against its schema, and words the fault for whoever edits the file."""

import re
import sys
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, inspect

from mlpgui.data.table import listing
from mlpgui.errors import UserError

T = TypeVar("T")
LARGEST = sys.float_info.max
Finite = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Meta(gt=0, le=LARGEST)]


def validated(
    content: Any,
    schema: type[T],
    custom: Callable[[type, Any], Any] | None = None,
    *,
    first: int = 0,
) -> T:
    """Raises `UserError` with the place of the fault, in which lists count from `first`.

    `custom` makes the values of a type that msgspec does not know.
    """
    try:
        return msgspec.convert(content, schema, dec_hook=custom)
    except msgspec.ValidationError as error:
        message, path = re.findall(r"(?s)\A(.*?)(?: - at `\$([^`]*)`)?\Z", str(error))[0]
    declared = inspect.type_info(schema)
    for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", path.partition("[...]")[0]):
        key = name or int(index)
        declared, content = _member(_forms(declared, content), key), content[key]
    place = re.sub(r"\[(\d+)\]", lambda at: f"[{int(at[1]) + first}]", path).lstrip(".")
    raise fault(place or "the content", _complaint(message, _forms(declared, content)))


def fault(place: str, complaint: str) -> UserError:
    return UserError(f"{place} {complaint}.")


def check_choice(place: str, value: object, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise fault(place, f"should be one of {listing(list(allowed))}")


def check_length(place: str, items: Collection[Any], length: int) -> None:
    if len(items) != length:
        raise fault(place, f"has {len(items):,} entries and should have {length:,}")


def unknown_key(key: str, known: list[str]) -> str:
    near = get_close_matches(key, known, 1)
    remedy = f"Write “{near[0]}”" if near else f"It may have {listing(known, 12)}"
    return f"has the unknown key “{key[:40]}”. {remedy}"


def _forms(declared: inspect.Type, value: Any) -> list[inspect.Type]:
    """The members of a union, narrowed to the one that the value's tag names, if it names one."""
    forms = declared.types if isinstance(declared, inspect.UnionType) else [declared]
    tagged: list[inspect.Type] = [
        form
        for form in forms
        if isinstance(form, inspect.StructType) and isinstance(value, dict)
        if value.get(form.tag_field) == form.tag
    ]
    return tagged or [form for form in forms if not isinstance(form, inspect.NoneType)]


def _member(forms: list[inspect.Type], key: str | int) -> inspect.Type:
    structs = [form for form in forms if isinstance(form, inspect.StructType)]
    if structs and key == structs[0].tag_field:
        return inspect.LiteralType(tuple(str(struct.tag) for struct in structs))
    records = (f for f in forms if isinstance(f, inspect.StructType | inspect.DataclassType))
    members = [f.type for record in records for f in record.fields if f.encode_name == key]
    members += [form.item_type for form in forms if isinstance(form, inspect.CollectionType)]
    return members[0] if members else inspect.AnyType()


def _complaint(message: str, forms: list[inspect.Type]) -> str:
    if missing := re.fullmatch(r"Object missing required field `(.*)`", message):
        return f"lacks “{missing[1]}”"
    unknown = re.fullmatch(r"(?s)Object contains unknown field `(.*)`", message)
    if unknown and isinstance(forms[0], inspect.StructType):
        return unknown_key(unknown[1], [field.encode_name for field in forms[0].fields])
    wanted = " or ".join(dict.fromkeys(filter(None, map(_wording, forms))))
    return f"should be {wanted}" if wanted else f"is not valid: {message}"


def _wording(form: inspect.Type) -> str | None:
    match form:
        case inspect.LiteralType():
            return f"one of {listing([str(value) for value in form.values], 12)}"
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType():
            return "a whole number" + _range(form.ge, form.le)
        case inspect.FloatType():
            bounds = (("above", form.gt), ("below", form.lt))
            strict = [f" {side} {bound:g}" for side, bound in bounds if bound is not None]
            return "a number" + (" and".join(strict) or _range(form.ge, form.le))
        case inspect.StrType():
            return "text" + _range(form.min_length, form.max_length, " whose length is")
        case inspect.CollectionType():
            return "a list" + _range(form.min_length, form.max_length, " whose length is")
        case inspect.StructType() | inspect.DataclassType() | inspect.DictType():
            return "a set of keys and values"
    return None


def _range(least: float | None, most: float | None, lead: str = "") -> str:
    if most is None or most == LARGEST:
        return "" if least in (None, -LARGEST) else f"{lead or ' that is'} at least {least:,.10g}"
    if least is None:
        return f"{lead or ' that is'} at most {most:,.10g}"
    return f"{lead} from {least:,.10g} to {most:,.10g}"
