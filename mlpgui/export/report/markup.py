"""A report's blocks as HTML, in the part of it that both browsers and Qt's text layout know."""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from mlpgui.evaluation.columns import TextColumn
from mlpgui.export.report import Block, Facts, Figure, Grid, Text

WIDTH = 660
"""Of the text, in CSS pixels."""
FACTS_ACROSS_FROM = 10
TAGS = {"title": "h1", "heading": "h2", "subheading": "h3"}
STYLE = """
body { color: #1c2330; font-size: 13px; }
h1 { font-size: 23px; margin: 0; }
h2 { font-size: 17px; margin: 0; color: #1f4f96; }
h3 { font-size: 14px; margin: 0; }
p { margin: 0; }
table { border-collapse: collapse; }
td, th { padding: 2px 7px; font-size: 12px; border-bottom: 1px solid #d5d9e0; }
th { background: #eef1f5; }
.subtitle, .caption, .name { color: #5b6575; }
.caption { font-size: 12px; margin: 3px 0; }
.strong { font-weight: bold; }
.code { font-family: Consolas, Menlo, 'DejaVu Sans Mono', monospace; font-size: 12px; background: #eef1f5; }
"""
PAGE_STYLE = f"""
body {{ font-family: system-ui, sans-serif; line-height: 1.45; background: #fff;
    max-width: {WIDTH}px; margin: 2em auto; padding: 0 1em; }}
div {{ margin: 0.9em 0; overflow-x: auto; break-inside: avoid; }}
div:has(img, table) {{ margin: 1.5em 0; }}
td:first-child {{ white-space: nowrap; }}
h2 {{ margin-top: 1em; }}
img {{ max-width: 100%; height: auto; }}
.code {{ padding: 6px; }}
"""


class Drawing(NamedTuple):
    """The size is in CSS pixels."""

    png: bytes
    width: int
    height: int


class Piece(NamedTuple):
    """What no page break should cut. A heading also `leads` into the next one."""

    html: str
    leads: bool = False


def web_page(blocks: Sequence[Block], drawings: Mapping[Figure, Sequence[Drawing]]) -> str:
    title = next(block.text for block in blocks if isinstance(block, Text))
    body = "\n".join(f"<div>{piece.html}</div>" for piece in pieces(blocks, drawings))
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f"<title>{escape(title)}</title>\n<style>{STYLE}{PAGE_STYLE}</style>\n</head>\n"
        f"<body>\n{body}\n</body>\n</html>\n"
    )


def pieces(
    blocks: Sequence[Block],
    drawings: Mapping[Figure, Sequence[Drawing]],
    most_rows: int | None = None,
) -> Iterator[Piece]:
    """A table of more than `most_rows` comes in parts, each under the headings."""
    numbers: Counter[str] = Counter()

    def caption(kind: str, text: str) -> str:
        numbers[kind] += 1
        return f'<p class="caption"><b>{kind} {numbers[kind]}.</b> {escape(text)}</p>'

    for block in blocks:
        match block:
            case Text(text, style):
                tag = TAGS.get(style, "p")
                yield Piece(f'<{tag} class="{style}">{escape(text)}</{tag}>', style in TAGS)
            case Facts(values):
                yield Piece(_facts([fact for fact in values.items() if fact[1]]))
            case Grid(text, columns):
                rows, above = range(len(columns[0].texts)), caption("Table", text)
                for start in rows[:: most_rows or len(rows)]:
                    part = rows[start : start + (most_rows or len(rows))]
                    yield Piece(("" if start else above) + _table(columns, part))
            case Figure():
                images = "".join(_image(each, block.caption) for each in drawings[block])
                yield Piece(f'<p align="center">{images}</p>{caption("Figure", block.caption)}')


def _facts(facts: list[tuple[str, str]]) -> str:
    """A long list stands in two columns."""
    cells = [
        f'<td class="name" width="27%">{escape(name)}</td><td>{escape(value)}</td>'
        for name, value in facts
    ]
    down = len(cells) if len(cells) < FACTS_ACROSS_FROM else -(-len(cells) // 2)
    if len(cells) > down and len(cells) % 2:
        cells.append("<td></td><td></td>")
    lines = "".join(f"<tr>{''.join(cells[at::down])}</tr>" for at in range(down))
    return f'<table width="100%">{lines}</table>'


def _table(columns: Sequence[TextColumn], rows: range) -> str:
    columns = [column for column in columns if any(column.texts)]

    def line(tag: str, texts: list[str]) -> str:
        sides = ("left" if column.values is None else "right" for column in columns)
        cells = zip(sides, map(escape, texts), strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} align="{side}">{text}</{tag}>' for side, text in cells)
            + "</tr>"
        )

    head = line("th", [column.title for column in columns])
    body = "".join(line("td", [column.texts[at] for column in columns]) for at in rows)
    return f'<table width="100%">{head}{body}</table>'


def _image(drawing: Drawing, words: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(drawing.png).decode()}"
    size = f'width="{drawing.width}" height="{drawing.height}"'
    return f'<img src="{source}" {size} alt="{escape(words)}">'
