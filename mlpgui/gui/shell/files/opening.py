"""Opens files of every kind in the background. A failure leaves the work on screen as it was."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from mlpgui.bundled import bundled
from mlpgui.data.reading.options import Reading, ReadOptions
from mlpgui.data.reading.reader import read_table, read_text
from mlpgui.data.reading.stamp import FileStamp
from mlpgui.errors import Progress
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.gui.kit.dialogs import choose_file, data_filter
from mlpgui.gui.panels.data.reloading import FileWatch, open_file, reload
from mlpgui.gui.panels.reading_dialog import read_or_offer_options
from mlpgui.gui.state.recent import remember
from mlpgui.gui.state.workbench import Workbench
from mlpgui.network.model import Model
from mlpgui.storage.model.file import load_model
from mlpgui.training.settings import Settings
from mlpgui.training.settings.presets import PRESETS, takes_columns_as_declared
from mlpgui.training.settings.resolving import text_for


class SampleFile(NamedTuple):
    title: str
    explanation: str
    hidden: str
    tab: str = "network"


SAMPLES = {
    "iris": SampleFile(
        "Iris: three kinds of flower", "Tell 150 irises apart by four measurements.", "2,4"
    ),
    "cpu": SampleFile("CPU: predict a speed", "Predict the performance of 209 computers.", "4"),
    "digits": SampleFile(
        "Digits: read handwriting", "Tell the digit in 1,000 small pictures.", "24"
    ),
    "sales": SampleFile(
        "Sales: forecast a year", "Twelve years of made-up monthly sales.", "auto", "predict"
    ),
}


class Opener:
    """`by_suffix` holds the ways to open what is not a table."""

    def __init__(self, bench: Workbench, window: QWidget) -> None:
        self._bench, self._window = bench, window
        self.by_suffix: dict[str, Callable[[Path], None]] = {".json": self._open_model}
        self.watch = FileWatch(bench, window)

    def ask(self) -> None:
        if path := choose_file(self._window, "Open", data_filter(*self.by_suffix)):
            self.open(path)

    def open(self, path: Path) -> None:
        self.by_suffix.get(path.suffix.lower(), self._open_table)(path)

    def open_sample(self, name: str) -> None:
        path = bundled("resources") / "samples" / f"{name}.arff"
        self.begin_with(
            path.name,
            lambda progress: read_table(path, progress=progress),
            path,
            SAMPLES[name].hidden,
            partial(self._bench.show_tab, SAMPLES[name].tab),
        )

    def paste(self) -> None:
        text, name = QGuiApplication.clipboard().text(), "Pasted rows"
        self.begin_with(name, lambda progress: read_text(text, name, progress=progress))

    def begin_with(
        self,
        name: str,
        read: Callable[[Progress], Reading],
        path: Path | None = None,
        hidden: str | None = None,
        then: Callable[[], object] = lambda: None,
        abandoned: Callable[[str], object] | None = None,
    ) -> None:
        """Start new work on a table. A Weka user stays in the Weka preset."""
        document = self._bench.document
        settings = PRESETS["weka" if document.design.settings.preset == "weka" else "auto"]
        settings = replace(settings, hidden=hidden or settings.hidden)

        def work(progress: Progress) -> Design:
            reading = read(progress)
            data = Data(
                reading, path, as_declared=takes_columns_as_declared(settings, reading.table)
            )
            return Design(data, settings).prepared()

        def done(design: Design) -> None:
            self._bench.begin("Open", design)
            then()

        self._bench.tasks.start("open", f"Opening {name}", work, done, abandoned)

    def _open_table(self, path: Path) -> None:
        """The file that is open already is reloaded, which keeps the work on it."""
        file, wanted = open_file(self._bench), FileStamp.of(path)
        if file and wanted and file.path == wanted.path:
            self._bench.tasks.drop("open")
            reload(self._bench, path, partial(self._open_afresh, path))
        else:
            self._open_afresh(path)

    def _open_afresh(self, path: Path) -> None:
        def attempt(
            options: ReadOptions, then: Callable[[], object], abandoned: Callable[[str], object]
        ) -> None:
            def opened() -> None:
                remember(path)
                then()

            read = partial(read_table, path, options)
            self.begin_with(path.name, read, path, then=opened, abandoned=abandoned)

        read_or_offer_options(self._bench, self._window, path, "open", attempt)

    def _open_model(self, path: Path) -> None:
        def done(model: Model) -> None:
            settings = Settings(hidden=text_for(model.network, Settings()))
            wiring = None if model.network.is_chain else model.network
            self._bench.begin(
                "Open", Design(None, settings, wiring=wiring, start_model=model, title=path.name)
            )
            remember(path)

        self._bench.tasks.start("open", f"Opening {path.name}", lambda _: load_model(path), done)
