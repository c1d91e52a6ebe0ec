"""The compiled engine as the trainer sees it."""

from functools import partial

import numpy as np

from mlpgui.data.table import Floats, Integers
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training.engines.base import EngineState, Examples, StepRule
from mlpgui.training.engines.compiled import codes
from mlpgui.training.engines.compiled.machine_code import loaded_kernel
from mlpgui.training.engines.compiled.online.listing import listing_for
from mlpgui.training.engines.compiled.threads import ThreadTeam
from mlpgui.training.engines.compiled.workspace import Workspace
from mlpgui.training.notes import on_cpu

LARGEST_TILE, VALIDATION_TILE = 256, 32
TILE_WORK = 1 << 29
"""Weights × rows in a tile, which cannot be interrupted: some tens of milliseconds."""
WORK_FOR_A_THREAD, MOST_THREADS = 1 << 21, 8
RECORD_BYTES, MOST_RECORD_BYTES = 1 << 21, 1 << 25
"""Only a run of many epochs repays touching more memory than the first, for longer slices."""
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
        tile = min(
            max(rule.batch, VALIDATION_TILE), LARGEST_TILE, max(2, TILE_WORK // network.length)
        )
        work = network.length * min(tile, rule.batch)
        threads = 1 if one_row else max(1, min(cores, MOST_THREADS, work // WORK_FOR_A_THREAD))
        self.workspace = space = Workspace(network, rule, dtype, tile, threads, mirrors=not one_row)
        space.write(0, weights)
        self._listing = listing_for(network, examples, rule) if one_row else None
        self._rows, self._weight_totals = examples.rows, examples.weight_totals
        self._counts, totals = np.zeros(len(codes.COUNTS), np.int64), np.zeros(2)
        self._counts[codes.SHUFFLED_EPOCH] = -1
        self._counters = {
            "epoch": self._counts[codes.EPOCH, None],
            "position": self._counts[codes.POSITION, None],
            "training_loss": totals[codes.TRAINING, None],
            "validation_loss": totals[codes.VALIDATION, None],
        }
        # The weights and moments after each epoch of a slice but its last, which are the live ones.
        length = codes.GRADIENT * space.span
        self._records = np.empty((MOST_RECORD_BYTES // (length * dtype.itemsize), length), dtype)
        self._few_records = RECORD_BYTES // (length * dtype.itemsize)
        self._rates, self._losses = np.empty((2, len(self._records) + 1, 2))
        # The job holds only their addresses.
        self._arrays = {
            "memory": space.memory,
            "layers": space.located(space.layers),
            "blocks": space.located(space.blocks),
            "features": np.ascontiguousarray(examples.features),
            # The last row too is read in whole vectors.
            "wanted": np.concatenate([examples.wanted.ravel(), np.zeros(space.lanes)], dtype=dtype),
            "wanted_rows": np.ascontiguousarray(examples.wanted_rows, np.int32),
            "row_weights": np.ascontiguousarray(examples.weights, dtype),
            "order": np.arange(examples.rows, dtype=np.int32),
            "rates": self._rates,
            "losses": self._losses,
            "totals": totals,
            "counts": self._counts,
            "records": self._records,
            **(self._listing.arrays if self._listing else {}),
        }
        self._job = np.zeros((), codes.JOB)
        for name, value in {
            **{name: array.ctypes.data for name, array in self._arrays.items()},
            "zeros": space.address(space.zeros),
            "row_losses": space.address(space.row_losses),
            "span": space.span,
            "packing": space.address(space.packing),
            "packing_length": space.packing_length,
            "packing_stride": space.packing_stride,
            "last": len(space.layers) - 1,
            "tile": tile,
            "stretch": self._listing.stretch if self._listing else 0,
            "batch": rule.batch,
            "training": examples.training,
            "rows": examples.rows,
            "own_rows": examples.rows - examples.watched,
            "loss": codes.LOSS_CODES[rule.loss],
            "optimiser": update,
            "decoupled_decay": rule.traits.decoupled_decay,
            "one_row": one_row,
            "shuffle": rule.shuffle,
            "seed": rule.seed,
            "square_decay": rule.square_decay,
            "lasso": rule.lasso,
            "group_lasso": rule.group_lasso,
            "dropout": rule.dropout,
            "input_noise": rule.input_noise,
        }.items():
            self._job[name] = value
        self._finished = 0
        self._team = ThreadTeam(threads)
        self._train = partial(loaded_kernel(dtype.name), self._job.ctypes.data)

    @property
    def description(self) -> Note:
        return on_cpu("compiled", self._team.threads)

    @property
    def threads(self) -> int:
        return self._team.most

    @property
    def position(self) -> int:
        return int(self._counts[codes.POSITION])

    def advance(self, rates: Floats, momentum: float, budget: int) -> Floats:
        records = max(self._few_records, int(self._counts[codes.EPOCH]) // 8)
        epochs = min(len(rates), len(self._rates), records + 1)
        self._rates[:epochs] = rates[:epochs]
        self._job["epochs"], self._job["momentum"] = epochs, momentum
        self._counts[codes.ARRIVALS] = 0
        if self._listing:
            self._listing.set_momentum(momentum)
        budget = min(budget, self._team.most_tiles * int(self._job["tile"]))
        self._team.run(partial(self._train, budget), self._rows_done)
        self._finished = int(self._counts[codes.FINISHED])
        return self._losses[: self._finished] / self._weight_totals

    def weights(self) -> Floats:
        return self.workspace.read()

    def weights_after(self, epochs: Integers) -> Floats:
        recorded = epochs < self._finished - 1
        if len(epochs) == 1 and not recorded[0]:
            return self.weights()[None]
        weights = np.empty((len(epochs), len(self.workspace.slots)))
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
            self._counts[codes.EPOCH] -= undone
            self._finished -= undone

    def state(self) -> EngineState:
        arrays = {name: self.workspace.read(array) for name, array in ARRAYS.items()}
        return arrays | {name: counter.copy() for name, counter in self._counters.items()}

    def restore(self, state: EngineState) -> None:
        for name in state.keys() & ARRAYS.keys():
            self.workspace.write(ARRAYS[name], state[name])
        for name in state.keys() & self._counters.keys():
            self._counters[name][:] = state[name]
        # The kernel trusts this index, and a saved state may come from a damaged file.
        if not 0 <= self.position < self._rows:
            raise ValueError("the saved position lies outside the rows")

    def close(self) -> None:
        self._team.close()

    def _rows_done(self) -> int:
        return int(self._counts[codes.EPOCH]) * self._rows + self.position
