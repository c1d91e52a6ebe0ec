"""Picks the engine and the device for a fit."""

import ctypes.util
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from mlpgui.bundled import why_no_torch
from mlpgui.network.model import Model
from mlpgui.notes import Note
from mlpgui.training.engines.base import Engine, Examples, GradientEngine, StepRule
from mlpgui.training.notes import no_torch
from mlpgui.training.settings import Settings
from mlpgui.training.settings.optimisers import UpdateRule

GPU_STEP_WORK = 10_000_000
"""Weights × batch rows from which a GPU's step beats the compiled engine's."""
GPU_RUN_WORK = 3 * 10**11
"""Weights × rows × epochs from which the gain repays the seconds that starting CUDA takes."""


def step_rule(settings: Settings, rows: int) -> StepRule:
    """What the engine needs of resolved settings, less those that do not apply."""
    stochastic = settings.traits.stochastic
    batch = 1 if settings.updates == "online" else settings.batch_size or 1
    return StepRule(
        loss=settings.loss,
        optimiser=settings.optimiser,
        batch=rows if settings.uses_whole_batch else min(batch, rows),
        shuffle=settings.order == "shuffled" and not settings.uses_whole_batch,
        weight_decay=settings.weight_decay or 0.0,
        lasso=(settings.lasso or 0.0) if settings.traits.adam else 0.0,
        dropout=(settings.dropout or 0.0) if stochastic else 0.0,
        input_noise=(settings.input_noise or 0.0) if stochastic else 0.0,
        square_decay=settings.square_decay,
        rate_by_fan_in=settings.rate_by_fan_in and stochastic,
        seed=settings.seed,
    )


def start_engine(
    model: Model,
    examples: Examples,
    rule: StepRule,
    settings: Settings,
    cores: int,
    interrupted: Callable[[], bool],
) -> Engine:
    if rule.traits.damped:
        from mlpgui.training.engines.marquardt.engine import MarquardtEngine

        return MarquardtEngine(model.network, model.weights, examples, rule)
    if rule.traits.update is not UpdateRule.LINE_SEARCH:
        return _gradient_engine(model, examples, rule, settings, cores)
    from mlpgui.training.engines.lbfgs import LbfgsEngine

    inner = _gradient_engine(model, examples, replace(rule, optimiser="none"), settings, cores)
    return LbfgsEngine(inner, model.network, examples, rule.weight_decay, interrupted)


def _gradient_engine(
    model: Model, examples: Examples, rule: StepRule, settings: Settings, cores: int
) -> GradientEngine:
    network, weights = model.network, model.weights
    large = (
        network.length * rule.batch >= GPU_STEP_WORK
        and network.length * examples.training * (settings.epochs or 1) >= GPU_RUN_WORK
    )
    wants_gpu = settings.device == "cuda" or (
        settings.device == "auto" and large and _has_gpu_driver()
    )
    notes: tuple[Note, ...] = ()
    wants_torch = settings.engine == "torch" or (settings.engine == "auto" and wants_gpu)
    if wants_torch and (cause := why_no_torch()):
        wants_torch, notes = False, (no_torch(cause),)
    if wants_torch and wants_gpu:
        from mlpgui.training.engines.torch_engine.engine import NoGpu, TorchEngine

        try:
            return TorchEngine(network, weights, examples, rule, "cuda")
        except NoGpu as error:
            if settings.device == "cuda" or not error.absent:
                notes = (error.note,)
    engine: GradientEngine
    if wants_torch and settings.engine == "torch":
        from mlpgui.training.engines.torch_engine.engine import TorchEngine

        engine = TorchEngine(network, weights, examples, rule, "cpu")
    else:
        from mlpgui.training.engines.compiled.engine import CompiledEngine

        engine = CompiledEngine(network, weights, examples, rule, cores)
    engine.notes = notes
    return engine


@cache
def _has_gpu_driver() -> bool:
    """Spares the import of torch on machines that cannot have CUDA."""
    return any(ctypes.util.find_library(name) for name in ("cuda", "nvcuda"))
