"""What the next run will be: the data, the network, the settings and the way of testing."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from mlpgui.data.encoding.notes import encoding_notes
from mlpgui.data.problem import Problem
from mlpgui.data.roles.assignment import make_problem
from mlpgui.data.steps import Sort
from mlpgui.errors import SettingError, UserError
from mlpgui.evaluation.decisions import Decision
from mlpgui.evaluation.plans import TestPlan
from mlpgui.experiment.data import CODING_SETTINGS, Data
from mlpgui.experiment.outlook import Outlook
from mlpgui.network.model import Model
from mlpgui.network.network import Network
from mlpgui.notes import Note
from mlpgui.training.recipe import Recipe
from mlpgui.training.settings import Settings
from mlpgui.training.settings.presets import suited, takes_columns_as_declared
from mlpgui.training.settings.resolving import design_network, has_pilot, resolve


@dataclass(frozen=True, eq=False)
class Design:
    """All that can be undone.

    `wiring` holds hand-edited links, and the layers always come from the settings' text.
    `start_model` has weights that the next run starts from: typed, kept from a run, or opened from a
    model file, which needs no data. `lesson` is the text of the lesson file being followed.
    `sort` orders the rows only as they are shown, so it never changes a run. Nor does the
    `decision` between two classes change any weight.
    """

    data: Data | None = None
    settings: Settings = field(default_factory=Settings)
    test_plan: TestPlan = field(default_factory=TestPlan)
    wiring: Network | None = None
    start_model: Model | None = None
    lesson: str | None = None
    title: str = ""
    outlook: Outlook = field(default_factory=Outlook)
    sort: Sort | None = None
    decision: Decision | None = None

    @property
    def name(self) -> str:
        """The table's name, or the `title` of a model that has no data."""
        return self.data.table.name if self.data else self.title

    @property
    def problem(self) -> Problem | None:
        return self.data.problem if self.data else None

    @property
    def shown_sort(self) -> Sort | None:
        """A sort lapses with its column."""
        sort = self.sort
        return sort if sort and self.data and sort.column in self.data.whole.names else None

    @cached_property
    def network(self) -> Network | None:
        if self.problem is None:
            return None if self.data or not self.start_model else self.start_model.network
        try:
            typed = design_network(self.problem, self.settings)
        except UserError:
            return None
        if self.wiring and self.wiring.sizes == typed.sizes:
            return Network(typed.layers, self.wiring.links)
        return typed

    @cached_property
    def model(self) -> Model | None:
        """The model that the next run would start as."""
        if self.start_model or self.network is None or self.data is None:
            return self.start_model
        return self.data.untrained(self.network, self.settings)

    @cached_property
    def _checked(self) -> Settings | SettingError | None:
        if self.problem is None:
            return None
        try:
            return resolve(
                self.problem,
                self.network or design_network(self.problem, self.settings),
                self.settings,
            )
        except SettingError as error:
            return error.with_traceback(None)

    @property
    def resolved(self) -> Settings | None:
        """The settings with every `auto` filled in, if they can train."""
        return self._checked if isinstance(self._checked, Settings) else None

    @property
    def has_pilot(self) -> bool:
        """Whether the next run begins with pilot runs, which then settle some of its `auto`s."""
        problem, network = self.problem, self.network
        if problem is None or network is None or self.start_model:
            return False
        return has_pilot(problem, network, self.settings)

    @property
    def obstacle(self) -> SettingError | None:
        """The setting that keeps this design from training, if one does."""
        return self._checked if isinstance(self._checked, SettingError) else None

    @property
    def notes(self) -> list[Note]:
        """How the table was read, which roles it got, and how it is encoded."""
        if self.data is None:
            return []
        problem, model = self.problem, self.model if self.resolved else None
        encoding = encoding_notes(problem, model.encoder, model.target) if problem and model else []
        return [*self.data.notes, *encoding]

    def prepared(self) -> "Design":
        """Do the slow first look at the data now, on a background thread."""
        _ = (
            self.model,
            self.obstacle,
            self.data and (self.data.sample, self.data.pixels),
            self.problem and self.problem.clusters,
        )
        return self

    def required_problem(self) -> Problem:
        """Raises `UserError` with the reason if there is none."""
        if self.data is None:
            raise UserError("Open a data file to train on.")
        return self.problem or make_problem(self.data.table, self.data.roles)

    def resolved_plan(self) -> TestPlan:
        """Raises `UserError` with the reason if the table cannot be tested in the chosen way."""
        return self.test_plan.resolved(self.required_problem(), self.settings.preset)

    def recipe(self) -> Recipe:
        """Raises `UserError` with the reason if nothing can be trained."""
        problem = self.required_problem()
        network = self.network or design_network(problem, self.settings)
        resolve(problem, network, self.settings)
        return Recipe(problem, network, self.settings)

    def coherent(self, before: "Design") -> "Design":
        """This design, less the hand work that its change from `before` left without a meaning."""
        if not (self.wiring or self.start_model) or self.data is None:
            return self
        fresh, earlier = replace(self, start_model=None).model, before.model
        if fresh is None or earlier is None or _ends(fresh) != _ends(earlier):
            return replace(self, wiring=None, start_model=None)
        wiring, start = None if fresh.network.is_chain else fresh.network, self.start_model
        if start is None or (start.network.sizes, start.network.links) != (
            fresh.network.sizes,
            fresh.network.links,
        ):
            return replace(self, wiring=wiring, start_model=None)
        recoded = any(
            getattr(self.settings, name) != getattr(before.settings, name)
            for name in CODING_SETTINGS
        )
        if recoded and not start.trained:
            start = replace(start, encoder=fresh.encoder, target=fresh.target)
        elif start.classes and start.network.output != fresh.network.output:
            start = replace(start, target=fresh.target)
        if start.network != fresh.network:
            start = replace(start, network=fresh.network, provenance=None)
        return replace(self, wiring=wiring, start_model=start)

    def with_network(self, settings: Settings, network: Network) -> "Design":
        """For a search's candidate, which starts from fresh weights."""
        wiring = None if network.is_chain else network
        return replace(self, settings=settings, wiring=wiring, start_model=None)

    def suited(self, before: "Design") -> "Design":
        """With settings that suit an autoencoder, if this change made one or chose the preset."""
        was = before.problem is not None and before.problem.is_autoencoder
        if was and before.settings.preset == self.settings.preset:
            return self
        settings = suited(self.settings, self.problem)
        return self if settings is self.settings else replace(self, settings=settings)

    def with_roles_for_preset(self) -> "Design":
        data = self.data
        if data is None or data.as_declared == takes_columns_as_declared(self.settings, data.table):
            return self
        return replace(self, data=data.with_declared(not data.as_declared))


def _ends(model: Model) -> tuple[tuple[str, ...], ...]:
    formulas = tuple(unit.formula.text for unit in model.encoder.derived if unit.formula)
    return model.unit_names(0), formulas, model.target.names, model.target.unit_names
