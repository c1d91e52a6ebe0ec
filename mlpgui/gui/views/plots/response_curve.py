"""How the answer follows one input while the others stay as they are."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QToolTip, QWidget

from mlpgui.data.encoding.encoder import Input
from mlpgui.data.table import Floats
from mlpgui.evaluation.explain.what_if import Response
from mlpgui.gui.kit.text import number, quantity, tip
from mlpgui.gui.kit.theme import blend, theme
from mlpgui.gui.views.tables.headers import RIGHT, draw_text
from mlpgui.network.intervals import USUAL_PERCENT

MOST_CURVES, INSET = 8, 8


def _band_colour() -> QColor:
    colour = QColor(theme.colours.positive)
    colour.setAlphaF(0.16)
    return colour


def _ticks(low: float, high: float) -> dict[float, str]:
    """A few round values."""
    if not 1e-300 < high - low < 1e300:
        return {low: number(low)}
    power = 10.0 ** math.floor(math.log10((high - low) / 2))
    step = max(size * power for size in (1, 2, 5) if size * power <= (high - low) / 2 * 1.000001)
    digits = max(4, 2 + math.ceil(math.log10(max(abs(low), abs(high)) / step)))
    values = (step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1))
    return {value: number(value, digits) for value in values}


class ResponseCurve(QWidget):
    """Curves for a number, and a bar for each label. Clicking picks the value there."""

    picked = Signal(float)

    def __init__(self, source: Input) -> None:
        super().__init__()
        self.setAccessibleName(f"Response to {source.name}")
        self.setMinimumHeight(5 * self.fontMetrics().height())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.response: Response | None = None
        self._source, self._current = source, np.nan
        self._labels = source.labels if source.kind == "nominal" else None
        self._names: tuple[str, ...] = ()
        self._target: int | None = None
        self._span = 0.0, 1.0
        self._ticks: dict[float, str] = {}
        self._picture_plot: QWidget | None = None

    def show_response(
        self,
        response: Response,
        current: float,
        names: tuple[str, ...],
        target: int | None,
        span: tuple[float, float],
    ) -> None:
        """Without a `target`, the answers are class probabilities. `span` runs up the side."""
        self.response, self._current, self._target, self._span = response, current, target, span
        self._names = names
        self._ticks = {0.0: "0%", 0.5: "50%", 1.0: "100%"} if target is None else _ticks(*span)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._nearest(event.position().x())
        if self.response and at is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.picked.emit(float(self.response.values[at]))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        from mlpgui.gui.views.plots.response_plot import ResponsePlot

        if self.response is None or not len(self.response.values):
            return
        if self._picture_plot is not None:
            self._picture_plot.deleteLater()
        title = "probability" if self._target is None else self._names[self._target]
        with theme.on_white():
            series = self._series(self.response.answers)
        plot = ResponsePlot(self, self._source, self.response, self._names, series, title)
        self._picture_plot = plot
        plot.picture.show_menu(event.globalPos())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.words_at(event.pos().x()), self)
            return True
        return super().event(event)

    def words_at(self, x: float) -> str:
        if self.response is None or (at := self._nearest(x)) is None:
            return ""
        value, answers = float(self.response.values[at]), self.response.answers[at]
        where = quantity(self._source, value) if self._labels is None else self._labels[int(value)]
        lines = [where[:100]]
        if self._target is None:
            likely = np.argsort(-answers)[:3]
            lines += [f"{self._names[one][:100]}: {answers[one]:.1%}" for one in likely]
        else:
            lines.append(f"{self._names[self._target][:100]}: {number(answers[self._target])}")
        if (band := self._band(self.response)) is not None:
            lines.append(
                f"{USUAL_PERCENT:g}% interval: {number(band[0, at])} to {number(band[1, at])}"
            )
        return tip("\n".join(lines))

    def _nearest(self, x: float) -> int | None:
        if self.response is None or not len(self.response.values):
            return None
        return int(np.abs(self._across(self.response.values) - x).argmin())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, response = theme.colours, self.response
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.window))
            painter.drawRoundedRect(self.rect(), 5, 5)
            if (
                response is None
                or not len(response.values)
                or not np.isfinite(response.answers).all()
            ):
                return
            self._draw_axis(painter)
            if self._labels is None:
                self._draw_curves(painter, response)
            else:
                self._draw_bars(painter, response, self._labels)

    def _frame(self) -> QRectF:
        line = self.fontMetrics().height()
        left = max(map(self.fontMetrics().horizontalAdvance, self._ticks.values()), default=0)
        names = 0 if self._labels is None else line // 2
        return QRectF(self.rect()).adjusted(
            left + INSET + 4, line // 2 + 1, -INSET, -line // 2 - 1 - names
        )

    def _draw_axis(self, painter: QPainter) -> None:
        colours, frame, line = theme.colours, self._frame(), self.fontMetrics().height()
        for value, text in self._ticks.items():
            y = float(self._up(np.array(value)))
            painter.setPen(blend(colours.window, colours.line, 0.7))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            box = QRect(0, round(y - line / 2), round(frame.left()) - 5, line)
            draw_text(painter, box, text, colours.muted, RIGHT)

    def _draw_band(self, painter: QPainter, across: list[float], ends: Floats) -> None:
        low, high = (list(map(QPointF, across, self._up(end).tolist())) for end in ends)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_band_colour())
        painter.drawPolygon(QPolygonF([*low, *reversed(high)]))

    def _band(self, response: Response) -> Floats | None:
        """The drawn target's low ends and high ends."""
        if response.bounds is None or not np.isfinite(response.bounds).all():
            return None
        return response.bounds[:, :, self._target or 0]

    def _across(self, values: Floats) -> Floats:
        if self._labels is not None:
            shares = (np.arange(len(values)) + 0.5) / len(values)
        elif width := values[-1] / 2 - values[0] / 2:
            shares = (values / 2 - values[0] / 2) / width
        else:
            shares = np.full(len(values), 0.5)
        return np.asarray(self._frame().left() + shares * self._frame().width())

    def _up(self, answers: Floats) -> Floats:
        (low, high), frame = self._span, self._frame()
        shares = (answers - low) / (high - low) if high > low else np.full(answers.shape, 0.5)
        return np.asarray(frame.bottom() - shares * frame.height())

    def _series(self, answers: Floats) -> dict[int, QColor]:
        """The columns of the answers that are worth drawing, with their colours."""
        if self._target is not None:
            return {self._target: QColor(theme.colours.positive)}
        likeliest = np.sort(np.argsort(-answers.max(axis=0), kind="stable")[:MOST_CURVES])
        return {at: theme.colours.of_class(at) for at in likeliest.tolist()}

    def _draw_curves(self, painter: QPainter, response: Response) -> None:
        across = self._across(response.values).tolist()
        here = np.flatnonzero(response.values == self._current).tolist()
        if (band := self._band(response)) is not None:
            self._draw_band(painter, across, band)
        painter.setPen(blend(theme.colours.line, theme.colours.muted, 0.5))
        painter.drawLines([QLineF(across[at], 0, across[at], self.height()) for at in here])
        for series, ink in self._series(response.answers).items():
            points = list(map(QPointF, across, self._up(response.answers[:, series]).tolist()))
            painter.setPen(QPen(ink, 1.8))
            painter.drawPolyline(QPolygonF(points))
            painter.setBrush(ink)
            for at in here:
                painter.drawEllipse(points[at], 2.6, 2.6)

    def _draw_bars(self, painter: QPainter, response: Response, labels: tuple[str, ...]) -> None:
        colours, frame = theme.colours, self._frame()
        pitch, series = frame.width() / len(response.values), self._series(response.answers)
        width, line = min(pitch * 0.8, 44), self.fontMetrics().height()
        advance = self.fontMetrics().horizontalAdvance
        longest = max(advance(labels[int(value)][:20]) for value in response.values)
        if (band := self._band(response)) is not None:
            for x, ends in zip(self._across(response.values).tolist(), band.T, strict=True):
                self._draw_band(
                    painter, [x - width / 2, x + width / 2], np.column_stack([ends, ends])
                )
        for x, value, answers in zip(
            self._across(response.values), response.values, response.answers, strict=True
        ):
            is_current, bottom = value == self._current, frame.bottom()
            painter.setOpacity(1 if is_current else 0.45)
            for at, ink in series.items():
                top = float(self._up(answers[at]))
                if self._target is None:
                    bottom -= (height := frame.bottom() - top)
                    painter.fillRect(QRectF(x - width / 2, bottom, width, height), ink)
                else:
                    # The scale does not start at zero, so a bar's length would mislead.
                    painter.fillRect(QRectF(x - width / 2, top - 2, width, 4), ink)
            painter.setOpacity(1)
            if pitch >= 2 * line or longest < pitch - 2:
                box = QRect(
                    round(x - pitch / 2) + 1, round(frame.bottom()) + 1, round(pitch) - 2, line
                )
                name, text = labels[int(value)], colours.text if is_current else colours.muted
                draw_text(painter, box, name, text, Qt.AlignmentFlag.AlignCenter)
