"""Everything that a user chooses about a run, apart from the data. The defaults are Auto's."""

from dataclasses import dataclass
from typing import Literal

from mlpgui.data.encoding.features import Coding, DateCoding, NominalCoding
from mlpgui.data.encoding.scaling import Scaling
from mlpgui.data.encoding.targets import TargetScaling
from mlpgui.training.settings.optimisers import OPTIMISERS, Optimiser

Preset = Literal["auto", "textbook", "weka", "fitting"]


@dataclass(frozen=True)
class Settings:
    """None and `auto` stand for a value that follows from the data; see `auto.py`.

    `preset` only records where the values came from. `catalogue.py` describes the others.
    """

    preset: Preset = "auto"
    hidden: str = "auto"
    activation: str = "auto"
    output_activation: str = "auto"
    class_units: Literal["each", "single"] = "each"

    optimiser: str = "adamw"
    rate: float = 0.06
    momentum: float = 0.9
    square_decay: float = 0.98
    rate_by_fan_in: bool = True
    schedule: Literal["constant", "decay", "cosine", "adaptive"] = "cosine"
    updates: Literal["mini-batch", "full-batch", "online"] = "mini-batch"
    batch_size: int | None = None
    order: Literal["shuffled", "fixed", "weka"] = "shuffled"

    loss: str = "auto"
    row_weights: Literal["relative", "raw", "balanced"] = "relative"
    weight_decay: float | None = None
    lasso: float | None = None
    dropout: float | None = None
    input_noise: float | None = None
    label_smoothing: float | None = None
    smooth_towards: Literal["shares", "even"] = "shares"

    init: Literal["uniform", "fan-in", "glorot", "he", "weka", "keep"] = "fan-in"
    init_range: float = 0.5
    seed: int = 0

    epochs: int | None = None
    loss_target: float = 0.0
    min_change: float = 0.0
    validation: int = 0
    patience: int = 20
    validation_rule: Literal["standard", "random", "weka"] = "standard"
    on_divergence: Literal["stop", "restart"] = "stop"

    train_share: float = 100.0
    pilot: bool = True
    input_scaling: Scaling = "tempered"
    target_scaling: TargetScaling = "auto"
    robust_scaling: bool = True
    keep_sign: bool = True
    nominal: NominalCoding = "one-hot"
    dates: DateCoding = "parts"

    engine: Literal["auto", "compiled", "torch"] = "auto"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["single", "double"] = "single"

    @property
    def coding(self) -> Coding:
        return Coding(self.nominal, self.dates)

    @property
    def uses_whole_batch(self) -> bool:
        return self.updates == "full-batch" or not self.traits.stochastic

    @property
    def suits_pilot(self) -> bool:
        """The pilot's findings hold for the scaling and the method that it uses itself."""
        return self.input_scaling == "tempered" and self.traits.decoupled_decay

    @property
    def traits(self) -> Optimiser:
        return OPTIMISERS[self.optimiser]


LIVE_SETTINGS = ("rate", "momentum", "epochs")
"""What may change during a run."""
