"""The compiled engine as the trainer sees it."""

from contextlib import suppress
from functools import partial

import numpy as np

from mlpgui.data.table import Floats, Integers
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training.engines.base import COUNTERS, EngineState, Examples, StepRule
from mlpgui.training.engines.compiled import codes, kernel
from mlpgui.training.engines.compiled.threads import ThreadTeam
from mlpgui.training.engines.compiled.workspace import Workspace
from mlpgui.training.notes import on_cpu

LARGEST_TILE, VALIDATION_TILE = 256, 32
TILE_WORK = 1 << 29
"""Weights × rows in a tile, which cannot be interrupted: some tens of milliseconds."""
WORK_FOR_A_THREAD = 1 << 21
RECORD_BYTES = 1 << 21
ARRAYS = {
    "weights": 0,
    "first": codes.FIRST_MOMENT,
    "second": codes.SECOND_MOMENT,
    "gradient": codes.GRADIENT,
}


class CompiledEngine:
    def __init__(
        self, network: Network, weights: Floats, examples: Examples, rule: StepRule, cores: int = 1
    ) -> None:
        self.notes: tuple[Note, ...] = ()
        dtype = examples.features.dtype
        update = codes.UPDATES.index(rule.traits.update)
        noisy = rule.dropout or rule.input_noise
        one_row = rule.batch == 1 and update == codes.DESCENT and not noisy
        tile = min(max(rule.batch, VALIDATION_TILE), LARGEST_TILE, TILE_WORK // network.length)
        self.workspace = space = Workspace(network, rule, dtype, tile, mirrors=not one_row)
        space.write(0, weights)
        self._job = np.zeros(1, codes.JOB)
        for name, value in {
            "span": space.span,
            "zeros": space.zeros,
            "row_losses": space.row_losses,
            "tile": tile,
            "batch": rule.batch,
            "training": examples.training,
            "own_rows": examples.rows - examples.watched,
            "loss": codes.LOSS_CODES[rule.loss],
            "optimiser": update,
            "decoupled_decay": rule.traits.decoupled_decay,
            "one_row": one_row,
            "shuffle": rule.shuffle,
            "seed": rule.seed,
            "shuffled_epoch": -1,
            "square_decay": rule.square_decay,
            "dropout": rule.dropout,
            "input_noise": rule.input_noise,
        }.items():
            self._job[name] = value
        self._rows = examples.rows
        self._data = (
            np.ascontiguousarray(examples.features),
            np.ascontiguousarray(examples.wanted, dtype),
            np.ascontiguousarray(examples.wanted_rows, np.int32),
            np.ascontiguousarray(examples.weights, dtype),
            np.arange(examples.rows, dtype=np.int32),
        )
        self._weight_totals = examples.weight_totals
        # The weights and moments after each epoch of a slice but its last, which are the live ones.
        length = codes.GRADIENT * space.span
        self._records = np.empty((RECORD_BYTES // (length * dtype.itemsize), length), dtype)
        self._finished = 0
        work = network.length * min(tile, rule.batch)
        self._team = ThreadTeam(1 if one_row else min(cores, max(1, work // WORK_FOR_A_THREAD)))
        # Load the kernel now, so that the wait is not timed as training.
        # Numba raises if a full disk has no room for its cache, but keeps what it has compiled.
        with suppress(OSError):
            kernel.train(*self._arguments(np.zeros((1, 2)), np.zeros((1, 2)), 0), 1, 0)

    @property
    def description(self) -> Note:
        return on_cpu("compiled", self.threads)

    @property
    def threads(self) -> int:
        return self._team.threads

    @property
    def position(self) -> int:
        return int(self._job["position"][0])

    def advance(self, rates: Floats, momentum: float, budget: int) -> Floats:
        rates = np.ascontiguousarray(rates[: len(self._records) + 1], np.float64)
        losses = np.empty_like(rates)
        self._job["momentum"] = momentum
        budget = min(budget, self._team.most_tiles * int(self._job["tile"][0]))
        work = partial(kernel.train, *self._arguments(rates, losses, budget))
        self._finished = self._team.run(work, self._rows_done)
        return losses[: self._finished] / self._weight_totals

    def weights(self) -> Floats:
        return self.workspace.read()

    def weights_after(self, epochs: Integers) -> Floats:
        weights = np.empty((len(epochs), len(self.workspace.slots)))
        recorded = epochs < self._finished - 1
        weights[recorded] = self._records[epochs[recorded, None], self.workspace.slots]
        if not recorded.all():
            weights[~recorded] = self.weights()
        return weights

    def gradient(self) -> Floats:
        return self.workspace.network.masked(self.workspace.read(codes.GRADIENT))

    def rewind(self, epoch: int) -> None:
        if undone := self._finished - 1 - epoch:
            self.workspace.memory[: self._records.shape[1]] = self._records[epoch]
            self.workspace.refresh_mirrors()
            self._job["epoch"] -= undone
            self._finished -= undone

    def state(self) -> EngineState:
        arrays = {name: self.workspace.read(array) for name, array in ARRAYS.items()}
        return arrays | {name: self._job[name].copy() for name in COUNTERS}

    def restore(self, state: EngineState) -> None:
        for name in state.keys() & ARRAYS.keys():
            self.workspace.write(ARRAYS[name], state[name])
        for name in state.keys() & set(COUNTERS):
            self._job[name] = state[name]
        # The kernel trusts this index, and a saved state may come from a damaged file.
        if not 0 <= self.position < self._rows:
            raise ValueError("the saved position lies outside the rows")

    def close(self) -> None:
        self._team.close()

    def _arguments(self, rates: Floats, losses: Floats, budget: int) -> tuple[object, ...]:
        space, arrivals = self.workspace, np.zeros(1, np.int64)
        network = (self._job, space.layers, space.blocks, space.memory)
        return (*network, *self._data, rates, losses, self._records, arrivals, budget)

    def _rows_done(self) -> int:
        return int(self._job["epoch"][0]) * self._rows + self.position
