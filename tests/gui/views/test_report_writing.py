"""A report is written on a worker, where a warning from Qt fails the test."""

from concurrent.futures import ThreadPoolExecutor

from mlpgui.evaluation.columns import TextColumn
from mlpgui.export.report import Grid, Text
from mlpgui.gui.views.report.writing import write_report


def test_a_long_table_is_laid_out_away_from_the_window(qtbot, tmp_path):
    blocks = [Text("Title"), Grid("Words.", [TextColumn("Long", ["word " * 200] * 20)] * 2)]
    with ThreadPoolExecutor(1) as worker:
        worker.submit(write_report, blocks, {}, tmp_path / "long.pdf").result()
    assert (tmp_path / "long.pdf").read_bytes().startswith(b"%PDF")
