"""What the commands and the Python API write: in which format, over what, and when it fails."""

import csv
import datetime
import errno
import io
import os
import subprocess
import sys

import openpyxl
import pytest

import mlpgui
from mlpgui.cli import main, streams
from mlpgui.export.formats import FORMATS

ROWS = "day,x,note,y\n" + "".join(
    f"2024-01-{n % 9 + 1:02},{n * 7 % 20 / 4},{'=1+1' if n % 3 else '007'},{'ab'[n > 9]}\n"
    for n in range(20)
)
TRAIN = "train rows.csv --hidden 2 --epochs 2 --on-training-set --target y"
WRITERS = [
    "export m.json {}",
    "predict m.json rows.csv --out {}",
    TRAIN + " --out {}",
    TRAIN + " --predictions {}",
    "search rows.csv --seconds 0.1 --candidates 2 --epochs 2 --out {}",
]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def command(line):
        status = main(line.split())
        return status, capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text(ROWS)
    command(f"{TRAIN} --out m.json")
    return command


def write_table(path):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.active.append(["x", "y"])
        book.save(path)
    else:
        path.write_text('[{"x": 1}]' if path.suffix == ".json" else ROWS)
    return path.read_bytes()


def shell(line, **variables):
    done = subprocess.run(
        ["sh", "-c", line.replace("mlpgui", f"'{sys.executable}' -m mlpgui")],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables,
    )
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr
    return done


@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx"])
@pytest.mark.parametrize("line", WRITERS)
def test_a_table_is_replaced_only_by_force_and_an_earlier_output_always(run, tmp_path, line, name):
    before = write_table(tmp_path / name)
    status, notes = run(line.format(name))
    assert status == 2 and f"would replace {name}" in notes and "--force" in notes
    assert (tmp_path / name).read_bytes() == before
    assert run(line.format(name) + " --force")[0] == 0
    assert (tmp_path / name).read_bytes() != before
    assert run(line.format(name))[0] == 0


@pytest.mark.parametrize("suffix", [kind.suffix for kind in FORMATS])
def test_every_export_replaces_an_empty_file_and_its_own_kind(run, tmp_path, suffix):
    (tmp_path / f"out{suffix}").touch()
    assert [run(f"export m.json out{suffix}")[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx", "mine.json"])
def test_python_keeps_a_table_too(run, tmp_path, name):
    before, model = write_table(tmp_path / name), mlpgui.load("m.json")
    for write in (model.save, lambda out: mlpgui.train("rows.csv", epochs=10**9, out=out)):
        with pytest.raises(mlpgui.UserError, match="would replace"):
            write(name)
    assert (tmp_path / name).read_bytes() == before
    mlpgui.train("rows.csv", epochs=2, on_training_set=True, out=name, force=True)
    model.save(name)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_an_output_of_another_kind_or_one_that_was_added_to_is_kept(run, tmp_path, name):
    predict, path = f"predict m.json rows.csv --out {name}", tmp_path / name
    assert [run(line)[0] for line in (predict, f"export m.json {name}")] == [0, 2]
    if name == "out.csv":
        path.write_text(path.read_text().replace("\n", ",checked\n"))
    else:
        openpyxl.load_workbook(path).save(path)
    assert run(predict)[0] == 2


def test_training_data_that_looks_like_answers_is_kept(run, tmp_path):
    (tmp_path / "mine.csv").write_text(ROWS.replace(",y\n", ",prediction\n"))
    run("train mine.csv --epochs 2 --out m.json")
    assert run("predict m.json rows.csv --out mine.csv")[0] == 2


def test_the_suffix_chooses_the_format_or_is_refused(run, tmp_path):
    assert [
        run(f"predict m.json rows.csv --out a.{end}")[0] for end in ("csv", "tsv", "xlsx", "pdf")
    ] == [0, 0, 0, 2]
    text = list(csv.reader(io.StringIO((tmp_path / "a.csv").read_text())))
    assert list(csv.reader(io.StringIO((tmp_path / "a.tsv").read_text()), delimiter="\t")) == text
    header, *rows = openpyxl.load_workbook("a.xlsx").active.rows
    assert [cell.value for cell in header] == text[0] and len(rows) == 20
    assert [cell.value for cell in rows[0][:3]] == [datetime.datetime(2024, 1, 1), 0, "007"]
    assert (rows[1][2].value, rows[1][2].data_type) == ("=1+1", "s")
    assert [row[-1].value for row in rows] == pytest.approx([float(row[-1]) for row in text[1:]])
    assert not (tmp_path / "a.pdf").exists()
    run(f"{TRAIN} --out m.onnx")
    assert b"mlpgui-model" not in (tmp_path / "m.onnx").read_bytes()[:100]


def test_answers_beyond_a_sheet_are_refused_and_not_cut(run, tmp_path, monkeypatch):
    monkeypatch.setattr("mlpgui.export.workbook.table.SHEET_ROWS", 20)
    status, notes = run("predict m.json rows.csv --out a.xlsx")
    assert status == 2 and "Save them as .csv" in notes and not (tmp_path / "a.xlsx").exists()


@pytest.mark.parametrize("line", WRITERS[:2])
@pytest.mark.parametrize("label", ["a", "é"])
def test_only_csv_beyond_ascii_has_the_mark_that_excel_needs(run, tmp_path, line, label):
    (tmp_path / "rows.csv").write_text(ROWS.replace(",a\n", f",{label}\n"), "utf-8")
    run(f"{TRAIN} --out m.json")
    assert [run(line.format("out.csv"))[0] for _ in range(2)] == [0, 0]
    assert (tmp_path / "out.csv").read_text("utf-8").startswith("\ufeff") == (label == "é")


@posix_only
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ulimit -f 1; mlpgui predict m.json rows.csv > out", "limit on a file's size"),
        ("ulimit -f 1; mlpgui predict m.json rows.csv --out out.csv", "limit on a file's size"),
        ("mlpgui predict m.json rows.csv >&-", "standard output is closed"),
    ],
)
def test_output_that_cannot_be_whole_is_an_error(run, line, cause):
    done = shell(line, PYTHONUNBUFFERED="1")
    assert done.returncode == 2 and cause in done.stderr


@posix_only
def test_piped_rows_are_answered_and_notes_never_join_the_answers(run, tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS.replace("007", "new"))
    expected = shell("mlpgui predict m.json rows.csv")
    assert "never saw" in expected.stderr
    for name in ("-", "/dev/stdin"):
        assert shell(f"cat rows.csv | mlpgui predict m.json {name} 2>&-").stdout == expected.stdout


@pytest.mark.parametrize(
    ("number", "windows", "status"),
    [
        (errno.EPIPE, False, 0),
        (errno.EINVAL, True, 0),
        (errno.EINVAL, False, 2),
        (errno.ENOSPC, False, 2),
    ],
)
def test_only_a_reader_that_has_left_is_no_error(run, monkeypatch, number, windows, status):
    class Failing(io.StringIO):
        def write(self, _text):
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(streams, "WINDOWS", windows)
    monkeypatch.setattr(sys, "stdout", Failing())
    assert run("predict m.json rows.csv")[0] == status


@posix_only
def test_a_display_that_cannot_be_had_gets_a_remedy():
    done = shell("mlpgui", QT_QPA_PLATFORM="absent")
    assert done.returncode == 2 and "Check that DISPLAY" in done.stderr


def test_a_network_too_large_for_its_format_is_refused_before_the_training(run):
    status, notes = run("train rows.csv --hidden 200,200 --epochs 90000000 --out equation.txt")
    assert status == 2 and "too large for .txt" in notes
    with pytest.raises(mlpgui.UserError, match="too large for"):
        mlpgui.train("rows.csv", hidden="200,200", epochs=90_000_000, out="equation.txt")


def test_a_forecast_refuses_a_threshold(run):
    status, notes = run("forecast rows.csv --target x --threshold 0.3")
    assert status == 2 and "--threshold is not for a forecast" in notes
