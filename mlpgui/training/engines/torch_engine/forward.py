"""A network's losses in torch, for autograd to differentiate."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from mlpgui.network.activations import LEAK
from mlpgui.network.network import Network
from mlpgui.training.engines.base import StepRule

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


class TorchNetwork:
    """Its parameters are views of the flat `weights`, in their order."""

    def __init__(self, network: Network, rule: StepRule, weights: Tensor) -> None:
        self._network, self._rule = network, rule
        shapes = [*map(network.shape, network.links), *((size,) for size in network.sizes[1:])]
        parts = torch.split(weights, [torch.Size(shape).numel() for shape in shapes])
        self.parameters = [
            part.view(shape).detach().requires_grad_()
            for part, shape in zip(parts, shapes, strict=True)
        ]
        self._masks = [
            None if k.mask is None else weights.new_tensor(k.mask) for k in network.links
        ]

    def row_losses(self, features: Tensor, wanted: Tensor, *, learning: bool) -> Tensor:
        network, rule = self._network, self._rule
        if learning and rule.input_noise:
            bound = rule.input_noise * 3**0.5
            features = features + torch.empty_like(features).uniform_(-bound, bound)
        values = [features]
        for number, layer in enumerate(network.layers[1:], 1):
            sums = self.parameters[len(network.links) + number - 1]
            for link, matrix, mask in zip(
                network.links, self.parameters, self._masks, strict=False
            ):
                if link.target == number:
                    sums = torch.addmm(
                        sums, values[link.source], (matrix if mask is None else matrix * mask).T
                    )
            if number < len(network.layers) - 1:
                values.append(
                    functional.dropout(ACTIVATIONS[layer.activation](sums), rule.dropout, learning)
                )
        return _losses(rule.loss, network.output.activation, sums, wanted)

    def gradient(self, losses: Tensor, shares: Tensor, out: Tensor | None = None) -> Tensor:
        """Of Σ share × loss, as one flat tensor."""
        parts = torch.autograd.grad(losses, self.parameters, shares)
        return torch.cat([part.flatten() for part in parts], out=out)


def _losses(loss: str, activation: str, sums: Tensor, wanted: Tensor) -> Tensor:
    if loss == "cross-entropy" and activation == "softmax":
        return functional.cross_entropy(sums, wanted, reduction="none")
    if loss == "cross-entropy":
        return functional.binary_cross_entropy_with_logits(sums, wanted, reduction="none").sum(1)
    outputs = ACTIVATIONS[activation](sums)
    if loss == "huber":
        return functional.huber_loss(outputs, wanted, reduction="none").mean(1)
    squares = functional.mse_loss(outputs, wanted, reduction="none")
    return squares.mean(1) if loss == "mse" else squares.sum(1) / 2
