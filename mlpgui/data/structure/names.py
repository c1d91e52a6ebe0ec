"""What a column's name says about whether it identifies, classifies or dates its rows."""

import re
from typing import Literal


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_INDIVIDUALS = _word_set("""
    patient subject subj participant person individual respondent volunteer donor child
    infant customer client user member account employee student pupil player athlete driver
    speaker writer signer household animal mouse rat cow pig batch specimen session
    recording experiment wafer pid paciente patienten proband probanden kunde kunden sujet
    cliente
""")
_CATEGORIES = _word_set("""
    region country state province county city town district area zone zip zipcode postcode
    postal neighbourhood neighborhood store shop branch market product item sku brand make
    model vendor manufacturer department dept type kind class category genre species variety
    grade level colour color occupation industry sector status channel airline carrier route
    origin destination team year month week day hour minute age size count dose
""")
_NUMBERING = _word_set("id ids uid uuid identifier no nr num number code key name")
_BIRTH = re.compile(r"(?i)birth|born|bday|(?<![a-z])dob(?![a-z])|geburt|naissance|nacimiento|nasc")


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = re.findall(r"[^\W\d_]+", spaced)
    joined = re.fullmatch(r"(.+?)(id|no|nr)", words[-1]) if words else None
    if joined and joined[1] in _INDIVIDUALS | _CATEGORIES:
        words[-1:] = joined.groups()
    return words


def named_as(name: str) -> Literal["individual", "category"] | None:
    """`patient` and `well_id` name individuals. `region`, `store_id` and `customer type` do not."""
    words = _words(name)
    things = [word for word in words if word not in _NUMBERING]
    if things and things[-1] in _CATEGORIES:
        return "category"
    identified = not {"id", "uid", "uuid", "identifier"}.isdisjoint(words[:1] + words[-1:])
    counted = words[:1] in (["no"], ["nr"], ["num"], ["number"])
    if identified or (things and things[-1] in _INDIVIDUALS and not counted):
        return "individual"
    return None


def names_a_kind_of_individual(name: str) -> bool:
    return not _INDIVIDUALS.isdisjoint(_words(name))


def is_birth_date(name: str) -> bool:
    return _BIRTH.search(name) is not None
