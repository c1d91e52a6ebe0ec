"""Each use of a library, in an installed copy, to show that nothing it needs has been left out.

It follows tests.gui.installed_job, in the same folder.
"""

import gzip
import io
import pkgutil
from contextlib import redirect_stderr, redirect_stdout
from datetime import datetime, timedelta
from importlib import import_module
from pathlib import Path

import pyarrow
from pyarrow import parquet

import mlpgui
from mlpgui.cli import main
from mlpgui.export.formats import FORMATS
from mlpgui.training.settings.optimisers import OPTIMISERS
from tests.gui.harness import driven_window
from tests.problems import sample_path

said = io.StringIO()


def command(line, *more):
    assert main([*line.split(), *map(str, more)]) == 0, f"{line}: {said.getvalue()[-500:]}"


def import_everything():
    for module in pkgutil.walk_packages(mlpgui.__path__, "mlpgui."):
        if module.name not in ("mlpgui.__main__", "mlpgui.estimators"):
            import_module(module.name)


def train_every_way():
    for engine in ("compiled", "torch"):
        for optimiser in OPTIMISERS:
            run = mlpgui.train("iris.arff", engine=engine, optimiser=optimiser, epochs=3, split=66)
            assert 0 <= run.score <= 1
    command("compare iris.arff --epochs 3 --vary hidden=0|2 --report report.pdf")
    command("search iris.arff --seconds 1 --candidates 2|3 --report report.html")
    command("forecast --steps 3 --out forecast.csv", sample_path("sales"))
    command("train --epochs 20 --out cpu.json", sample_path("cpu"))
    command("optimise cpu.json --maximise")


def export_every_format():
    import torch

    for kind in FORMATS:
        command(f"export model.json exported{kind.suffix}")
    assert torch.load("exported.pt", weights_only=True)["0.weight"].shape == (2, 4)


def read_every_kind_of_file():
    command("predict cpu.json --interval 90 --why --out rows.xlsx", sample_path("cpu"))
    rows = "größe;klasse\n" + "".join(f"{n},5;{('grün', 'süß')[n % 2]}\n" for n in range(40))
    Path("rows.csv.gz").write_bytes(gzip.compress(rows.encode("cp1252")))
    days = [datetime(2024, 1, 1) + timedelta(days=n) for n in range(40)]
    zoned = pyarrow.array(days, pyarrow.timestamp("s", "Europe/Paris"))
    parquet.write_table(pyarrow.table({"day": zoned, "y": range(40)}), "rows.parquet")
    for name in ("rows.xlsx", "rows.csv.gz", "rows.parquet"):
        command(f"train {name} --epochs 2")


def show_every_tab():
    with driven_window(Path("home").resolve()) as app:
        crashes = []
        app.bench.crashed.connect(crashes.append)
        app.set_pace(0)
        app.sample()
        app.train()
        for key in (*app.window.upper_tabs.keys, *app.window.lower_tabs.keys):
            app.tab(key)
            app.settle()
            assert not app.window.grab().isNull()
        for suffix in (".png", ".svg", ".pdf"):
            app.window.diagram_picture().save(picture := Path(f"diagram{suffix}"))
            assert picture.stat().st_size
        app.answer_file_dialog(Path("project.mlpgui").resolve())
        app.command("save")
        app.settle()
        assert Path("project.mlpgui").exists() and not crashes


import_everything()
show_every_tab()
with redirect_stdout(io.StringIO()), redirect_stderr(said):
    train_every_way()
    export_every_format()
    read_every_kind_of_file()
