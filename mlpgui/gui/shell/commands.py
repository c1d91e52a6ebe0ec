"""Every command of the menus and the toolbar, as one table."""

import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from mlpgui.errors import UserError
from mlpgui.gui.panels.data.reloading import open_file, reload_or_find
from mlpgui.gui.shell.files.new_tables import type_table
from mlpgui.gui.shell.frame import Frame
from mlpgui.gui.shell.manual import show_about
from mlpgui.gui.shell.tabs import LOWER_TABS, UPPER_TABS
from mlpgui.training.weka.options import format_options, parse_options

Standard = QKeySequence.StandardKey
Role = QAction.MenuRole
MAC = sys.platform == "darwin"


class Command(NamedTuple):
    """`key` also names the icon, if there is one."""

    key: str
    title: str
    explanation: str
    run: Callable[[], object]
    shortcut: str | Standard = ""
    enabled: Callable[[], object] = lambda: True
    role: Role = Role.NoRole


def command_table(window: Frame) -> dict[str, list[Command | str | None]]:
    """Each menu's entries: a command, the key of a submenu that fills itself, or a separator."""
    bench, opener, saver = window.bench, window.opener, window.saver
    document, training = bench.document, bench.training

    def export() -> None:
        from mlpgui.gui.shell.files.export_dialog import ExportDialog

        ExportDialog(bench, window).open()

    def report() -> None:
        from mlpgui.gui.panels.compare.pane import ComparePane

        pane = window.upper_tabs.pane("compare")
        assert isinstance(pane, ComparePane)
        pane.ask_for_report()

    def trainable() -> bool:
        return document.design.problem is not None

    def has_work() -> bool:
        return document.has_work

    def has_network() -> bool:
        return document.design.network is not None

    def copy_options() -> None:
        QGuiApplication.clipboard().setText(format_options(document.design.settings))

    def paste_options() -> None:
        if not (text := QGuiApplication.clipboard().text().strip()):
            raise UserError("Copy an option string in Weka first, such as -L 0.3 -H a.")
        document.set_settings("Weka options", parse_options(text))

    return {
        "&File": [
            Command(
                "open",
                "Open…",
                "Open a data file, a model, a project or a lesson.",
                opener.ask,
                Standard.Open,
            ),
            "recent",
            Command(
                "reload",
                "Reload",
                "Read the data file again, and keep the roles, types, steps and design.",
                partial(reload_or_find, bench, window),
                enabled=partial(open_file, bench),
            ),
            "samples",
            Command(
                "new_table",
                "Type a table",
                "Start from a small table that you type in.",
                partial(type_table, bench),
                Standard.New,
            ),
            Command(
                "paste",
                "Paste rows",
                "Start from rows copied from a spreadsheet, or predict for them.",
                window.paste,
                "" if MAC else Standard.Paste,
            ),
            None,
            Command(
                "save",
                "Save project",
                "Save the data, the design and all the runs in one file.",
                saver.save,
                Standard.Save,
                has_work,
            ),
            Command(
                "save_as",
                "Save project as…",
                "Save the project under another name.",
                saver.save_as,
                "Ctrl+Shift+S",
                has_work,
            ),
            Command(
                "export",
                "Export…",
                "Save the trained network for use elsewhere.",
                export,
                "Ctrl+Shift+E",  # On Linux, text fields keep Ctrl+E for themselves.
                lambda: document.is_trained,
            ),
            Command(
                "report",
                "Report…",
                "Write a PDF or a web page to hand in.",
                report,
                "Ctrl+P",
                has_work,
            ),
            Command(
                "save_diagram",
                "Save the diagram…",
                "Save the diagram as PNG, SVG or PDF.",
                lambda: window.diagram_picture().ask_and_save(),
                "",
                has_network,
            ),
            None,
            Command("quit", "Quit", "Close mlpgui.", window.close, "Ctrl+Q", role=Role.QuitRole),
        ],
        "&Edit": [
            Command(
                "undo",
                "Undo",
                "Take back the last change.",
                document.undo,
                Standard.Undo,
                lambda: document.undo_steps,
            ),
            Command(
                "redo",
                "Redo",
                "Make the change again.",
                document.redo,
                Standard.Redo,
                lambda: document.redo_steps,
            ),
            *(_clipboard_commands(window) if MAC else ()),
            None,
            Command(
                "copy_diagram",
                "Copy the diagram",
                "Copy the diagram as a picture.",
                lambda: window.diagram_picture().copy(),
                "",
                has_network,
            ),
            None,
            Command(
                "copy_options",
                "Copy Weka options",
                "Copy the settings as Weka's option string.",
                copy_options,
                "",
                trainable,
            ),
            Command(
                "paste_options",
                "Paste Weka options",
                "Take the settings from a copied option string.",
                paste_options,
                "",
                trainable,
            ),
        ],
        "&Train": [
            Command(
                "start",
                "Start",
                "Train the network, or pause it.",
                training.start_or_pause,
                "F5",
                trainable,
            ),
            Command(
                "step", "Step", "Train for one epoch and pause.", training.step, "F6", trainable
            ),
            Command(
                "stop",
                "Stop",
                "End the run here, and any testing.",
                training.stop,
                "Shift+F5",
                lambda: training.active or training.testing,
            ),
            Command(
                "reset",
                "Reset",
                "Go back to untrained weights. The run stays in the list.",
                training.reset,
                "Ctrl+R",
                lambda: trainable() and document.is_trained,
            ),
            None,
            Command(
                "repeat",
                "Repeat with 5 seeds",
                "See how much of the score is luck.",
                bench.repeat,
                "",
                trainable,
            ),
        ],
        "&View": [
            *(
                Command(
                    f"show_{tab.key}",
                    tab.title,
                    tab.explanation,
                    partial(bench.show_tab, tab.key),
                    f"Ctrl+{(at + 1) % 10}",
                    has_work,
                )
                for at, tab in enumerate((*UPPER_TABS, *LOWER_TABS))
            ),
            None,
            Command(
                "fold_left",
                "Left column",
                "Fold the left column away, or bring it back.",
                window.columns.left_fold.click,
                "F9",
                has_work,
            ),
            Command(
                "fold_right",
                "Right column",
                "Fold the right column away, or bring it back.",
                window.columns.right_fold.click,
                "Shift+F9",
                has_work,
            ),
            "pictures",
            "themes",
        ],
        "&Help": [
            Command("manual", "Manual", "Read the manual.", window.show_manual, "F1"),
            "lessons",
            Command(
                "about",
                "About mlpgui",
                "The version and the credits.",
                partial(show_about, window),
                role=Role.AboutRole,
            ),
        ],
    }


def _clipboard_commands(window: Frame) -> list[Command | None]:
    """A Mac's own dialogs get these keys only through menu items, which Qt knows by their titles."""

    def paste() -> None:
        if not _press(Standard.Paste) and window.isActiveWindow():
            window.paste()

    def command(title: str, keys: Standard, run: Callable[[], object] | None = None) -> Command:
        key, run = f"edit_{keys.name.lower()}", run or partial(_press, keys)
        return Command(key, title, title, run, keys, role=Role.TextHeuristicRole)

    return [
        None,
        command("Cut", Standard.Cut),
        command("Copy", Standard.Copy),
        command("Paste", Standard.Paste, paste),
        command("Select All", Standard.SelectAll),
    ]


def _press(keys: Standard) -> bool:
    """Passes the keys on to the widget that has the focus, and says whether it used them."""
    if (widget := QApplication.focusWidget()) is None:
        return False
    chord = QKeySequence(keys)[0]  # type: ignore[index]
    event = QKeyEvent(QEvent.Type.KeyPress, chord.key(), chord.keyboardModifiers())
    # Sent through the application, the keys would trigger their menu item again.
    return widget.event(event) and event.isAccepted()
