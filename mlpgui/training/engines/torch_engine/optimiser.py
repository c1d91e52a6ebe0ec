"""torch's optimisers, working on flat tensors that a CUDA graph or a saved run can refer to."""

import itertools
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlpgui.network.network import Link, Network
from mlpgui.training.engines import base
from mlpgui.training.engines.base import StepRule
from mlpgui.training.settings.optimisers import UpdateRule

CUDA_PIECES, SMALLEST_PIECE, LARGEST_PIECE = 32, 2048, 65536
"""Fused Adam gives a tensor of up to 65,536 numbers one block of threads. Pieces get one each."""
MOMENT_KEYS = {
    UpdateRule.DESCENT: ("momentum_buffer",),
    UpdateRule.ADAM: ("exp_avg", "exp_avg_sq"),
    UpdateRule.RPROP: ("prev", "step_size"),
    UpdateRule.NONE: (),
}


def _matrix(network: Network, weights: Tensor, link: Link) -> Tensor:
    rows, columns = network.shape(link)
    start = network.link_start(link.source, link.target)
    return weights[start : start + rows * columns].view(rows, columns)


class FlatOptimiser:
    """`first` and `second` mean what they do in the compiled engine."""

    def __init__(self, network: Network, rule: StepRule, weights: Tensor) -> None:
        self._rule, self._update, self.weights = rule, rule.traits.update, weights
        self.gradient, self.first, self.second = (torch.zeros_like(weights) for _ in range(3))
        factors, decays = np.empty(network.length), np.zeros(network.length)
        for layer in range(1, len(network.layers)):
            network.biases(factors, layer)[:] = rule.rate_factor(network, layer)
        for link in network.links:
            network.matrix(factors, link)[:] = rule.rate_factor(network, link.target)
            network.matrix(decays, link)[:] = rule.weight_decay
        self._factors, self._decays = weights.new_tensor(factors), weights.new_tensor(decays)
        self._from_inputs = [
            (_matrix(network, weights, link), rule.rate_factor(network, link.target))
            for link in network.links
            if link.source == 0
        ]
        alike = np.flatnonzero((np.diff(factors) != 0) | (np.diff(decays) != 0)) + 1
        size = min(LARGEST_PIECE, max(SMALLEST_PIECE, -(-network.length // CUDA_PIECES // 4) * 4))
        groups: list[dict[str, Any]] = []
        states: dict[Tensor, dict[str, Tensor]] = {}
        for start, end in itertools.pairwise([0, *alike.tolist(), network.length]):
            cuts = [*range(start, end, size if weights.is_cuda else end), end]
            pieces = [self._piece(slice(*pair)) for pair in itertools.pairwise(cuts)]
            states |= dict(pieces)
            decay = float(decays[start]) if rule.traits.decoupled_decay else 0.0
            groups.append(
                {"params": [p for p, _ in pieces], "weight_decay": decay, "factor": factors[start]}
            )
        self._group_factors = weights.new_tensor([group["factor"] for group in groups]).float()
        self._group_rates = torch.zeros_like(self._group_factors)
        self._optimiser = self._make(groups)
        # Optimisers make their state in the first step, too late for a graph or a saved run.
        self._optimiser.state.update(states)
        self.set_momentum(0.9)

    def set_momentum(self, momentum: float) -> None:
        self.momentum = momentum
        for group in self._optimiser.param_groups:
            # At exactly 0, torch's SGD would not keep the last change for a later momentum.
            group["momentum"], group["betas"] = (
                momentum or 1e-300,
                (momentum, self._rule.square_decay),
            )

    def set_steps(self, steps: int) -> None:
        for state in self._optimiser.state.values():
            state["step"].fill_(steps)

    def step(self, rate: Any) -> None:
        """Move against `gradient`. The rate is a number, or in a graph a tensor."""
        if self._update is UpdateRule.NONE:
            return
        if self._rule.weight_decay and not self._rule.traits.decoupled_decay:
            self.gradient.addcmul_(self._decays, self.weights)
        if self._update is UpdateRule.DESCENT:
            # With −rate inside the gradient, torch's buffer is Δ = −rate × gradient + M × Δ.
            self.gradient.mul_(self._factors * -rate)
        elif self._update is UpdateRule.RPROP:
            self.second.masked_fill_(self.second == 0, rate)
        elif self.weights.is_cuda:
            torch.mul(self._group_factors, rate, out=self._group_rates)
        else:
            for group in self._optimiser.param_groups:
                group["lr"] = rate * float(group["factor"])
        self._optimiser.step()
        if self._rule.lasso or self._rule.group_lasso:
            self._apply_lassos(rate)

    def _apply_lassos(self, rate: Any) -> None:
        for matrix, factor in self._from_inputs:
            pull = rate * factor * self._rule.lasso
            matrix.copy_(matrix.sign() * (matrix.abs() - pull).relu())
            if self._rule.group_lasso:
                size = matrix.square().mean(dim=0).sqrt().clamp(min=base.ADAM_EPSILON)
                pull = rate * factor * self._rule.group_lasso / (1 + base.KNEE * size)
                matrix.mul_((1 - pull / size).relu())

    def _piece(self, part: slice) -> tuple[Tensor, dict[str, Tensor]]:
        piece = self.weights[part]
        piece.grad = self.gradient[part]
        moments = zip(
            MOMENT_KEYS[self._update], (self.first[part], self.second[part]), strict=False
        )
        device = "cpu" if self._update is UpdateRule.RPROP else piece.device
        return piece, dict(moments) | {"step": torch.zeros((), device=device)}

    def _make(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        on_gpu = self.weights.is_cuda
        if self._update is UpdateRule.ADAM:
            for group, rate in zip(groups, self._group_rates, strict=True):
                group["lr"] = rate if on_gpu else 0.0
            return torch.optim.AdamW(groups, eps=base.ADAM_EPSILON, fused=True, capturable=on_gpu)
        if self._update is UpdateRule.RPROP:
            etas = base.RPROP_SHRINKAGE, base.RPROP_GROWTH
            return torch.optim.Rprop(
                groups, etas=etas, step_sizes=(base.RPROP_SMALLEST, base.RPROP_LARGEST)
            )
        # The buffer is to be added, and torch checks the rate's sign only of its default.
        return torch.optim.SGD([group | {"lr": -1.0} for group in groups])
