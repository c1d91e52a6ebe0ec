"""How work ends early: bad input, or the user's change of mind."""

from collections.abc import Callable

from mlpgui.notes import Note


class UserError(Exception):
    """Bad input. The message is shown as it is, so it names the cause and the remedy.

    One that names a flag is given as a `Note`, since the window leaves the flag out.
    """

    def __init__(self, message: str | Note) -> None:
        super().__init__(str(message))
        self.note = message if isinstance(message, Note) else Note(message)


class SettingError(UserError):
    """A setting that cannot train, with its name so that the message can stand beside it."""

    def __init__(self, setting: str, message: str) -> None:
        super().__init__(message)
        self.setting = setting


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""


Progress = Callable[[float], None]
"""Takes the finished share of some work, from 0 to 1. May raise `Cancelled`."""


def unwatched(_share: float) -> None:
    """The progress callback for work that nobody watches."""
