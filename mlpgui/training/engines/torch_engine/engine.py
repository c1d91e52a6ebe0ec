"""The torch engine as the trainer sees it."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlpgui.data.table import Floats, Integers
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training import notes
from mlpgui.training.engines.base import COUNTERS, EngineState, Examples, StepRule
from mlpgui.training.engines.torch_engine.forward import TorchNetwork
from mlpgui.training.engines.torch_engine.optimiser import FlatOptimiser
from mlpgui.training.settings.optimisers import UpdateRule

GRAPH_STEPS = 16
TILE_WORK = {"cpu": 1 << 28, "cuda": 1 << 34}
ARRAYS = ("weights", "first", "second", "gradient")

# torch has one random generator, and one capture at a time, for the whole process.
_LOCK = threading.RLock()


@contextmanager
def _borrowed_torch(device: str) -> Iterator[torch.Generator]:
    """Sets torch up for one fit at a time, and puts back what the host program had."""
    with _LOCK, ExitStack() as undo:
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        generator = torch.default_generator
        if device == "cuda":
            index, matmul = torch.cuda.current_device(), torch.backends.cuda.matmul
            generator = torch.cuda.default_generators[index]
            undo.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
            # TF32 products cut a small network's step by a third. Doubles are unaffected.
            matmul.fp32_precision = "tf32"
        undo.callback(generator.set_state, generator.get_state())
        yield generator


class NoGpu(Exception):
    """`absent` says that there is no GPU at all, as opposed to one that cannot be used."""

    def __init__(self, note: Note, *, absent: bool = False) -> None:
        super().__init__(note)
        self.note, self.absent = note, absent


def check_gpu() -> None:
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        raise NoGpu(notes.torch_without_cuda(str(torch.__version__)))
    if not torch.cuda.is_available():
        raise NoGpu(notes.no_gpu(), absent=True)
    try:
        # A GPU that is too old for the build counts as available, and fails at its first kernel.
        torch.ones(1, device="cuda").add(1).item()
    except torch.OutOfMemoryError as error:
        raise NoGpu(notes.gpu_full()) from error
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        raise NoGpu(notes.gpu_unusable(cause)) from error


class TorchEngine:
    threads = 1

    def __init__(
        self, network: Network, weights: Floats, examples: Examples, rule: StepRule, device: str
    ) -> None:
        if device == "cuda":
            check_gpu()
        self.notes: tuple[Note, ...] = ()
        self.description = (
            notes.on_gpu(torch.cuda.get_device_name())
            if device == "cuda"
            else notes.on_cpu("torch", self.threads)
        )
        self.position = self._epoch = 0
        self._rule, self._device = rule, device
        self._training, self._rows = examples.training, examples.rows
        self._weight_totals = examples.weight_totals
        self._steps = -(-examples.training // rule.batch)
        self._tile = max(1, TILE_WORK[device] // network.length)
        self._graph: torch.cuda.CUDAGraph | None = None
        self._shuffled: tuple[int, Tensor] | None = None
        try:
            with _borrowed_torch(device) as self._generator:
                self._features = torch.as_tensor(examples.features, device=device)
                self._wanted, self._row_weights = map(
                    self._tensor, (examples.wanted, examples.weights)
                )
                self._wanted_rows = torch.as_tensor(examples.wanted_rows, device=device).long()
                self._losses = torch.zeros(2, dtype=torch.float64, device=device)
                self._optimiser = FlatOptimiser(network, rule, self._tensor(weights))
                self._network = TorchNetwork(network, rule, self._optimiser.weights)
                if device == "cuda":
                    self._capture()
        except torch.OutOfMemoryError as error:
            raise NoGpu(notes.gpu_full()) from error

    def advance(self, rates: Floats, momentum: float, budget: int) -> Floats:
        """At most one epoch, as a call here costs far more than the trainer's look at it."""
        with _borrowed_torch(self._device):
            if momentum != self._optimiser.momentum:
                self._optimiser.set_momentum(momentum)
                if self._graph is not None:
                    self._capture()
            start, end = rates[0]
            step_rates = self._tensor(
                start + (end - start) * (np.arange(self._steps) + 0.5) / self._steps
            )
            order, stop = self._order(), min(self._rows, self.position + budget)
            while self.position < stop:
                self.position += self._work(order, step_rates)
            # This waits for the GPU, so that a slice's time is its true length.
            sums = _array(self._losses)
            if self.position < self._rows:
                return np.empty((0, 2))
            self._epoch, self.position = self._epoch + 1, 0
            self._losses.zero_()
        return np.asarray(sums / self._weight_totals)[None]

    def weights(self) -> Floats:
        return _array(self._optimiser.weights)

    def weights_after(self, epochs: Integers) -> Floats:
        return np.tile(self.weights(), (len(epochs), 1))

    def gradient(self) -> Floats:
        return _array(self._optimiser.gradient)

    def rewind(self, epoch: int) -> None:
        """A slice is at most one epoch, so there is never anything to undo."""

    def state(self) -> EngineState:
        state: EngineState = {name: _array(getattr(self._optimiser, name)) for name in ARRAYS}
        counters = (self._epoch, self.position, *_array(self._losses))
        return state | {name: np.array([n]) for name, n in zip(COUNTERS, counters, strict=True)}

    def restore(self, state: EngineState) -> None:
        with _LOCK:
            for name in state.keys() & set(ARRAYS):
                getattr(self._optimiser, name).copy_(torch.as_tensor(state[name]))
            self._epoch = int(state.get("epoch", [self._epoch])[0])
            self.position = int(state["position"][0])
            self._losses.copy_(
                torch.as_tensor(np.concatenate([state[name] for name in COUNTERS[2:]]))
            )
            done = (
                self.position // self._rule.batch if self.position < self._training else self._steps
            )
            self._optimiser.set_steps(self._epoch * self._steps + done)

    def close(self) -> None:
        with _LOCK:
            self._graph = None

    def _order(self) -> Tensor:
        epoch = self._epoch if self._rule.shuffle else 0
        if self._shuffled is None or self._shuffled[0] != epoch:
            order = torch.arange(self._rows, device=self._device)
            if self._rule.shuffle:
                generator = torch.Generator(self._device).manual_seed(self._seed(-1))
                order[: self._training] = torch.randperm(
                    self._training, generator=generator, device=self._device
                )
            self._shuffled = epoch, order
        return self._shuffled[1]

    def _seed(self, position: int) -> int:
        return hash((self._rule.seed, self._epoch, position)) & (2**63 - 1)

    def _work(self, order: Tensor, rates: Tensor) -> int:
        """Do the next graph, step or tile, and return its number of rows."""
        position, batch = self.position, self._rule.batch
        if position >= self._training:
            features, wanted, weights = self._gather(order[position : position + self._tile])
            with torch.no_grad():
                self._losses[1] += (
                    self._network.row_losses(features, wanted, learning=False) @ weights
                )
            return len(features)
        if self._rule.dropout or self._rule.input_noise:
            self._generator.manual_seed(self._seed(position))
        step = position // batch
        if self._graph is not None and position + GRAPH_STEPS * batch <= self._training:
            self._graph_rows.copy_(order[position : position + GRAPH_STEPS * batch])
            self._graph_rates.copy_(rates[step : step + GRAPH_STEPS])
            self._graph.replay()
            return GRAPH_STEPS * batch
        start, end = step * batch, min((step + 1) * batch, self._training)
        features, wanted, weights = self._gather(order[position : min(end, position + self._tile)])
        losses = self._network.row_losses(features, wanted, learning=True)
        if position == start:
            self._optimiser.gradient.zero_()
        self._optimiser.gradient += self._network.gradient(losses, weights / (end - start))
        self._losses[0] += losses.detach() @ weights
        if position + len(features) == end:
            self._optimiser.step(float(rates[step]))
        return len(features)

    def _gather(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self._features[rows], self._wanted[self._wanted_rows[rows]], self._row_weights[rows]

    def _capture(self) -> None:
        """Record some steps as one graph: launching their kernels costs more than running them."""
        batch, saved = self._rule.batch, self.state()
        capturable = self._rule.traits.update in (UpdateRule.DESCENT, UpdateRule.ADAM)
        if not capturable or batch > min(self._tile, self._training // GRAPH_STEPS):
            # One tile shows whether the GPU has the memory, while falling back is still possible.
            self._work(self._order(), self._tensor(np.zeros(self._steps)))
            self.restore(saved)
            return
        self._graph_rows = torch.arange(GRAPH_STEPS * batch, device="cuda")
        self._graph_rates = self._tensor(np.zeros(GRAPH_STEPS))
        side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self._graph_steps()
        torch.cuda.current_stream().wait_stream(side)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph, stream=side, capture_error_mode="thread_local"):
            self._graph_steps()
        self.restore(saved)

    def _graph_steps(self) -> None:
        features, wanted, weights = self._gather(self._graph_rows)
        parts = (
            torch.chunk(part, GRAPH_STEPS)
            for part in (features, wanted, weights / self._rule.batch)
        )
        every_loss = []
        for rate, (inputs, goals, shares) in zip(
            self._graph_rates, zip(*parts, strict=True), strict=True
        ):
            losses = self._network.row_losses(inputs, goals, learning=True)
            self._network.gradient(losses, shares, self._optimiser.gradient)
            self._optimiser.step(rate)
            every_loss.append(losses.detach())
        self._losses[0] += torch.cat(every_loss) @ weights

    def _tensor(self, values: Any) -> Tensor:
        return self._features.new_tensor(values)


def _array(tensor: Tensor) -> Floats:
    with _LOCK:
        return np.array(tensor.cpu().numpy(), np.float64)
