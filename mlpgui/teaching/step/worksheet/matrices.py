"""The stages of a step as matrices, which have a column for each row of a batch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mlpgui.data.table import Floats
from mlpgui.teaching.step.trace import OneStep, Pass
from mlpgui.teaching.step.worksheet.backward import PULLS, output_pulls
from mlpgui.teaching.step.worksheet.notation import Matrix, MatrixEquation, figure, plain
from mlpgui.teaching.step.worksheet.page import Detail, Page
from mlpgui.training.settings.optimisers import UpdateRule


class _Writer:
    """Writes one step's matrices, cut to `most` rows and columns."""

    def __init__(self, step: OneStep, most: int) -> None:
        self.step, self.most, self.network = step, most, step.model.network
        self.last = len(self.network.layers) - 1
        self.count = step.batch.count if step.batch else 1
        self.before = step.batch.before if step.batch else [step.before]
        self.wanted = step.batch.wanted.T if step.batch else step.wanted[:, None]

    def whole(self, values: Floats) -> Matrix:
        return Matrix(values.reshape(len(values), -1), self.most)

    def by_row(self, values: Floats) -> Matrix:
        """With a column for each of the batch's first rows."""
        return Matrix(values, self.most, (len(values), self.count))

    def of(self, field: str, layer: int, passes: Sequence[Pass] | None = None) -> Matrix:
        return self.by_row(
            np.column_stack([getattr(p, field)[layer] for p in passes or self.before])
        )

    def name(self, letter: str, layer: int | None = None) -> str:
        """A batch has matrices, in capitals, where a row has vectors."""
        if letter == "a" and layer == self.last:
            letter, layer = "y", None
        letter = letter.upper() if self.step.batch and letter in "aytz" else letter
        return letter if layer is None else f"{letter}^<{layer}>"

    def link_name(self, source: int, target: int) -> str:
        return f"W^<{target}>" if target == source + 1 else f"W^<{target},{source}>"

    def inputs(self, page: Page, _layer: int) -> Page:
        text = (
            f"Each of the {self.count:,} rows is a column of A."
            if self.step.batch
            else "The inputs form a column vector a."
        )
        return replace(
            page,
            text=f"{text} {page.text}",
            formulas=(),
            matrices=[MatrixEquation(self.name("a", 0), (), self.of("values", 0))],
        )

    def sums(self, page: Page, layer: int) -> Page:
        weights, links = self.step.model.weights, self.network.links_into(layer)
        products = [f"{self.link_name(k.source, layer)} {self.name('a', k.source)}" for k in links]
        terms: list[str | Matrix] = []
        for link in links:
            terms += [
                self.whole(self.network.matrix(weights, link)),
                self.of("values", link.source),
                "+",
            ]
        terms.append(self.whole(self.network.biases(weights, layer)))
        text = (
            "A row of W holds the weights into one unit, so one product gives all the layer's sums."
        )
        return replace(
            page,
            text=f"{text} The biases are added to every column." if self.step.batch else text,
            formulas=[f"{self.name('z', layer)} = {' + '.join(products)} + b^<{layer}>"],
            matrices=[MatrixEquation(self.name("z", layer), terms, self.of("sums", layer))],
        )

    def activations(self, page: Page, layer: int) -> Page:
        traits, left = self.network.layers[layer].traits, self.name("a", layer)
        applies = "each column" if traits.whole_layer else "each entry"
        return replace(
            page,
            text=f"The activation f, here {traits.title}, is applied to {applies}.",
            formulas=[f"{left} = f({self.name('z', layer)})"],
            matrices=[
                MatrixEquation(
                    left, [traits.title, self.of("sums", layer)], self.of("values", layer)
                )
            ],
            outcome="" if self.step.batch else page.outcome,
        )

    def loss(self, page: Page, layer: int) -> Page:
        equations = [
            MatrixEquation(self.name("t"), (), self.by_row(self.wanted)),
            MatrixEquation(self.name("y"), (), self.of("values", layer)),
        ]
        if not self.step.batch:
            return replace(
                page, matrices=[*equations, MatrixEquation("E", (), self.step.before.loss)]
            )
        losses = self.by_row(np.array([[each.loss for each in self.before]]))
        return replace(
            page,
            text=f"Each column has a loss of its own, and the batch has the mean of all {self.count:,}.",
            matrices=[*equations, MatrixEquation("E", ["mean", losses], self.step.batch.loss)],
        )

    def errors(self, page: Page, layer: int) -> Page:
        left, slopes = f"δ^<{layer}>", f"f ′({self.name('z', layer)})"
        terms: list[str | Matrix] = []
        if layer < self.last:
            links = [link for link in self.network.links if link.source == layer]
            for link in links:
                turned = self.network.matrix(self.step.model.weights, link).T
                terms += ["+", self.whole(turned), self.of("errors", link.target)]
            terms = ["(", *terms[1:], ") ⊙", self.of("slopes", layer)]
            back = " + ".join(
                f"{self.link_name(layer, k.target)}^(T) δ^<{k.target}>" for k in links
            )
            formulas = [f"{left} = ({back}) ⊙ {slopes}"]
            text = "The errors go back through the old weights, transposed. ⊙ multiplies entry by entry."
        elif self.step.settings.loss == "cross-entropy":
            terms = [self.by_row(self.wanted), "−", self.of("values", layer)]
            formulas, text = [f"{left} = {self.name('t')} − {self.name('y')}"], page.text
        elif self.network.output.traits.whole_layer:
            formulas, text = list(page.formulas), page.text
        else:
            pulls = output_pulls(
                self.step.settings.loss, self.wanted - self.of("values", layer).values
            )
            terms = [self.by_row(pulls), "⊙", self.of("slopes", layer)]
            pull = PULLS[self.step.settings.loss].replace(
                "t_j − y_j", f"{self.name('t')} − {self.name('y')}"
            )
            formulas = [f"{left} = {pull} ⊙ {slopes}"]
            text = f"{page.text} ⊙ multiplies entry by entry."
        equation = MatrixEquation(left, terms, self.of("errors", layer))
        return replace(page, text=text, formulas=formulas, matrices=[equation])

    def changes(self, page: Page, layer: int) -> Page:
        step, network, errors = self.step, self.network, self.of("errors", layer)
        gradient = step.batch.gradient if step.batch else step.before.gradient
        share, mean = ("− [1 // m]", f"− 1/{self.count:,}") if step.batch else ("−", "−")
        formulas, equations = [], []
        for link in network.links_into(layer):
            name, values = self.link_name(link.source, layer), self.of("values", link.source)
            turned = Matrix(values.values.T, self.most, (self.count, len(values.values)))
            present = " ⊙ (1 where connected)" if link.mask is not None else ""
            formulas.append(
                f"∂E/∂{name} = {share} δ^<{layer}> {self.name('a', link.source)}^(T){present}"
            )
            terms: list[str | Matrix] = [mean, errors, turned]
            if link.mask is not None:
                terms += ["⊙", self.whole(link.mask.astype(float))]
            equations += self._descent(
                name, layer, terms, gradient, partial(network.matrix, link=link)
            )
        bias = f"b^<{layer}>"
        formulas.append(
            f"∂E/∂{bias} = {share} Σ δ^<{layer}>" if step.batch else f"∂E/∂{bias} = − δ^<{layer}>"
        )
        summed: list[str | Matrix] = [f"{mean} Σ" if step.batch else mean, errors]
        equations += self._descent(
            bias, layer, summed, gradient, lambda flat: network.biases(flat, layer)
        )
        text = "The gradient of each weight is minus its unit's error times its input"
        text += f", averaged over the m = {self.count:,} rows." if step.batch else "."
        if self._is_plain:
            assert step.update is not None
            formulas.append("ΔW = − η ∂E/∂W")
            text += (
                f" The changes go against it, at the rate η = {plain(step.update.rates[layer])}."
            )
        else:
            text += (
                f" {step.settings.traits.title} makes the changes from it, as By unit writes out."
            )
        return replace(page, text=text, formulas=formulas, matrices=equations)

    def again(self, page: Page, last: int) -> Page:
        step = self.step
        assert step.update is not None
        passes = step.batch.again if step.batch else [step.update.again]
        equations = [
            MatrixEquation(self.name("a", layer), (), self.of("values", layer, passes))
            for layer in range(max(1, last - 3), last + 1)
        ]
        page = replace(
            page, formulas=[f"{self.name('a')} = f(W {self.name('a')} + b)"], matrices=equations
        )
        if step.batch is None:
            return page
        return replace(
            page,
            text="All the weights have changed together. The same batch now goes forwards again.",
            outcome=f"The batch's loss goes from {plain(step.batch.loss)} to {plain(step.batch.loss_again)}.",
        )

    @property
    def _is_plain(self) -> bool:
        settings = self.step.settings
        return settings.traits.update is UpdateRule.DESCENT and not (
            settings.momentum or settings.weight_decay
        )

    def _descent(
        self,
        name: str,
        layer: int,
        terms: Sequence[str | Matrix],
        gradient: Floats,
        part: Callable[[Floats], Floats],
    ) -> list[MatrixEquation]:
        assert self.step.update is not None
        old, new = part(self.step.model.weights), part(self.step.update.model.weights)
        slope, change = self.whole(part(gradient)), self.whole(new - old)
        downhill: list[str | Matrix] = [f"− {figure(self.step.update.rates[layer])}", slope]
        return [
            MatrixEquation(f"∂E/∂{name}", terms, slope),
            MatrixEquation(f"Δ{name}", downhill if self._is_plain else (), change),
            MatrixEquation(f"new {name}", [self.whole(old), "+", change], self.whole(new)),
        ]


def as_matrices(page: Page, kind: str, step: OneStep, layer: int, detail: Detail) -> Page:
    """The page of the same stage, which keeps what its diagram shows of the first row."""
    writer = _Writer(step, detail.cells)
    writers = {
        "inputs": writer.inputs,
        "sums": writer.sums,
        "activations": writer.activations,
        "loss": writer.loss,
        "errors": writer.errors,
        "changes": writer.changes,
        "again": writer.again,
    }
    if kind not in writers:
        return page
    page = writers[kind](replace(page, lines=(), omitted=""), layer)
    return (
        replace(page, caption=f"Units hold the first row's numbers. {page.caption}")
        if step.batch
        else page
    )
