"""The values behind `auto`. They depend on the data's size and types, and on nothing else."""

import math
from dataclasses import dataclass

from mlpgui.data.problem import Task

NARROW = 16


@dataclass(frozen=True)
class Size:
    task: Task
    rows: int
    inputs: int
    outputs: int


def hidden_sizes(size: Size) -> list[int]:
    return [128]


def hidden_activation(units: int) -> str:
    """A narrow layer cannot afford the ReLU units that die."""
    return "tanh" if units < NARROW else "relu"


def values(size: Size, hidden: tuple[int, ...]) -> dict[str, float]:
    batch = 32 if size.rows < 3000 else 128
    wide = bool(hidden) and min(hidden) >= 32
    return {
        "batch_size": batch,
        "epochs": max(60, math.ceil(1500 / math.ceil(size.rows / batch))),
        "dropout": 0.1 * wide,
        "weight_decay": 0.0,
        "input_noise": 0.0,
        "label_smoothing": 0.0,
    }
