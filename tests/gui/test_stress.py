"""A random user, hard data, and what every control must have. scripts/stress.py goes further."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QWidget,
)

from mlpgui.network.edits import Connection, Unit
from tests.gui.monkey import Monkey

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_user_breaks_nothing(app, tmp_path, seed):
    with Monkey(app, tmp_path, seed) as monkey:
        app.sample()
        for _ in range(140):
            monkey.act()
    assert monkey.done["in mid-run"] > 3


def lines(header, row, count=40):
    return "\n".join([header, *map(row, range(count))])


def wide(inputs):
    values = np.random.default_rng(0).integers(0, 99, (12, inputs))
    header = ",".join(f"x{at}" for at in range(inputs))
    return lines(f"{header},y", lambda n: f"{','.join(map(str, values[n]))},{'ab'[n % 2]}", 12)


# Each table, and the words that explain why it cannot be trained, if it cannot.
HARD_TABLES = {
    "one row": ("a,b,y\n1.5,2,3.5", None),
    "one class": (lines("x,class", lambda n: f"{n * n % 17},a"), "only one class"),
    "a class of one": (lines("x,y", lambda n: f"{n * n % 17},{'ab'[n % 2] if n else 'c'}"), None),
    "constant and empty": (lines("k,e,x,y", lambda n: f"7,?,{n % 11},{n % 11 * 1.5}"), None),
    "infinities": (
        lines(
            "x,y",
            lambda n: f"{'inf' if n == 3 else n % 13 / 2},{'-inf' if n == 5 else n % 13 * 0.3}",
        ),
        None,
    ),
    "huge": (lines("x,z,y", lambda n: f"{n % 13 - 6}e300,{n % 7}.5e299,{n % 13}.5e300"), None),
    "tiny": (lines("x,z,y", lambda n: f"{n % 13 - 6}e-300,{n % 7}.5e-299,{n % 13}.5e-300"), None),
    "5,000 columns": (wide(5000), None),
    "1,000 classes": (lines("x,z,y", lambda n: f"{n % 1000 / 7},{n % 31},c{n % 1000}", 3000), None),
    "long names": (
        lines(
            f"{'x' * 3000},<b>{'z ' * 900},{'y' * 3000}",
            lambda n: f"{n % 13},{n % 5},{'ab'[n % 13 > 6] * 150}",
        ),
        None,
    ),
}


def visit_every_tab(app):
    for key in app.window.lower_tabs.keys + app.window.upper_tabs.keys:
        app.tab(key)
        app.settle()
        app.window.repaint()
        yield key


@pytest.mark.parametrize("name", HARD_TABLES)
def test_hard_data_gives_a_result_or_a_reason_and_fits_the_window(app, tmp_path, name):
    text, refusal = HARD_TABLES[name]
    (tmp_path / "hard.csv").write_text(text)
    size = app.window.size()
    app.open(tmp_path / "hard.csv")
    design = app.document.design
    if refusal:
        assert refusal in design.data.roles.obstacle
        assert not app.window.menus.actions["start"].isEnabled()
    else:
        app.type("Hidden layers", "4")
        if name in ("5,000 columns", "1,000 classes"):
            app.click("More settings")
            app.type("Epochs", "5")
            app.click("Testing")
            app.choose("Test by", "Percentage split")
        evaluation = app.train().evaluation
        assert np.isfinite(evaluation.predictions.answers).all()
        if name in ("constant and empty", "infinities", "huge", "tiny", "long names"):
            assert evaluation.score.error < evaluation.blind.error / 2
        app.document.select([Unit(0, 0)])
    for _ in visit_every_tab(app):
        assert app.window.size() == size


def test_every_control_has_a_name_and_can_be_reached_by_tab(app):
    app.sample()
    app.train()
    app.click("More settings")
    for group in (*app.window.design.settings.groups.values(), app.window.design.settings.testing):
        group.set_open(True)
    kinds = (
        QAbstractButton,
        QAbstractItemView,
        QAbstractSlider,
        QAbstractSpinBox,
        QComboBox,
        QLineEdit,
    )
    faults = set()
    for number, _ in enumerate(visit_every_tab(app)):
        app.document.select([Unit(1, 0) if number % 2 else Connection(Unit(0, 0), Unit(1, 0))])
        for widget in app.window.findChildren(QWidget):
            inner = isinstance(widget, QHeaderView | QScrollBar) or isinstance(
                widget.parent(), kinds
            )
            if isinstance(widget, kinds) and widget.isVisible() and not inner:
                grouped = isinstance(widget, QAbstractButton) and widget.group()
                if not widget.accessibleName() or not (
                    grouped or widget.focusPolicy() & Qt.FocusPolicy.TabFocus
                ):
                    faults.add(
                        f"{type(widget).__name__} in {type(widget.parent()).__name__}: {widget.toolTip()}"
                    )
    assert not faults
