"""A seeded random user, who presses whatever is on screen, often in the middle of a run."""

import random
import time
from collections import Counter
from contextlib import ExitStack

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QToolButton,
    QWidget,
)

from mlpgui.gui.kit.theme import theme
from mlpgui.gui.state.tasks import WRITING
from mlpgui.gui.views.diagram.editor import DiagramEditor
from mlpgui.network.edits import Unit
from mlpgui.training.settings.presets import PRESETS
from mlpgui.training.settings.resolving import design_network
from tests.gui.driver import LEFT, PLAIN
from tests.gui.harness import driven_window
from tests.gui.ledger import Ledger, covers, hand_work, progress_of
from tests.gui.material import FILES, NAMES, TEXTS, VISITS, pasted_rows, text_for
from tests.problems import sample_path

Key, Button = Qt.Key, QMessageBox.StandardButton
KEYS = (
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Delete, Key.Key_Return),
    *(
        Key.Key_U,
        Key.Key_L,
        Key.Key_C,
        Key.Key_BracketRight,
        Key.Key_Escape,
        Key.Key_Plus,
        Key.Key_Space,
    ),
)
VISIT_ACTIONS, PATIENCE_SECONDS = 14, 2
SIZES = ((1366, 768), (1024, 640), (1366, 768), (1800, 1000))
MODIFIERS = (PLAIN, PLAIN, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier)


def _is_drawn(widget):
    own = (base for base in type(widget).__mro__ if base.__module__.startswith("mlpgui.gui.views"))
    return any("paintEvent" in vars(base) or "contextMenuEvent" in vars(base) for base in own)


def _identity(widget):
    """What stays the same when a page builds its controls anew."""
    return type(widget), type(widget.parent()), widget.accessibleName()


class Monkey:
    """It turns between two windows, which share `folder`, and the preferences in its `home`.

    It prefers the controls that it has used least, and now and then stays on one tab for a while.
    Otherwise it would hardly ever get to the pages that need a trained network and a few clicks.
    """

    def __init__(self, app, folder, seed):
        self.app, self.folder = app, folder
        self._first, self._second, self._cleanup = app, None, ExitStack()
        self.random = random.Random(seed)
        self.done = Counter()
        self.longest = 0.0, ""
        self._uses = Counter()
        self._visited, self._stay = None, 0
        self._closing = False
        for name, text in FILES.items():
            (folder / name).write_text(text, encoding="utf-8")
        (folder / "iris.arff").write_bytes(sample_path("iris").read_bytes())
        self.ledger = Ledger(folder)
        self.ledger.follow(app)
        self._timer = QTimer(self.window, interval=1)
        self._timer.timeout.connect(self._answer_dialog)
        self._timer.start()
        self._weights = {
            self.press_button: 14, self.run_command: 10, self.control_run: 12, self.undo: 6,
            self.show_tab: 9, self.type_text: 8, self.choose: 8, self.use_diagram: 14,
            self.use_plot: 3, self.use_table: 5, self.nudge: 3, self.open_file: 2,
            self.use_submenu: 1.5, self.wait: 6, self.close_window: 0.3,
            self.save: 3, self.switch_window: 1.5, self.open_other_project: 1, self.crash: 0.3,
            self.visit: 7, self.interrupt_pilot_runs: 1, self.resize: 1, self.change_file: 1,
        }  # fmt: skip
        self._visit_weights = {
            self.press_button: 10, self.type_text: 4, self.choose: 5, self.use_plot: 4,
            self.use_table: 3, self.nudge: 1, self.undo: 0.5, self.control_run: 0.3,
        }  # fmt: skip

    @property
    def window(self):
        return self.app.window

    def act(self):
        self._stay = max(0, self._stay - 1)
        weights = self._visit_weights if self._stay else self._weights
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.done["in mid-run"] += self.app.bench.training.active
        start = time.perf_counter()
        action()
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self._finish_popups()
        if action not in (self.visit, self.interrupt_pilot_runs):
            self.longest = max(self.longest, (time.perf_counter() - start, action.__name__))
        if self._stay:
            self._wait_for(lambda: not self.app.bench.tasks.active, PATIENCE_SECONDS / 10)
        self.done[action.__name__] += 1
        self.check_agreement()
        self._finish_writing()
        self.ledger.check()

    def check_agreement(self):
        """The text, the diagram and the model say the same."""
        document = self.app.document
        design, model = document.design, document.model
        assert document.run is None or document.run in document.runs
        if model is None:
            return
        assert model.network == design.network
        assert np.array_equal(model.network.masked(model.weights), model.weights)
        for diagram in self._visible(DiagramEditor):
            assert diagram.model.network == model.network
        field = self.window.design.hidden
        if design.problem and field.message.isHidden():
            assert field.line.text() == design.settings.hidden
            assert design_network(design.problem, design.settings).layers == model.network.layers

    def visit(self):
        """A tab, mostly with a trained network and with rows on the clipboard."""
        document, bench, window = self.app.document, self.app.bench, self.window
        table, key = self._least_used(VISITS, str)
        if document.design.problem is None or self.random.random() < 0.7:
            self._open(table)
        if not document.evaluation and not bench.training.busy:
            self.app.set_pace(0)
            self._trigger(["start"])
            self._wait_for(lambda: not bench.training.busy, PATIENCE_SECONDS)
        if data := document.design.data:
            QApplication.clipboard().setText(pasted_rows(data.table, self.random))
        bench.show_tab(key)
        tabs = window.upper_tabs if key in window.upper_tabs.keys else window.lower_tabs
        self._visited, self._stay = tabs.pane(key), VISIT_ACTIONS
        if key == "results" and table == "rare.csv":
            self._turn_to_threshold()

    def interrupt_pilot_runs(self):
        self._open("doses.csv")
        self.app.document.set_settings("Preset", PRESETS["auto"])
        self._trigger(["start"])
        self._wait_for(lambda: self.app.document.snapshot, self.random.uniform(0, 0.05))
        preparing = self.app.bench.training.active and self.app.document.snapshot is None
        self.done["in pilot runs"] += preparing and self.app.document.design.has_pilot
        self._trigger(["stop", "stop", "start", "step", "reset", "undo", "save"])

    def resize(self):
        self.window.resize(*self.random.choice(SIZES))

    def change_file(self):
        """The open file gains a row while the user is in another program."""
        data = self.app.document.design.data
        if data and data.path and data.path.name in FILES:
            self.ledger.append(data.path, FILES[data.path.name].splitlines(keepends=True)[-1])
            self.window.opener.watch.look()

    def press_button(self):
        if (button := self._pick(QAbstractButton)) is None:
            return
        if isinstance(button, QToolButton | QPushButton) and button.menu():
            button.menu().aboutToShow.emit()
            self._use_menu(button.menu())
        else:
            button.click()

    def run_command(self):
        self._trigger([key for key in self.window.menus.actions if key != "quit"])

    def control_run(self):
        self.app.set_pace(self.random.choice([0, 0, 1, 60]))
        self._trigger(["start", "start", "start", "step", "stop"])

    def undo(self):
        self._trigger(["undo", "undo", "redo"])

    def show_tab(self):
        self.window.bench.show_tab(
            self.random.choice(
                self.window.upper_tabs.keys + self.window.lower_tabs.keys + ["network"] * 3
            )
        )

    def type_text(self):
        if field := self._pick(QLineEdit):
            field.setFocus()
            field.selectAll()
            data = self.app.document.design.data
            field.insert(text_for(field.accessibleName(), data and data.table, self.random))
            QTest.keyClick(field, Key.Key_Return)
            # Refused text blocks Start, and a user would soon put it right.
            refused = field.accessibleName() in self.app.document.typing_errors
            if refused and self.random.random() < 0.9:
                field.undo()
                field.setModified(True)
                QTest.keyClick(field, Key.Key_Return)

    def choose(self):
        if (box := self._pick(QComboBox)) and box.count():
            index = self._least_used(range(box.count()), box.itemText)
            if box.itemText(index) not in ("torch", "GPU (CUDA)"):
                box.setCurrentIndex(index)
                box.activated.emit(index)

    def use_diagram(self):
        diagram = self._pick(DiagramEditor)
        if diagram is None or diagram.model is None:
            return
        sizes, how = diagram.model.network.sizes, self.random.randrange(6)
        units = [
            Unit(at := self.random.randrange(len(sizes)), self.random.randrange(sizes[at]))
            for _ in "ab"
        ]
        start, end = map(diagram.places.centre, units)
        modifier = self.random.choice([PLAIN, PLAIN, Qt.KeyboardModifier.ShiftModifier])
        if how == 0:
            self.app.drag(diagram, start, end, modifier)
        elif how == 1:
            self._open_menu(diagram, start.toPoint())
        elif how == 2:
            QTest.mouseDClick(diagram, LEFT, pos=start.toPoint())
            self._fill_editor()
        else:
            QTest.mouseClick(
                diagram, LEFT, modifier, (start if how == 3 else (start + end) / 2).toPoint()
            )
            QTest.keyClick(diagram, self.random.choice(KEYS), modifier)

    def use_plot(self):
        """Or anything else that paints itself, such as a gallery or the pad."""
        if (plot := self._pick(QWidget, _is_drawn)) is None:
            return
        view = plot.viewport() if hasattr(plot, "viewport") else plot
        point, how = self._point(view), self.random.randrange(4)
        if how == 0:
            self._open_menu(view, point)
        elif how == 1:
            QTest.mouseMove(view, point)
            tip = QHelpEvent(QEvent.Type.ToolTip, point, view.mapToGlobal(point))
            QApplication.sendEvent(view, tip)
        elif how == 2:
            QTest.mouseClick(view, LEFT, pos=point)
        else:
            self.app.drag(view, QPointF(point), QPointF(self._point(view)))

    def use_table(self):
        if table := self._pick(QAbstractItemView):
            point = self._point(table.viewport(), 90)
            QTest.mouseClick(table.viewport(), LEFT, self.random.choice(MODIFIERS), point)
            if (how := self.random.random()) < 0.35:
                self._open_menu(table.viewport(), point)
            elif how < 0.6:
                QTest.mouseDClick(table.viewport(), LEFT, pos=point)
                self._fill_editor()
            else:
                QTest.keyClick(table, self.random.choice([*KEYS, Key.Key_1, Key.Key_F2]))

    def nudge(self):
        if control := self._pick(self.random.choice([QAbstractSlider, QAbstractSpinBox])):
            QTest.keyClick(control, self.random.choice([Key.Key_Up, Key.Key_Down, Key.Key_PageUp]))

    def open_file(self):
        self.window.opener.open(self._existing_file())

    def use_submenu(self):
        menu = self.random.choice(list(self.window.menus.submenus.values()))
        menu.aboutToShow.emit()
        self.random.choice(menu.actions()).trigger()

    def wait(self):
        self._wait_for(lambda: False, 0.04)

    def close_window(self):
        """And think better of it."""
        if self.app.document.modified and not self.app.bench.tasks.running("save"):
            self._closing = True
            assert not self.window.close()
            self._closing = False

    def save(self):
        self._trigger(["save", "save", "save_as"])

    def switch_window(self):
        if self._second is None:
            self._open_second()
        self.app = self._second if self.app is self._first else self._first
        self.window.activateWindow()

    def open_other_project(self):
        other = self._second if self.app is self._first else self._first
        if other and other.document.path:
            self.window.opener.open(other.document.path)

    def crash(self):
        """The second window is ended from outside, and the next one restores its work."""
        if (app := self._second) is None or not app.document.modified:
            return
        made, by_hand = progress_of(app.document.runs), len(hand_work(app.document.design))
        app.window.shut_down(keep_recovery=True)
        self.ledger.forget(app)
        self._cleanup.close()
        self.app = app = self._open_second()
        app.window.saver.offer_recovery()
        app.click("Restore it")
        app.bench.tasks.finish("open")
        assert covers(progress_of(app.document.runs), made)
        assert len(hand_work(app.document.design)) >= by_hand
        self.done["restored"] += 1

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._first.bench.tasks.drop("open")
        self._cleanup.close()
        self._timer.stop()
        theme.choose("light")

    def _open_second(self):
        self._second = app = self._cleanup.enter_context(driven_window(self.folder / "home"))
        app.bench.crashed.connect(self._first.bench.crashed)
        self.ledger.follow(app)
        return app

    def _finish_writing(self):
        """So that each file that changes can be put down to this action's answers."""
        while writing := [
            (app.bench.tasks, task.key)
            for app in filter(None, (self._first, self._second))
            for task in app.bench.tasks.active
            if task.key == "save" or task.key.startswith(WRITING)
        ]:
            tasks, key = writing[0]
            tasks.finish(key)

    def _wait_for(self, condition, seconds):
        end = time.monotonic() + seconds
        self.app.wait(lambda: condition() or time.monotonic() > end)

    def _open(self, name):
        opener = self.window.opener
        opener.open(self.folder / name) if "." in name else opener.open_sample(name)
        self._wait_for(lambda: not self.app.bench.tasks.running("open"), PATIENCE_SECONDS)

    def _turn_to_threshold(self):
        """Of the many pages of Results, only this one has controls."""
        details = self._visited.view
        if (index := details.findText("Threshold")) >= 0:
            details.setCurrentIndex(index)
            details.activated.emit(index)

    def _fill_editor(self):
        if isinstance(field := QApplication.focusWidget(), QLineEdit):
            field.insert(self.random.choice(TEXTS))
            QTest.keyClick(field, Key.Key_Return)

    def _trigger(self, keys):
        self.window.menus.actions[self.random.choice(keys)].trigger()

    def _visible(self, kind, within=None):
        found = (within or self.window).findChildren(kind)
        return [widget for widget in found if widget.isVisible() and widget.isEnabled()]

    def _pick(self, kind, wanted=lambda _: True):
        """Within the open dialog, or else the tab that is being visited."""
        within = next(iter(self._visible(QDialog)), self._visited if self._stay else None)
        found = list(filter(wanted, self._visible(kind, within)))
        return self._least_used(found, _identity) if found else None

    def _least_used(self, options, name):
        weights = [1 / (1 + self._uses[name(option)]) for option in options]
        (chosen,) = self.random.choices(options, weights)
        self._uses[name(chosen)] += 1
        return chosen

    def _use_menu(self, menu):
        menus = (menu, *menu.findChildren(QMenu))
        actions = [each for part in menus for each in part.actions() if each.text()]
        if actions:
            self._least_used(actions, lambda action: action.text()).trigger()

    def _point(self, widget, depth=10_000):
        return QPoint(
            self.random.randrange(max(1, widget.width())),
            self.random.randrange(max(1, min(depth, widget.height()))),
        )

    def _existing_file(self):
        return self.random.choice(
            [
                *sorted(path for path in self.folder.iterdir() if path.is_file()),
                self.folder / "xor.csv",
            ]
        )

    def _open_menu(self, widget, point):
        QApplication.sendEvent(
            widget,
            QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point)),
        )

    def _finish_popups(self):
        if isinstance(menu := QApplication.activePopupWidget(), QMenu):
            menu.hide()
            self._use_menu(menu)
            menu.close()
        elif menu is not None and self.random.random() < 0.5:
            menu.close()
        for dialog in self._visible(QDialog):
            uses = [self.choose, self.type_text, self.use_table, self.nudge, self.press_button]
            for use in self.random.choices(uses, k=3):
                if dialog in self._visible(QDialog):
                    use()
            if dialog in self._visible(QDialog):
                for button in filter(QPushButton.isDefault, self._visible(QPushButton, dialog)):
                    button.click()
            if dialog in self._visible(QDialog):
                dialog.reject()

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog):
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            path = self.folder / self.random.choice(NAMES) if saving else self._existing_file()
            dialog.selectNameFilter(self.random.choice(dialog.nameFilters()))
            for view in dialog.findChildren(QAbstractItemView):
                view.clearSelection()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            self.done["saved" if saving else "opened"] += 1
            # The dialog's own accept would put up questions, which this timer is too busy to answer.
            QDialog.done(dialog, int(self.random.random() < 0.85))
        elif isinstance(dialog, QMessageBox):
            button = dialog.button(Button.Cancel) if self._closing else None
            button = button or self.random.choice(dialog.buttons())
            answer = dialog.standardButton(button)
            self.ledger.answers[answer.name] += 1
            if answer == Button.Yes:
                self.ledger.agreed.append(dialog.text())
                self.done["replaced"] += 1
            self.done["changed elsewhere"] += "another window" in dialog.text()
            button.click()
        elif isinstance(dialog, QDialog) and dialog.windowTitle() == "Picture size":
            dialog.done(self.random.randrange(2))
