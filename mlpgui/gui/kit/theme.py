"""The light and dark colours, and the icons drawn in them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from mlpgui.bundled import bundled


@dataclass(frozen=True, eq=False)
class Colours:
    """Weights are blue and orange, and classes follow Okabe and Ito, for colour-blind eyes.

    The first class is orange and the second blue, as a single output unit's low and high are.
    """

    window: str
    paper: str
    text: str
    muted: str
    line: str
    accent: str
    on_accent: str
    tint: str
    error: str
    error_tint: str
    positive: str
    negative: str
    classes: tuple[str, ...]

    def of_class(self, index: int) -> QColor:
        if index < len(self.classes):
            return QColor(self.classes[index])
        return QColor.fromHsvF(index * 0.618034 % 1, 0.45 + index % 3 * 0.2, 0.85 - index % 2 * 0.2)


_CLASSES = ("#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#C9B800", "#8C8C8C")
LIGHT = Colours(
    window="#F3F4F6",
    paper="#FFFFFF",
    text="#1C2330",
    muted="#5B6575",
    line="#D5D9E0",
    accent="#1F66D0",
    on_accent="#FFFFFF",
    tint="#E3EDFC",
    error="#B3261E",
    error_tint="#FCE9E7",
    positive="#1769C2",
    negative="#E06C00",
    classes=("#E69F00", "#0072B2", *_CLASSES),
)
DARK = Colours(
    window="#22262E",
    paper="#181B21",
    text="#E5E8EE",
    muted="#9CA5B4",
    line="#3B424F",
    accent="#6AA6FF",
    on_accent="#0E1726",
    tint="#263753",
    error="#FF9A90",
    error_tint="#46262A",
    positive="#58A6FF",
    negative="#FF9E40",
    classes=("#E69F00", "#3D8FE0", *_CLASSES),
)

STYLE = """
QToolBar {{ border: 0; border-bottom: 1px solid {line}; padding: 3px 6px; spacing: 2px; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 5px 8px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px 6px; }}
QToolButton:hover, QToolButton:checked {{ background: {tint}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton {{ background: {paper}; border: 1px solid {line}; border-radius: 5px; padding: 4px 12px; }}
QPushButton:hover, QPushButton:checked {{ background: {tint}; }}
QPushButton:focus {{ border-color: {accent}; }}
QPushButton:disabled {{ background: {window}; }}
*[look="primary"]:enabled {{ background: {accent}; color: {on_accent}; font-weight: 600; }}
*[look="primary"]:focus {{ border-color: {text}; }}
QLineEdit {{ background: {paper}; border: 1px solid {line}; border-radius: 4px; padding: 2px 4px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QLineEdit[look="error"] {{ border-color: {error}; }}
QLabel[look="muted"], QLabel[look="heading"] {{ color: {muted}; }}
QLabel[look="heading"], QLabel[look="strong"] {{ font-weight: 600; }}
QLabel[look="error"] {{ color: {error}; }}
QFrame[look="notice"] {{ background: {tint}; }}
QFrame[look="alarm"] {{ background: {error_tint}; }}
QFrame#banner {{ border: 1px solid {accent}; border-radius: 6px; }}
QFrame#banner[look="alarm"] {{ border-color: {error}; }}
QFrame[look="paper"] {{ background: {paper}; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {line}; background: {paper}; }}
QTabWidget::pane:bottom {{ border-top: 0; border-bottom: 1px solid {line}; }}
QTabBar::tab {{ padding: 6px 9px; border: 0; border-bottom: 2px solid transparent; color: {muted}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar[look="muted"]::tab:selected {{ color: {muted}; border-bottom-color: transparent; }}
QTabBar::tab:hover, QTabBar::tab:selected:focus {{ color: {accent}; }}
QMenu {{ background: {paper}; border: 1px solid {grip}; padding: 3px; }}
QMenu::item {{ padding: 4px 22px; }}
QMenu::item:selected {{ background: {tint}; color: {text}; }}
QMenu::item:disabled {{ color: {grip}; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 3px 6px; }}
QSplitter::handle, QFrame#rule {{ background: {line}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {grip}; border-radius: 3px; margin: 3px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QAbstractScrollArea::corner {{ border: 0; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: 0; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {line}; }}
QSlider::handle:horizontal {{ width: 14px; margin: -5px 0; border-radius: 7px; background: {accent}; }}
QSlider::handle:horizontal:focus {{ background: {text}; }}
QProgressBar {{ border: 0; border-radius: 3px; background: {line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QHeaderView::section {{ background: {window}; color: {muted}; border: 0;
    border-bottom: 1px solid {line}; padding: 3px 5px; }}
QCheckBox::indicator:unchecked, QTreeView::indicator:unchecked {{
    width: 12px; height: 12px; background: {paper}; border: 1px solid {muted}; border-radius: 2px; }}
QHeaderView {{ background: {paper}; }}
QTableCornerButton::section {{ background: {window}; border: 0; }}
QTreeView::item {{ padding: 2px 1px; }}
QTableView, QTreeView {{ border: 0; gridline-color: {line}; }}
QToolTip {{ background: {paper}; color: {text}; border: 1px solid {line}; padding: 3px; }}
"""


class Theme(QObject):
    """Views read `colours` when they draw, and draw again on `changed`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.choice = ""

    def choose(self, choice: str) -> None:
        """`light`, `dark` or `system`."""
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = DARK if choice == "dark" or (choice == "system" and system_dark) else LIGHT
        unchanged = self.choice and colours is self.colours
        self.choice, self.colours = choice, colours
        app = QApplication.instance()
        if unchanged or not isinstance(app, QApplication):
            return
        # Putting one sheet straight in the place of another takes Qt five times as long.
        app.setStyleSheet("")
        app.setStyle("Fusion")
        app.setPalette(_palette(colours))
        grip = blend(colours.line, colours.muted, 0.4).name()
        app.setStyleSheet(STYLE.format(grip=grip, **asdict(colours)))
        self.changed.emit()

    @contextmanager
    def on_white(self) -> Iterator[None]:
        """Views draw in the light colours meanwhile, as a page needs."""
        earlier, self.colours = self.colours, LIGHT
        if earlier is not LIGHT:
            self.changed.emit()
        try:
            yield
        finally:
            self.colours = earlier
            if earlier is not LIGHT:
                self.changed.emit()


theme = Theme()


def blend(start: str | QColor, end: str | QColor, share: float) -> QColor:
    return QColor(_blended(QColor(start).rgb(), QColor(end).rgb(), share))


@lru_cache(1024)
def _blended(start: int, end: int, share: float) -> QColor:
    first, last = QColor(start), QColor(end)
    pairs = ((first.red(), last.red()), (first.green(), last.green()), (first.blue(), last.blue()))
    return QColor(*(round(a + (b - a) * share) for a, b in pairs))


def icon(name: str, colour: str | None = None) -> QIcon:
    return _icon(name, colour or theme.colours.text, theme.colours.muted)


@cache
def _icon(name: str, colour: str, disabled: str) -> QIcon:
    source = (bundled("resources") / "icons" / f"{name}.svg").read_text(encoding="utf-8")
    result = QIcon()
    for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        pixmap = QPixmap(*(256 if name == "app" else 64,) * 2)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setOpacity(0.5 if mode == QIcon.Mode.Disabled else 1)
            QSvgRenderer(QByteArray(source.replace("currentColor", ink).encode())).render(painter)
        result.addPixmap(pixmap, mode)
    return result


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.window), QColor(colours.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, colour in (
        (inks, colours.text),
        ((role.Base, role.ToolTipBase), colours.paper),
        ((role.AlternateBase,), colours.window),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
        ((role.PlaceholderText,), colours.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in inks:
        palette.setColor(
            QPalette.ColorGroup.Disabled, each, blend(colours.muted, colours.window, 0.35)
        )
    return palette
