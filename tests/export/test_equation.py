"""The exported equation, worked out as a reader would."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from mlpgui.data.formulas import parse
from mlpgui.data.formulas.tokens import tokens
from mlpgui.data.table import Column, Table
from mlpgui.export.equation.latex import maths
from mlpgui.export.formats import export
from tests import zoo
from tests.problems import fit, sample

PLAIN = [name for name in zoo.NAMES if "hostile" not in name]


def exported(model, path):
    export(model, path)
    return path.read_text("utf-8")


def formulas(text):
    return [line.split(" = ", 1) for line in text.splitlines() if line and line[0] != "#"]


def worked_out(text, problem, row):
    values = {column.name: column.values[row] for column in problem.inputs}
    for left, right in formulas(text):
        values[left] = eval(
            right.replace("^", "**"), {"tanh": math.tanh, "sqrt": math.sqrt}, values
        )
    return values["class"]


@pytest.mark.parametrize("name", PLAIN)
def test_the_text_gives_the_models_answers(name, tmp_path):
    model, table = zoo.case(name)[0], zoo.mixed_table(rows=200, seed=2)
    known = [
        ~column.missing for column in table.columns if column.has_labels or column.kind == "date"
    ]
    table = table.take(np.flatnonzero(np.all(known, axis=0)))
    text, columns = exported(model, tmp_path / "model.txt"), list(table.columns)
    if re.search(r"^# gappy +\S+$", text.partition("never saw")[2], re.MULTILINE):
        stand_in = float(re.findall(r"^# gappy +(\S+)$", text, re.MULTILINE)[-1])
        columns[1] = Column("gappy", "numeric", np.nan_to_num(columns[1].values, nan=stand_in))
    assert table.column("gappy").missing.any()
    for left, right in formulas(text):
        values = parse(right, columns).values(Table("sheet", tuple(columns)))
        columns.append(Column(next(tokens(left)).value, "numeric", values))
    sheet = Table("sheet", tuple(columns))
    names = [f"p_{label}" for label in model.classes] or model.target.names
    found = np.column_stack([sheet.column(name).values for name in names])
    np.testing.assert_allclose(found, model.predict(table), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("preset", ["fitting", "auto"])
def test_python_gets_the_same_answer_from_the_text(preset, tmp_path):
    cpu = sample("cpu")
    model = fit(cpu, preset, hidden="3", epochs=20).model
    text = exported(model, tmp_path / "model.txt")
    assert ("sqrt" in text) == (preset == "auto")
    assert worked_out(text, cpu, 9) == pytest.approx(model.predict(cpu.table)[9, 0], rel=1e-7)
    weights = text.partition("Weights: hidden layer 1")[2].splitlines()[2].split()
    assert weights[1] == "bias" and f"h1_2 = tanh({weights[3]} " in text


@pytest.mark.parametrize("dead", [1, 3])
def test_weights_of_0_and_the_units_that_they_cut_off_are_left_out(dead, tmp_path):
    cpu = sample("cpu")
    model = fit(cpu, hidden="3:tanh", epochs=5).model
    model = replace(model, weights=model.weights.copy())
    into, out = (model.network.matrix(model.weights, link) for link in model.network.links)
    into[1:, 0] = into[2, 1] = out[0, :dead] = 0
    text = exported(model, tmp_path / "model.txt")
    assert not re.search(r" 0\*|u1|h1_1", text)
    assert ("h1_2" in text) == ("u2" in text) == (dead == 1)
    assert "h_{1,1}" not in exported(model, tmp_path / "model.tex")
    assert worked_out(text, cpu, 9) == pytest.approx(model.predict(cpu.table)[9, 0], rel=1e-7)


@pytest.mark.parametrize("name", zoo.NAMES)
def test_the_latex_is_balanced_and_holds_the_texts_numbers(name, tmp_path):
    model = zoo.case(name)[0]
    text, latex = (exported(model, tmp_path / f"model{suffix}") for suffix in (".txt", ".tex"))
    assert set(re.findall(r"\d\.\d{8,}", text)) == set(re.findall(r"\d\.\d{8,}", latex))
    bare = re.sub(r"\\\\|\\[{}$%&#_]", "", latex)
    assert bare.count("{") == bare.count("}") and bare.count("$") % 2 == 0 and "%" not in bare
    assert bare.count(r"\left") == bare.count(r"\right")


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("(a - 1) / sqrt(2^2 + b)", r"\frac{a - 1}{\sqrt{{2}^{2} + b}}"),
        ("a / b * 2 ^ -h1_2", r"a / b \cdot {2}^{- h_{1,2}}"),
        ("1.5e-07*`\\input{x}`", r"{1.5 \times 10^{-7}} \cdot \text{\textbackslash{}input\{x\}}"),
    ],
)
def test_formulas_become_mathematics_and_names_stay_text(formula, latex):
    assert maths(formula) == latex
