"""The torch engine: autograd and torch's own optimisers, on the CPU or as CUDA graphs.

It writes no derivative, which makes it the independent check on the compiled engine.
"""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mlpgui.data.table import Floats, Integers
from mlpgui.network.activations import LEAK
from mlpgui.network.network import Network
from mlpgui.training.engines import base
from mlpgui.training.engines.base import EngineState, Examples, StepRule

GRAPH_STEPS = 16
TILE_WORK = {"cpu": 1 << 28, "cuda": 1 << 34}
MOMENTS = {
    "sgd": {"first": "momentum_buffer"},
    "adam": {"first": "exp_avg", "second": "exp_avg_sq"},
    "adamw": {"first": "exp_avg", "second": "exp_avg_sq"},
    "rprop": {"first": "prev", "second": "step_size"},
    "none": {},
}

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "identity": lambda z: z,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "leaky-relu": lambda z: functional.leaky_relu(z, LEAK),
    "silu": functional.silu,
    "step": lambda z: (z - z.detach()) + (z >= 0),
    "softmax": lambda z: torch.softmax(z, 1),
}

# torch has one random generator and one capture at a time for the whole process.
_TURN = threading.RLock()


class NoGpu(Exception):
    def __init__(self, *, out_of_memory: bool) -> None:
        super().__init__(
            "The GPU ran out of memory." if out_of_memory else "No CUDA GPU was found."
        )
        self.out_of_memory = out_of_memory


class TorchEngine:
    def __init__(
        self, network: Network, weights: Floats, examples: Examples, rule: StepRule, device: str
    ) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise NoGpu(out_of_memory=False)
        self.notes: tuple[str, ...] = ()
        self.position = 0
        self._network, self._rule, self._device = network, rule, device
        self._training, self._rows = examples.training, examples.rows
        self._weight_totals = examples.weight_totals
        self._steps = -(-examples.training // rule.batch)
        self._tile = max(1, TILE_WORK[device] // network.length)
        self._epoch = 0
        self._graph: torch.cuda.CUDAGraph | None = None
        self._momentum = 0.0
        try:
            with _TURN:
                self._place(weights, examples)
                if device == "cuda":
                    self._capture()
        except torch.OutOfMemoryError as error:
            raise NoGpu(out_of_memory=True) from error

    @property
    def description(self) -> str:
        if self._device == "cuda":
            return f"torch engine, {torch.cuda.get_device_name()}"
        return "torch engine, CPU, 1 thread"

    def advance(self, rates: Floats, momentum: float, budget: int) -> Floats:
        """At most one epoch, as a call here costs far more than the trainer's look at it."""
        with _TURN:
            torch.set_num_threads(1)
            self._set_momentum(momentum)
            start, end = rates[0]
            step_rates = start + (end - start) * (np.arange(self._steps) + 0.5) / self._steps
            order, stop = self._order(), min(self._rows, self.position + budget)
            while self.position < stop:
                self.position += self._work(order, step_rates)
            sums = self._losses.cpu().numpy().copy()
        if self.position < self._rows:
            return np.empty((0, 2))
        self._epoch, self.position = self._epoch + 1, 0
        with _TURN:
            self._losses.zero_()
        losses: Floats = (sums / self._weight_totals)[None]
        return losses

    def weights(self) -> Floats:
        return self._flat(self._parameters)

    def weights_after(self, epochs: Integers) -> Floats:
        return np.tile(self.weights(), (len(epochs), 1))

    def gradient(self) -> Floats:
        return self._flat(
            [torch.zeros_like(p) if p.grad is None else p.grad for p in self._parameters]
        )

    def rewind(self, epoch: int) -> None:
        """A slice is at most one epoch, so there is never anything to undo."""

    def state(self) -> EngineState:
        state: EngineState = {
            name: scale * self._flat(parts) for name, scale, parts in self._arrays()
        }
        with _TURN:
            training, validation = self._losses.tolist()
        counters = (self._epoch, self.position, training, validation)
        state |= {name: np.array([n]) for name, n in zip(base.COUNTERS, counters, strict=True)}
        return state | {"gradient": self.gradient()}

    def restore(self, state: EngineState) -> None:
        with _TURN, torch.no_grad():
            for name, scale, parts in self._arrays():
                if name in state:
                    for part, values in zip(parts, self._parts(state[name] / scale), strict=True):
                        part.copy_(values)
            self._epoch = int(state.get("epoch", [self._epoch])[0])
            self.position = int(state["position"][0])
            self._losses.copy_(
                torch.as_tensor(np.concatenate([state[n] for n in base.COUNTERS[2:]]))
            )
            steps = self._epoch * self._steps + min(
                self._steps, -(-self.position // self._rule.batch)
            )
            mid_batch = self.position < self._training and self.position % self._rule.batch > 0
            for moments in self._optimiser.state.values():
                if "step" in moments:
                    moments["step"].fill_(steps - mid_batch)
            if mid_batch:
                for parameter, values in zip(
                    self._parameters, self._parts(state["gradient"]), strict=True
                ):
                    parameter.grad = values

    def close(self) -> None:
        with _TURN:
            self._graph = None

    def _place(self, weights: Floats, examples: Examples) -> None:
        network = self._network
        self._features = torch.as_tensor(examples.features, device=self._device)
        self._wanted = self._tensor(examples.wanted)
        self._wanted_rows = torch.as_tensor(examples.wanted_rows, device=self._device).long()
        self._row_weights = self._tensor(examples.weights)
        self._losses = torch.zeros(2, dtype=torch.float64, device=self._device)
        self._parameters = [part.requires_grad_() for part in self._parts(weights)]
        self._masks = [None if k.mask is None else self._tensor(k.mask) for k in network.links]
        layers = [link.target for link in network.links] + list(range(1, len(network.layers)))
        self._factors = [self._rule.rate_factor(network, layer) for layer in layers]
        self._rates = (
            self._tensor(np.zeros(len(layers))).float() if self._device == "cuda" else None
        )
        self._optimiser = self._make_optimiser()
        self._set_momentum(0.9)
        self._shuffled: tuple[int, Tensor] | None = None

    def _make_optimiser(self) -> torch.optim.Optimizer:
        rule, links = self._rule, len(self._network.links)
        groups: list[dict[str, Any]] = [
            {
                "params": [parameter],
                "lr": self._factors[at],
                "weight_decay": rule.weight_decay * (at < links and rule.optimiser == "adamw"),
            }
            for at, parameter in enumerate(self._parameters)
        ]
        optimiser: torch.optim.Optimizer
        if rule.optimiser in ("adam", "adamw"):
            if self._rates is not None:
                for at, group in enumerate(groups):
                    group["lr"] = self._rates[at]
            optimiser = torch.optim.AdamW(
                groups, eps=base.ADAM_EPSILON, fused=True, capturable=self._rates is not None
            )
        elif rule.optimiser == "rprop":
            etas = (base.RPROP_SHRINKAGE, base.RPROP_GROWTH)
            optimiser = torch.optim.Rprop(
                groups, etas=etas, step_sizes=(base.RPROP_SMALLEST, base.RPROP_LARGEST)
            )
        else:
            optimiser = torch.optim.SGD(groups)
        # Optimisers make their state in the first step, too late for a graph or a saved run.
        for parameter in self._parameters:
            moments = optimiser.state[parameter]
            for key in MOMENTS[rule.optimiser].values():
                moments[key] = torch.zeros_like(parameter)
            moments["step"] = torch.zeros(
                (), device="cpu" if rule.optimiser == "rprop" else self._device
            )
        return optimiser

    def _set_momentum(self, momentum: float) -> None:
        changed, self._momentum = momentum != self._momentum, momentum
        for group in self._optimiser.param_groups:
            # At exactly 0 torch's SGD would not keep the last change for a later momentum.
            group["momentum"], group["betas"] = (
                momentum or 1e-300,
                (momentum, self._rule.square_decay),
            )
        if changed and self._graph is not None:
            self._capture()

    def _order(self) -> Tensor:
        if self._shuffled is None or self._shuffled[0] != self._epoch * self._rule.shuffle:
            order = torch.arange(self._rows, device=self._device)
            if self._rule.shuffle:
                generator = torch.Generator(self._device).manual_seed(self._seed(-1))
                order[: self._training] = torch.randperm(
                    self._training, generator=generator, device=self._device
                )
            self._shuffled = self._epoch * self._rule.shuffle, order
        return self._shuffled[1]

    def _seed(self, position: int) -> int:
        return hash((self._rule.seed, self._epoch, position)) & (2**63 - 1)

    def _work(self, order: Tensor, rates: Floats) -> int:
        """Do the next graph, step or tile, and return its number of rows."""
        position, batch = self.position, self._rule.batch
        if position >= self._training:
            rows = order[position : position + self._tile]
            with torch.no_grad():
                self._losses[1] += self._summed_loss(*self._gather(rows), learning=False)
            return len(rows)
        if self._rule.dropout or self._rule.input_noise:
            torch.manual_seed(self._seed(position))
        step = position // batch
        if self._graph is not None and position + GRAPH_STEPS * batch <= self._training:
            self._graph_rows.copy_(order[position : position + GRAPH_STEPS * batch])
            self._graph_rates.copy_(torch.as_tensor(rates[step : step + GRAPH_STEPS]))
            self._graph.replay()
            return GRAPH_STEPS * batch
        end = min((step + 1) * batch, self._training)
        rows = order[position : min(end, position + self._tile)]
        if position == step * batch:
            self._optimiser.zero_grad()
        self._losses[0] += self._learn(
            self._gather(rows), end - step * batch, float(rates[step]), position + len(rows) == end
        )
        return len(rows)

    def _gather(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self._features[rows], self._wanted[self._wanted_rows[rows]], self._row_weights[rows]

    def _learn(self, examples: tuple[Tensor, ...], batch: int, rate: Any, complete: bool) -> Tensor:
        rule = self._rule
        loss = self._summed_loss(*examples, learning=True)
        objective = loss / batch
        if complete and rule.weight_decay and rule.optimiser not in ("adamw", "none"):
            matrices = self._parameters[: len(self._masks)]
            objective = objective + rule.weight_decay / 2 * sum(m.square().sum() for m in matrices)
        # With the rate inside the gradient, torch's momentum is Δ = −rate × gradient + M × Δ.
        (objective * rate if rule.optimiser == "sgd" else objective).backward()
        if complete and rule.optimiser != "none":
            self._set_rate(rate)
            self._optimiser.step()
        return loss.detach()

    def _set_rate(self, rate: Any) -> None:
        if self._rule.optimiser == "rprop":
            for moments in self._optimiser.state.values():
                moments["step_size"].masked_fill_(moments["step_size"] == 0, rate)
        elif self._rule.optimiser != "sgd" and self._rates is not None:
            torch.mul(self._rate_factors, rate, out=self._rates)
        elif self._rule.optimiser != "sgd":
            for group, factor in zip(self._optimiser.param_groups, self._factors, strict=True):
                group["lr"] = rate * factor

    def _summed_loss(
        self, features: Tensor, wanted: Tensor, weights: Tensor, *, learning: bool
    ) -> Tensor:
        network, rule = self._network, self._rule
        if learning and rule.input_noise:
            bound = rule.input_noise * 3**0.5
            features = features + torch.empty_like(features).uniform_(-bound, bound)
        values = [features]
        for number, layer in enumerate(network.layers[1:], 1):
            sums = self._parameters[len(network.links) + number - 1]
            for link, matrix, mask in zip(
                network.links, self._parameters, self._masks, strict=False
            ):
                if link.target == number:
                    sums = torch.addmm(
                        sums, values[link.source], (matrix if mask is None else matrix * mask).T
                    )
            if number < len(network.layers) - 1:
                values.append(
                    functional.dropout(ACTIVATIONS[layer.activation](sums), rule.dropout, learning)
                )
        return _row_losses(rule.loss, network.output.activation, sums, wanted) @ weights

    def _capture(self) -> None:
        """Record some steps as one graph: launching their kernels costs more than running them."""
        batch = self._rule.batch
        self._rate_factors = self._tensor(np.array(self._factors)).float()
        saved = self.state()
        if (
            self._rule.optimiser in ("rprop", "none")
            or batch > self._tile
            or self._training < GRAPH_STEPS * batch
        ):
            # One tile shows whether the GPU has the memory, while falling back is still possible.
            self._work(self._order(), np.zeros(self._steps))
            self.restore(saved)
            return
        self._graph_rows = torch.arange(GRAPH_STEPS * batch, device="cuda")
        self._graph_rates = self._tensor(np.zeros(GRAPH_STEPS))

        def steps() -> None:
            batches = zip(
                *(torch.split(part, batch) for part in self._gather(self._graph_rows)), strict=True
            )
            losses = []
            for examples, rate in zip(batches, self._graph_rates, strict=True):
                self._optimiser.zero_grad()
                losses.append(self._learn(examples, batch, rate, True))
            self._losses[0] += torch.stack(losses).sum()

        side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            steps()
        torch.cuda.current_stream().wait_stream(side)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph):
            steps()
        self.restore(saved)

    def _arrays(self) -> Iterator[tuple[str, Any, list[Tensor]]]:
        """Each saved array's name, its factor over torch's own form, and torch's tensors."""
        yield "weights", 1, self._parameters
        factor: Any = 1
        if self._rule.optimiser == "sgd":
            # torch's SGD keeps what it subtracts, before the layer's rate factor.
            factor = -np.repeat(self._factors, [part.numel() for part in self._parameters])
        for name, key in MOMENTS[self._rule.optimiser].items():
            yield name, factor, [self._optimiser.state[p][key] for p in self._parameters]

    def _tensor(self, values: Any) -> Tensor:
        return torch.tensor(values, dtype=self._features.dtype, device=self._device)

    def _parts(self, flat: Floats) -> list[Tensor]:
        network = self._network
        matrices = [network.matrix(flat, link) for link in network.links]
        biases = [network.biases(flat, layer) for layer in range(1, len(network.layers))]
        return [self._tensor(part) for part in matrices + biases]

    def _flat(self, parts: list[Tensor]) -> Floats:
        with _TURN:
            return torch.cat([part.detach().flatten() for part in parts]).cpu().double().numpy()


def _row_losses(loss: str, activation: str, sums: Tensor, wanted: Tensor) -> Tensor:
    if loss == "cross-entropy" and activation == "softmax":
        return functional.cross_entropy(sums, wanted, reduction="none")
    if loss == "cross-entropy":
        return functional.binary_cross_entropy_with_logits(sums, wanted, reduction="none").sum(1)
    outputs = ACTIVATIONS[activation](sums)
    if loss == "huber":
        return functional.huber_loss(outputs, wanted, reduction="none").mean(1)
    squares = functional.mse_loss(outputs, wanted, reduction="none")
    return squares.mean(1) if loss == "mse" else squares.sum(1) / 2
