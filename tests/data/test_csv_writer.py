import csv
import io

import numpy as np

from mlpgui.data.csv_writer import write_csv
from mlpgui.data.table import Column


def written(*columns, **more):
    stream = io.StringIO(newline="")
    write_csv(stream, columns, **more)
    stream.seek(0)
    return list(csv.reader(stream))


def test_numbers_read_back_exactly():
    random = np.random.default_rng(0)
    values = random.normal(size=120_000) * 10.0 ** random.integers(-30, 30, 120_000)
    shares = []
    rows = written(Column("x", "numeric", values), progress=shares.append)
    assert [float(row[0]) for row in rows[1:]] == values.tolist()
    assert len(shares) > 1
    assert shares[-1] == 1


def test_gaps_dates_and_long_identifiers():
    rows = written(
        Column("id", "numeric", np.array([123456789012345, np.nan, -0.0])),
        Column("day", "date", np.array([86_400_000, np.nan, 60_000])),
        Column("none", "nominal", np.array([-1, -1, -1], np.int32)),
    )
    assert rows[1:] == [
        ["123456789012345", "1970-01-02", ""],
        ["", "", ""],
        ["0", "1970-01-01 00:01:00", ""],
    ]
    assert written(Column("x", "date", np.array([np.nan]))) == [["x"], [""]]


def test_formulas_get_an_apostrophe_and_other_text_stays():
    formulas = ("=1+1", "+a", "-inf", "@x", "-1-2", "\t=1")
    harmless = ("-", "=", "-1.5e3", "+2", 'é, "b"\nc', "a=b")
    labels = formulas + harmless
    rows = written(Column("=A1", "nominal", np.arange(len(labels), dtype=np.int32), labels))
    assert [row[0] for row in rows] == ["'=A1", *(f"'{text}" for text in formulas), *harmless]
