"""One visit to the weights into some units: the last row's step, and this row's sums."""

from collections.abc import Iterator
from typing import NamedTuple

from mlpgui.training.engines.compiled.codes import EXTRA_SOURCES, FIRST_MOMENT, MASK
from mlpgui.training.engines.compiled.formulas import momentum_change
from mlpgui.training.engines.compiled.language.control import apart, cases, loop, when
from mlpgui.training.engines.compiled.language.simd import lanes, load, multiply_add, spread, store
from mlpgui.training.engines.compiled.language.values import (
    Pointer,
    Record,
    Value,
    Variable,
    either,
    where,
)

PLAIN, RESTRAINED, STILL, LISTED = range(4)
"""Masks and weight decay restrain a step. The first row of a call has no step to take."""


class Turn(NamedTuple):
    """The row at `step`. Hidden values take turns in two rows, so the last row's are still there."""

    step: Value
    cells: Pointer
    last_cells: Pointer
    has_last: Value
    last_rate: Value
    listed: Value


class Column(NamedTuple):
    """A vector of units, with −rate × the last row's errors, and this row's sums."""

    unit: Value
    pull: Value
    sums: Variable


def sweep(job: Record, layer: Record, turn: Turn, first_unit: Value, vectors: int) -> None:
    """The errors of these units give way to their sums."""
    biases, columns = job.blocks[layer.blocks], []
    rate = turn.last_rate * biases.rate
    for unit in (first_unit + vector * lanes(job.memory) for vector in range(vectors)):
        pull = load(layer.errors, unit) * -rate
        columns.append(Column(unit, pull, Variable(load(biases.weights, unit))))
    with when(turn.has_last):
        for unit, pull, sums in columns:
            sums.set(_moved(job, biases.weights + unit, pull))
    for number in loop(layer.blocks + 1, layer.blocks_end):
        link = job.blocks[number]
        stepping = where((link.masked > 0) | (link.decay != 0), RESTRAINED, PLAIN)
        chosen = where(
            turn.listed & (link.source == 0), LISTED, where(turn.has_last, stepping, STILL)
        )
        for manner in cases(chosen, (PLAIN, LISTED, RESTRAINED, STILL)):
            if manner == LISTED:
                _listed_sources(job, link, layer.stride, turn, columns)
            else:
                _every_source(job, link, layer.stride, turn, columns, manner, rate)
    for unit, _, sums in columns:
        store(layer.errors, unit, sums)


def _every_source(
    job: Record,
    link: Record,
    stride: Value,
    turn: Turn,
    columns: list[Column],
    manner: int,
    rate: Value,
) -> None:
    values, last_values = (
        either(link.source > 0, link.inputs + (step & 1) * link.input_stride, cells)
        for step, cells in ((turn.step, turn.cells), (turn.step - 1, turn.last_cells))
    )
    for source in loop(0, link.rows):
        value, last_value = values[source], last_values[source]
        for unit, pull, sums in columns:
            weights = link.weights + source * stride + unit
            weight, descent = load(weights), Variable(pull * last_value)
            if manner == RESTRAINED:
                descent += weight * -(rate * link.decay)
                with when(link.masked > 0):
                    descent.set(descent * load(weights, MASK * job.span))
            if manner != STILL:
                weight = _moved(job, weights, descent)
            sums.set(multiply_add(value, weight, sums))


def _listed_sources(
    job: Record, link: Record, stride: Value, turn: Turn, columns: list[Column]
) -> None:
    starts, sources = job.list_starts + turn.step, job.listed_sources
    with when(turn.has_last):
        for cell in loop(starts[-1], starts[0]):
            weights, push = link.weights + sources[cell] * stride, job.listed_pushes[cell]
            coasting = _coasting(job, job.idle_after[cell])
            for unit, pull, _ in columns:
                _moved(job, weights + unit, pull * push, coasting)
    with when(turn.step < job.training):
        for cell in loop(starts[0], starts[1]):
            weights, value = link.weights + sources[cell] * stride, job.listed_values[cell]
            for unit, _, sums in columns:
                sums.set(multiply_add(value, load(weights, unit), sums))


def _moved(
    job: Record, weights: Pointer, descent: Value, coasting: tuple[Value, Value] | None = None
) -> Value:
    """Take a step, and any idle ones after it. Gives the new weights."""
    changes = weights + FIRST_MOMENT * job.span
    change = momentum_change(load(changes), descent, job.momentum)
    weight = load(weights) + change
    if coasting:
        weight, change = _coasted(weight, change, *coasting)
    store(changes, 0, change)
    store(weights, 0, weight)
    return weight


def _coasting(job: Record, idle: Value) -> tuple[Value, Value]:
    return job.coasting[2 * idle], job.coasting[2 * idle + 1]


def _coasted(weight: Value, change: Value, left: Value, way: Value) -> tuple[Value, Value]:
    return multiply_add(way, change, weight), left * change


def _input_columns(job: Record) -> Iterator[tuple[Pointer, Pointer, Value]]:
    """Each vector of units that the inputs feed: its weights, their changes, and their stride."""
    for number in loop(0, job.layers[job.last].blocks_end):
        link = job.blocks[number]
        layer = job.layers[link.target]
        with when(link.source == 0):
            for unit in loop(0, layer.width, lanes(job.memory)):
                weights = link.weights + unit
                yield weights, weights + FIRST_MOMENT * job.span, layer.stride


@apart
def open_stretch(job: Record, start: Value) -> None:
    """Set up `listing`'s C and S, and carry each source on to the first row that needs it."""
    inputs = job.layers[0].size
    idle = job.idle_at_first + start // job.stretch * (inputs + EXTRA_SOURCES)
    for weights, changes, stride in _input_columns(job):
        totals = [Variable(spread(weights, 0)) for _ in range(2)]
        for source in loop(0, inputs):
            pair = load(weights, source * stride), load(changes, source * stride)
            coasted = _coasted(*pair, *_coasting(job, idle[source]))
            for array, old, new, total in zip(
                (weights, changes), pair, coasted, totals, strict=True
            ):
                total.set(multiply_add(job.usual[source], old, total))
                store(array, source * stride, new)
        for array, total in zip((weights, changes), totals, strict=True):
            store(array, inputs * stride, spread(array, 0))
            store(array, (inputs + 1) * stride, total)


@apart
def close_stretch(job: Record) -> None:
    """Give each source its share of C."""
    inputs = job.layers[0].size
    for weights, changes, stride in _input_columns(job):
        for array in (weights, changes):
            common = load(array, inputs * stride)
            for source in loop(0, inputs):
                at = source * stride
                store(array, at, multiply_add(job.usual[source], common, load(array, at)))
