"""The Edit menu as a Mac has it. Qt's Ctrl is the Command key there."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTreeWidget

from mlpgui.gui.shell import commands


@pytest.fixture
def mac(monkeypatch, request):
    monkeypatch.setattr(commands, "MAC", True)
    app = request.getfixturevalue("app")
    app.sample()
    return app


def press(key):
    QTest.keyClick(QApplication.focusWidget(), key, Qt.KeyboardModifier.ControlModifier)


def test_the_titles_and_roles_are_those_that_qt_hands_to_file_dialogs(mac):
    actions = mac.window.menus.actions.values()
    found = {
        action.text(): action.shortcut().toString()
        for action in actions
        if action.menuRole() == QAction.MenuRole.TextHeuristicRole
    }
    assert found == {"Cut": "Ctrl+X", "Copy": "Ctrl+C", "Paste": "Ctrl+V", "Select All": "Ctrl+A"}
    assert [action.shortcut().toString() for action in actions].count("Ctrl+V") == 1


def test_the_menu_items_edit_the_field_that_has_the_focus(mac):
    mac.type("Hidden layers", "3")
    field = mac.find("Hidden layers")
    field.setFocus()
    for key in ("selectall", "cut"):
        mac.command(f"edit_{key}")
    assert (field.text(), QGuiApplication.clipboard().text()) == ("", "3")
    mac.command("edit_paste")
    press(Qt.Key.Key_V)
    assert field.text() == "33" and mac.document.design.name == "iris.arff"


def test_outside_a_field_the_keys_copy_runs_and_paste_rows(mac):
    mac.train()
    mac.find("Runs", QTreeWidget).setFocus()
    press(Qt.Key.Key_C)
    assert "\tiris.arff\tclass\t" in QGuiApplication.clipboard().text()
    QGuiApplication.clipboard().setText("x\ty\n1\t2\n2\t4\n3\t7\n")
    press(Qt.Key.Key_V)
    mac.settle()
    assert mac.document.design.name == "Pasted rows"
