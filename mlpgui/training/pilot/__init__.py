"""Short runs of a small network, which choose how a fit takes its inputs and how it is held back.

Every choice is tried on some of the fit's own training rows, and judged on the others.
"""

import hashlib
import math
from collections.abc import Hashable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from mlpgui.data.encoding.encoder import Encoder
from mlpgui.data.problem import Problem
from mlpgui.data.table import Floats, Integers
from mlpgui.errors import Progress
from mlpgui.network.model import Model
from mlpgui.notes import Note
from mlpgui.training import notes
from mlpgui.training.pilot.shapes import Shapes, logarithms, with_jumps
from mlpgui.training.pilot.trials import Trial, Trials, trial_rows
from mlpgui.training.settings import Settings
from mlpgui.training.settings.auto import (
    CLEAN,
    LARGE_ROWS,
    WITHOUT_PILOT,
    Regime,
    clean_regime,
    regime_for,
    two_digits,
)

SURE_OF_SIGNAL, SURE_OF_LOGS, SURE_OF_JUMPS, SURE_OF_FEW, SURE_OF_CLEAN = 2, 0.5, 1, 0.5, 1.5
"""By how many standard errors a trial must win."""
SMALL_DOUBT = 1.0
"""And by so many more on a small table, where there is less to gain."""
PLAINLY_LESS = 0.6
"""Or it leaves only this share of the loss. A jump mends too few rows for a sure lead."""
HOPELESS = 0.97
"""With this share of a blind guess's error left, the trials have learnt nothing."""
MOST_LOGGED, MOST_IN_TREE, MOST_EMPHASISED = 24, 48, 3
WEAKEST, NEGLIGIBLE = 0.1, 0.01
WEAK, MANY_WEAK = 0.6, 0.3
"""Under this share of the strongest, an input is weak. Many hold this share of all the strength."""
MOST_REMEMBERED = 32


@dataclass(frozen=True)
class Findings:
    encoder: Encoder
    regime: Regime = WITHOUT_PILOT
    notes: tuple[Note, ...] = ()


_FOUND: WeakKeyDictionary[Problem, dict[Hashable, Findings]] = WeakKeyDictionary()


def run_pilot(
    problem: Problem, model: Model, settings: Settings, rows: Integers, progress: Progress
) -> Findings:
    """`model` is untrained, and its encoder was fitted on `rows`.

    Remembered, as a search or a sweep trains many networks on the same rows.
    """
    rows = np.sort(rows)
    own = Settings(
        seed=settings.seed,
        precision=settings.precision,
        row_weights="balanced" if settings.row_weights == "balanced" else "relative",
    )
    known = _FOUND.setdefault(problem, {})
    key = hashlib.sha256(rows.tobytes()).digest(), model.encoder, model.target, own
    if (found := known.get(key)) is None:
        split = trial_rows(problem, rows, model.network.sizes[0], settings.seed)
        if split is None:
            return Findings(model.encoder)
        trials = Trials(problem, model, own, split, progress)
        found = known[key] = _choose(trials, Shapes(problem, model.encoder, rows))
        for old in list(known)[:-MOST_REMEMBERED]:
            known.pop(old, None)
    return found


def _choose(trials: Trials, plain: Shapes) -> Findings:
    small = len(plain.rows) < LARGE_ROWS
    best = trials.fit(plain)

    def wins(trial: Trial, margin: float) -> bool:
        plainly = trial.loss < PLAINLY_LESS * best.loss
        return plainly or trial.lead_over(best.losses) > margin + (SMALL_DOUBT if small else 0)

    leading = np.argsort(-best.strengths, kind="stable")[
        : MOST_IN_TREE // 3 if small else MOST_IN_TREE
    ]
    logged = logarithms(plain, leading[:MOST_LOGGED])
    if logged.changed and wins(trial := trials.fit(logged), SURE_OF_LOGS):
        best = trial
    # The jumps on trial must not have been found in the rows that judge them.
    shapes = best.shapes
    stepped = with_jumps(shapes, leading, trials.sample(shapes, leading, judged=False))
    if stepped.jumps and wins(trial := trials.fit(stepped), SURE_OF_JUMPS):
        shapes = with_jumps(shapes, leading, trials.sample(shapes, leading, judged=True))
        best = trial
    clean = None
    if wins(trial := trials.fit(best.shapes, CLEAN), SURE_OF_CLEAN):
        clean, best = clean_regime(trial.loss / best.loss), trial
    if few := wins(trial := trials.select(best), SURE_OF_FEW):
        best = trial
    noise = math.sqrt(best.loss / (trials.blind.mean() or math.inf))
    if best.lead_over(trials.blind) < SURE_OF_SIGNAL or noise > HOPELESS:
        # What the trials could not learn, as they cannot parity, the run itself still may.
        return Findings(plain.encoder)

    strengths = np.sqrt(best.strengths) if small and not few else best.strengths
    # Rows that the trials had no time for may show an input's worth.
    weakest = (1 - len(trials.rows) / len(plain.rows)) / 2 + (0 if few else WEAKEST)
    encoder = _weighted(shapes.encoder, strengths, weakest)
    said = _notes(shapes, encoder, strengths)
    if clean:
        return Findings(encoder, clean, (*said, notes.little_noise()))
    # A lasso quiets weak inputs. Where none is left, it only keeps a fine pattern from being found.
    weak = strengths[strengths < WEAK * strengths.max()].sum() / strengths.sum()
    need = min(1.0, float(weak) / MANY_WEAK) ** 2 if few else 1.0
    return Findings(encoder, regime_for(noise, need, len(plain.rows)), said)


def _weighted(encoder: Encoder, strengths: Floats, weakest: float) -> Encoder:
    factors = np.maximum(strengths / (math.sqrt(np.mean(strengths**2)) or 1.0), weakest)
    factors[factors < NEGLIGIBLE] = 0
    units = zip(encoder.features, factors.tolist(), strict=True)
    return encoder.with_features([unit.times(two_digits(factor)) for unit, factor in units])


def _notes(shapes: Shapes, encoder: Encoder, strengths: Floats) -> tuple[Note, ...]:
    kept, most = set(_used(encoder)), notes.MOST_NAMED
    leading = np.argsort(-strengths, kind="stable")[: min(MOST_EMPHASISED, len(kept) // 2 or 1)]
    said = [notes.emphasised(tuple(encoder.features[at].name for at in leading))]
    if logged := tuple(name for name in shapes.logged if name in kept):
        said.append(notes.logarithms(logged[:most], len(logged)))
    if jumps := tuple(jump for jump in shapes.jumps if jump[0] in kept):
        said.append(notes.jumps(jumps[:most], len(jumps)))
    if unused := tuple(name for name in _used(shapes.plain) if name not in kept):
        said.append(notes.left_out(unused[:most], len(unused)))
    return tuple(said)


def _used(encoder: Encoder) -> list[str]:
    own = [(source.name, source.features) for source in encoder.inputs]
    named = [*own, *((unit.name, (unit,)) for unit in encoder.derived)]
    return [name for name, units in named if any(unit.reads != "nothing" for unit in units)]
