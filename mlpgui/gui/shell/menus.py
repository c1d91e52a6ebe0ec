"""Builds the menu bar and the toolbar from the table of commands, and keeps them up to date."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSettings, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolBar,
    QToolButton,
)

from mlpgui.evaluation.explain.pixels import NOT_PICTURES, pixel_columns, possible_widths
from mlpgui.gui.kit.menus import add_options
from mlpgui.gui.kit.text import tip, without_shortcuts
from mlpgui.gui.kit.theme import icon, theme
from mlpgui.gui.kit.widgets import STRETCH, describe, holding, label, row, set_look, slider
from mlpgui.gui.shell.commands import Command, command_table
from mlpgui.gui.shell.files.new_tables import add_generators
from mlpgui.gui.shell.files.opening import SAMPLES
from mlpgui.gui.shell.frame import Frame
from mlpgui.gui.state.recent import recent_files
from mlpgui.gui.state.training import DEFAULT_PACE

PACES = (60.0, 15.0, DEFAULT_PACE, 1.0, 0.0)
MOST_SHAPES = 12
ICONS = ("open", "step", "stop", "reset", "export")
THEMES = {"system": "Like the system", "light": "Light", "dark": "Dark"}


class Menus(QObject):
    def __init__(self, window: Frame) -> None:
        super().__init__(window)
        self._window, self._bench = window, window.bench
        self.actions: dict[str, QAction] = {}
        self._commands: list[Command] = []
        self.submenus = {
            "recent": self._submenu("Open recent", self._fill_recent),
            "samples": self._submenu("Samples", self._fill_samples),
            "lessons": self._submenu("Lessons", self._fill_lessons),
            "pictures": self._submenu("Rows as pictures", self._fill_pictures),
            "themes": self._submenu("Theme", self._fill_themes),
        }
        for title, entries in command_table(window).items():
            menu = window.menuBar().addMenu(title)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, str):
                    menu.addMenu(self.submenus[entry])
                else:
                    menu.addAction(self._action(entry))
        self._build_toolbar()
        self._start_look = ""
        self._shown_state: tuple[bool, ...] = ()
        self._bench.training.state_changed.connect(self._follow_training)
        self._bench.document.scored.connect(self._refresh)
        theme.changed.connect(self._paint_icons)
        self._paint_icons()

    def button(self, key: str) -> QToolButton:
        widget = self._toolbar.widgetForAction(self.actions[key])
        assert isinstance(widget, QToolButton)
        return widget

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self._window)
        if isinstance(command.shortcut, str):
            action.setShortcut(QKeySequence(command.shortcut))
        else:
            action.setShortcuts(command.shortcut)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tip(command.explanation + (f" ({keys})" if keys else "")))
        action.setMenuRole(command.role)
        action.triggered.connect(lambda: self._run(command))
        self.actions[command.key] = action
        self._commands.append(command)
        return action

    def _run(self, command: Command) -> None:
        # The toolbar takes no focus, so a number that is still being typed has not been taken yet.
        if isinstance(field := QApplication.focusWidget(), QLineEdit) and field.isModified():
            field.editingFinished.emit()
        if command.key in ("start", "step", "reset"):
            self._window.clear_message()
        with self._bench.explaining():
            command.run()

    def _submenu(self, title: str, fill: Callable[[QMenu], None]) -> QMenu:
        menu = QMenu(title, self._window)
        menu.setToolTipsVisible(True)

        def refill() -> None:
            menu.clear()
            fill(menu)

        menu.aboutToShow.connect(refill)
        return menu

    def _fill_recent(self, menu: QMenu) -> None:
        for path in recent_files():
            menu.addAction(
                without_shortcuts(path.name), partial(self._window.opener.open, path)
            ).setToolTip(tip(str(path)))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def _fill_samples(self, menu: QMenu) -> None:
        for name, sample in SAMPLES.items():
            action = menu.addAction(sample.title, partial(self._window.opener.open_sample, name))
            action.setToolTip(tip(sample.explanation))
        menu.addSeparator()
        add_generators(menu, self._bench)

    def _fill_lessons(self, menu: QMenu) -> None:
        from mlpgui.gui.panels.lesson.pane import add_lessons

        add_lessons(menu, self._window.opener.open)

    def _fill_pictures(self, menu: QMenu) -> None:
        data = self._bench.document.design.data
        count = len(pixel_columns(data.table, data.roles.targets)) if data else 0
        shapes = {
            w: f"{w} wide and {count // w} high" for w in possible_widths(count)[:MOST_SHAPES]
        }
        if data is None or not shapes:
            menu.addAction("These columns make no grid of pixels").setEnabled(False)
            return

        def choose(width: int | None) -> None:
            self._bench.data.edit("Rows as pictures", lambda data: data.with_picture_width(width))

        titles: dict[int | None, str] = {None: "If they look like pixels", NOT_PICTURES: "Never"}
        add_options(menu, titles | shapes, data.picture_width, choose)

    def _fill_themes(self, menu: QMenu) -> None:
        def choose(choice: str) -> None:
            QSettings().setValue("theme", choice)
            theme.choose(choice)

        add_options(menu, THEMES, theme.choice, choose)

    def _build_toolbar(self) -> None:
        bar = self._toolbar = QToolBar("Main toolbar", movable=False)
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setIconSize(QSize(16, 16))
        bar.toggleViewAction().setVisible(False)
        self._window.addToolBar(bar)
        bar.addAction(self.actions["open"])
        for key, explanation in (
            ("samples", "Tables to try."),
            ("lessons", "Short experiments that teach how networks learn."),
        ):
            drop = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
            drop.setText(f"{self.submenus[key].title()} ▾")
            drop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            drop.setMenu(self.submenus[key])
            describe(drop, self.submenus[key].title(), explanation)
            bar.addWidget(drop)
        bar.addSeparator()
        bar.addActions([self.actions[key] for key in ("start", "step", "stop", "reset")])
        set_look(self.button("start"), "primary")
        self.button("start").setFixedWidth(bar.fontMetrics().horizontalAdvance("Continue") + 50)
        bar.addSeparator()
        explanation = "Slows a quick run down so that you can watch. It never changes the result."
        self.pace = slider("Pace", explanation, len(PACES) - 1)
        self.pace.setMaximumWidth(100)
        self._pace_words = label("", "muted")
        self._pace_words.setMinimumWidth(bar.fontMetrics().horizontalAdvance("about 00 s"))
        self.pace.valueChanged.connect(self._set_pace)
        stored = QSettings().value("pace", DEFAULT_PACE, float)
        self.pace.setValue(PACES.index(stored if stored in PACES else DEFAULT_PACE))
        self._set_pace(self.pace.value())
        pacing = row(label("Pace", "muted"), self.pace, self._pace_words, STRETCH)
        pacing.setStretch(1, 9)
        # It takes the spare room, and gives way before Export is pushed out of sight.
        (room := holding(pacing)).setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed
        )
        bar.addWidget(room)
        bar.addAction(self.actions["export"])
        for key in (*ICONS, "start"):
            self.button(key).setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.button(key).setAccessibleName(self.actions[key].iconText())

    def _set_pace(self, position: int) -> None:
        seconds = PACES[position]
        self._pace_words.setText(f"about {seconds:g} s" if seconds else "full speed")
        QSettings().setValue("pace", seconds)
        self._bench.training.set_pace(seconds)

    def _paint_icons(self) -> None:
        for key in ICONS:
            self.actions[key].setIcon(icon(key))
        self._start_look = ""
        self._refresh()

    def _training_state(self) -> tuple[bool, ...]:
        training = self._bench.training
        return training.active, training.running, training.testing, training.can_continue

    def _follow_training(self) -> None:
        """It has news in every frame, which seldom concerns the commands."""
        if self._training_state() != self._shown_state:
            self._refresh()

    def _refresh(self) -> None:
        training, document = self._bench.training, self._bench.document
        self._shown_state = self._training_state()
        for command in self._commands:
            self.actions[command.key].setEnabled(bool(command.enabled()))
        for key, title, steps in (
            ("undo", "Undo", document.undo_steps),
            ("redo", "Redo", document.redo_steps),
        ):
            self.actions[key].setText(
                f"{title}: {without_shortcuts(steps[-1].name)}" if steps else title
            )
        resuming = training.active or training.can_continue
        look = "Pause" if training.running else "Continue" if resuming else "Start"
        if look != self._start_look:
            self._start_look, start = look, self.actions["start"]
            start.setText(look)
            start.setIcon(icon("pause" if training.running else "start", theme.colours.on_accent))
            start.setIconVisibleInMenu(False)
            self.button("start").setAccessibleName(look)
