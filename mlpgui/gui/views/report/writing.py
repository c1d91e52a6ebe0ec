"""Writes a report whose figures have been drawn. Any thread may do it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPageSize, QPainter, QPdfWriter, QTextDocument

from mlpgui.errors import Progress, unwatched
from mlpgui.export.report import Block, Figure, Text
from mlpgui.export.report.markup import STYLE, WIDTH, Drawing, Piece, pieces, web_page
from mlpgui.storage.atomic import replacing

CSS_DOTS_PER_INCH = 96
MARGIN, GAP, GAP_BEFORE_HEADING = 60, 13, 8
TABLE_ROWS = 26
"""So many fit a page even if some of them wrap."""


def write_report(
    blocks: Sequence[Block],
    images: Mapping[Figure, Sequence[QImage]],
    path: Path,
    progress: Progress = unwatched,
) -> None:
    drawings: dict[Figure, list[Drawing]] = {}
    for figure, pictures in images.items():
        progress(0.5 * len(drawings) / len(images))
        drawings[figure] = [*map(_drawing, pictures)]
    if path.suffix.lower() == ".pdf":
        title = next(block.text for block in blocks if isinstance(block, Text))
        content = _pdf(title, list(pieces(blocks, drawings, TABLE_ROWS)), progress)
    else:
        content = web_page(blocks, drawings).encode()
    with replacing(path) as file:
        file.write(content)


def _drawing(image: QImage) -> Drawing:
    buffer, size = _buffer(), image.deviceIndependentSize().toSize()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return Drawing(bytes(buffer.data().data()), size.width(), size.height())


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _pdf(title: str, parts: Sequence[Piece], progress: Progress) -> bytes:
    """Qt's own paging would part a heading from its text, and a figure from its caption."""
    writer = QPdfWriter(buffer := _buffer())
    writer.setTitle(title)
    writer.setResolution(CSS_DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    left, room = (writer.width() - WIDTH) / 2, writer.height() - 2 * MARGIN
    # Laying out a long text starts a timer, which needs an event loop on this thread.
    events = QEventLoop()
    documents = [_laid_out(part.html) for part in parts]
    heights = [document.size().height() for document in documents]
    events.processEvents()
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        page, used = 1, 0.0
        _number_page(painter, writer, page)
        for at, document in enumerate(documents):
            progress(0.5 + 0.5 * at / len(parts))
            last = next((end for end in range(at, len(parts)) if not parts[end].leads), at)
            used += GAP_BEFORE_HEADING if used and parts[at].leads else 0
            led = at > 0 and parts[at - 1].leads
            if used and not led and used + sum(heights[at : last + 1]) + GAP * (last - at) > room:
                writer.newPage()
                page, used = page + 1, 0.0
                _number_page(painter, writer, page)
            # What is too wide or too tall for the page is made smaller, and never cut.
            scale = min(1.0, WIDTH / document.size().width(), (room - used) / heights[at])
            painter.save()
            painter.translate(left, MARGIN + used)
            painter.scale(scale, scale)
            document.drawContents(painter)
            painter.restore()
            used += heights[at] * scale + GAP
    return bytes(buffer.data().data())


def _laid_out(html: str) -> QTextDocument:
    document, font = QTextDocument(), QFont()
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setDefaultStyleSheet(STYLE)
    document.setHtml(f"<body>{html}</body>")
    document.setTextWidth(WIDTH)
    return document


def _number_page(painter: QPainter, writer: QPdfWriter, page: int) -> None:
    painter.setPen(QColor("gray"))
    foot = QRectF(0, writer.height() - MARGIN, writer.width(), MARGIN)
    painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, str(page))
