"""Sets runs against each other on the folds that they share, and says the outcome in words."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from mlpgui.data.table import Floats, listing
from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.measures import Measure, measures_for
from mlpgui.evaluation.significance import LEVEL, corrected_p, fingerprint, held_out_ratio, holm
from mlpgui.experiment.run import Run

Verdict = Literal["", "best", "not clearly worse", "worse"]
BLOWN_UP = 100
"""So many times the error of a blind guess."""
MOST_NAMED = 2
METHOD = (
    "A difference counts as clear if the corrected paired t-test over the folds gives p below "
    f"{LEVEL:g}, after Holm's allowance for making many comparisons."
)


@dataclass(frozen=True, eq=False)
class Entry:
    """One run, or the repeats of one design, under a measure."""

    name: str
    runs: tuple[Run, ...]
    measure: Measure

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """None of them unless all can be measured, as the mean of the lucky ones would flatter."""
        found = [run.evaluation for run in self.runs if run.evaluation]
        fitting = all(self.measure in measures_for(each.predictions) for each in found)
        return found if fitting and not self.diverged else []

    @property
    def diverged(self) -> bool:
        return any(map(_diverged, self.runs))

    @cached_property
    def values(self) -> list[float]:
        """One for each repeat."""
        return [self.measure.of(each.predictions) for each in self.evaluations]

    @cached_property
    def value(self) -> float:
        return fmean(self.values) if self.values else math.nan

    @property
    def folds(self) -> list[float]:
        """Of each repeat in turn."""
        return [
            v for each in self.evaluations for v in self.measure.of_folds(each.predictions).tolist()
        ]

    @property
    def text(self) -> str:
        return "diverged" if self.diverged else self.measure.text(self.value) if self.values else ""

    @cached_property
    def merits(self) -> dict[bytes, Floats]:
        """Each fold's, by the folds' fingerprint. The same folds again are no new evidence."""
        found = defaultdict(list)
        for each in self.evaluations:
            if each.plan.fits:
                figures = self.measure.of_folds(each.predictions).tolist()
                found[fingerprint(each.predictions)].append([*map(self.measure.merit, figures)])
        return {folds: np.mean(repeats, axis=0) for folds, repeats in found.items()}


def _diverged(run: Run) -> bool:
    """A fold can blow up without ever overflowing, and its error would drown any test."""
    tested = run.evaluation
    blown_up = (
        tested
        and not tested.predictions.classes
        and tested.score.value > BLOWN_UP * tested.blind.value > 0
    )
    return bool(blown_up or (run.snapshot and run.snapshot.state.ending == "diverged"))


class Difference(NamedTuple):
    """`lead` is above 0 if the first did better on the mean of the `folds`. `p` is unadjusted."""

    lead: float
    folds: int
    p: float


def difference(first: Entry, second: Entry) -> Difference | None:
    """None unless they share at least two folds."""
    shared = [
        first.merits[key] - second.merits[key] for key in first.merits if key in second.merits
    ]
    leads = np.concatenate([np.empty(0), *shared])
    if len(leads := leads[np.isfinite(leads)]) < 2:
        return None
    ratio = held_out_ratio(first.runs[0].design.required_problem(), first.evaluations[0].plan)
    return Difference(float(leads.mean()), len(leads), corrected_p(leads, ratio))


def best_of(entries: Sequence[Entry]) -> Entry | None:
    return max(_rivals(entries), key=lambda entry: entry.measure.merit(entry.value), default=None)


def _measured(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if math.isfinite(entry.value)]


def _rivals(entries: Sequence[Entry]) -> list[Entry]:
    """The most that were tested on the same folds. A score on other rows could win by those alone."""
    measured, by_folds = _measured(entries), defaultdict(list)
    for entry in measured:
        for folds in dict.fromkeys(fingerprint(each.predictions) for each in entry.evaluations):
            by_folds[folds].append(entry)
    most = max(by_folds.values(), key=len, default=[])
    return most if len(most) > 1 or len(measured) == 1 else []


def verdicts(entries: Sequence[Entry], progress: Progress = unwatched) -> list[Verdict]:
    """Each against the best of them. One that cannot be tested against it gets no verdict."""
    best, tested = best_of(entries), {}
    for at, entry in enumerate(entries):
        progress(at / len(entries))
        if best and entry is not best and (found := difference(best, entry)):
            tested[at] = found
    marks: list[Verdict] = ["best" if entry is best else "" for entry in entries]
    for (at, found), p in zip(tested.items(), holm([d.p for d in tested.values()]), strict=True):
        marks[at] = "worse" if p < LEVEL and found.lead > 0 else "not clearly worse"
    return marks


def p_text(p: float) -> str:
    """Never rounded across the level."""
    if p < 0.001:
        return "p < 0.001"
    digits = next((n for n in range(2, 9) if (float(f"{p:.{n}g}") < LEVEL) == (p < LEVEL)), 9)
    return f"p = {p:.{digits}g}"


def sentence(first: Entry, second: Entry) -> str:
    """Is one better than the other?"""
    for entry in (first, second):
        if not math.isfinite(entry.value):
            fault = "diverged" if entry.diverged else f"has no figure for {entry.measure.title}"
            return f"“{entry.name}” {fault}, so there is nothing to compare."
    found = difference(first, second)
    if found is None:
        return f"“{first.name}” ({first.text}) and “{second.name}” ({second.text}) {_untested(first, second)}"
    test = f"corrected paired t-test over {found.folds:,} folds, {p_text(found.p)}"
    if found.p >= LEVEL:
        return (
            f"No clear difference between “{first.name}” ({first.text}) and “{second.name}” "
            f"({second.text}): luck could explain it ({test})."
        )
    better, worse = (first, second) if found.lead > 0 else (second, first)
    return (
        f"“{better.name}” ({better.text}) is better than “{worse.name}” ({worse.text}), "
        f"by more than luck would explain ({test})."
    )


def against_the_best(entry: Entry, entries: Sequence[Entry], marks: Sequence[Verdict]) -> str:
    """The best is the pick of many, so its lead needs more evidence than a single pair's."""
    best = best_of(entries)
    if best is None or best is entry:
        return summary(entries, marks)
    found = difference(best, entry)
    if found and found.p < LEVEL and marks[entries.index(entry)] != "worse":
        return (
            f"“{entry.name}” ({entry.text}) trails the best, “{best.name}” ({best.text}). Alone that "
            f"would be clear ({p_text(found.p)}), but among {len(entries):,} rivals it could be luck."
        )
    return sentence(best, entry)


def summary(entries: Sequence[Entry], marks: Sequence[Verdict]) -> str:
    """Which is best, and how sure that is."""
    rivals, best = _rivals(entries), best_of(entries)
    apart = len(_measured(entries)) - len(rivals)
    if best is None:
        return "No two were tested on the same folds, so none is the best." if apart else ""
    close = [each for each, mark in zip(entries, marks, strict=True) if mark == "not clearly worse"]
    words = _lead(best, rivals, [each.name for each in close], marks.count("worse"))
    if not apart:
        return words
    others = "1 more was" if apart == 1 else f"{apart:,} more were"
    return f"{words} {others} tested on other folds, and cannot be the best."


def _lead(best: Entry, rivals: Sequence[Entry], close_names: Sequence[str], worse: int) -> str:
    words = (
        f"{best.measure.title} is best with “{best.name}”: {best.text} {best.evaluations[0].rows}."
    )
    close = len(close_names)
    if not close + worse:
        other = next((entry for entry in rivals if entry is not best), None)
        return f"{words} They {_untested(best, other)}" if other else words
    if close + worse == 1:
        return f"{words} The other is {'' if worse else 'not '}clearly worse."
    if not worse:
        return f"{words} None of the other {close:,} is clearly worse. Repeats may tell them apart."
    if not close:
        return f"{words} All the other {worse:,} are clearly worse."
    rest = listing(close_names) if close <= MOST_NAMED else "the rest"
    return (
        f"{words} Of the other {close + worse:,}, {worse:,} {'is' if worse == 1 else 'are'} clearly "
        f"worse, and luck could explain the gap to {rest}."
    )


def _untested(first: Entry, second: Entry) -> str:
    if first.merits.keys() & second.merits.keys():
        return "cannot be tested against luck on one split. Use cross-validation, or repeats."
    if first.merits or second.merits:
        return "were not tested on the same folds, so luck cannot be ruled out."
    return "have no folds to test the difference on. Use cross-validation."
