"""Copying a view as a picture, and saving it as PNG, SVG or PDF."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRectF, QSettings, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QMenu, QWidget

from mlpgui.gui.kit.clipboard import Figures, copy_figures
from mlpgui.gui.kit.dialogs import choose_destination
from mlpgui.gui.kit.menus import add_options, pop_up
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import button
from mlpgui.storage.atomic import replacing

PNG_SCALE = 3
CENTIMETRES_AN_INCH = 2.54
SIZES = {"One column": (8.5, 7.0), "Page width": (16.0, 9.0), "Slide": (24.0, 13.5)}
"""In centimetres."""
SMALLEST, LARGEST = 4.0, 60.0
SIZE_KEY = "picture_size"


class Picture:
    """`draw` paints a view without its controls, and `numbers` gives what it plots.

    Pictures are always light. They have the view's size on screen, unless the user chose one.
    """

    def __init__(
        self,
        view: QWidget,
        name: str,
        draw: Callable[[QPainter], None],
        numbers: Callable[[], Figures] | None = None,
    ) -> None:
        self._view, self._name, self._draw, self.numbers = view, name, draw, numbers

    def add_to(self, menu: QMenu) -> None:
        menu.addAction("Copy picture", self.copy)
        menu.addAction("Save picture…", self.ask_and_save)
        menu.addMenu(sizes := QMenu("Picture size", menu))
        chosen = _chosen_centimetres()
        titles = {None: "As on screen"} | {
            cm: f"{name}, {_words(cm)}" for name, cm in SIZES.items()
        }
        if chosen:
            titles.setdefault(chosen, _words(chosen))
        add_options(sizes, titles, chosen, _choose_centimetres)
        sizes.addAction("Other…", self._ask_for_size)
        if numbers := self.numbers:
            menu.addAction("Copy the numbers", lambda: copy_figures(numbers()))

    def show_menu(self, place: QPoint) -> None:
        pop_up(self._view, place, self.add_to)

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(self.image())

    def ask_and_save(self) -> None:
        kinds = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF page"}
        if path := choose_destination(self._view, "Save picture", self._name, kinds):
            self.save(path)

    def image(self, size: QSize | None = None) -> QImage:
        size = size or self._size()
        image = QImage(size * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        _set_resolution(image, self._view.logicalDpiX())
        self._paint(image, size)
        # Or a word processor would make it three times too large.
        _set_resolution(image, self._view.logicalDpiX() * PNG_SCALE)
        return image

    def save(self, path: Path) -> None:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        size, resolution = self._size(), self._view.logicalDpiX()
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setOutputDevice(buffer)
            drawing.setResolution(resolution)
            drawing.setSize(QSize(size))
            drawing.setViewBox(QRectF(0, 0, size.width(), size.height()))
            drawing.setTitle(self._name)
            self._paint(drawing, size)
        elif path.suffix.lower() == ".pdf":
            page = QPdfWriter(buffer)
            page.setResolution(resolution)
            page.setPageSize(
                QPageSize(
                    QSizeF(size) / resolution,
                    QPageSize.Unit.Inch,
                    "",
                    QPageSize.SizeMatchPolicy.ExactMatch,
                )
            )
            page.setPageMargins(QMarginsF())
            self._paint(page, size)
        else:
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        with replacing(path) as file:
            file.write(buffer.data().data())

    def _size(self) -> QSize:
        if (centimetres := _chosen_centimetres()) is None:
            return self._view.size()
        return (QSizeF(*centimetres) * (self._view.logicalDpiX() / CENTIMETRES_AN_INCH)).toSize()

    def _ask_for_size(self) -> None:
        dialog, fields = QDialog(self._view.window()), []
        dialog.setWindowTitle("Picture size")
        form = QFormLayout(dialog)
        for name, value in zip(
            ("Width", "Height"), _chosen_centimetres() or SIZES["Page width"], strict=True
        ):
            field = QDoubleSpinBox(
                suffix=" cm", decimals=1, minimum=SMALLEST, maximum=LARGEST, value=value
            )
            field.setAccessibleName(name)
            form.addRow(name, field)
            fields.append(field)
        form.addRow(
            button("Use this size", "For every picture from now on.", dialog.accept, "primary")
        )
        if dialog.exec():
            _choose_centimetres((fields[0].value(), fields[1].value()))
        dialog.deleteLater()

    def _paint(self, device: QPaintDevice, size: QSize) -> None:
        """The view is laid out afresh at that size, so that its letters keep theirs."""
        view, earlier = self._view, self._view.size()
        least, most = view.minimumSize(), view.maximumSize()
        with theme.on_white(), QPainter(device) as painter:
            if size != earlier or not view.isVisible():
                view.setFixedSize(size)
                # Axes learn the room that their ticks need by being painted.
                view.grab()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(view.font())
            painter.fillRect(view.rect(), QColor(theme.colours.paper))
            self._draw(painter)
            view.setMinimumSize(least)
            view.setMaximumSize(most)
            view.resize(earlier)


def _chosen_centimetres() -> tuple[float, float] | None:
    size = QSettings().value(SIZE_KEY)
    usable = isinstance(size, QSizeF) and all(
        SMALLEST <= side <= LARGEST for side in (size.width(), size.height())
    )
    return (size.width(), size.height()) if isinstance(size, QSizeF) and usable else None


def _choose_centimetres(centimetres: tuple[float, float] | None) -> None:
    QSettings().setValue(SIZE_KEY, QSizeF(*centimetres) if centimetres else QSizeF())


def _words(centimetres: tuple[float, float]) -> str:
    return "{:g} × {:g} cm".format(*centimetres)


def _set_resolution(image: QImage, dots_per_inch: int) -> None:
    image.setDotsPerMeterX(round(dots_per_inch / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
