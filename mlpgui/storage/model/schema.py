"""The model format of docs/model-file.md, and its conversions to and from a `Model`.

The names here are the format, so they never change. A field that a later version adds has a
default which means what the earlier files meant, and that default is their migration.
"""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Final, Literal

import numpy as np
from msgspec import Meta, Struct, field, to_builtins

from mlpgui.data.coverage import Coverage
from mlpgui.data.encoding.encoder import Encoder, Feature, Input
from mlpgui.data.encoding.targets import ClassTarget, NumberTarget, Target
from mlpgui.data.formulas import FormulaError, parse
from mlpgui.data.reading.options import Notation
from mlpgui.data.table import MISSING_CODE, Column, Flags, Floats
from mlpgui.errors import UserError
from mlpgui.network.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from mlpgui.network.intervals import Intervals, Spread
from mlpgui.network.model import Model
from mlpgui.network.network import Layer, Link, Network
from mlpgui.network.provenance import Provenance
from mlpgui.storage.validation import Finite, Positive, check_choice, check_length, fault, validated

FORMAT: Final = "mlpgui model"
VERSION = 2
Count = Annotated[int, Meta(ge=0)]


class LayerSchema(Struct):
    size: Annotated[int, Meta(ge=1)]
    activation: str


class LinkSchema(Struct, omit_defaults=True):
    source: Count = field(name="from")
    to: Count
    mask: tuple[str, ...] | None = None


class NetworkSchema(Struct):
    layers: Annotated[tuple[LayerSchema, ...], Meta(min_length=2)]
    links: tuple[LinkSchema, ...]


class FeatureSchema(Struct, kw_only=True, omit_defaults=True):
    name: str
    reads: Literal["number", "label", "position", "gap", "nothing"]
    label: str | None = None
    centre: Finite
    scale: Positive
    limit: Positive | None = None
    formula: str | None = None


Features = tuple[FeatureSchema, ...]


class NumericSchema(Struct, tag_field="kind", tag="numeric", omit_defaults=True):
    name: str
    low: Finite
    high: Finite
    typical: Finite
    units: Features
    time: bool = False
    whole: bool = False


class DateSchema(NumericSchema, tag="date"):
    pass


class NominalSchema(Struct, tag_field="kind", tag="nominal"):
    name: str
    labels: tuple[str, ...]
    typical: Annotated[int, Meta(ge=MISSING_CODE)]
    units: Features


class ClassSchema(Struct, tag_field="kind", tag="class", omit_defaults=True):
    name: str
    labels: tuple[str, ...]
    single: bool
    off: Finite
    on: Finite
    shares: tuple[Annotated[float, Meta(ge=0, le=1)], ...] = ()
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None


class TargetColumnSchema(Struct, omit_defaults=True):
    name: str
    centre: Finite
    scale: Positive
    never_negative: bool = False
    range: tuple[Finite, Finite] | None = None


class NumbersSchema(Struct, tag_field="kind", tag="numbers", omit_defaults=True):
    columns: tuple[TargetColumnSchema, ...]
    log: bool = False


class TrainingFileSchema(Struct, omit_defaults=True):
    columns: tuple[str, ...]
    missing: tuple[str, ...]
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: str | None = None
    separator: Annotated[str, Meta(min_length=1, max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    units: dict[str, str] = {}
    heading: tuple[tuple[str, ...], ...] = ()


class ChangeSchema(Struct):
    epoch: Count
    setting: str
    value: int | Finite


class TreeSchema(Struct):
    units: tuple[Count, Count]
    edges: tuple[Finite, Finite]
    steps: tuple[Finite, Finite, Finite, Finite]


class SpreadSchema(Struct):
    trees: list[TreeSchema]
    shares: Annotated[list[Annotated[float, Meta(gt=0, lt=1)]], Meta(min_length=2)]
    errors: list[Finite]


class IntervalsSchema(Struct):
    rows: Count
    targets: list[SpreadSchema]


class ProvenanceSchema(Struct):
    settings: dict[str, Any]
    changes: tuple[ChangeSchema, ...]
    epochs: Count
    measure: str | None = None
    score: Finite | None = None
    testing: str | None = None
    intervals: IntervalsSchema | None = None


class CoverageSchema(Struct):
    inputs: tuple[str, ...]
    mean: list[Finite]
    whitening: list[list[Finite]]
    centres: list[list[Finite]]
    radii: Annotated[list[Positive], Meta(min_length=1)]


class ModelSchema(Struct, kw_only=True):
    """All but the weights, which a model file and a project each store in their own way."""

    format: Literal["mlpgui model"]
    version: Annotated[int, Meta(ge=1, le=VERSION)]
    trained: bool = True
    provenance: ProvenanceSchema | None = None
    training_file: TrainingFileSchema
    inputs: tuple[NumericSchema | DateSchema | NominalSchema, ...]
    derived: Features = ()
    target: ClassSchema | NumbersSchema
    coverage: CoverageSchema | None = None
    network: NetworkSchema


def describe_model(model: Model) -> ModelSchema:
    schema = ModelSchema(
        format=FORMAT,
        version=VERSION,
        trained=model.trained,
        provenance=_describe_provenance(model.provenance) if model.provenance else None,
        training_file=TrainingFileSchema(
            model.columns, model.missing, model.date_order, **vars(model.notation)
        ),
        inputs=tuple(map(_describe_input, model.encoder.inputs)),
        derived=tuple(map(_describe_feature, model.encoder.derived)),
        target=_describe_target(model.target),
        coverage=_describe_coverage(model.coverage) if model.coverage else None,
        network=describe_network(model.network),
    )
    # NumPy's scalars pass for floats and strings everywhere but in an encoder.
    return validated(to_builtins(schema, enc_hook=np.generic.item), ModelSchema)


def build_model(schema: ModelSchema, weights: Floats) -> Model:
    """Raises `UserError`, with the place of the fault, if the parts do not fit each other."""
    network, file = build_network(schema.network), schema.training_file
    inputs = tuple(_build_input(each, f"inputs[{at}]") for at, each in enumerate(schema.inputs))
    columns = [source.column(np.empty(0)) for source in inputs]
    derived = tuple(
        _build_feature(unit, f"derived[{at}]", columns) for at, unit in enumerate(schema.derived)
    )
    for at, unit in enumerate(derived):
        if unit.reads != "nothing" and not unit.formula:
            raise fault(f"derived[{at}]", "lacks “formula”")
    model = Model(
        network,
        weights,
        Encoder(inputs, derived),
        _build_target(schema.target),
        _distinct("training_file.columns", file.columns),
        file.missing,
        file.date_order,
        notation=Notation(file.encoding, file.separator, file.decimal, file.units, file.heading),
        trained=schema.trained,
        provenance=_build_provenance(schema.provenance) if schema.provenance else None,
        coverage=_build_coverage(schema.coverage, inputs) if schema.coverage else None,
    )
    for place, layer in (("inputs", 0), ("target", len(network.layers) - 1)):
        if (count := len(model.unit_names(layer))) != (size := network.sizes[layer]):
            raise fault(place, f"gives {count:,} units, but layer {layer} has {size:,}")
    if model.intervals:
        _check_intervals(model, model.intervals)
    if not inputs:
        raise fault("inputs", "is empty")
    names, targets = _distinct("inputs", [each.name for each in inputs]), set(model.target.names)
    is_autoencoder = all(each.name in targets for each in inputs if each.features)
    if not (is_autoencoder or targets.isdisjoint(names)):
        raise fault("target", "is also among the inputs")
    if weights.shape != (network.length,) or not np.isfinite(weights).all():
        raise UserError("the weights do not fit the network.")
    if (network.masked(weights) != weights).any():
        raise UserError("a connection that its mask removes has a weight other than 0.")
    return model


def describe_network(network: Network) -> NetworkSchema:
    return NetworkSchema(
        tuple(LayerSchema(int(layer.size), layer.activation) for layer in network.layers),
        tuple(LinkSchema(k.source, k.target, _describe_mask(k.mask)) for k in network.links),
    )


def build_network(schema: NetworkSchema) -> Network:
    """Raises `UserError`, with the place of the fault, if the parts do not fit each other."""
    layers = tuple(Layer(layer.size, layer.activation) for layer in schema.layers)
    allowed = [("identity",), *[HIDDEN_ACTIVATIONS] * (len(layers) - 2), tuple(ACTIVATIONS)]
    for at, layer in enumerate(layers):
        check_choice(f"network.layers[{at}].activation", layer.activation, allowed[at])
    links = [_build_link(k, layers, f"network.links[{at}]") for at, k in enumerate(schema.links)]
    ends = [(link.target, link.source) for link in links]
    if ends != sorted(set(ends)):
        raise fault("network.links", "should be in order of “to”, then “from”, without repeats")
    for target in range(1, len(layers)):
        if (target, target - 1) not in ends:
            raise fault("network.links", f"lacks the link from layer {target - 1} to {target}")
    return Network(layers, tuple(links))


def _describe_mask(mask: Flags | None) -> tuple[str, ...] | None:
    if mask is None:
        return None
    return tuple(row.tobytes().decode() for row in np.where(mask, b"1", b"0"))


def _build_link(link: LinkSchema, layers: Sequence[Layer], place: str) -> Link:
    if not 0 < link.to < len(layers):
        raise fault(f"{place}.to", f"should be from 1 to {len(layers) - 1}")
    if link.source >= link.to:
        raise fault(f"{place}.from", f"should be from 0 to {link.to - 1}")
    if link.mask is None:
        return Link(link.source, link.to)
    rows, columns = layers[link.to].size, layers[link.source].size
    check_length(f"{place}.mask", link.mask, rows)
    for at, row in enumerate(link.mask):
        if len(row) != columns or row.strip("01"):
            raise fault(f"{place}.mask[{at}]", f"should be {columns:,} digits, each 0 or 1")
    digits = np.frombuffer("".join(link.mask).encode(), np.uint8).reshape(rows, columns)
    return Link(link.source, link.to, digits == ord("1"))


def _describe_feature(unit: Feature) -> FeatureSchema:
    return FeatureSchema(
        name=unit.name,
        reads=unit.reads,
        label=unit.label,
        centre=unit.centre,
        scale=unit.scale,
        limit=unit.limit,
        formula=unit.formula.text if unit.formula else None,
    )


def _build_feature(unit: FeatureSchema, place: str, columns: Sequence[Column]) -> Feature:
    """`columns` are those that its formula may read."""
    label, formula = unit.label if unit.reads == "label" else None, None
    if unit.formula is not None:
        check_choice(f"{place}.reads", unit.reads, ("number", "gap", "nothing"))
        try:
            formula = parse(unit.formula, columns)
        except FormulaError as error:
            raise UserError(f"{place}.formula cannot be read. {error}") from None
    return Feature(unit.name, unit.reads, label, unit.centre, unit.scale, unit.limit, formula)


def _describe_input(source: Input) -> NumericSchema | NominalSchema:
    units = tuple(map(_describe_feature, source.features))
    if source.kind == "nominal":
        return NominalSchema(source.name, source.labels, int(source.typical), units)
    schema = DateSchema if source.kind == "date" else NumericSchema
    return schema(
        source.name, source.low, source.high, source.typical, units, source.is_time, source.whole
    )


def _build_input(source: NumericSchema | NominalSchema, place: str) -> Input:
    labels, reads = {}, ["number"]
    if isinstance(source, NominalSchema):
        labels, reads = dict.fromkeys(source.labels), ["label", "position"]
    for at, unit in enumerate(source.units):
        check_choice(f"{place}.units[{at}].reads", unit.reads, (*reads, "gap", "nothing"))
        if unit.reads == "label":
            check_choice(f"{place}.units[{at}].label", unit.label, labels)
    kind: Final = "date" if isinstance(source, DateSchema) else "numeric"
    own = [] if isinstance(source, NominalSchema) else [Column(source.name, kind, np.empty(0))]
    features = tuple(
        _build_feature(unit, f"{place}.units[{at}]", own) for at, unit in enumerate(source.units)
    )
    if isinstance(source, NominalSchema):
        if source.typical >= len(labels):
            raise fault(f"{place}.typical", f"should be below {len(labels):,}")
        _distinct(f"{place}.labels", source.labels)
        return Input(source.name, "nominal", features, source.labels, typical=source.typical)
    if source.low > source.high:
        raise fault(f"{place}.low", "is above “high”")
    return Input(
        source.name,
        kind,
        features,
        (),
        source.low,
        source.high,
        source.typical,
        source.time,
        source.whole,
    )


def _describe_target(target: Target) -> ClassSchema | NumbersSchema:
    if isinstance(target, ClassTarget):
        return ClassSchema(
            target.name,
            target.labels,
            target.single,
            target.off,
            target.on,
            target.shares,
            target.threshold,
        )
    floored = [name in target.never_negative for name in target.names]
    ranges = map(target.ranges.get, target.names)
    columns = map(TargetColumnSchema, target.names, target.centres, target.scales, floored, ranges)
    return NumbersSchema(tuple(columns), target.log)


def _build_target(target: ClassSchema | NumbersSchema) -> Target:
    if isinstance(target, NumbersSchema):
        return NumberTarget(
            _distinct("target.columns", [column.name for column in target.columns]),
            tuple(column.centre for column in target.columns),
            tuple(column.scale for column in target.columns),
            target.log,
            tuple(column.name for column in target.columns if column.never_negative),
            {column.name: column.range for column in target.columns if column.range},
        )
    labels = _distinct("target.labels", target.labels)
    if target.single and len(labels) != 2:
        raise fault("target.labels", "should hold two labels, since they share a single unit")
    if target.threshold is not None and len(labels) != 2:
        raise fault("target.threshold", "is only for two labels")
    if target.on <= target.off:
        raise fault("target.on", "should be above “off”")
    if target.shares:
        check_length("target.shares", target.shares, len(labels))
    return ClassTarget(
        target.name, labels, target.single, target.off, target.on, target.shares, target.threshold
    )


def _describe_provenance(made: Provenance) -> ProvenanceSchema:
    return ProvenanceSchema(
        dict(made.settings),
        tuple(ChangeSchema(*change) for change in made.changes),
        made.epochs,
        made.measure,
        made.score if made.score is not None and math.isfinite(made.score) else None,
        made.mode,
        _describe_intervals(made.intervals) if made.intervals else None,
    )


def _build_provenance(made: ProvenanceSchema) -> Provenance:
    changes = tuple((change.epoch, change.setting, change.value) for change in made.changes)
    intervals = _build_intervals(made.intervals) if made.intervals else None
    return Provenance(
        made.settings, changes, made.epochs, made.measure, made.score, made.testing, intervals
    )


def _describe_intervals(intervals: Intervals) -> IntervalsSchema:
    def describe(spread: Spread) -> SpreadSchema:
        trees = map(TreeSchema, spread.units.tolist(), spread.edges.tolist(), spread.steps.tolist())
        return SpreadSchema(list(trees), spread.shares.tolist(), spread.errors.tolist())

    return IntervalsSchema(intervals.rows, list(map(describe, intervals.spreads)))


def _build_intervals(stored: IntervalsSchema) -> Intervals:
    def build(spread: SpreadSchema) -> Spread:
        trees = (
            [getattr(tree, key) for tree in spread.trees] for key in ("units", "edges", "steps")
        )
        return Spread(*map(np.array, (*trees, spread.shares, spread.errors)))

    return Intervals(tuple(map(build, stored.targets)), stored.rows)


def _check_intervals(model: Model, intervals: Intervals) -> None:
    place = "provenance.intervals.targets"
    if model.classes:
        raise fault(place, "is only for targets that are numbers")
    check_length(place, intervals.spreads, len(model.target.names))
    for at, spread in enumerate(intervals.spreads):
        check_length(f"{place}[{at}].errors", spread.errors.tolist(), len(spread.shares))
        if (np.diff([spread.shares, spread.errors]) < 0).any():
            raise fault(f"{place}[{at}]", "should list its shares and errors in rising order")
        if (spread.units > model.network.sizes[0]).any():
            raise fault(f"{place}[{at}].trees", "asks about a unit that the network lacks")


def _describe_coverage(coverage: Coverage) -> CoverageSchema:
    arrays = coverage.mean, coverage.whitening, coverage.centres, coverage.radii
    return CoverageSchema(coverage.names, *(array.tolist() for array in arrays))


def _build_coverage(stored: CoverageSchema, inputs: Sequence[Input]) -> Coverage:
    numeric = {source.name for source in inputs if source.kind == "numeric"}
    for name in stored.inputs:
        check_choice("coverage.inputs", name, numeric)
    check_length("coverage.whitening", stored.whitening, len(stored.inputs))
    for row in (stored.mean, *stored.whitening, *stored.centres):
        check_length("a list in coverage", row, len(stored.inputs))
    check_length("coverage.centres", stored.centres, len(stored.radii))
    arrays = map(np.array, (stored.mean, stored.whitening, stored.centres, stored.radii))
    return Coverage(stored.inputs, *arrays)


def _distinct(place: str, names: Sequence[str]) -> tuple[str, ...]:
    if len(set(names)) < len(names):
        raise fault(place, "holds the same name twice")
    return tuple(names)
