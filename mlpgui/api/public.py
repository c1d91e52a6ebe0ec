"""`mlpgui.train` and `mlpgui.load`, and what they return."""

import os
import warnings
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpgui.api.frames import Frame, as_source
from mlpgui.api.optimising import optimise
from mlpgui.api.options import chosen_data, given, read_options
from mlpgui.api.report import run_report
from mlpgui.api.request import ALL_OPTIONS, make_request, open_work
from mlpgui.api.sources import open_model
from mlpgui.data.table import Floats, Table
from mlpgui.errors import UserError
from mlpgui.evaluation.explain.contributions import contributions_of_rows
from mlpgui.experiment import run as runs
from mlpgui.experiment.answers import read_for_model
from mlpgui.experiment.data import Data
from mlpgui.experiment.design import Design
from mlpgui.experiment.execution import Execution
from mlpgui.export.formats import check_export_destination, check_exportable, export
from mlpgui.network import model as models
from mlpgui.network.answer_names import class_values
from mlpgui.network.intervals import USUAL_PERCENT

__all__ = ["Model", "Run", "UserError", "load", "train"]


class Model:
    """A trained network. It takes raw rows: a path, a DataFrame, or an array in the inputs' order."""

    def __init__(self, model: models.Model) -> None:
        self._model = model

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(source.name for source in self._model.encoder.inputs)

    @property
    def targets(self) -> tuple[str, ...]:
        return self._model.target.names

    @cached_property
    def classes(self) -> NDArray[Any]:
        """In the order of `predict_proba`'s columns: numbers or booleans if all of them are."""
        return class_values(self._model.classes)

    def predict(self, rows: Any) -> NDArray[Any]:
        """A class or a number for each row, or a column for each of several targets."""
        answers = self._model.predict(self._table(rows))
        if self._model.classes:
            return np.asarray(self.classes[self._model.decide(answers)])
        return answers[:, 0] if answers.shape[1] == 1 else answers

    def predict_proba(self, rows: Any) -> Floats:
        if not self._model.classes:
            raise UserError("This model predicts a number, so it has no probabilities.")
        return self._model.predict(self._table(rows))

    def predict_interval(self, rows: Any, percent: float = USUAL_PERCENT) -> tuple[Floats, Floats]:
        """The low ends and the high ends, each in the shape of `predict`'s answers."""
        table = self._table(rows)
        ends = self._model.interval(table, self._model.predict(table), percent)
        low, high = ends[..., 0] if ends.shape[2] == 1 else ends
        return low, high

    def explain(self, rows: Any) -> Floats:
        """Each input's contribution to each row, with a last axis for classes or several targets."""
        cells = self._model.encoder.cells(self._table(rows))
        parts = contributions_of_rows(self._model, np.column_stack(cells))
        return parts[..., 0] if parts.shape[2] == 1 else parts

    def optimise(
        self,
        *,
        maximise: bool = False,
        minimise: bool = False,
        aim: float | None = None,
        of: Any = None,
        within: Any = None,
        where: Any = None,
        anywhere: bool = False,
    ) -> dict[str, Any]:
        """What `mlpgui optimise --json` prints. `within` may map names to `(low, high)` or a value."""
        goal = {"maximise": maximise, "minimise": minimise, "aim": aim, "of": of}
        region = {"within": within, "where": where, "anywhere": anywhere}
        return optimise(self._model, given(goal | region))

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """The suffix chooses the format. Only with `force` does it replace a table."""
        export(self._model, Path(path), force=force)

    def __repr__(self) -> str:
        return f"<mlpgui.Model {self._model.network.summary()}>"

    def _table(self, rows: Any) -> Table:
        table = read_for_model(self._model, as_source(rows))
        for note in table.notes:
            warnings.warn(str(note), stacklevel=3)
        return table


class Run:
    """`model` is trained on every row, and `score` is from the way of testing."""

    def __init__(self, run: runs.Run, notes: tuple[str, ...]) -> None:
        assert run.model and run.snapshot and run.evaluation
        self._run, self._headline = run, run.evaluation.headline()
        self.model = Model(run.model)
        self.score = run.evaluation.score.value
        found = (*run.snapshot.findings, *run.evaluation.notes)
        self.notes = (*notes, run.snapshot.explanation, *map(str, found))

    @cached_property
    def report(self) -> dict[str, Any]:
        """What `mlpgui train --json` prints."""
        return run_report(self._run, self._run.advice())

    def __repr__(self) -> str:
        return f"<mlpgui.Run {self._run.name}: {self._headline}>"


def train(data: Any, y: Any = None, **options: Any) -> Run:
    """Train on a file, a project, a DataFrame or an array. The keywords are `mlpgui train`'s flags.

    `y` holds the target, if `data` does not. Bad input raises `UserError`.
    """
    for name in options.keys() - {*ALL_OPTIONS, "out", "force"}:
        hints = [f" Did you mean {near!r}?" for near in get_close_matches(name, ALL_OPTIONS, 1)]
        raise TypeError(f"train() has no option {name!r}.{''.join(hints)}")
    options, force = given(options), bool(options.get("force"))
    if "out" in options:
        named = (data, options.get("test"))
        sources = [Path(each) for each in named if isinstance(each, str | os.PathLike)]
        check_export_destination(Path(options["out"]), sources, force=force)
    if "test" in options:
        options["test"] = as_source(options["test"])
    if isinstance(options.get("network"), Model):
        options["network"] = options["network"]._model
    request = make_request(_project(data, y, options), options)
    if "out" in options and (model := request.run.design.model):
        check_exportable(model, Path(options["out"]))
    execution = Execution(request.run, changes=request.changes, baseline=False)
    run = Run(execution.carry_out(), request.notes)
    if "out" in options:
        run.model.save(options["out"], force=force)
    return run


def load(path: str | os.PathLike[str]) -> Model:
    """A model file, or the network on screen in a project."""
    return Model(open_model(Path(path)))


def _project(data: Any, y: Any, options: dict[str, Any]) -> runs.Project:
    if isinstance(data, str | os.PathLike):
        if y is not None:
            raise UserError("A file holds its own target. Name it with target=, in place of y.")
        return open_work(Path(data), options)
    frame = Frame.of(data)
    if y is not None:
        targets = Frame.of(y, "y")
        frame, options = frame.beside(targets), options | {"target": targets.names}
    return runs.Project(Design(chosen_data(Data(frame.read(read_options(options), None)), options)))
