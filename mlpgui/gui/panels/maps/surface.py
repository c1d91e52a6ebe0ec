"""The error surface: contours of the loss, the runs' paths over them, and a click to start."""

import time
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QTimer

from mlpgui.data.table import Floats
from mlpgui.errors import Progress
from mlpgui.evaluation.explain.error_surface import (
    MOST_WEIGHTS,
    Surface,
    WeightPlane,
    error_surface,
    window_around,
)
from mlpgui.experiment.run import Run
from mlpgui.gui.kit.text import number
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import Choice, label, row
from mlpgui.gui.panels.loss.pane import ticked_runs
from mlpgui.gui.panels.maps.page import DIRECTIONS, MapPage
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.captions import part_name
from mlpgui.gui.views.maps.contours import ContourPlot, Route, contour_pixels
from mlpgui.network.edits import Connection, Part, Unit, connections_into, exists, weight_position
from mlpgui.network.model import Model
from mlpgui.training.preparation import training_rows

MOST_LISTED, MOST_PATH_CELLS = 120, 500_000
REST_SECONDS = 0.25
"""Between two surfaces while the weights move, and at least as long as the last one took."""


class _Subject(NamedTuple):
    """What a surface is of. While this stays, an earlier surface will do until the next comes."""

    network: object
    problem: object
    pair: tuple[Part, Part] | None


class SurfacePage(MapPage):
    def __init__(self, bench: Workbench) -> None:
        self.plot = ContourPlot()
        super().__init__(bench, self.plot)
        self.plot.clicked.connect(self._start_from)
        self.plot.pointed.connect(self._describe)
        explanation = (
            "A weight, or the direction in which the run moved {}. "
            "Selecting two weights in the diagram picks them too."
        )
        self.axes = (
            Choice("Across", explanation.format("most"), partial(self._choose, 0), 12),
            Choice("Up", explanation.format("next most"), partial(self._choose, 1), 12),
        )
        self.controls.setLayout(row(label("Across"), self.axes[0], label("Up"), self.axes[1]))
        self._pair: tuple[Part, Part] | None = None
        self._subject: _Subject | None = None
        self._listed: dict[Part, str] = {}
        self._asked: tuple[object, ...] = ()
        self._clicked_runs: set[int] = set()
        """Runs that began with a click, under which the plane stays where it was."""
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(lambda: self.notice(self._refresh))
        document = self.document
        self.follow(self._take_selection, document.selected)
        self.follow(self._refresh, document.weights_changed, document.runs_changed, theme.changed)

    def _take_selection(self) -> None:
        parts = [p for p in self.document.selection if isinstance(p, Connection) or p.layer]
        if len(parts) == 2:
            self._pair = parts[0], parts[1]
            self._refresh()

    def _choose(self, axis: int, part: Part | None) -> None:
        if part is None:
            self._pair = None
        else:
            other = self._subject.pair[1 - axis] if self._subject and self._subject.pair else part
            other = other if other != part else next(p for p in self._listed if p != part)
            self._pair = (other, part) if axis else (part, other)
        self._refresh()

    def _refresh(self) -> None:
        document = self.document
        design, model, snapshot = document.design, document.model, document.snapshot
        settings = snapshot.settings if snapshot else design.resolved
        if model is None or design.problem is None or settings is None:
            self._give_up(str(design.obstacle or "The loss needs a table to be measured on."))
            return
        if not 2 <= model.network.weight_count <= MOST_WEIGHTS:
            self._give_up(f"The surface is drawn for networks of 2 to {MOST_WEIGHTS:,} weights.")
            return
        # Rewinding moves the dot along the path, and leaves the surface as it is.
        model = snapshot.model if snapshot else model
        paths = self._paths(model)
        self._take_subject(model, has_moved=len(paths[0][1]) > 1 or len(paths) > 1)
        self._show_routes(paths)
        asked = (self._subject, id(model.weights), settings.loss, [r and r.id for r, _ in paths])
        if (
            asked == self._asked[:-1]
            or self._rest.isActive()
            or self.bench.tasks.running("surface")
        ):
            return
        # The last entry keeps alive what another knows by identity.
        self._asked, started = (*asked, model), time.monotonic()
        assert self._subject is not None
        problem, pair, weights = design.problem, self._subject.pair, [path for _, path in paths]
        earlier, run = self.plot.surface, document.run
        plan = run.design.resolved_plan() if run and run.design.test_plan.keep_tested else None
        pinned = earlier if run and run.id in self._clicked_runs else None

        def work(progress: Progress) -> tuple[Surface, Any]:
            self.bench.warm_up.wait(settings.precision, progress)
            plane = pinned.plane if pinned else _plane(model, pair, weights, earlier)
            places = np.vstack(list(map(plane.places, weights)))
            window = window_around(places)
            if pinned and all(
                low <= own.min() and own.max() <= high
                for own, (low, high) in zip(places.T, pinned.window, strict=True)
            ):
                window = pinned.window
            kept = plan.kept_split(problem) if plan else None
            rows = training_rows(problem, settings, kept.train if kept else None).train
            surface = error_surface(problem, rows, model, settings, plane, window, progress)
            return surface, contour_pixels(surface.losses)

        def done(made: tuple[Surface, Any]) -> None:
            self.plot.show_surface(*made)
            self.show_reason("")
            if self.bench.training.running:
                self._rest.start(round(1000 * max(REST_SECONDS, time.monotonic() - started)))
            self.notice(self._refresh)

        self.bench.tasks.start("surface", "", work, done, self.show_reason)

    def _give_up(self, reason: str) -> None:
        self.bench.tasks.drop("surface")
        self._rest.stop()
        self.plot.surface, self._subject, self._asked = None, None, ()
        self._clicked_runs.clear()
        self.caption.clear()
        self.show_reason(reason)

    def _take_subject(self, model: Model, *, has_moved: bool) -> None:
        network = model.network
        if self._pair and not all(exists(network, part) for part in self._pair):
            self._pair = None
        if self._subject is None or self._subject.network != network:
            self._listed = _first_weights(model)
        first, second = islice(self._listed, 2)
        free = has_moved and network.weight_count > 2
        pair = self._pair or (None if free else (first, second))
        subject = _Subject(network, self.document.design.problem, pair)
        if subject != self._subject:
            self._give_up("Measuring the loss…")
            self._subject = subject
            self._listed = _first_weights(model) | {p: _title(model, p) for p in pair or ()}
        titles = [self._listed[part] for part in pair] if pair else DIRECTIONS
        self.plot.set_titles(*titles)
        for at, (choice, direction) in enumerate(zip(self.axes, DIRECTIONS, strict=True)):
            options: dict[Part | None, str] = {None: direction} if free else {}
            choice.offer(options | self._listed, pair[at] if pair else None)

    def _paths(self, model: Model) -> list[tuple[Run | None, Floats]]:
        """The weights over time: those on screen, and then the ticked runs of the same network."""
        document, run = self.document, self.document.run
        paths = [(run, _path(run) if run and run.snapshot else model.weights[None])]
        for other in ticked_runs(document):
            alike = other.snapshot and other.snapshot.model.network == model.network
            if alike and other.design.name == document.design.name:
                paths.append((other, _path(other)))
        return paths

    def _show_routes(self, paths: list[tuple[Run | None, Floats]]) -> None:
        if (surface := self.plot.surface) is None:
            return
        if (shown := paths[0][0]) and self.document.rewound is not None:
            paths = [(shown, _path(shown, self.document.rewound)), *paths[1:]]
        colours = {run.id: colour for run, colour in ticked_runs(self.document).items()}
        self.plot.show_routes(
            [
                Route(
                    run.name if run else "now",
                    surface.plane.places(path),
                    colours.get(run.id if run else -1, theme.colours.positive),
                    bool(run and run.snapshot and len(run.snapshot.frames) == 1),
                )
                for run, path in paths
            ]
        )
        if not (self.plot.underMouse() and self.caption.text()):
            self._describe(None)

    def _describe(self, loss: float | None) -> None:
        model, surface = self.document.model, self.plot.surface
        if loss is not None:
            words = f"The loss here is about {number(loss, 2)}. Click to start from here."
        else:
            count = model.network.weight_count if model else 0
            words = (
                f"A slice through {count:,} weights"
                if count > 2
                else "The loss for every pair of weights"
            )
            if surface and surface.is_sampled:
                words += f", on {surface.rows:,} sampled rows"
            words += ". Click to start from a point."
        self.caption.setText(words)

    def _start_from(self, point: QPointF) -> None:
        document, model, surface = self.document, self.document.model, self.plot.surface
        if model is None or surface is None or self._subject is None:
            return
        weights = model.network.masked(surface.plane.weights_at(point.x(), point.y()))
        self._pair = self._subject.pair
        # No other surface may come between the two runs.
        self.bench.tasks.drop("surface")
        self._rest.start(0)
        if (run := document.run) and run.snapshot:
            document.update_run(run.id, overlaid=True)
        start = replace(model, weights=weights, provenance=None)
        document.edit("Start from a point", start_model=start)
        with self.bench.explaining():
            name = f"From ({number(point.x(), 2)}, {number(point.y(), 2)})"
            self._clicked_runs.add(self.bench.training.start_new(name=name).id)


def _plane(
    model: Model, pair: tuple[Part, Part] | None, paths: list[Floats], earlier: Surface | None
) -> WeightPlane:
    if pair is None:
        return WeightPlane.of_paths(paths, earlier.plane if earlier else None)
    return WeightPlane.of_two(model.weights, *(weight_position(model.network, p) for p in pair))


def _path(run: Run, rewound: int | None = None) -> Floats:
    assert run.snapshot is not None
    frames, model = run.snapshot.frames, run.snapshot.model
    last = next(
        e for e in (rewound, run.snapshot.kept_epoch, run.snapshot.state.epoch) if e is not None
    )
    frames = frames.until(last)
    end = model.weights if rewound is None else frames.values[-1]
    earlier = frames.until(last - 1).values
    return np.vstack([earlier[:: 1 + earlier.size // MOST_PATH_CELLS], end])


def _first_weights(model: Model) -> dict[Part, str]:
    network = model.network
    listed: dict[Part, str] = {}
    units = (
        Unit(layer, n) for layer, size in enumerate(network.sizes) if layer for n in range(size)
    )
    for unit in units:
        parts: list[Part] = [*islice(connections_into(network, unit), MOST_LISTED // 4), unit]
        listed |= {part: _title(model, part) for part in parts}
        if len(listed) >= MOST_LISTED:
            break
    return listed


def _title(model: Model, part: Part) -> str:
    name = part_name(model, part)[:80]
    return f"bias of {name}" if isinstance(part, Unit) else name
