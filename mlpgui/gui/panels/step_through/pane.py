"""The Step through tab: one update on a row or a batch, stage by stage, on the diagram and in formulas."""

import weakref
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QTextBrowser,
)

from mlpgui.errors import Progress
from mlpgui.gui.kit.dialogs import choose_destination
from mlpgui.gui.kit.theme import theme
from mlpgui.gui.kit.widgets import (
    STRETCH,
    Choice,
    button,
    column,
    describe,
    holding,
    label,
    placeholder,
    row,
)
from mlpgui.gui.panels.network.pane import rows_for
from mlpgui.gui.panels.pane import Pane
from mlpgui.gui.panels.saving import write_in_background
from mlpgui.gui.panels.step_through.row import RowBar
from mlpgui.gui.panels.step_through.sheet import worksheet_writer
from mlpgui.gui.state.workbench import Workbench
from mlpgui.gui.views.diagram.scene import Overlay, SampleRows
from mlpgui.gui.views.diagram.view import CLICK_SLACK, DiagramView
from mlpgui.gui.views.plots.activation import ActivationCurve
from mlpgui.network.edits import Unit
from mlpgui.network.model import Model
from mlpgui.teaching.step.trace import (
    Memory,
    OneStep,
    differences,
    memory_of,
    trace_batch,
    trace_step,
)
from mlpgui.teaching.step.worksheet.notation import Inks
from mlpgui.teaching.step.worksheet.page import Detail, name_of
from mlpgui.teaching.step.worksheet.stages import Stage, stages
from mlpgui.training.settings import Settings
from mlpgui.training.settings.optimisers import UpdateRule

MOST_EQUATIONS = 60
"""On one page, which keeps it quick to lay out."""
TERMS_ON_A_LINE = 3


class _Diagram(DiagramView):
    picked = Signal(object)
    """With the unit that was clicked, or None."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        still = self._grip and (event.position() - self._grip[0]).manhattanLength() <= CLICK_SLACK
        super().mouseReleaseEvent(event)
        if still and self.model is not None:
            part = self.places.part_at(event.position())
            self.picked.emit(part if part is None or isinstance(part, Unit) else part.target)


class _Working(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.setAccessibleName("Working")
        self.document().setDocumentMargin(12)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 90)


class StepThroughPane(Pane):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.step: OneStep | None = None
        self._sample = SampleRows()
        self._stages: list[Stage] = []
        self._place, self._wanted = 0, ("", 0)
        self._chosen: Unit | None = None
        self._asked: tuple[object, ...] = ()
        # By the identity of the weights that a step led to, so that Undo takes momentum back too.
        self._memories: dict[int, Memory] = {}
        self.rows = RowBar(self.document, lambda: self.notice(self._refresh))
        self.diagram, self.working = _Diagram(), _Working()
        self.diagram.picked.connect(self._pick)
        self.remark = label("", "muted", wrap=True)
        self.remark.setContentsMargins(12, 2, 12, 6)
        self.rows.setContentsMargins(10, 6, 10, 0)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        split.addWidget(self.diagram)
        self.curve = ActivationCurve()
        self.curve.setFixedWidth(36 * self.fontMetrics().averageCharWidth())
        self.curve.setMinimumHeight(5 * self.fontMetrics().height())
        self.curve.setMaximumHeight(11 * self.fontMetrics().height())
        self._beside = beside = holding(above := column(self.curve, STRETCH, margin=10))
        above.setStretch(0, 99)
        beside.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        page = row(self.working, beside, spacing=0)
        split.addWidget(holding(column(self._controls(), page, self.remark, spacing=0)))
        split.setSizes([280, 330])
        body = column(self.rows, split, spacing=0)
        body.setStretch(1, 1)
        self._empty = placeholder("")
        self._pause = button("Pause", "Hold the run where it is.", self._hold)
        waiting = column(STRETCH, self._empty, row(STRETCH, self._pause, STRETCH), STRETCH)
        self._pages = self.stack(holding(waiting), holding(body))
        for keys, by in (("PgDown", 1), ("PgUp", -1)):
            context = Qt.ShortcutContext.WidgetWithChildrenShortcut
            QShortcut(QKeySequence(keys), self, partial(self._turn, by), context=context)
        document = self.document
        self.follow(
            self._refresh, document.weights_changed, document.selected, bench.training.state_changed
        )
        self.follow(self._show_stage, theme.changed)
        bench.stage_wanted.connect(self._seek)
        bench.view_wanted.connect(self.rows.choose_form)

    def _controls(self) -> QBoxLayout:
        self.back = button("Back", "The stage before (Page Up).", partial(self._turn, -1))
        self.next = button("Next", "The next stage (Page Down).", partial(self._turn, 1), "primary")
        self.stage = Choice("Stage", "Go to any stage of the step.", self._go, 12)
        self.stage.setMaximumWidth(280)
        self.unit = QSpinBox()
        self.unit.setKeyboardTracking(False)
        self.unit.setSpecialValueText("All units")
        self.unit.setPrefix("Unit ")
        describe(self.unit, "Unit", "Follow one unit alone. A click in the diagram does too.")
        self.unit.valueChanged.connect(self._choose_unit)
        self.apply = button(
            "Apply", "Give the network its new weights. Undo takes it back.", self._apply
        )
        self.sheet = QPushButton("Worksheet")
        describe(self.sheet, "Worksheet", "Save the whole calculation as PDF or HTML.")
        self.sheet.setMenu(menu := QMenu(self.sheet))
        menu.addAction("With the answers…", partial(self._save, answers=True))
        menu.addAction("Without the answers…", partial(self._save, answers=False))
        bar = row(self.back, self.next, self.stage, self.unit, STRETCH, self.apply, self.sheet)
        bar.setStretch(2, 20)
        bar.setContentsMargins(10, 8, 10, 0)
        return bar

    def _refresh(self) -> None:
        model, design = self.document.model, self.document.design
        if self.bench.training.running:
            self._wait("The network is training. Pause it to follow its next step.", pause=True)
        elif model is None:
            self._wait("With a network to show, one of its updates will be worked out here.")
        else:
            self._trace(model, design.resolved or design.settings, str(design.obstacle or ""))

    def _trace(self, model: Model, settings: Settings, obstacle: str) -> None:
        chosen, run, snapshot = self.rows.show_row(model), self.document.run, self.document.snapshot
        # A paused run publishes the same weights anew whenever it is asked for its momentum.
        moment = (
            (run.id, snapshot.state, snapshot.within_epoch, self.document.rewound)
            if run and snapshot
            else id(model.weights)
        )
        batch, problem = self.rows.show_batch(model, settings), self.document.design.problem
        asked = (
            moment,
            model.network,
            id(model.encoder),
            id(chosen),
            settings,
            obstacle,
            self.rows.form.value,
        )
        if asked == self._asked[:-1]:
            return
        # The last entry keeps alive what the others know by identity.
        self._asked = (*asked, (model, chosen))
        memory, sample = self._memory(model), replace(rows_for(self.bench, model), pixels=None)

        def work(progress: Progress) -> OneStep:
            self.bench.warm_up.wait("double", progress)
            if batch is not None and problem:
                return trace_batch(model, problem, batch, settings, memory, obstacle)
            return trace_step(model, chosen, settings, memory, obstacle)

        if self.step is None:
            self._empty.setText("Working it out…")
            self._pause.hide()
        self.bench.tasks.start("step", "", work, partial(self._take, sample), self._fail)

    def _memory(self, model: Model) -> Memory | None:
        run, problem = self.document.run, self.document.design.problem
        snapshot = self.bench.training.checkpoint(run).snapshot if run else None
        if snapshot and problem:
            return memory_of(snapshot, len(problem.labelled_rows), model.weights)
        return self._memories.get(id(model.weights))

    def _wait(self, text: str, *, pause: bool = False) -> None:
        self.bench.tasks.drop("step")
        self.step, self._asked = None, ()
        self._empty.setText(text)
        self._pause.setVisible(pause)
        self._pages.setCurrentIndex(0)

    def _fail(self, reason: str) -> None:
        asked = self._asked
        self._wait(reason)
        self._asked = asked

    def _hold(self) -> None:
        if self.bench.training.running:
            self.bench.training.start_or_pause()

    def _take(self, sample: SampleRows, step: OneStep) -> None:
        listed = stages(step)
        if listed != self._stages:
            self._place = 0
        if self.step is None or step.model.network.sizes != self.step.model.network.sizes:
            self._chosen = None
        self.step, self._stages, self._sample = step, listed, sample
        self.apply.setEnabled(step.update is not None and step.update.is_finite)
        applied = id(step.model.weights) in self._memories
        self.remark.setText(
            ("Applied. This is the next step. " if applied else "") + self._remark(step)
        )
        self._pages.setCurrentIndex(1)
        self._seek(*self._wanted)

    def _seek(self, kind: str, layer: int) -> None:
        """Go to the first stage of a kind, once the step that is being worked out has come."""
        self._wanted = (kind, layer) if self.bench.tasks.running("step") else ("", 0)
        fits = [stage.kind == kind and layer in (0, stage.layer) for stage in self._stages]
        self._go(fits.index(True) if any(fits) else self._place)

    def _remark(self, step: OneStep) -> str:
        problem = self.document.design.problem
        if problem is None or step.update is None:
            return ""
        weighted = problem.table.weights is not None
        clauses = differences(
            step.settings,
            len(problem.labelled_rows),
            weighted=weighted,
            batch=step.batch.count if step.batch else 1,
        )
        if not clauses:
            return f"Training makes just this step when it comes to this {'batch' if step.batch else 'row'}."
        *first, last = clauses
        listed = f"{', '.join(first)} and {last}" if first else last
        return f"Unlike this step, training {listed}."

    def _turn(self, by: int) -> None:
        self._go(self._place + by)

    def _go(self, place: int) -> None:
        self._place = max(0, min(place, len(self._stages) - 1))
        self._show_stage()

    def _choose_unit(self, number: int) -> None:
        self._pick(Unit(self._stages[self._place].layer, number - 1) if number else None)

    def _pick(self, unit: Unit | None) -> None:
        """A unit of another layer brings up that layer's stage, of this kind if it has one."""
        self._chosen, now = unit, self._stages[self._place]
        if unit and unit.layer != now.layer and now.kind != "again":
            own = [stage for stage in self._stages if stage.layer == unit.layer]
            self._place = self._stages.index(next((s for s in own if s.kind == now.kind), own[0]))
        self._show_stage()

    def _show_stage(self) -> None:
        if (step := self.step) is None:
            return
        stage, colours = self._stages[self._place], theme.colours
        alone = self._chosen if self._chosen and self._chosen.layer == stage.layer else None
        detail = _detail(step, stage, self._chosen)._replace(
            matrices=self.rows.form.value != "units"
        )
        page = stage.page(step, detail)
        width = self.width() - self._show_curve(step, stage, detail)
        size = self.font().pointSizeF() * 1.35
        room = int(width / (1.15 * self.fontMetrics().averageCharWidth())) - 8
        inks = Inks(colours.text, colours.muted, colours.accent, colours.tint, size, room)
        self.working.setHtml(page.html(inks))
        model = step.update.model if step.update and stage.kind == "again" else step.model
        overlay = Overlay(
            page.values, page.caption, page.legible_notes, page.focus, tiny_values=True
        )
        self.diagram.show_model(model, overlay, rows=self._sample)
        titles = {at: f"{at + 1}. {each.title}" for at, each in enumerate(self._stages)}
        self.stage.offer(titles, self._place)
        self.back.setEnabled(self._place > 0)
        self.next.setEnabled(self._place < len(self._stages) - 1)
        self.unit.setVisible(not detail.matrices)
        with QSignalBlocker(self.unit):
            self.unit.setMaximum(model.network.sizes[stage.layer])
            self.unit.setValue(alone.number + 1 if alone else 0)

    def _show_curve(self, step: OneStep, stage: Stage, detail: Detail) -> int:
        """Beside the stages that use the activation or its slope. Returns the width that it takes."""
        layer, model = stage.layer, step.model
        traits = model.network.layers[layer].traits
        cancels = layer == len(model.network.layers) - 1 and step.settings.loss == "cross-entropy"
        used = stage.kind == "activations" or (stage.kind == "errors" and not cancels)
        self._beside.setVisible(used and not traits.whole_layer)
        if self._beside.isHidden():
            return 0
        units = detail.units_of(model.network, layer)
        passes = step.batch.before if step.batch else [step.before]
        sums = np.array([each.sums[layer][unit.number] for each in passes for unit in units])
        self.curve.show_sums(
            traits, sums, () if step.batch else [name_of(model, unit) for unit in units]
        )
        return self._beside.sizeHint().width()

    def _apply(self) -> None:
        # A step that is still being worked out may be of another row, or of another network.
        update = self.step.update if self.step else None
        if update is None or self.bench.tasks.running("step"):
            return
        key = id(update.model.weights)
        self._memories[key] = update.memory
        weakref.finalize(update.model.weights, self._memories.pop, key, None)
        self._place = 0 if self._stages[self._place].kind == "again" else self._place
        self.document.edit("Apply step", start_model=update.model)

    def _save(self, *, answers: bool) -> None:
        if (step := self.step) is None:
            return
        title = "One step of backpropagation"
        remark = f"Data: {self.document.design.name}, {self.rows.title}. {self._remark(step)}"
        kinds = {".pdf": "PDF document", ".html": "Web page"}
        stem = "worksheet-answers" if answers else "worksheet"
        if path := choose_destination(self, "Save worksheet", stem, kinds, [".htm"]):
            write = worksheet_writer(
                path, step, title, remark, answers=answers, matrices=self.rows.form.value != "units"
            )
            write_in_background(self.bench, path, write)


def _detail(step: OneStep, stage: Stage, chosen: Unit | None) -> Detail:
    network = step.model.network
    usual = Detail(chosen=chosen)
    each = {UpdateRule.DESCENT: 2, UpdateRule.ADAM: 5}.get(step.settings.traits.update, 3)
    if chosen and chosen.layer == stage.layer and stage.kind != "again":
        return usual._replace(terms=MOST_EQUATIONS // (each if stage.kind == "changes" else 1))
    if max(network.sizes) > usual.terms:
        usual = usual._replace(terms=TERMS_ON_A_LINE)
    if stage.kind != "changes":
        return usual
    weights = min(usual.terms, network.fan_in(stage.layer)) + 1
    return usual._replace(units=max(1, MOST_EQUATIONS // (each * weights)))
