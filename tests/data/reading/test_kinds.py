"""Kinds of file that were once misread, each beside a twin that must be left alone."""

import json
import subprocess
import sys
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from mlpgui.cli import main
from mlpgui.data.reading.options import USUAL_MISSING
from mlpgui.data.reading.reader import ReadOptions, read_table, read_text
from mlpgui.data.roles.assignment import assign_roles
from mlpgui.errors import UserError
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.run import Project
from mlpgui.storage.project.file import save_project

BODY = "1.5,2,30,4.5\n2.5,4,10,3.5\n3.5,1,20,8.5\n0.5,3,50,1.5\n"
DAYS = [f"{date(2022, 1, 20) + timedelta(n):%Y%m%d}" for n in range(20)]


def read(text, **options):
    return read_text(text, "t", ReadOptions(**options)).table


def column_of(name, cells, **options):
    return read(
        f"{name}\tz\n" + "".join(f"{c}\t{n}.5\n" for n, c in enumerate(cells)), **options
    ).columns[0]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "first"),
    [
        ("v", [-999, 3.5, 1200, 7], "numeric", ""),
        ("v", [-999.9, -9999, -12, 30], "numeric", ""),
        ("v", [9999.9, 1013, 990], "numeric", ""),
        ("v", [-999, -700, 50], "numeric", "-999"),
        ("v", [999, 450, 120], "numeric", "999"),
        ("v", ["NA", "EMEA", "APAC"], "nominal", "NA"),
        ("v", ["NA", "DE", "FR"], "nominal", "NA"),
        ("v", ["NA", "YES", "NO"], "nominal", ""),
        ("v", ["NA", "M", "F"], "nominal", ""),
        ("when", DAYS, "date", "2022-01-20"),
        ("student_id", DAYS, "numeric", "20220120"),
        ("MESS_DATUM", [2021123123, 2022010100], "date", "2021-12-31 23:00:00"),
        ("Order date", [44564, 44570], "date", "2022-01-03"),
        ("sales to date", [44564, 44570], "numeric", "44564"),
        ("v", ["2022년 1월 3일", "2022年1月4日"], "date", "2022-01-03"),
        ("v", ["2022. 1. 3. 오후 3:00:00"], "date", "2022-01-03 15:00:00"),
        ("v", ["2022Q2", "2022-Q3", "Q4 2022"], "date", "2022-04-01"),
        ("v", ["2025-W01", "2020W53"], "date", "2024-12-30"),
        ("v", ["2020-W53-7", "2024-W05-1"], "date", "2021-01-03"),
        ("v", ["2021-W53", "1234-W99"], "nominal", "2021-W53"),
        ("v", ["3Jan22", "4Jan22"], "date", "2022-01-03"),
        ("v", ["2022年1月3日 9時30分"], "date", "2022-01-03 09:30:00"),
        ("month", [201901, 201902], "date", "2019-01-01"),
        ("sales per month", [44564, 44570], "numeric", "44564"),
        ("v", [-999.25, 3.5, 7], "numeric", ""),
        ("v", ["6:15 p.m.", "7:00 a.m."], "numeric", "18:15:00"),
        ("v", ["6:15 PM", "7:00 AM"], "numeric", "18:15:00"),
        ("v", ["59:30", "1:02:03"], "numeric", "00:59:30"),
        ("v", ["1 day, 2:00:00", "0 days 01:00:00"], "numeric", "26:00:00"),
        ("v", ["22.7K", "1.5M", "980"], "numeric", "22700"),
        ("v", ["5K", "10K"] * 5, "nominal", "5K"),
    ],
)
def test_cells(name, cells, kind, first):
    column = column_of(name, cells)
    assert (column.kind, column.text(0)) == (kind, first)


def test_guesses_about_gaps_can_be_overruled():
    assert column_of("v", [-999, 1, 2], kept=("-999",)).values[0] == -999
    assert column_of("v", ["NA", "DE", "FR"], missing=(*USUAL_MISSING, "NA")).labels == ("DE", "FR")
    arff = "@attribute a {NA,b}\n@data\nNA\nb\n"
    assert read(arff, missing=(*USUAL_MISSING, "NA")).columns[0].labels == ("b",)


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("Cement,,Water,Load\ntype I,type II,,\n", "Cement type I,Cement type II,Water,Load"),
        ("Age,Cement,,Load\n,type I,type II,\n", "Age,Cement type I,Cement type II,Load"),
        ("No,Cement,,Load\n,I,II,\n,kg,kg,MPa\n", "No,Cement I,Cement II,Load"),
        ("Price,Low,High,Close\nTicker,QQ,QQ,QQ\nDay,,,\n", "Day,Low,High,Close"),
        ("a,b,c,d\nm,-,kg,s\n---,---,---,---\n", "a,b,c,d"),
        ("a,b,c,d\n-,-,-,-\n", "a,b,c,d"),
    ],
)
def test_headings_of_several_lines(heading, names):
    table = read(heading + BODY)
    assert (",".join(table.names), table.rows) == (names, 4)


def test_unlabelled_totals_are_left_out():
    assert read(f"a,b,c,d\n{BODY}8,10,110,18\n").rows == 4
    assert read(f"a,b,c,d\n{BODY}9,10,70,12\n").rows == 5


@pytest.mark.parametrize(
    "text",
    [
        "y\tnote\tx\nd\tc\tcontinuous\nclass\tmeta\t\n0\t7\t1.5\n1\t9\t2.5\n",
        "@relation r\n@attribute y{0,1}\n@attribute note real\n@attribute x real[0,9]\n"
        "@inputs x\n@outputs y\n@data\n0,7,1.5\n1,9,2.5\n",
    ],
)
def test_orange_and_keel_declare_roles(text):
    table = read(text)
    roles = assign_roles(table)
    assert (roles.inputs, roles.targets, table.column("y").labels) == (("x",), ("y",), ("0", "1"))


def test_a_nameless_first_column_of_labels_is_the_class():
    assert assign_roles(read("A,1,5\nB,2,7\nA,4,6\nB,3,9\n")).targets == ("column 1",)
    assert assign_roles(read("M,1.5,5\nF,2.5,7\nM,4.5,6\nF,3.5,9\n")).targets == ("column 3",)


def test_the_class_may_follow_an_identifier_or_be_numbers_in_blocks():
    def target(start):
        rows = (f"{start(n)},{n % 7}.5,{n % 5}.1,{n % 4}.2,{n * 37 % 101}.5\n" for n in range(60))
        return assign_roles(read("".join(rows))).targets[0]

    assert target(lambda n: f"{842302 + 991 * n},{'MB'[n % 2]}") == "column 2"
    assert target(lambda n: 1 + n // 20) == "column 1"
    assert target(lambda n: 1 + n % 3) == target(lambda n: 2019 + n // 20) == "column 5"


def test_two_digit_years_in_arff_follow_java():
    years = [datetime.now(UTC).year + step for step in (-79, 19)]
    text = "@attribute d date yy-MM\n@data\n" + "".join(f"{year % 100:02}-06\n" for year in years)
    assert [int(read(text).columns[0].text(row)[:4]) for row in (0, 1)] == years


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"1 3:1 11:1\n-1 5:1 7:0.5\n", "LIBSVM"),
        (b"2 2 1\n0 1\n1\n1 1\n0\n", "FANN"),
        (b"MATLAB 7.3 MAT-file\0", "MATLAB"),
        (b"$FL2@(#) IBM SPSS\0", "SPSS"),
        (b"<stata_dta><header>\0", "Stata"),
        (b"r\x02\x01\0\x03\0", "Stata"),
    ],
)
def test_other_formats_are_named(tmp_path, content, name):
    (path := tmp_path / "f").write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*CSV"):
        read_table(path)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ("Größe", "AÇÃO", "température", "año", "Ölpreis")),
        *(("Температура", "cp1251"), ("Szerokość", "cp1250"), ("Sıcaklık", "cp1254")),
        *(
            ("开盘价", "gb18030"),
            ("開盤價 收盤價", "cp950"),
            ("身長と体重", "cp932"),
            ("서울특별시", "cp949"),
        ),
    ],
)
def test_a_header_decides_the_encoding(tmp_path, name, encoding):
    (path := tmp_path / "f").write_bytes(f"{name},b,c,d\n{BODY * 20}".encode(encoding))
    assert read_table(path).table.names[0] == name


def test_a_workbook_with_merged_names_times_and_an_error(tmp_path):
    book = openpyxl.Workbook()
    rows = [
        [n / 2, "#DIV/0!" if n == 2 else n, time(n, 30), timedelta(hours=20 + n)] for n in range(6)
    ]
    for row in [["Cement", None, "Start", "Cure"], ["type I", "type II"], *rows]:
        book.active.append(row)
    for cells in ("A1:B1", "C1:C2", "D1:D2"):
        book.active.merge_cells(cells)
    book.save(path := tmp_path / "f.xlsx")
    table = read_table(path).table
    assert table.names == ("Cement type I", "Cement type II", "Start", "Cure")
    assert [column.text(5) for column in table.columns[2:]] == ["05:30:00", "25:00:00"]
    assert "#DIV/0!" in " ".join(map(str, table.notes))


def test_parquet(tmp_path):
    cells = {
        "day": [date(2022, 1, 3), None],
        "k": ["a", None],
        "at": [time(6), None],
        "n": [2, None],
    }
    parquet.write_table(pa.table(cells), path := tmp_path / "f")
    columns = read_table(path).table.columns
    assert [column.text(0) for column in columns] == ["2022-01-03", "a", "06:00:00", "2"]
    assert all(column.missing[1] for column in columns)


def test_one_hot_classes_times_and_gaps_hold_in_a_project_and_a_second_file(tmp_path, capsys):
    noise = np.random.default_rng(0).random(60).round(2)
    rows = [
        f"{n * 7 % 24}:{n:02},{n % 3 + x}," + ("1,0,0", "0,1,0", "0,0,1")[n % 3]
        for n, x in enumerate(noise)
    ]
    first, second, model, project = (
        str(tmp_path / n) for n in ("a.csv", "b.csv", "m.json", "p.mlpgui")
    )
    (tmp_path / "a.csv").write_text("\n".join(["at,x,oak,elm,ash", *rows]))
    (tmp_path / "b.csv").write_text("at,x,oak,elm,ash\n1:30,-999,0,1,0\n1:30,2.5,0,0,1\n")
    assert not main(["train", first, "--epochs", "20", "--test", second, "--out", model])
    data = Data(read_table(tmp_path / "a.csv"))
    save_project(Project(Design(data).prepared()), tmp_path / "p.mlpgui")
    capsys.readouterr()
    assert not main(["predict", model, second])
    shown = capsys.readouterr()
    assert "p(ash)" in shown.out
    assert "01:30:00,,0,1,0" in shown.out
    assert not main(["inspect", project, "--json"])
    columns = json.loads(capsys.readouterr().out)["columns"]
    assert [column["role"] for column in columns] == ["input"] * 2 + ["target"] * 3
    assert columns[0]["time"]


def test_a_pandas_index_in_parquet_is_not_the_target(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2.5, 0.5, 4.5], "y": [2.5, 1.5, 7.5, 3.5]}, [7, 2, 9, 4])
    frame.to_parquet(tmp_path / "f")
    roles = assign_roles(read_table(tmp_path / "f").table)
    assert (roles.inputs, roles.targets) == (("x",), ("y",))


def hourly(header="Date,Time,x,y"):
    rows = (
        f"2004-03-{10 + n // 24},{n % 24}:30,{n * 7 % 11},{np.sin(n / 9):.3f}" for n in range(96)
    )
    return "\n".join([header, *rows])


def test_a_time_of_day_completes_the_date_beside_it():
    table = read(hourly())
    roles = assign_roles(table)
    assert table.column("Time").text(25) == "2004-03-11 01:30:00"
    assert (roles.inputs, roles.structure.time.name) == (("Time", "x"), "Time")
    assert read("at,day\n6:00,2004-03-10\n").columns[0].text(0) == "2004-03-10 06:00:00"
    for twin in (
        read(hourly(), kinds=(("Time", "numeric"),)),
        read(hourly("Date,Duration,x,y")),
        read(hourly().replace("23:30", "31:30")),
        read(hourly().replace("2004-03-10", "2004-03-10 08:00")),
    ):
        assert twin.columns[1].is_time
        assert "Date" in assign_roles(twin).inputs


@pytest.mark.parametrize("kind", [[], ["--type", "Time=numeric"], ["--type", "Time=nominal"]])
def test_later_files_and_the_exported_program_read_times_as_in_training(tmp_path, capsys, kind):
    def answers(printed):
        return [float(line.split(",")[-1]) for line in printed.splitlines()[1:]]

    first, later, model, program = (tmp_path / n for n in ("a.csv", "b.csv", "m.json", "m.py"))
    first.write_text(hourly())
    later.write_text("Time,x,Date\n0:30,0,2004-03-10\n1:30,7,2004-03-10\n")
    assert not main(["train", str(first), "--epochs", "5", "--out", str(model), *kind])
    assert not main(["export", str(model), str(program)])
    capsys.readouterr()
    assert not main(["predict", str(model), str(first)])
    expected = answers(capsys.readouterr().out)[:2]
    assert not main(["predict", str(model), str(later)])
    assert answers(capsys.readouterr().out) == pytest.approx(expected)
    printed = subprocess.check_output([sys.executable, program, later], text=True)
    assert answers(printed) == pytest.approx(expected)
    later.write_text("Time,x\n0:30,0\n")
    assert main(["predict", str(model), str(later)]) == 2
    assert "date" in capsys.readouterr().err.lower()
