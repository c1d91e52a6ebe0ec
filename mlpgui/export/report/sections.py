"""The sections of a report on a run, with any other runs and sweeps beside it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from mlpgui.bundled import VERSION
from mlpgui.data.formulas.columns import derived_columns
from mlpgui.data.roles.usefulness import present_values
from mlpgui.data.table import Column, date_text, listing
from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.columns import TextColumn
from mlpgui.evaluation.evaluate import SEEN_TEST_ROWS, Evaluation
from mlpgui.evaluation.measures import Measure, measures_for
from mlpgui.experiment import results
from mlpgui.experiment.comparing.run_table import run_table
from mlpgui.experiment.comparing.sweep_table import SweepTable, tabulate
from mlpgui.experiment.comparing.verdicts import METHOD
from mlpgui.experiment.data import Data
from mlpgui.experiment.factors import FACTORS, shown_value, typed_value
from mlpgui.experiment.naming import cell_name, held_fixed, seconds_text
from mlpgui.experiment.run import Run
from mlpgui.experiment.sweep import Sweep
from mlpgui.export.report import Block, Facts, Figure, Grid, Text
from mlpgui.export.report.command import compare_command, needs_project, train_command
from mlpgui.training.recipe import describe_changes
from mlpgui.training.settings.catalogue import CATALOGUE
from mlpgui.training.settings.presets import PRESET_TITLES, PRESETS
from mlpgui.training.snapshot import Snapshot

MOST_COLUMNS, MOST_TARGETS, MOST_FOLDS = 60, 6, 20
ALWAYS_LISTED = ("Learning", "Units and loss")
"""Groups of settings. Of the others, only those that are in use are worth the room."""


@dataclass(frozen=True, eq=False)
class Subject:
    """`run` has been tested. `others` come by their numbers, and `project` is a file's name."""

    run: Run
    others: Mapping[int, Run] = field(default_factory=dict)
    sweeps: Mapping[Sweep, Sequence[Run]] = field(default_factory=dict)
    measure: Measure | None = None
    project: str = "PROJECT.mlpgui"
    progress: Progress = unwatched

    @property
    def data(self) -> Data:
        assert self.run.design.data is not None
        return self.run.design.data

    @property
    def snapshot(self) -> Snapshot:
        assert self.run.snapshot is not None
        return self.run.snapshot

    @property
    def evaluation(self) -> Evaluation:
        assert self.run.evaluation is not None
        return self.run.evaluation


def compose(
    subject: Subject, chosen: Collection[str] | None = None, progress: Progress = unwatched
) -> list[Block]:
    """`chosen` holds titles of `SECTIONS`, and by default all. An empty section is left out."""
    subject, run = replace(subject, progress=progress), subject.run
    targets = listing(subject.data.roles.targets, 3)
    origin = ""
    if run.place:
        cell = cell_name(run.place.sweep.cells[run.place.cell])
        origin = f" It is the run with {cell} in sweep {run.place.sweep.number}."
    blocks: list[Block] = [
        Text(f"A multilayer perceptron for {run.design.name}", "title"),
        Text(f"Made with mlpgui {VERSION} on {date.today()}", "subtitle"),
        Text(
            f"The network ({subject.snapshot.model.network.summary()}) predicts {targets}. "
            f"{subject.evaluation.headline()}.{origin}"
        ),
    ]
    number = 0
    for title, section in SECTIONS.items():
        progress(0)
        if (chosen is None or title in chosen) and (content := list(section(subject))):
            number += 1
            blocks += [Text(f"{number}. {title}", "heading"), *content]
    return blocks


def _data(subject: Subject) -> Iterator[Block]:
    data = subject.data
    table, roles = data.table, data.roles
    yield Facts(
        {
            "Table": f"{table.name}: {table.rows:,} rows and {len(table.columns):,} columns",
            "Read as": data.reading.description
            if data.reading.options.encoding or data.path
            else "",
            "Task": f"{roles.task}, from {len(roles.inputs):,} of the columns".capitalize(),
        }
    )
    yield from (
        Text(f"{column.name} = {column.typed}", "code") for column in derived_columns(table)
    )
    yield from (Text(f"{step.title}.") for step in data.steps)
    yield from (Text(note.in_report) for note in subject.run.design.notes)
    targets_first = sorted(table.columns, key=lambda column: column.name not in roles.targets)
    listed = targets_first[:MOST_COLUMNS]
    columns = [column for column in table.columns if column in listed]
    missing = [int(column.missing.sum()) for column in columns]
    whole = len(columns) == len(table.columns)
    yield Grid(
        "The columns." if whole else f"{len(columns)} of the {len(table.columns):,} columns.",
        [
            TextColumn("Column", [column.name for column in columns]),
            TextColumn("Type", [column.kind for column in columns]),
            TextColumn("Role", [roles.role(column.name) for column in columns]),
            TextColumn("Missing", [f"{count:,}" for count in missing], "", missing),
            TextColumn("Values", [_values(column) for column in columns]),
        ],
    )


def _values(column: Column) -> str:
    if column.has_labels:
        return listing([label[:30] for label in column.labels], 4)
    if not len(values := present_values(column)):
        return ""
    if column.kind == "date":
        return f"{date_text(values.min())} to {date_text(values.max())}"
    return f"{values.min():.6g} to {values.max():.6g}, mean {(values / len(values)).sum():.5g}"


def _network(subject: Subject) -> Iterator[Block]:
    model = subject.snapshot.model
    network = model.network
    layers = [f"{layer.size:,} {layer.traits.title}" for layer in network.layers[1:]]
    wired = "" if network.is_chain else " (the links were edited by hand)"
    yield Facts(
        {
            "Input units": f"{network.sizes[0]:,}",
            "Hidden layers": (", then ".join(layers[:-1]) or "none") + wired,
            "Output units": layers[-1],
            "Weights and biases": f"{network.weight_count:,}",
        }
    )
    yield Figure("The trained network. Thicker lines count for more.", "diagram", model)


def _settings(subject: Subject) -> Iterator[Block]:
    run, used = subject.run, subject.snapshot.settings
    first, problem = run.first_settings, run.design.problem
    facts, starred = {"Preset": PRESET_TITLES[first.preset]}, False
    for setting in CATALOGUE:
        asked = getattr(first, setting.name)
        value = getattr(used, setting.name) if asked in (None, "auto") else asked
        changed = asked != getattr(PRESETS[first.preset], setting.name)
        idle = value == "auto" or (not value and setting.group not in ALWAYS_LISTED)
        idle = idle or setting.group == "Computer" or (setting.name, value) == ("train_share", 100)
        if setting.name == "seed" or (setting.applies_to(first, problem) and (changed or not idle)):
            rounded = float(f"{value:.3g}") if asked is None and isinstance(value, float) else value
            text = shown_value(setting.name, typed_value(rounded))
            facts[setting.title] = text + (" *" if changed else "")
            starred |= changed
    yield Facts(facts)
    if starred:
        yield Text("* Changed from the preset.")
    for epoch, words in describe_changes(subject.snapshot.changes).items():
        yield Text(f"After epoch {epoch:,}: {words}.")


def _testing(subject: Subject) -> Iterator[Block]:
    evaluation = subject.evaluation
    plan, count = evaluation.plan, len(evaluation.predictions.rows)
    words = [f"The score was measured {evaluation.rows}. It rests on {count:,} rows."]
    if plan.fits > 1:
        words.append(
            "For each fold, a new network was trained in the same way without that fold's rows, "
            "and the answers for all the folds were pooled. The network shown was trained on all rows."
        )
    if evaluation.retrained:
        words.append("The network shown was then trained in the same way on all the rows.")
    if plan.fits:
        words.append("The encoding, the scaling and any early stopping never saw the test rows.")
    if plan.mode in ("cv", "split"):
        words.append(f"The rows were divided with the seed {plan.seed}.")
    if evaluation.searched:
        words.append("The network was found by a search, which never saw the rows that tested it.")
    yield Text(" ".join(words))
    yield from (Text(note.in_report) for note in evaluation.notes if note != SEEN_TEST_ROWS)


def _training(subject: Subject) -> Iterator[Block]:
    snapshot = subject.snapshot
    words = " ".join(
        [snapshot.outcome, *(note.in_report for note in (*snapshot.findings, *snapshot.notes))]
    )
    yield Text(f"{words} Training took {seconds_text(snapshot.seconds)} seconds.")
    if len(snapshot.losses):
        yield Figure("The loss after each epoch.", "loss", subject.run)


def _results(subject: Subject) -> Iterator[Block]:
    evaluation = subject.evaluation
    tested = evaluation.predictions
    rows = "training rows" if evaluation.mode == "training" else "test rows"
    yield Text(f"{evaluation.headline()}.", "strong")
    yield Text(evaluation.context())
    yield Grid("The figures on each set of rows.", results.figure_table(evaluation, subject.run))
    if 1 < len(tested.guesses) <= MOST_FOLDS:
        yield Grid("The test figures of each fold.", results.fold_table(evaluation))
    if tested.classes:
        yield Figure(f"The confusion matrix of the {rows}.", "confusion", tested)
        yield Grid(f"Each class against the rest, on the {rows}.", results.class_table(tested))
        yield Figure("ROC and precision-recall curves.", "curves", results.class_curves(tested))
        return
    if len(tested.names) > 1:
        yield Grid(f"Each target, on the {rows}.", results.target_table(tested))
    for at, name in enumerate(tested.names[:MOST_TARGETS]):
        yield Figure(
            f"Predictions of “{name}” for the {rows}, and actual − predicted.", "fit", (tested, at)
        )


def _advice(subject: Subject) -> Iterator[Block]:
    advice = subject.run.advice(subject.progress)
    for finding in advice.findings:
        yield Text(finding.title, "subheading")
        yield Text(finding.text + (f" Remedy: {finding.remedy.text}." if finding.remedy else ""))
    if not advice.findings:
        yield Text(f"{advice.checked} Found none.")


def _runs(subject: Subject) -> Iterator[Block]:
    if len(subject.others) < 2:
        return
    table = run_table(subject.others, subject.measure, subject.progress)
    yield Grid("The runs, and what differs between them.", table.columns)
    groups = {tuple(rivals) for rivals in table.rivals.values() if len(rivals) > 1}
    for rivals in sorted(groups, key=lambda rivals: table.entries.index(rivals[0])):
        yield Text(table.outcome(rivals))
    if any(len(rivals) > 2 for rivals in groups):
        yield Text(METHOD)


def _sweeps(subject: Subject) -> Iterator[Block]:
    tested = False
    for sweep, runs in subject.sweeps.items():
        measures = measures_for(runs[0].design.required_problem())
        measure = subject.measure if subject.measure in measures else measures[0]
        table = tabulate(sweep, runs, measure, subject.progress)
        tested = tested or any(cell.verdict not in ("", "best") for cell in table.cells)
        yield from _sweep(table, runs[0])
    if tested:
        yield Text(METHOD)


def _sweep(table: SweepTable, run: Run) -> Iterator[Block]:
    sweep, measure = table.sweep, table.measure.title
    varied = " and ".join(FACTORS[axis.name].title.lower() for axis in sweep.axes)
    yield Text(f"Sweep {sweep.number}: {varied}", "subheading")
    repeats = f" Each figure is the mean of {sweep.repeats} repeats." if sweep.repeats > 1 else ""
    yield Text(f"On {run.design.name}, with {held_fixed(run)}.{repeats}")
    yield Text(f"{table.progress} {table.outcome()}".strip())
    if len(sweep.axes) == 2:
        yield Figure(f"{measure} on the test rows, by {varied}.", "heat", table)
    if len(sweep.axes) <= 2:
        rows = "the test rows" if len(sweep.axes) == 2 else "the training and test rows"
        yield Figure(f"{measure} on {rows}, by {varied}. {table.bars}", "lines", table)
    yield Grid(f"{table.measure.heading}, by {varied}.", table.columns)


def _command(subject: Subject) -> Iterator[Block]:
    run, project = subject.run, subject.project
    words = ["This trains and tests the same network again."]
    if needs_project(run):
        words.append(f"It needs the project, saved as {project} with this run on screen.")
    if subject.snapshot.state.ending == "stopped":
        words.append("This run was stopped by hand, and the command trains to the end.")
    if subject.evaluation.searched:
        words.append("It tests without the search, so its score differs.")
    yield Text(" ".join(words))
    yield Text(train_command(run, project), "code")
    for sweep, runs in subject.sweeps.items():
        if first := next((each for each in runs if each.place and not each.place.repeat), None):
            yield Text(f"This repeats sweep {sweep.number}.")
            yield Text(compare_command(sweep, first, project), "code")


SECTIONS: dict[str, Callable[[Subject], Iterator[Block]]] = {
    "Data": _data,
    "Network": _network,
    "Settings": _settings,
    "Testing": _testing,
    "Training": _training,
    "Results": _results,
    "Advice": _advice,
    "Runs": _runs,
    "Sweeps": _sweeps,
    "How to repeat it": _command,
}
