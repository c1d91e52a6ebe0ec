"""One readable Python file that predicts from raw rows and needs only NumPy."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from mlpgui.data.encoding.encoder import Feature, Input
from mlpgui.data.encoding.targets import PROBABILITY_FLOOR, ClassTarget
from mlpgui.data.reading.cells import dates, numbers
from mlpgui.errors import Progress
from mlpgui.experiment.answers import missing_markers
from mlpgui.export.formula_code import python_function
from mlpgui.export.source_text import definitions, filled, remark, wrapped
from mlpgui.network.answer_names import answer_names, class_values
from mlpgui.network.incoming import incoming
from mlpgui.network.model import Model

_NO_FORMULAS = """

def formulas(cells):
    return {}
"""


def write(model: Model, file: BinaryIO, progress: Progress) -> None:
    used = {layer.activation: layer.traits.python for layer in model.network.layers[1:]}
    notation, inputs = model.notation, model.encoder.inputs
    text = filled(
        "model.py",
        summary=model.network.summary(),
        inputs="\n".join(line for source in inputs for line in _input_lines(source)),
        derived="".join(f"\n    {_unit(unit)}," for unit in model.encoder.derived),
        formulas=python_function(model.encoder) or _NO_FORMULAS,
        answers=_texts(answer_names(model), 11),
        classes=f"[{wrapped(map(repr, class_values(model.classes).tolist()), 11)}]",
        threshold=repr(model.threshold),
        columns=_texts(model.columns, 16),
        targets=_texts(model.target.names, 11),
        missing=_texts(missing_markers(model), 11),
        date_order=repr(model.date_order),
        encoding=repr(notation.encoding or "utf-8"),
        separator=repr(notation.separator or ","),
        decimal=repr(notation.decimal or "."),
        heading=f"[{wrapped((_texts(line, 12) for line in notation.heading), 11)}]",
        units=_by_name({name: repr(unit) for name, unit in notation.units.items()}),
        ranges=_by_name(
            {s.name: _numbers((s.low, s.high), 0) for s in inputs if s.kind == "numeric"}
        ),
        number_rules=definitions(numbers, "read_number", "later_decimal"),
        date_rules=definitions(dates, "read_date"),
        activations="\n".join(f'    "{name}": lambda sums: {used[name]},' for name in used),
        decoding="\n".join(f"    {line}" for line in _decoding(model)),
        layers="\n".join(_layer_lines(model, progress)),
    )
    file.write(text.encode())


def _texts(texts: Iterable[str], indent: int) -> str:
    return f"[{wrapped((repr(str(text)) for text in texts), indent)}]"


def _numbers(values: Iterable[float], indent: int) -> str:
    return f"[{wrapped((repr(float(value)) for value in values), indent)}]"


def _by_name(sources: dict[str, str]) -> str:
    return f"{{{wrapped((f'{name!r}: {source}' for name, source in sources.items()), 10)}}}"


def _input_lines(source: Input) -> Iterator[str]:
    yield f"    Column({source.name!r}, {source.kind!r}, {_texts(source.labels, 12)}, ["
    yield from (f"        {_unit(unit)}," for unit in source.features)
    yield "    ]),"


def _unit(unit: Feature) -> str:
    constants = f"{float(unit.centre)!r}, {float(unit.scale)!r}, {unit.limit and float(unit.limit)}"
    formula = f", {unit.formula.text!r}" if unit.formula else ""
    return f"Unit({unit.reads!r}, {unit.label!r}, {constants}{formula})"


def _layer_lines(model: Model, progress: Progress) -> Iterator[str]:
    done = 0
    for layer in incoming(model):
        yield f"    Layer({layer.activation!r}, sources={list(layer.sources)}, weights=np.array(["
        for name, row in zip(layer.names, layer.matrix, strict=True):
            progress(done / model.network.length)
            done += len(row)
            yield f"        # into {remark(name)}"
            yield f"        {_numbers(row, 9)},"
        yield "    ]), biases=np.array("
        yield f"        {_numbers(layer.biases, 9)}"
        yield "    )),"


def _decoding(model: Model) -> list[str]:
    target = model.target
    if not isinstance(target, ClassTarget):
        return [
            f"scales = np.array({_numbers(target.scales, 23)})",
            f"centres = np.array({_numbers(target.centres, 24)})",
            "values = outputs * scales + centres",
            *(["values = np.exp(values)"] if target.log else []),
            *(
                f"values[:, {at}] = np.maximum(values[:, {at}], 0)"
                for at, name in enumerate(target.names)
                if name in target.never_negative
            ),
            "return values",
        ]
    return [
        f"off, on = {float(target.off)!r}, {float(target.on)!r}",
        "shares = (outputs - off) / (on - off)",
        *(["shares = np.hstack([1 - shares, shares])"] if target.single else []),
        f"return normalised(np.maximum(shares, 0) + {PROBABILITY_FLOOR})",
    ]
