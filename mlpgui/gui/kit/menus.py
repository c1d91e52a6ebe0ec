"""Menus that are made when they are wanted."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

Value = TypeVar("Value")


def pop_up(parent: QWidget, place: QPoint, fill: Callable[[QMenu], object]) -> None:
    """At a place on the screen."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu)
    menu.popup(place)


def add_options(
    menu: QMenu, titles: Mapping[Value, str], current: Value, choose: Callable[[Value], object]
) -> None:
    """An entry for each value, with a tick at the current one."""
    for value, title in titles.items():
        action = menu.addAction(title, partial(choose, value))
        action.setCheckable(True)
        action.setChecked(value == current)
