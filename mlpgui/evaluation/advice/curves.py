"""What the loss curves say of a run that learnt: it went on too long, or not long enough."""

from dataclasses import replace

from mlpgui.evaluation.advice.evidence import Evidence, Finding, fall
from mlpgui.evaluation.advice.training import GOOD_FIT
from mlpgui.training.settings.catalogue import MOST_EPOCHS
from mlpgui.training.settings.resolving import resolve

RISE, CROSS_ENTROPY_RISE = 0.25, 1.0
"""Cross-entropy also climbs when a network only grows surer of the same answers."""
STILL_FALLING = 0.05


def overfitting(run: Evidence) -> Finding | None:
    curve, used = run.curve, run.used
    if curve is None or len(curve) < 10 or run.evaluation is None:
        return None
    learnt, tested = curve.values.T
    lowest = int(tested.argmin())
    end, epoch = fall(curve, 1, 0.0)[1], int(curve.epochs[lowest])
    rise = CROSS_ENTROPY_RISE if used.loss == "cross-entropy" else RISE
    margin = rise * max(tested[lowest], 0.25 * tested[0])
    if end < tested[lowest] + margin or learnt[-1] > 0.8 * learnt[lowest] or used.validation:
        return None
    remedy = (
        run.remedy("Stop early, by validation", validation=20)
        if used.schedule == "cosine"
        else run.remedy(f"Stop at epoch {epoch:,}", epochs=epoch)
    )
    if used.traits.damped and not used.traits.bayesian:
        remedy = run.remedy("Use Bayesian regularisation", optimiser="lm-bayes")
    return Finding(
        "overfitting",
        "Overfitting",
        f"On unseen rows the loss was lowest at epoch {epoch:,} ({tested[lowest]:.3g}) and then "
        f"rose to {end:.3g}, while on the training rows it fell to {learnt[-1]:.3g}. The network "
        "is learning its rows by heart.",
        remedy,
    )


def still_improving(run: Evidence) -> Finding | None:
    recipe, losses, epochs = run.recipe, run.snapshot.losses, run.snapshot.state.epoch
    if run.snapshot.state.ending != "epochs" or len(losses) < 2 or recipe.settings.epochs is None:
        return None
    if run.misfit < GOOD_FIT or epochs >= MOST_EPOCHS:
        return None
    more, share = min(MOST_EPOCHS, max(100, 5 * epochs)), 0.2
    if run.used.schedule == "cosine":
        # It always ends flat, so its length tells more than its last epochs do.
        unlimited = replace(recipe.settings, epochs=None)
        more, share = resolve(recipe.problem, recipe.network, unlimited).epochs or 1, 0.5
        if 4 * epochs > more:
            return None
    before, after = fall(losses, 0, share)
    if after > (1 - STILL_FALLING) * before:
        return None
    if run.curve is not None and len(run.curve) > 1:
        test_before, test_after = fall(run.curve, 1, share)
        if test_after > (1 - STILL_FALLING / 2) * test_before:
            return None
    return Finding(
        "still-improving",
        "Still improving at the last epoch",
        f"Over the last {share:.0%} of its {epochs:,} epochs the loss still fell by "
        f"{1 - after / before:.0%}, to {after:.3g}.",
        run.remedy(f"Train for {more:,} epochs", epochs=more),
    )
