"""The export formats. Each has a module with `write(model, file, progress)`, loaded on use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from mlpgui.bundled import why_no_torch
from mlpgui.errors import Progress, UserError, unwatched
from mlpgui.export import overwriting
from mlpgui.export.torch_code import torch_code
from mlpgui.export.workbook.sheet import CELL_CHARACTERS, SHEET_COLUMNS, SHEET_ROWS
from mlpgui.network.model import Model
from mlpgui.network.network import MOST_WEIGHTS
from mlpgui.storage.atomic import replacing


@dataclass(frozen=True)
class Format:
    suffix: str
    title: str
    purpose: str
    most_weights: int = MOST_WEIGHTS
    beyond_limit: str = ""

    @property
    def absence(self) -> str:
        """Why no model can be written in this format here, if none can."""
        cause = why_no_torch() if self.suffix == ".pt" else ""
        return cause and f"A .pt file needs torch, and {cause}. Choose .onnx or .npz."

    def obstacle(self, model: Model) -> str | None:
        """Why the model cannot be written in this format, if it cannot."""
        if self.absence:
            return self.absence
        reason = _beyond_a_sheet(model) if self.suffix == ".xlsx" else ""
        if (count := model.network.length) > self.most_weights:
            reason = (
                f"it has {count:,} weights, and beyond {self.most_weights:,} {self.beyond_limit}"
            )
        if not reason:
            return None
        return f"This network is too large for {self.suffix}: {reason}. Choose .onnx, .npz or .pt."

    def code_for(self, model: Model) -> str:
        """The lines that put the exported file to use, if it needs any."""
        return torch_code(model) if self.suffix == ".pt" else ""


FORMATS = (
    Format(".json", "Model file", "Reopen the network here later, or use it with mlpgui predict."),
    Format(
        ".csv",
        "Table of weights",
        "Read every weight by name, along with the scaling constants.",
        5_000_000,
        "the table grows to many hundreds of megabytes",
    ),
    Format(
        ".xlsx",
        "Excel workbook",
        "Type the inputs and read the prediction from live formulas.",
        200_000,
        "a spreadsheet is too slow to recalculate",
    ),
    Format(
        ".py",
        "Python program",
        "Predict from one readable file that needs only NumPy.",
        1_000_000,
        "Python needs too much time and memory to read the source",
    ),
    Format(
        ".c",
        "C source",
        "Build the network into a program or a device, with only libm.",
        2_000_000,
        "a compiler needs too much time and memory",
    ),
    Format(
        ".onnx", "ONNX model", "Predict from raw columns in any language that has ONNX Runtime."
    ),
    Format(".pt", "PyTorch state dict", "Run the network in PyTorch, or train it further there."),
    Format(
        ".npz", "NumPy arrays", "Work with the weight matrices and scaling constants as arrays."
    ),
    Format(
        ".txt",
        "Equation",
        "Read or retype the network as formulas in the columns' own units.",
        10_000,
        "nobody could read it",
    ),
    Format(
        ".tex",
        "Equation in LaTeX",
        "Put the equation and its tables of weights in a paper.",
        10_000,
        "nobody could read it",
    ),
)


def format_of(path: Path) -> Format:
    for candidate in FORMATS:
        if candidate.suffix == path.suffix.lower():
            return candidate
    raise UserError(
        f"{path.name} does not say which format to write. End the name with one of "
        f"{', '.join(candidate.suffix for candidate in FORMATS)}."
    )


def objection_to_export(path: Path, sources: Iterable[Path] = ()) -> str:
    return overwriting.objection(path, _is_export, sources)


def check_export_destination(
    path: Path, sources: Iterable[Path] = (), *, force: bool = False
) -> None:
    overwriting.check_destination(path, objection_to_export(path, sources), force=force)
    if absence := format_of(path).absence:
        raise UserError(absence)


def check_exportable(model: Model, path: Path) -> None:
    """An untrained model tells as well, so that a run need not be lost to this."""
    if obstacle := format_of(path).obstacle(model):
        raise UserError(obstacle)


def export(
    model: Model, path: Path, progress: Progress = unwatched, *, force: bool = False
) -> None:
    """The name's ending chooses the format. A failed or cancelled export changes nothing."""
    check_export_destination(path, force=force)
    check_exportable(model, path)
    progress(0.0)
    write = _writer(format_of(path).suffix)
    with replacing(path) as file:
        write(model, file, progress)
        progress(1.0)


def _is_export(path: Path) -> bool:
    """Only the formats that share a suffix with data files need to know their own."""
    from mlpgui.export.equation import text
    from mlpgui.export.weights_csv import HEADER
    from mlpgui.storage.model.schema import FORMAT

    match path.suffix.lower():
        case ".json":
            return f'"{FORMAT}"' in overwriting.head(path)
        case ".csv":
            return overwriting.head(path).startswith(HEADER)
        case ".txt":
            return overwriting.head(path).startswith(text.HEADER)
        case ".xlsx":
            return {"Predict", "Units", "Weights"} <= set(overwriting.untouched_sheets(path))
    return False


def _writer(suffix: str) -> Callable[[Model, BinaryIO, Progress], None]:
    match suffix:
        case ".json":
            from mlpgui.storage.model.file import write
        case ".csv":
            from mlpgui.export.weights_csv import write
        case ".xlsx":
            from mlpgui.export.workbook.model import write
        case ".py":
            from mlpgui.export.python_program import write
        case ".c":
            from mlpgui.export.c_source import write
        case ".onnx":
            from mlpgui.export.onnx_graph import write
        case ".pt":
            from mlpgui.export.torch_state import write
        case ".npz":
            from mlpgui.export.numpy_arrays import write
        case ".txt":
            from mlpgui.export.equation.text import write
        case ".tex":
            from mlpgui.export.equation.latex import write
        case _:
            raise KeyError(suffix)
    return write


def _beyond_a_sheet(model: Model) -> str:
    widest = max(model.network.sizes[1:])
    labels = [label for source in model.encoder.inputs for label in source.labels]
    names = [source.name for source in model.encoder.inputs]
    texts = [*labels, *names, *model.unit_names(0), *model.classes, *model.target.names]
    if widest >= SHEET_COLUMNS:
        return f"a layer has {widest:,} units, and a sheet has room for {SHEET_COLUMNS - 1:,}"
    if len(labels) + len(model.classes) > SHEET_ROWS - 1000:
        return f"its {len(labels):,} labels need more rows than a sheet has"
    if max(map(len, texts)) > CELL_CHARACTERS - len("prediction()"):
        return f"a name or a label is longer than the {CELL_CHARACTERS:,} characters of a cell"
    return ""
