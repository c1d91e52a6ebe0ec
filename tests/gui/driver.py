"""Uses the window as a person does: by clicks and keys."""

import time

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QWidget,
)

from mlpgui.gui.shell.menus import PACES

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, window):
        self.window, self.bench, self.document = window, window.bench, window.bench.document

    def wait(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            QApplication.processEvents()
            time.sleep(0.002)
        QApplication.processEvents()

    def settle(self):
        """Until no training or background work is left."""
        self.wait(lambda: not (self.bench.training.busy or self.bench.tasks.active))

    def find(self, name, kind=QWidget):
        """The visible control with this accessible name, or the button with this text."""
        QApplication.processEvents()
        found = [
            widget
            for widget in self.window.findChildren(kind)
            if widget.isVisible()
            and name
            in (widget.accessibleName(), isinstance(widget, QAbstractButton) and widget.text())
        ]
        assert found, f"no visible control is called {name!r}"
        return found[-1]

    def click(self, name):
        button = self.find(name, QAbstractButton)
        assert button.isEnabled(), f"{name} is disabled"
        button.click() if button.inherits("QCheckBox") else QTest.mouseClick(button, LEFT)

    def type(self, name, text, enter=True):
        field = self.find(name, QLineEdit)
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text) if text else QTest.keyClick(field, Qt.Key.Key_Delete)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, name, text):
        box = self.find(name, QComboBox)
        index = box.findText(text)
        assert index >= 0, f"{name} does not offer {text!r}"
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def command(self, key):
        action = self.window.menus.actions[key]
        assert action.isEnabled(), f"{key} is disabled"
        action.trigger()

    def submenu(self, key, title):
        """Pick the entry of the Samples, Lessons or recent-files menu that holds this text."""
        menu = self.window.menus.submenus[key]
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if title in action.text()).trigger()
        self.settle()

    def context_menu(self, widget, position, *titles):
        point = QPointF(position).toPoint()
        QApplication.sendEvent(
            widget,
            QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point)),
        )
        top = menu = next(m for m in self.window.findChildren(QMenu) if m.isVisible())
        for title in titles[:-1]:
            menu = next(m for m in menu.findChildren(QMenu) if m.title() == title)
        top.hide()
        next(action for action in menu.actions() if action.text() == titles[-1]).trigger()
        top.close()

    def tab(self, key):
        """Click a tab, and return its pane."""
        tabs = (
            self.window.upper_tabs if key in self.window.upper_tabs.keys else self.window.lower_tabs
        )
        if not tabs.isVisible():
            self.tab("network")
        bar = tabs.tabBar()
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(tabs.keys.index(key)).center())
        QApplication.processEvents()
        return tabs.pane(key)

    def drag(self, widget, start, end, modifiers=PLAIN, release=True):
        QTest.mousePress(widget, LEFT, modifiers, start.toPoint())
        for point in ((start + end) / 2, end):
            move = QMouseEvent(
                QMouseEvent.Type.MouseMove,
                point,
                widget.mapToGlobal(point),
                Qt.MouseButton.NoButton,
                LEFT,
                modifiers,
            )
            QApplication.sendEvent(widget, move)
        if release:
            QTest.mouseRelease(widget, LEFT, modifiers, end.toPoint())

    def when_asked(self, kind, answer):
        """Call `answer` with the next modal dialog of this kind."""
        timer = QTimer(self.window, interval=5)

        def look():
            if isinstance(dialog := QApplication.activeModalWidget(), kind):
                timer.stop()
                timer.deleteLater()
                answer(dialog)

        timer.timeout.connect(look)
        timer.start()

    def answer_question(self, button, then=lambda: None):
        """Press a button of the next question. The list that is returned gets its text."""
        asked = []

        def answer(box):
            asked.append(box.text())
            box.button(button).click()
            then()

        self.when_asked(QMessageBox, answer)
        return asked

    def answer_file_dialog(self, path, kind=None):
        """Type a path into the next file dialog, and choose a kind of file."""

        def answer(dialog):
            if kind:
                dialog.selectNameFilter(kind)
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            # A file that the list has selected would win over the typed name.
            for view in dialog.findChildren(QAbstractItemView):
                view.clearSelection()
            field.setText(str(path))
            QTest.keyClick(field, Qt.Key.Key_Return)

        self.when_asked(QFileDialog, answer)

    def open(self, path):
        self.answer_file_dialog(path)
        self.click("Open")
        self.window.activateWindow()
        self.settle()

    def sample(self, name="iris"):
        self.window.opener.open_sample(name)
        self.settle()

    def set_pace(self, seconds):
        self.window.menus.pace.setValue(PACES.index(seconds))

    def train(self):
        QTest.mouseClick(self.window.menus.button("start"), LEFT)
        self.settle()
        return self.document.run

    @property
    def message(self):
        """What the banner says."""
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""
