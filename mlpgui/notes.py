"""What the user should know, in the parts from which each face of the program takes its own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, ParamSpec

Values = ParamSpec("Values")


@dataclass(frozen=True)
class Note:
    """A `fact`, about `file` if one is named. Any `remedy` is the way to the other choice.

    A report gives the fact, the window adds the remedy, and `str` the command line's `flag` too.
    A note that one of the `Kinds` made knows its `kind` and the `values` that it was worded from.
    """

    fact: str
    remedy: str = ""
    flag: str = ""
    file: str = ""
    kind: str = ""
    values: tuple[tuple[str, Any], ...] = ()

    @property
    def in_report(self) -> str:
        return f"{self.file}: {self.fact}" if self.file else self.fact

    @property
    def in_window(self) -> str:
        return f"{self.in_report} {self.remedy}" if self.remedy else self.in_report

    def __str__(self) -> str:
        if not self.flag:
            return self.in_window
        return f"{self.in_window.removesuffix('.')} ({self.flag})."


class Kinds(dict[str, Callable[..., Note]]):
    """The functions that word the notes which a project saves, by name.

    A project holds such a function's name and arguments. So the words may change, but the name
    and the parameters are the file's format.
    """

    def add(self, word: Callable[Values, Note]) -> Callable[Values, Note]:
        signature = inspect.signature(word)

        @wraps(word)
        def make(*args: Values.args, **kwargs: Values.kwargs) -> Note:
            values = tuple(signature.bind(*args, **kwargs).arguments.items())
            return replace(word(*args, **kwargs), kind=word.__name__, values=values)

        self[word.__name__] = make
        return make
