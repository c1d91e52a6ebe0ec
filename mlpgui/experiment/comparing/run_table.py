"""Any runs as one table: what differs between them, how they did, and which are clearly worse."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.columns import TextColumn
from mlpgui.evaluation.measures import Measure, measures_for
from mlpgui.experiment.comparing.verdicts import (
    METHOD,
    Entry,
    Verdict,
    against_the_best,
    sentence,
    summary,
    verdicts,
)
from mlpgui.experiment.naming import TITLES, differences, traits
from mlpgui.experiment.run import Run


@dataclass(frozen=True, eq=False)
class RunTable:
    """`rivals` has, for each entry, all those that were tested on the same folds."""

    entries: tuple[Entry, ...]
    rivals: Mapping[Entry, list[Entry]]
    marks: Mapping[Entry, Verdict]
    columns: tuple[TextColumn, ...]

    def outcome(self, chosen: Sequence[Entry]) -> str:
        """Two against each other, one against the best of its rivals, or the best of several."""
        if len(chosen) == 2:
            first, second = chosen
            return sentence(first, Entry(second.name, second.runs, first.measure))
        rivals = self.rivals.get(chosen[0], []) if chosen else []
        if len(rivals) < 2:
            return ""
        marks = [self.marks[entry] for entry in rivals]
        return (
            against_the_best(chosen[0], rivals, marks)
            if len(chosen) == 1
            else summary(rivals, marks)
        )


def run_table(
    runs: Mapping[int, Run], measure: Measure | None = None, progress: Progress = unwatched
) -> RunTable:
    """The runs come by their numbers. One that `measure` does not suit shows its own score."""
    entries, groups = [], defaultdict(list)
    for number, run in runs.items():
        progress(0)
        own = measures_for(run.design.required_problem())
        name = f"{number}. {run.name}" if run.renamed else f"run {number}"
        entries.append(entry := Entry(name, (run,), measure if measure in own else own[0]))
        for folds in entry.merits:
            groups[folds].append(entry)
    rivals = {entry: group for group in groups.values() for entry in group}
    marks = {
        entry: mark
        for group in groups.values()
        if len(group) > 1
        for entry, mark in zip(group, verdicts(group, progress), strict=True)
    }
    listed = list(runs.values())
    seconds = [run.snapshot.seconds if run.snapshot else math.nan for run in listed]
    names = [run.name if run.renamed else "" for run in listed]
    contested = {entry.runs[0].design.name for entry in marks}
    against = [
        marks.get(entry, "tested otherwise" if run.design.name in contested else "")
        for entry, run in zip(entries, listed, strict=True)
    ]
    optional = (
        TextColumn("Name", names),
        *(_figures(each, entries) for each in dict.fromkeys(entry.measure for entry in entries)),
        TextColumn("Against the best", against, f"Of the runs tested on the same folds. {METHOD}"),
    )
    columns = (
        TextColumn("Run", [str(number) for number in runs], "Its number in the list.", list(runs)),
        *(column for column in optional if any(column.texts)),
        *_differences(listed),
        TextColumn(
            "Seconds",
            [
                "" if math.isnan(each) else f"{each:.3f}" if each < 10 else f"{each:,.0f}"
                for each in seconds
            ],
            "The time to train, without the testing.",
            seconds,
        ),
        TextColumn("Table", [run.design.name for run in listed]),
    )
    return RunTable(tuple(entries), rivals, marks, columns)


def _figures(measure: Measure, entries: Sequence[Entry]) -> TextColumn:
    def text(entry: Entry) -> str:
        optimistic = any(each.mode == "training" for each in entry.evaluations)
        return entry.text + ("*" if optimistic else "")

    values = [entry.value if entry.measure is measure else math.nan for entry in entries]
    texts = [text(entry) if entry.measure is measure else "" for entry in entries]
    return TextColumn.of_measure(measure.title, measure, values, texts)


def _differences(runs: Sequence[Run]) -> list[TextColumn]:
    """That two tables have other targets goes without saying."""
    by_table = defaultdict(list)
    for run in runs:
        by_table[run.design.name].append(run)
    within = {name for group in by_table.values() for name in differences(group)}
    names = {"hidden", *within, *differences(runs).keys() - {"target", "ignoring", "with", "rows"}}
    each = [traits(run) for run in runs]
    return [
        TextColumn.of_texts(TITLES[name], [one[name] for one in each])
        for name in (each[0] if each else ())
        if name in names
    ]
