"""What the user says about a table's columns, over what would be found."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import get_args

from mlpgui.data.problem import Task
from mlpgui.data.structure import NO_TIME, ROW_ORDER
from mlpgui.errors import UserError


@dataclass(frozen=True)
class RoleChoices:
    """`used` makes inputs of columns that would be ignored, or be the group or the split.

    `time` is a column, `ROW_ORDER` or `NO_TIME`. `keep_wild` keeps a target that looks absurd.
    An `autoencoder` has its inputs as its targets, and `targets` is then only what to go back to.
    """

    targets: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    used: tuple[str, ...] = ()
    task: Task | None = None
    groups: tuple[str, ...] = ()
    time: str | None = None
    split_by: str | None = None
    keep_wild: bool = False
    autoencoder: bool = False

    def __post_init__(self) -> None:
        # A name that is given twice counts once.
        for name in ("targets", "ignored", "used", "groups"):
            object.__setattr__(self, name, tuple(dict.fromkeys(getattr(self, name))))
        if self.task not in (None, *get_args(Task)):
            raise UserError(f"The task is classification or regression, not “{self.task}”.")

    @property
    def named(self) -> set[str]:
        """The columns that have a role chosen for them."""
        return {*self.targets, *self.ignored, *self.used, *self.groups, self.split_by or ""}

    def without(self, names: Collection[str]) -> "RoleChoices":
        """With no role chosen for these columns. One that is the time stays so."""
        return replace(self.renamed(lambda name: None if name in names else name), time=self.time)

    def renamed(self, new_name: Callable[[str], str | None]) -> "RoleChoices":
        """`new_name` gives None for a column that is gone."""
        targets, ignored, used, groups = (
            tuple(filter(None, map(new_name, names)))
            for names in (self.targets, self.ignored, self.used, self.groups)
        )
        time = self.time if self.time in (None, ROW_ORDER, NO_TIME) else new_name(self.time or "")
        split_by = new_name(self.split_by) if self.split_by else None
        task = self.task if len(targets) == len(self.targets) else None
        return RoleChoices(
            targets, ignored, used, task, groups, time, split_by, self.keep_wild, self.autoencoder
        )
