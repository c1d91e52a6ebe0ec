"""One update on a row or a batch, with every number read from the compiled engine as it works."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from mlpgui.data.encoding.targets import ClassTarget
from mlpgui.data.problem import Problem
from mlpgui.data.splits import Split
from mlpgui.data.table import Floats, Integers
from mlpgui.errors import UserError
from mlpgui.network.model import Model
from mlpgui.network.network import Network
from mlpgui.teaching.step.rows import Row, table_row
from mlpgui.training.engines.base import Engine, Examples, StepRule, whole_epoch
from mlpgui.training.engines.choice import step_rule
from mlpgui.training.preparation import make_examples
from mlpgui.training.settings import Settings
from mlpgui.training.settings.optimisers import UpdateRule
from mlpgui.training.settings.resolving import loss_for
from mlpgui.training.snapshot import Snapshot

if TYPE_CHECKING:
    from mlpgui.training.engines.compiled.engine import CompiledEngine

WRITTEN_ROWS, MOST_BATCH_WORK = 8, 500_000_000
NO_TARGET = "This row has no target, so it has no error to learn from. Give it one."
NO_SLOPE = "A hard limit has no slope, so errors cannot pass back through it."


@dataclass(frozen=True, eq=False)
class Memory:
    """What an optimiser carries from one step to the next, a number for each weight.

    `first` is the previous change, Adam's mean or Rprop's previous gradient.
    `second` is Adam's mean square or Rprop's step size.
    """

    optimiser: str
    first: Floats
    second: Floats
    steps: int = 0


@dataclass(frozen=True, eq=False)
class Pass:
    """Each layer's numbers, from the inputs on. An error is −∂loss/∂sum, as target − output is."""

    sums: list[Floats]
    values: list[Floats]
    slopes: list[Floats]
    errors: list[Floats]
    gradient: Floats
    loss: float


@dataclass(frozen=True, eq=False)
class Update:
    """`rates` has each layer's learning rate."""

    model: Model
    again: Pass
    rates: list[float]
    memory_before: Memory
    memory: Memory

    @property
    def is_finite(self) -> bool:
        arrays = (self.model.weights, self.memory.first, self.memory.second)
        return all(np.isfinite(array).all() for array in arrays)


@dataclass(frozen=True, eq=False)
class Batch:
    """The gradient and the losses are means over `count` rows. The rest is of the first few."""

    count: int
    rows: list[Row]
    wanted: Floats
    before: list[Pass]
    again: list[Pass]
    gradient: Floats
    loss: float
    loss_again: float


@dataclass(frozen=True, eq=False)
class OneStep:
    """Without an `update`, the row only goes forwards, and `obstacle` says why.

    With a `batch`, the update is the batch's, and the row is its first.
    """

    model: Model
    row: Row
    settings: Settings
    wanted: Floats
    before: Pass
    update: Update | None = None
    obstacle: str = ""
    batch: Batch | None = None


def trace_step(
    model: Model, row: Row, settings: Settings, memory: Memory | None = None, obstacle: str = ""
) -> OneStep:
    """Dropout and noise are off, the row's weight is 1, and the rate is the one that was set."""
    step = _forwards(model, row, settings, obstacle)
    if step.obstacle:
        return step
    return _updated(step, _twice(step.before.values[0], step.wanted), memory)


def trace_batch(
    model: Model,
    problem: Problem,
    rows: Integers,
    settings: Settings,
    memory: Memory | None = None,
    obstacle: str = "",
) -> OneStep:
    """The same for the mean over some labelled rows of a table."""
    written = [table_row(model, problem, int(number)) for number in rows[:WRITTEN_ROWS]]
    steps = [_forwards(model, row, settings, obstacle) for row in written]
    step = steps[0]
    examples = make_examples(
        problem, model, replace(settings, precision="double"), Split(rows, rows[:0])
    )
    examples = replace(examples, weights=np.ones(len(rows)))
    gradient, loss = _mean_gradient(model, examples, step.settings)
    again, loss_again = [], loss
    if not step.obstacle:
        step = _updated(step, examples, memory)
        assert step.update is not None
        later = step.update.model
        again = [
            _trace_pass(later, each.before.values[0], each.wanted, step.settings) for each in steps
        ]
        loss_again = _mean_gradient(later, examples, step.settings)[1]
    wanted, before = np.array([each.wanted for each in steps]), [each.before for each in steps]
    return replace(
        step, batch=Batch(len(rows), written, wanted, before, again, gradient, loss, loss_again)
    )


def batch_rows(problem: Problem, network: Network, settings: Settings, first: int) -> Integers:
    """A mini-batch from the row `first` on, or else all the rows, as far as they can be afforded."""
    rows = problem.labelled_rows
    count = step_rule(settings, len(rows)).batch if settings.updates == "mini-batch" else len(rows)
    count = min(count, max(WRITTEN_ROWS, MOST_BATCH_WORK // (network.length + 1000)))
    start = min(int(np.searchsorted(rows, first)), len(rows) - count)
    return rows[start : start + count]


def memory_of(snapshot: Snapshot, rows: int, weights: Floats) -> Memory | None:
    """A run's memory, if it belongs with `weights`: not after rewinding, or keeping a best epoch."""
    state, settings = snapshot.memory, snapshot.settings
    if not {"weights", "first", "second"} <= state.keys():
        return None
    if not np.array_equal(state["weights"], weights):
        return None
    learnt = max(1, round(rows * (1 - settings.validation / 100)))
    steps = snapshot.state.epoch * -(-learnt // step_rule(settings, learnt).batch)
    return Memory(settings.optimiser, state["first"], state["second"], steps)


def differences(settings: Settings, rows: int, *, weighted: bool, batch: int = 1) -> list[str]:
    """How training on so many rows differs from a step on `batch`, as clauses after "Training"."""
    rule, clauses = step_rule(settings, rows), []
    if rule.batch == 1 < batch:
        clauses.append("makes a step after each row")
    elif rule.batch != batch:
        count = f"all {rows:,}" if rule.batch == rows else f"{rule.batch:,}"
        clauses.append(f"averages {count} rows in each step")
    elif 1 < batch < rows and settings.order != "fixed":
        clauses.append("draws its batches at random")
    if rule.lasso:
        clauses.append("pulls the inputs' weights towards zero")
    if rule.dropout:
        clauses.append("drops hidden units at random")
    if rule.input_noise:
        clauses.append("adds noise to the inputs")
    if settings.schedule != "constant" and settings.traits.stochastic:
        clauses.append("changes the rate over time")
    if settings.traits.update is UpdateRule.LINE_SEARCH:
        clauses.append("steers by its earlier steps")
    if settings.traits.bayesian:
        clauses.append("estimates its own weight decay")
    if weighted or settings.row_weights == "balanced":
        clauses.append("lets some rows count more than others")
    return clauses


def _wanted(model: Model, row: Row, settings: Settings) -> Floats:
    if not row.has_target:
        return np.zeros(model.network.output.size)
    if isinstance(model.target, ClassTarget):
        codes: Floats = model.target.wanted(settings.label_smoothing or 0.0)[int(row.targets[0])]
        return codes
    with np.errstate(over="ignore"):
        return model.target.wanted(np.array(row.targets))


def _forwards(model: Model, row: Row, settings: Settings, obstacle: str) -> OneStep:
    network = model.network
    if not np.isfinite(model.weights).all():
        raise UserError("Some weights are not finite numbers. Press Reset.")
    if len(network.layers) > 2 and not all(layer.traits.has_slope for layer in network.layers):
        obstacle = obstacle or NO_SLOPE
    obstacle = obstacle or ("" if row.has_target else NO_TARGET)
    settings = replace(settings, loss=loss_for(settings, network, model.classes))
    wanted, features = _wanted(model, row, settings), model.encoder.encode(row.cells(model))[0]
    before = _trace_pass(model, features, wanted, settings)
    return OneStep(model, row, settings, wanted, before, obstacle=obstacle)


def _updated(step: OneStep, examples: Examples, memory: Memory | None) -> OneStep:
    model, network, settings = step.model, step.model.network, step.settings
    if memory is None or memory.optimiser != settings.optimiser:
        memory = Memory(settings.optimiser, np.zeros(network.length), np.zeros(network.length))
    rule = _rule(settings, examples.training)
    weights, later = _update(model, examples, rule, settings, memory)
    layers = range(1, len(network.layers))
    rates = [0.0, *(settings.rate * rule.rate_factor(network, layer) for layer in layers)]
    model = replace(model, weights=weights)
    again = _trace_pass(model, step.before.values[0], step.wanted, settings)
    return replace(step, update=Update(model, again, rates, memory, later))


def _rule(settings: Settings, batch: int) -> StepRule:
    return replace(
        step_rule(settings, batch),
        batch=batch,
        shuffle=False,
        lasso=0.0,
        dropout=0.0,
        input_noise=0.0,
    )


def _twice(features: Floats, wanted: Floats) -> Examples:
    """A row stands first to be learnt from, and then to be only measured."""
    return Examples(
        np.array([features, features]), wanted[None], np.zeros(2, np.int32), np.ones(2), 1
    )


def _measuring(model: Model, examples: Examples, settings: Settings) -> "CompiledEngine":
    from mlpgui.training.engines.compiled.engine import CompiledEngine

    rule = replace(_rule(settings, examples.training), optimiser="none")
    return CompiledEngine(model.network, model.weights, examples, rule)


def _mean_gradient(model: Model, examples: Examples, settings: Settings) -> tuple[Floats, float]:
    """With the mean loss."""
    engine = _measuring(model, examples, settings)
    losses = whole_epoch(engine, 0.0, 0.0, examples.rows)
    return engine.gradient(), float(losses[0])


def _trace_pass(model: Model, features: Floats, wanted: Floats, settings: Settings) -> Pass:
    engine = _measuring(model, _twice(features, wanted), settings)
    read, still = engine.workspace.first_row, np.zeros((1, 2))
    engine.advance(still, 0.0, 1)
    slopes, errors = read("slopes"), [0.0 - by_sum for by_sum in read("errors")]
    loss = float(engine.advance(still, 0.0, 1)[0, 0])
    # No backward pass follows a row that is only measured, so its sums are still in place.
    return Pass(read("errors"), read("values"), slopes, errors, engine.gradient(), loss)


def _update(
    model: Model, examples: Examples, rule: StepRule, settings: Settings, memory: Memory
) -> tuple[Floats, Memory]:
    from mlpgui.training.engines.compiled.engine import CompiledEngine

    network = model.network
    if settings.traits.damped:
        from mlpgui.training.engines.marquardt.engine import MarquardtEngine

        # One row is no evidence for a Bayesian weight decay.
        damped = MarquardtEngine(network, model.weights, examples, replace(rule, optimiser="lm"))
        whole_epoch(damped, settings.rate, 0.0, examples.rows)
        return damped.weights(), memory
    if settings.traits.update is UpdateRule.LINE_SEARCH:
        from mlpgui.training.engines.lbfgs import LbfgsEngine

        inner = CompiledEngine(network, model.weights, examples, replace(rule, optimiser="none"))
        search: Engine = LbfgsEngine(inner, network, examples, rule.weight_decay, lambda: False)
        whole_epoch(search, settings.rate, 0.0, examples.rows)
        return search.weights(), memory
    engine = CompiledEngine(network, model.weights, examples, rule)
    # An epoch is one step here, so its number is the age by which Adam corrects its means.
    age = np.array([memory.steps])
    engine.restore({"first": memory.first, "second": memory.second, "epoch": age})
    whole_epoch(engine, settings.rate, settings.momentum, examples.rows)
    state = engine.state()
    later = Memory(memory.optimiser, state["first"], state["second"], memory.steps + 1)
    return state["weights"], later
