import gzip
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pytest

from mlpgui.data import limits
from mlpgui.data.reading.reader import ReadOptions, Schema, read_table, read_text
from mlpgui.errors import Cancelled, UserError


def read(text, schema=None, **options):
    return read_text(text, "pots.csv", ReadOptions(**options), schema=schema).table


def cells(table):
    return [[column.text(row) for column in table.columns] for row in range(table.rows)]


def one_column(*values, separator="\t", **options):
    rows = "".join(f"{value}{separator}x\n" for value in values)
    table = read(f"value{separator}other\n{rows}", **options)
    return table.columns[0], " ".join(map(str, table.notes))


POTS = [["12.5", "3", "alive"], ["7", "0", "wilted"], ["9", "2", "alive"]]
HEADER, BODY = "height,water,state\n", "12.5,3,alive\n7,0,wilted\n9,2,alive\n"


@pytest.mark.parametrize(
    "text",
    [
        f"Greenhouse trial\n\n{HEADER}{BODY}",
        f"Trial,,\nExported,2024-01-05,\n,,\n{HEADER}{BODY}",
        f"# by the gardener, in May, by hand\n{HEADER}{BODY}",
        f"# {HEADER}{BODY}",
        f"Measures,,Result\n{HEADER}{BODY}",
        f"{HEADER}cm,litres,\n{BODY}",
        f"{HEADER}{BODY}Total,5,\n",
        f"{HEADER}{BODY}\nSource: the greenhouse\n",
        f"```csv\n{HEADER}{BODY}```\n",
        f"{HEADER}12.5,3,alive\n{HEADER}7,0,wilted\n# checked\n9,2,alive\n\x1a",
        f"height,water,state,,\n{BODY}",
        HEADER + BODY.replace("\n", ",\n"),
        ",,,\n" + "".join(f",{line}\n" for line in (HEADER + BODY).split()),
        (HEADER + BODY).replace("\n", ";;\n"),
        "Trial, May;;\n" * 3 + (HEADER + BODY).replace(",", ";"),
        "sep=:\n" + (HEADER + BODY).replace(",", ":"),
        "".join(f'"{line}"\n' for line in (HEADER + BODY).split()),
        "height\twater\tstate\n12.5\t\t3\talive\n7\t0\twilted\n9\t2\t\talive\n",
        "|height|water|state|\n|---|---|---|\n|12.5|3|alive|\n|7|0|wilted|\n|9|2|alive|\n",
    ],
)
def test_the_table_is_found_among_titles_units_and_totals(text):
    table = read(text)
    assert table.names == ("height", "water", "state")
    assert cells(table) == POTS


def test_left_out_lines_are_named():
    above, below = map(str, read(f"Trial\n{HEADER}{BODY}Total,5,\n\n").notes)
    assert "Line 1 (“Trial”)" in above
    assert "Line 6 (“Total 5”)" in below


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ("column 1", "column 2", "column 3"), 3),
        ("-,?,alive\n" + BODY, ("column 1", "column 2", "column 3"), 4),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", ("column 1", "column 2", "column 3"), 4),
        ("1,2,3\n4,5,6\n7,8,9\n", ("column 1", "column 2", "column 3"), 3),
        ("sunny,no\nrainy,yes\nsunny,yes\n", ("column 1", "column 2"), 3),
        ("sky,play\nrainy,yes\nsunny,yes\n", ("sky", "play"), 2),
        ("land,2019,2020\nPeru,3.5,4\nMali,2,1\n", ("land", "2019", "2020"), 2),
        (",0,1,2\n0,0.5,0.1,3\n1,0.2,0.7,1\n", ("row", "0", "1", "2"), 2),
        ('"a" "b"\n"1" 0.5 2\n"2" 0.7 4\n', ("row", "a", "b"), 2),
        ("# x,y,z\n0.5,2,1\n0.7,4,0\n", ("x", "y", "z"), 2),
        (",0,1\n0,0.5,0.1\n1,0.2,0.7\n", ("row", "0", "1"), 2),
        ("8.5,unknown,alive\n" + BODY, ("column 1", "column 2", "column 3"), 4),
        (f"{HEADER}unknown,lost,alive\n{BODY}", ("height", "water", "state"), 4),
        (
            "land,a,b\nPeru,1,2\nEl Salvador,3,4\nMali,5,6\nChad,7,8\nNew Zealand,,\n",
            ("land", "a", "b"),
            5,
        ),
        ("a,a,a (2)\n1,2,3\n", ("a", "a (3)", "a (2)"), 1),
        ("% two\n% remarks\n1 2 3\n4 5 7\n", ("column 1", "column 2", "column 3"), 2),
        ("# one, two\n# a, b, c\n# end\n6,8,1\n1,5,0\n", ("column 1", "column 2", "column 3"), 2),
        ("# of pots,% dry\n1,2\n", ("# of pots", "% dry"), 1),
        ('kind\ttext\na\t"Free, he said\nb\tno\na\tyes\n', ("kind", "text"), 3),
        ("mark,n\n" + "good,1\n" * 400 + "average,2\n" * 3, ("mark", "n"), 403),
        ("height\n12,5\n7,25\n", ("height",), 2),
        ("town\nNew York\nParis\nRome\n", ("town",), 3),
        (HEADER, ("height", "water", "state"), 0),
    ],
)
def test_header_detection(text, names, rows):
    table = read(text)
    assert (table.names, table.rows) == (names, rows)


def test_the_header_can_be_forced_on_and_off():
    assert read(BODY, header=True).names == ("12.5", "3", "alive")
    assert read("sky,play\nrainy,yes\n", header=False).rows == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER + BODY + "4,1\n", ["Line 5", "“state”"]),
        (HEADER + "4,1,alive,9\n" + BODY, ["Line 2", "“9”"]),
        ("4,1,alive,9\n" + BODY, ["Line 1", "“9”"]),
        ("height,water,state,pot\n" + BODY, ["Line 2", "“pot”"]),
        (HEADER + '4,1,"alive\n' + BODY, ["Line 2", "quote"]),
        (HEADER + BODY + '4,1,"alive\n' + BODY + '4,1,"alive\n', ["Line 5", "quote"]),
        (" \n,,\n", ["empty"]),
        ("<!DOCTYPE html>\n<p>a,b</p>", ["web page"]),
        ('[{"a": 1, "b": 2}]', ["JSON"]),
    ],
)
def test_refusals_name_the_place(text, words):
    with pytest.raises(UserError) as caught:
        read(text)
    assert all(word in str(caught.value) for word in ["pots.csv", *words])


@pytest.mark.parametrize(
    ("texts", "separator", "values"),
    [
        (["1,250.5", "980", "12,400"], "\t", [1250.5, 980, 12400]),
        (["1.250,5", "980", "12.400"], ";", [1250.5, 980, 12400]),
        (["1\xa0250,5", "1'300", "−2"], ";", [1250.5, 1300, -2]),
        (["1,250", "980"], ";", [1.25, 980]),
        (["1,250", "980"], "\t", [1250, 980]),
        (["(7.5)", "2.5-", "1e3"], "\t", [-7.5, -2.5, 1000]),
        (["$1,250.00", "-$3.50", "$7"], "\t", [1250, -3.5, 7]),
        (["12.5%", "7%", "3 %"], "\t", [12.5, 7, 3]),
        (["1", "#DIV/0!", "-", "inf", "NA", "2"], "\t", [1, *[np.nan] * 4, 2]),
    ],
)
def test_numbers_as_people_write_them(texts, separator, values):
    column, _ = one_column(*texts, separator=separator)
    np.testing.assert_array_equal(column.values, values)


def test_a_number_that_reads_two_ways_is_noted_and_can_be_settled():
    assert "1,250" in one_column("1,250", "980")[1]
    assert one_column("1,250", "980", decimal=",")[0].values[0] == 1.25


def test_a_stray_word_among_numbers_is_named():
    column, notes = one_column(*np.arange(400) / 4, "twelve", 3)
    assert (column.kind, column.missing.sum()) == ("numeric", 1)
    assert "Line 402, column “value”: “twelve”" in notes


def test_codes_with_a_word_are_labels_and_tickets_are_text():
    assert one_column(*["2", "3", "4", "5more"] * 9)[0].labels == ("2", "3", "4", "5more")
    column, notes = one_column(*[f"PC {n}" if n % 4 == 3 else n for n in range(100)])
    assert column.kind == "text"
    assert "“PC 3”" in notes


def test_labels_are_trimmed_and_sorted_and_none_is_one():
    column, _ = one_column("b10", " None", "b2 ", "NA", "b2", "Zoe\u0301", "Zoé", "?")
    assert column.labels == ("b2", "b10", "None", "Zoé")
    assert column.values.tolist() == [1, 2, 0, -1, 0, 3, 3, -1]
    assert one_column("TRUE", "true", "FALSE")[0].labels == ("FALSE", "TRUE")
    assert "“Alive” and “alive”" in one_column("alive", "Alive", "dead")[1]


def test_missing_markers_and_types_can_be_chosen():
    assert one_column("NA", "ZA", "?", missing=("?",))[0].labels == ("NA", "ZA")
    assert one_column("-200.0", "3", missing=("-200",))[0].missing.tolist() == [True, False]
    assert one_column("007", "10", kinds=(("value", "nominal"),))[0].labels == ("007", "10")
    with pytest.raises(UserError, match="no column “valve”"):
        one_column("1", kinds=(("valve", "nominal"),))


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-31 14:05", "2024-01-31T15:05:00+01:00", "2024/1/31 14:05", "31.01.2024 14:05"),
        *("1/31/24 2:05 PM", "31-Jan-2024 14:05:00", "January 31, 2024 14:05"),
    ],
)
def test_dates_become_milliseconds(text):
    column, _ = one_column(text)
    assert column.kind == "date"
    assert column.values[0] == datetime(2024, 1, 31, 14, 5, tzinfo=UTC).timestamp() * 1000


def test_the_order_of_day_and_month():
    column, notes = one_column("01/02/2024", "25/02/2024")
    assert (column.text(0), notes) == ("2024-02-01", "")
    assert "month first" in one_column("01/02/2024")[1]
    assert one_column("01/02/2024", date_order="dmy")[0].text(0) == "2024-02-01"


def test_the_options_used_give_the_same_table():
    text = "when;size\n25.01.2024;1,5\n"
    first = read_text(text, "a", ReadOptions(kinds=(("size", "numeric"),)))
    again = first.options
    assert (again.separator, again.decimal, again.date_order) == (";", ",", "dmy")
    assert cells(read_text(text, "a", again).table) == [["2024-01-25", "1.5"]]


MODEL = Schema(
    {"code": "nominal", "size": "numeric", "kind": "nominal"},
    names=("id", "code", "size", "kind"),
    targets=("kind",),
    labels={"kind": ("0", "1", "NA")},
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("size,code\n2,007\n", {"code": "007", "size": "2"}),
        ("Size;CODE\n;1.0\n", {"code": "1.0", "size": ""}),
        ("5,4,,1.0", {"id": "5", "code": "4", "size": "", "kind": "1"}),
        ("a,b,?\n", {"id": "a", "code": "b", "size": ""}),
        ("b,2\n", {"code": "b", "size": "2"}),
        ("kind,code\nNA,NA\n", {"kind": "NA", "code": ""}),
        (
            "@relation a\n@attribute code real\n@attribute size {2,3}\n@data\n4,3",
            {"code": "4", "size": "3"},
        ),
    ],
)
def test_a_second_file_is_read_like_the_training_table(text, expected):
    table = read(text, MODEL)
    assert table.rows == 1
    assert {column.name: column.text(0) for column in table.columns} == expected
    assert all(c.kind == MODEL.kinds.get(c.name, c.kind) for c in table.columns)


def test_a_second_file_names_a_stray_cell():
    (note,) = map(str, read("code,size\na,1\nb,big\n", MODEL).notes)
    assert note == "Line 3, column “size”: “big” is not a number and is read as missing."
    with pytest.raises(UserError, match="Line 3, column “size”: “big” is not a number"):
        read("code,size\na,?\nb,big\n", MODEL)
    with pytest.raises(UserError, match="no header and 6 columns"):
        read("1,2,3,4,5,6\n", MODEL)


def test_a_workbook_and_its_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this trial"])
    sheet = book.create_sheet("Pots")
    rows = [["day", "height", "ok"], *([datetime(2024, 1, n), n / 4, n > 1] for n in range(1, 5))]
    for at, row in enumerate([*rows, [datetime(2024, 1, 9), "tall", False]], 3):
        for column, value in enumerate(row, 2):
            sheet.cell(at, column, value)
    book.create_sheet("Blank")
    book.save(path := tmp_path / "trial.xlsx")
    reading = read_table(path)
    assert (reading.sheets, reading.options.sheet) == (("Sheet", "Pots", "Blank"), "Pots")
    assert cells(reading.table)[1] == ["2024-01-02", "0.5", "TRUE"]
    assert "Row 8, column “height”: “tall”" in " ".join(map(str, reading.table.notes))
    for name, words in (("Blank", "is empty"), ("Jars", "no sheet “Jars”")):
        with pytest.raises(UserError, match=words):
            read_table(path, ReadOptions(sheet=name))


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (bytes(range(256)), {}, "not a text file"),
        (b"PK\x03\x04 and no more", {}, "workbook"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-12], {}, "cut short"),
        (b"a,b\n1,\xe9\n", {"encoding": "utf-8"}, "Line 2 is not utf-8"),
        (b"a,b\n1,2\n", {"encoding": "klingon"}, "not an encoding"),
        (None, {}, "cannot be opened"),
    ],
)
def test_unreadable_files(tmp_path, content, options, words):
    if content:
        (tmp_path / "f.csv").write_bytes(content)
    with pytest.raises(UserError, match=words):
        read_table(tmp_path / "f.csv", ReadOptions(**options))


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("café", "cp1252"), ("5 €", "cp1252"), ("서울특별시", "cp949"), ("živá", "utf-16-le")],
)
def test_a_late_accent_decides_the_encoding(tmp_path, label, encoding):
    (path := tmp_path / "f.csv").write_bytes(
        ("n,b\n" + "1,a\n" * 9000 + f"2,{label}").encode(encoding)
    )
    assert set(read_table(path).table.columns[1].labels) == {"a", label}


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_BYTES", 500), ("MAX_COLUMNS", 2), ("MAX_CELLS", 99), ("MAX_LINE_BYTES", 9)],
)
def test_limits_hold_for_packed_files_too(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    (path := tmp_path / "f.csv.gz").write_bytes(gzip.compress((HEADER + BODY * 99).encode()))
    with pytest.raises(UserError, match="limit"):
        read_table(path)


def test_progress_rises_and_can_cancel(tmp_path):
    (path := tmp_path / "f.csv").write_text(HEADER + BODY * 100_000)
    shares = []
    assert read_table(path, progress=shares.append).table.rows == 300_000
    assert shares == sorted(shares)
    assert len(set(shares)) > 5
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_table(path, progress=cancel)
