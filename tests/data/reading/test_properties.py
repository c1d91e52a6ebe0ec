"""A table saved in any form reads back the same, and damage never crashes a reader."""

import gzip
import json
import random
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import openpyxl
import pytest

from mlpgui.cli import main
from mlpgui.data.reading import batches
from mlpgui.data.reading.reader import read_table, read_text
from mlpgui.data.roles.assignment import assign_roles, make_problem
from mlpgui.errors import UserError

WORDS = ["None", "café crème", "a,b", "it's", 'say "hi"', "x;y", "50%+", "red", "{b}", "tall"]


def random_rows(chance):
    """Three columns of numbers, then one of labels. None is a gap."""
    labels = chance.sample(WORDS, 3)
    rows = [
        [
            round(chance.uniform(-9, 9), 2),
            chance.randrange(100_000) + 0.25,
            None if chance.random() < 0.2 and at > 1 else chance.randrange(50),
            labels[at % 3],
        ]
        for at in range(chance.randint(6, 40))
    ]
    return ["size", "price (€)", "count", "kind"], rows


def escaped(text):
    return "'" + text.replace("'", "\\'") + "'"


def as_text(chance, names, rows):
    separator = chance.choice([",", ", ", ";", "\t", "|", " ", "   "])
    spaced, quote = separator.isspace() and separator != "\t", chance.choice("\"'")
    comma, grouping, quote_all = (chance.random() < 0.3 for _ in range(3))
    gap = chance.choice(["?", "NA", "NaN"] + [""] * (not spaced))

    def cell(value):
        text = gap if value is None else value
        if not isinstance(text, str):
            text = f"{value:,}" if grouping else str(value)
            text = text.translate(str.maketrans(",.", ".,")) if comma else text
        if quote_all or quote in text or separator[0] in text:
            return quote + text.replace(quote, quote * 2) + quote
        return text

    ending = separator if not spaced and chance.random() < 0.2 else ""
    lines = [separator.join(map(cell, row)) + ending for row in [names, *rows]]
    if chance.random() < 0.3:
        lines.insert(chance.randrange(1, len(lines)), chance.choice(["", " ", separator * 3]))
    if chance.random() < 0.3:
        lines[:0] = ["Greenhouse trial", ""]
    if chance.random() < 0.1 and not spaced:
        lines.insert(0, f"sep={separator[0]}")
    return lines


def as_arff(chance, names, rows):
    labels = sorted({row[-1] for row in rows}, key=str.casefold)
    kinds = ["real", "NUMERIC", "integer [0,50]", "{" + ", ".join(map(escaped, labels)) + "}"]
    lines = ["% trial", "@relation pots"]
    lines += [f"@attribute {escaped(name)} {kind}" for name, kind in zip(names, kinds, strict=True)]
    lines.append("@DATA")
    separator = chance.choice([",", ", ", "\t", " "])
    for row in rows:
        cells = ["?" if value is None else str(value) for value in row[:-1]] + [escaped(row[-1])]
        if chance.random() < 0.1:
            pairs = [f"{at} {cell}" for at, cell in enumerate(cells) if cell != "0"]
            lines.append("{" + separator.join(pairs) + "}")
        else:
            lines.append(separator.join(cells) + chance.choice([""] * 9 + [",", " % seen", ",{1}"]))
    return lines


def save(chance, path, names, rows):
    form = chance.choice([as_text] * 6 + [as_arff] * 2 + [None])
    if form is None:
        book = openpyxl.Workbook()
        for row in [["Greenhouse trial"], [], names, *rows]:
            book.active.append(row)
        book.save(path)
        return
    text = chance.choice(["\n", "\r\n", "\r"]).join([*form(chance, names, rows), ""])
    data = text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    path.write_bytes(gzip.compress(data) if chance.random() < 0.1 else data)


@contextmanager
def in_small_blocks():
    """Sends even a small file down the route of large ones."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "ARROW_FROM_BYTES", 0)
        patch.setattr(batches, "BLOCK_BYTES", 40)
        yield


@pytest.mark.parametrize("seed", range(4))
def test_every_form_gives_the_same_problem(tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "pots"
    for _ in range(40):
        names, rows = random_rows(chance)
        save(chance, path, names, rows)
        with in_small_blocks():
            in_blocks = read_table(path).table
        for table in (read_table(path).table, in_blocks):
            problem = make_problem(table, assign_roles(table))
            assert list(table.names) == names, path.read_bytes()
            inputs = np.column_stack([column.values for column in problem.inputs])
            np.testing.assert_array_equal(inputs, np.array([row[:3] for row in rows], float))
            classes = sorted({row[3] for row in rows}, key=str.casefold)
            assert list(problem.classes) == classes, path.read_bytes()
            assert problem.targets[0].values.tolist() == [classes.index(row[3]) for row in rows]


@pytest.mark.parametrize("seed", range(4))
def test_every_form_trains_the_same_model(tmp_path, seed):
    chance, path, model = random.Random(seed), tmp_path / "pots", tmp_path / "model.json"
    names, rows = random_rows(chance)
    command = ["train", str(path), "--epochs", "5", "--on-training-set", "--out", str(model)]
    models = []
    for _ in range(15):
        save(chance, path, names, rows)
        assert main(command) == 0
        models.append(json.loads(model.read_bytes()) | {"training_file": None})
        assert models[-1] == models[0], path.read_bytes()


def outcome(text):
    try:
        table = read_text(text, "pots").table
    except UserError as error:
        assert str(error).startswith("pots: ")
        return None
    assert all(len(column.values) == table.rows for column in table.columns)
    weights = None if table.weights is None else table.weights.tolist()
    cells = [[c.name, c.kind, c.labels, *map(c.text, range(table.rows))] for c in table.columns]
    return cells, weights, table.notes, assign_roles(table)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("form", [as_arff, as_text])
def test_damage_gives_a_table_or_an_error_and_the_same_on_both_routes(form, seed):
    chance = random.Random(seed)
    pieces = [*"{}'\"%\\,;?# \t\n\0_-.é²", "", "@data", "date", "string", "1e999", "nan", "9" * 30]
    tables = 0
    for _ in range(200):
        names, rows = random_rows(chance)
        text = "\n".join(form(chance, names, rows[:12]))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 0, 1, 7]) :]
        expected = outcome(text)
        with in_small_blocks():
            assert outcome(text) == expected, text
        tables += expected is not None
    assert 10 < tables < 190


def test_a_large_file_keeps_early_texts_and_line_numbers():
    rows = [f"{n % 3:03},{n / 8},a" for n in range(60_000)]
    rows[30_000] = '000,1,"two\nlines"'
    table = read_text("\n".join(["code,size,kind", *rows, "x,oops,b"]), "pots").table
    assert table.columns[0].labels == ("000", "001", "002", "x")
    assert "Line 60003, column “size”: “oops”" in table.notes[-1].fact


def test_small_files_load_no_heavy_library():
    script = (
        "import sys; from mlpgui.data.reading.reader import read_text;"
        "read_text('a,b\\n1,x', 'a'); read_text('@attribute a real\\n@data\\n1', 'a');"
        "print(*{'pandas', 'pyarrow', 'python_calamine'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()
