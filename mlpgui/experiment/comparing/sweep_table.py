"""A sweep's results, worked out from whichever of its runs there are."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.columns import TextColumn
from mlpgui.evaluation.measures import Measure, measures_for
from mlpgui.evaluation.metrics import score
from mlpgui.evaluation.predictions import Predictions
from mlpgui.experiment.comparing.verdicts import (
    METHOD,
    Entry,
    Verdict,
    against_the_best,
    best_of,
    difference,
    sentence,
    summary,
    verdicts,
)
from mlpgui.experiment.factors import FACTORS, shown_value
from mlpgui.experiment.naming import cell_name
from mlpgui.experiment.own_rows import own_predictions
from mlpgui.experiment.run import Run
from mlpgui.experiment.sweep import Sweep


class Point(NamedTuple):
    """A figure and the ends of its error bar. What is not known is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


class Cell(NamedTuple):
    """`p` is against the first cell, and unadjusted."""

    settings: dict[str, str]
    entry: Entry
    test: Point
    training: Point
    p: float
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class SweepTable:
    sweep: Sweep
    measure: Measure
    cells: tuple[Cell, ...]

    def outcome(self, chosen: Sequence[int] = ()) -> str:
        """Two cells against each other, one against the best, or else the best of all."""
        entries, marks = [c.entry for c in self.cells], [c.verdict for c in self.cells]
        if len(chosen) == 2 or (len(entries) == 2 and all(entry.runs for entry in entries)):
            return sentence(*(entries[at] for at in (chosen if len(chosen) == 2 else (0, 1))))
        if len(chosen) == 1 and entries[chosen[0]].runs:
            return against_the_best(entries[chosen[0]], entries, marks)
        return summary(entries, marks)

    @property
    def bars(self) -> str:
        """What the error bars are, if there are any."""
        if all(math.isnan(cell.test.low) for cell in self.cells):
            return ""
        if self.sweep.repeats > 1:
            return f"Bars are ± one standard deviation over the {self.sweep.repeats} repeats."
        return "Bars are 95% intervals."

    @property
    def progress(self) -> str:
        """Empty once it is whole."""
        done = sum(len(cell.entry.runs) for cell in self.cells)
        planned = len(self.cells) * self.sweep.repeats
        return f"From {done:,} of {planned:,} runs:" if done < planned else ""

    @property
    def columns(self) -> list[TextColumn]:
        cells, measure = self.cells, self.measure

        def setting(name: str) -> TextColumn:
            return TextColumn.of_texts(
                FACTORS[name].title, [shown_value(name, c.settings[name]) for c in cells]
            )

        def figures(title: str, values: list[float]) -> TextColumn:
            texts = ["" if math.isnan(value) else measure.text(value) for value in values]
            return TextColumn.of_measure(title, measure, values, texts)

        learnt = figures(f"{measure.title}: training", [cell.training.value for cell in cells])
        tested = figures(f"{measure.title}: test", [cell.test.value for cell in cells])
        spread = figures("SD of repeats", [cell.test.high - cell.test.value for cell in cells])
        return [
            *(setting(axis.name) for axis in self.sweep.axes),
            learnt,
            tested._replace(texts=[cell.entry.text for cell in cells]),
            *([spread._replace(help="", ranks=None)] if self.sweep.repeats > 1 else []),
            TextColumn("Against the best", [cell.verdict for cell in cells], METHOD),
        ]


def sweeps_of(runs: Iterable[Run]) -> dict[Sweep, list[Run]]:
    found: dict[Sweep, list[Run]] = {}
    for run in runs:
        if run.place:
            found.setdefault(run.place.sweep, []).append(run)
    return found


def tabulate(
    sweep: Sweep, runs: Iterable[Run], measure: Measure, progress: Progress = unwatched
) -> SweepTable:
    settings, entries = sweep.cells, _entries(sweep, runs, measure)

    def cell(values: dict[str, str], entry: Entry, verdict: Verdict) -> Cell:
        progress(0)
        tested = [each.predictions for each in entry.evaluations]
        learnt = [own_predictions(run).training for run in entry.runs] if tested else []
        found = None if entry is entries[0] else difference(entry, entries[0])
        test, training = (_point(measure, each, sweep.repeats) for each in (tested, learnt))
        return Cell(values, entry, test, training, found.p if found else math.nan, verdict)

    return SweepTable(
        sweep, measure, tuple(map(cell, settings, entries, verdicts(entries, progress)))
    )


def best_run(runs: Sequence[Run], measure: Measure) -> Run:
    """Of a sweep's runs, the first repeat of the best cell or, without one, the first run."""
    assert runs[0].place is not None
    best = best_of(_entries(runs[0].place.sweep, runs, measure))
    return best.runs[0] if best else runs[0]


def _entries(sweep: Sweep, runs: Iterable[Run], measure: Measure) -> list[Entry]:
    repeats: list[dict[int, Run]] = [{} for _ in sweep.cells]
    for run in runs:
        if run.place and run.place.sweep == sweep and run.evaluation:
            repeats[run.place.cell][run.place.repeat] = run
    return [
        Entry(cell_name(cell), tuple(found[repeat] for repeat in sorted(found)), measure)
        for cell, found in zip(sweep.cells, repeats, strict=True)
    ]


def _point(measure: Measure, repeats: list[Predictions], planned: int) -> Point:
    values = [measure.of(predictions) for predictions in repeats]
    if not values or not all(map(math.isfinite, values)):
        return Point()
    if len(values) > 1:
        mean, spread = fmean(values), stdev(values)
        return Point(mean, mean - spread, mean + spread)
    if planned == 1 and measure is measures_for(repeats[0])[0]:
        found = score(repeats[0])
        return Point(values[0], found.low, found.high)
    return Point(values[0])
