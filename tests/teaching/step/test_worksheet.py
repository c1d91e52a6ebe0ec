"""What is written out must add up, as a learner with a calculator would find."""

import html
import math
import re
from dataclasses import replace

import numpy as np
import pytest

from mlpgui.network.activations import ACTIVATIONS
from mlpgui.network.edits import Unit
from mlpgui.teaching.step.trace import trace_step
from mlpgui.teaching.step.worksheet import notation
from mlpgui.teaching.step.worksheet.page import Detail
from mlpgui.teaching.step.worksheet.stages import stages, web_page, worksheet_sections
from mlpgui.training.settings.optimisers import OPTIMISERS
from tests.teaching.step.steps import hand_worked_step, random_step

CALCULATOR = {
    **{one.title: lambda z, f=one.function: f(np.array([z]))[0] for one in ACTIVATIONS.values()},
    "e": math.e,
    "ε": 1e-8,
    "exp": math.exp,
    "ln": math.log,
    "sqrt": math.sqrt,
    "tanh": math.tanh,
    "sign": np.sign,
    "clip": lambda d: max(-1, min(1, d)),
    "h": lambda d: d * d / 2 if abs(d) <= 1 else abs(d) - 0.5,
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
    "ReLU": lambda z: max(0, z),
    "leaky": lambda z: max(0.01 * z, z),
    "SiLU": lambda z: z / (1 + math.exp(-z)),
}


def calculate(working):
    text = html.unescape(working).replace("\xa0", " ").replace("−", "-").replace("×", "*")
    for pattern, python in (
        (r"</td><td[^>]*><table[^>]*><tr><td[^>]*>", "(("),
        (r"</td></tr><tr><td[^>]*>", ")/("),
        (r"</td></tr></table></td><td[^>]*>", "))"),
        (r"·10<sup>(.*?)</sup>", r"e\1"),
        (r"<sup>(.*?)</sup>", r"**(\1)"),
        (r"<sub>.*?</sub>|</?i>", ""),
        ("√", "sqrt"),
        ("leaky ReLU", "leaky"),
        (r" ln ([\d.]+)", r" ln(\1)"),
        (r" ln ?\(", "*ln("),
        (r"\) (\(|clip)", r")*\1"),
    ):
        text = re.sub(pattern, python, text)
    return eval(text.strip(), dict(CALCULATOR))


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_every_line_of_working_gives_its_answer(optimiser, monkeypatch):
    exact = notation.plain
    for module in ("notation", "forward"):
        monkeypatch.setattr(
            f"mlpgui.teaching.step.worksheet.{module}.plain", lambda v, _digits=0: exact(v, 15)
        )
    checked = 0
    for seed in range(30 if optimiser == "sgd" else 6):
        first = random_step(seed, 7, optimiser=optimiser, momentum=0.5)
        step = trace_step(first.update.model, first.row, first.settings, first.update.memory)
        detail = Detail(3, 4, Unit(1, 0) if seed % 2 else None)
        pages = [stage.page(step, detail) for stage in stages(step)]
        for equation in (eq for page in pages for line in page.lines for eq in line.equations):
            if equation.working not in ("", "<i>z</i>"):
                checked += 1
                answer = pytest.approx(equation.answer, rel=1e-5, abs=1e-9)
                assert calculate(equation.working) == answer, (seed, equation)
    assert checked > 300


def test_close_numbers_keep_the_digits_that_tell_them_apart():
    assert calculate(notation.less(1, 0.99999848)) == pytest.approx(1.52e-6, rel=1e-3)
    assert calculate(notation.less(2019, 2018.4567)) == pytest.approx(0.5433, rel=1e-3)


def test_a_wide_layer_is_cut_short_and_says_so():
    step = random_step(1, 300)
    size = step.model.network.sizes[1]
    page = stages(step)[1].page(step, Detail())
    assert len(page.lines) == 8
    assert f"the first 8 of {size} units" in page.omitted and "6 largest terms" in page.omitted
    alone = stages(step)[1].page(step, Detail(chosen=Unit(1, size - 1)))
    assert [line.equations[0].answer for line in alone.lines] == [step.before.sums[1][-1]]


def sheet(step, answers):
    return web_page("Step", worksheet_sections(step, "Step", "", ["a", "b"], answers=answers))


@pytest.mark.parametrize("optimiser", [name for name, one in OPTIMISERS.items() if one.has_rate])
def test_the_sheet_without_answers_depends_on_nothing_that_was_worked_out(optimiser):
    def scrambled(numbers):
        fields = ("sums", "values", "slopes", "errors")
        arrays = {name: [0.3 - 0.7 * a for a in getattr(numbers, name)] for name in fields}
        return replace(numbers, loss=77.0, gradient=numbers.gradient + 1, **arrays)

    for seed in range(8):
        step = random_step(seed, optimiser=optimiser)
        moved = replace(step.update.model, weights=step.update.model.weights + 1)
        update = replace(step.update, model=moved, again=scrambled(step.update.again))
        other = replace(step, before=scrambled(step.before), update=update)
        assert sheet(other, False) == sheet(step, False)
        assert sheet(other, True) != sheet(step, True)


def test_the_sheet_with_answers_ends_at_the_texts_numbers():
    step = hand_worked_step()
    assert "(1.66, 0.32)" in sheet(step, True)
    assert [sheet(step, answers).count("<img") for answers in (False, True)] == [1, 2]


def test_names_stay_text():
    step = hand_worked_step()
    target = replace(step.model.target, names=("<script>", "a & b"))
    step = trace_step(replace(step.model, target=target), step.row, step.settings)
    assert "<script>" not in sheet(step, True)
    assert "&lt;script&gt;" in sheet(step, True)
