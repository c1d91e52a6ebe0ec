"""A run, and the project that holds a user's runs. Both are values, and never change."""

import itertools
from dataclasses import asdict, dataclass, field, replace

from mlpgui.data.encoding.targets import ClassTarget
from mlpgui.errors import Progress, unwatched
from mlpgui.evaluation.advice import Advice, advise
from mlpgui.evaluation.decisions import Decision
from mlpgui.evaluation.evaluate import Evaluation
from mlpgui.evaluation.intervals import intervals_of
from mlpgui.experiment.design import Design
from mlpgui.experiment.sweep import Place
from mlpgui.network.model import Model
from mlpgui.network.provenance import Provenance
from mlpgui.training.recipe import Recipe
from mlpgui.training.settings import LIVE_SETTINGS, Settings
from mlpgui.training.settings.resolving import resolve
from mlpgui.training.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Run:
    """`design` has the settings that the run ended with, and `first_settings` those it began with.

    `start` is the model that it began from, unless that was random. Without a snapshot it is a
    draft: hand work that was put aside. `id` stays the same as the run trains or is renamed.
    A sweep's run has a `place` in it. Unless it is `renamed`, its name just describes its design.
    """

    name: str
    design: Design
    first_settings: Settings
    snapshot: Snapshot | None = None
    evaluation: Evaluation | None = None
    overlaid: bool = False
    start: Model | None = None
    place: Place | None = None
    renamed: bool = False
    id: int = field(default_factory=itertools.count().__next__)

    @staticmethod
    def of(design: Design, name: str = "", on_screen: Model | None = None) -> "Run":
        """A run that is yet to train. It uses up the start model, unless the settings keep it."""
        if design.settings.init == "keep":
            return Run(
                name, design, design.settings, start=on_screen or design.model, renamed=bool(name)
            )
        fresh = replace(design, start_model=None) if design.start_model else design
        return Run(name, fresh, design.settings, start=design.start_model, renamed=bool(name))

    @property
    def recipe(self) -> Recipe:
        problem, network = self.design.problem, self.design.network
        assert problem is not None and network is not None
        changes = self.snapshot.changes if self.snapshot else ()
        return Recipe(problem, network, self.first_settings, changes)

    def decided(self, decision: Decision | None) -> "Run":
        """With that decision in its design and, once it has been tested, in its model and score."""
        design = self.design
        if decision != design.decision:
            design = replace(design, decision=decision)
        snapshot, evaluation = self.snapshot, self.evaluation
        if snapshot and evaluation and isinstance(target := snapshot.model.target, ClassTarget):
            fits = decision and decision.applies_to(target.labels)
            evaluation = evaluation.decided(decision if fits else None)
            if evaluation.threshold != target.threshold:
                target = replace(target, threshold=evaluation.threshold)
                snapshot = replace(snapshot, model=replace(snapshot.model, target=target))
        return replace(self, design=design, snapshot=snapshot, evaluation=evaluation)

    def advice(self, progress: Progress = unwatched) -> Advice:
        assert self.snapshot is not None
        return advise(self.recipe, self.snapshot, self.evaluation, progress)

    @property
    def model(self) -> Model | None:
        """As it is saved: knowing how its table was read, and what made it."""
        data, snapshot = self.design.data, self.snapshot
        if snapshot is None or data is None:
            return self.design.start_model
        settings = snapshot.settings
        if snapshot.changes:
            first = resolve(self.recipe.problem, self.recipe.network, self.first_settings)
            settings = replace(settings, **{name: getattr(first, name) for name in LIVE_SETTINGS})
        made = Provenance(asdict(settings), snapshot.changes, snapshot.state.epoch)
        if evaluation := self.evaluation:
            score = evaluation.score
            made = replace(made, measure=score.kind, score=score.value, mode=evaluation.mode)
            made = replace(made, intervals=intervals_of(snapshot.model, data.table, evaluation))
        return replace(snapshot.model.trained_on(data.reading), provenance=made)


@dataclass(frozen=True, eq=False)
class Project:
    """`shown` is the run on screen, one of `runs`."""

    design: Design
    runs: tuple[Run, ...] = ()
    shown: Run | None = None
