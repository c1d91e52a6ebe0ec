"""The model file: all it takes to predict from raw rows, as docs/model-file.md describes."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
from msgspec import Struct, field
from msgspec.structs import asdict

from mlpgui.errors import Progress, UserError
from mlpgui.network.incoming import incoming
from mlpgui.network.model import Model
from mlpgui.storage.model.json_text import laid_out
from mlpgui.storage.model.schema import (
    FORMAT,
    VERSION,
    ModelSchema,
    build_model,
    build_network,
    describe_model,
)
from mlpgui.storage.validation import Finite, check_length, fault, validated

MOST_BYTES = 600_000_000
"""Room for the largest network, at about 24 bytes a weight."""


class UnitWeights(Struct):
    name: str
    bias: Finite
    weights: list[Finite]


class LayerWeights(Struct):
    layer: int
    sources: tuple[str, ...] = field(name="from")
    units: list[UnitWeights]


class ModelFile(ModelSchema, kw_only=True):
    weights: list[LayerWeights]


def write(model: Model, file: BinaryIO, progress: Progress) -> None:
    schema = ModelFile(**asdict(describe_model(model)), weights=_describe_weights(model))
    written, expected = 0, 22 * model.network.length
    for piece in laid_out(msgspec.to_builtins(schema)):
        written += file.write(piece.encode())
        progress(min(1, written / expected))
    file.write(b"\n")


def load_model(path: Path) -> Model:
    not_a_model = f"{path.name} is not a model file. Choose a .json file that mlpgui exported."
    try:
        with path.open("rb") as file:
            if (size := path.stat().st_size) > MOST_BYTES:
                raise UserError(
                    f"{path.name} is larger than any model file: the limit is "
                    f"{MOST_BYTES // 1_000_000} MB."
                )
            # Windows commits all the memory that a read asks for. A pipe has no size.
            content = file.read(size or MOST_BYTES)
        content = content.decode(json.detect_encoding(content)).encode()
        document = msgspec.json.decode(content)
    except OSError as error:
        raise UserError(f"{path.name} cannot be opened: {error.strerror or error}.") from None
    except MemoryError:
        raise UserError(f"{path.name} does not fit in memory.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        if FORMAT.encode() not in content[:200]:
            raise UserError(not_a_model) from None
        raise UserError(
            f"{path.name} is damaged or cut short{_where(error, content)}. Export the model again."
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UserError(not_a_model)
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise UserError(
            f"{path.name} comes from a newer mlpgui: its format is version {version}, and this "
            f"one reads up to version {VERSION}. Update mlpgui to open it."
        )
    try:
        return _build(validated(document, ModelFile))
    except UserError as error:
        raise UserError(f"{path.name} is damaged: {error} Export the model again.") from None


def _where(error: Exception, content: bytes) -> str:
    if byte := re.search(r"\(byte (\d+)\)", str(error)):
        content = content[: int(byte[1])]
    elif "truncated" not in str(error):
        return ""
    line = content.count(b"\n") + 1
    return f" at line {line}"


def _describe_weights(model: Model) -> list[LayerWeights]:
    return [
        LayerWeights(
            layer.number,
            tuple(layer.source_names),
            list(map(UnitWeights, layer.names, layer.biases.tolist(), layer.matrix.tolist())),
        )
        for layer in incoming(model)
    ]


def _build(file: ModelFile) -> Model:
    """The weights are listed by the units' names, which only the rest of the model gives."""
    network = build_network(file.network)
    weights = np.zeros(network.length)
    check_length("weights", file.weights, len(network.layers) - 1)
    for layer, blank in zip(file.weights, incoming(build_model(file, weights)), strict=True):
        place = f"weights[{blank.number - 1}]"
        if layer.layer != blank.number:
            raise fault(f"{place}.layer", f"should be {blank.number}")
        _check_names(f"{place}.from", layer.sources, blank.source_names)
        _check_names(f"{place}.units", [unit.name for unit in layer.units], blank.names)
        for at, unit in enumerate(layer.units):
            check_length(f"{place}.units[{at}].weights", unit.weights, len(layer.sources))
        network.biases(weights, blank.number)[:] = [unit.bias for unit in layer.units]
        matrix = np.array([unit.weights for unit in layer.units])
        for link in network.links_into(blank.number):
            part, matrix = np.hsplit(matrix, [network.sizes[link.source]])
            network.matrix(weights, link)[:] = part
    return build_model(file, weights)


def _check_names(place: str, names: Sequence[str], wanted: Sequence[str]) -> None:
    check_length(place, names, len(wanted))
    for at, name in enumerate(wanted):
        if names[at] != name:
            raise fault(f"{place}[{at}]", f"should be “{name}”")
