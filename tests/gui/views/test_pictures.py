"""Every plot in the window is saved at a chosen size, and its numbers are copied."""

import importlib
import pkgutil

import numpy as np
import pytest
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QApplication, QMenu, QWidget

from mlpgui import gui
from mlpgui.gui.kit.pictures import PNG_SCALE
from mlpgui.network.edits import Unit

NOT_PLOTS = {"Frame", "MainWindow", "Elided", "ClassKey", "Pad"}


def overrides(kind, method):
    return any(method in vars(base) for base in kind.__mro__ if "PySide6" not in base.__module__)


def is_plot(kind):
    """Whatever paints itself is taken for one, so that a new plot cannot be forgotten."""
    is_table = issubclass(kind, QAbstractItemView)
    return overrides(kind, "paintEvent") and not is_table and kind.__name__ not in NOT_PLOTS


def plots_in_sight(app):
    app.settle()
    widgets = app.window.findChildren(QWidget)
    return [widget for widget in widgets if widget.isVisible() and is_plot(type(widget))]


def walk(app):
    """Stops at every tab, and at every page of Results, Maps and Predict."""
    window = app.window
    app.document.select([Unit(1, 0)])
    for key in (*window.lower_tabs.keys, *window.upper_tabs.keys):
        pane = app.tab(key)
        app.settle()
        yield
        if key == "results":
            for at in range(pane.view.count()):
                app.choose("Details", pane.view.itemText(at))
                yield
        pages = {
            "boundary": ("Hidden space", "Error surface"),
            "predict": ("What if", "Importance"),
        }
        for page in pages.get(key, ()):
            app.click(page)
            yield


def menu_of(app, plot):
    view = plot.viewport() if hasattr(plot, "viewport") else plot
    point = view.rect().topLeft()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, view.mapToGlobal(point))
    QApplication.sendEvent(view, event)
    menus = [menu for menu in app.window.findChildren(QMenu) if menu.isVisible()]
    assert menus, f"{type(plot).__name__} has no menu"
    menus[0].hide()
    return {action.text(): action for action in menus[0].actions()}


def copied_rows():
    return [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]


@pytest.mark.parametrize("sample", ["iris", "cpu"])
def test_every_plot_is_copied_at_a_chosen_size_and_as_numbers(app, sample):
    app.sample(sample)
    app.train()
    seen, clipboard = set(), QGuiApplication.clipboard()
    for _ in walk(app):
        for plot in plots_in_sight(app):
            if (kind := type(plot).__name__) in seen:
                continue
            seen.add(kind)
            menu, size = menu_of(app, plot), plot.size()
            next(a for a in menu["Picture size"].menu().actions() if "8.5" in a.text()).trigger()
            menu["Copy picture"].trigger()
            dots = PNG_SCALE * plot.logicalDpiX() / 2.54
            image = clipboard.image()
            assert image.size().toTuple() == pytest.approx((8.5 * dots, 7 * dots), abs=2), kind
            foot = image.copy(0, image.height() // 2, image.width(), image.height() // 2)
            assert kind == "Bars" or np.array(foot.constBits()).min() < 200, kind
            assert plot.size() == size, kind
            clipboard.clear()
            menu["Copy the numbers"].trigger()
            assert len(copied_rows()) > 2, kind
    assert seen >= {"Histogram", "ActivationCurve", "ContourPlot", "ResponseCurve", "Bars"}


def test_plots_that_the_walk_does_not_reach_have_a_menu_too():
    modules = pkgutil.walk_packages(gui.__path__, "mlpgui.gui.")
    found = (
        each for module in modules for each in vars(importlib.import_module(module.name)).values()
    )
    plots = {kind for kind in found if isinstance(kind, type) and is_plot(kind)}
    assert len(plots) > 20
    assert [kind for kind in plots if not overrides(kind, "contextMenuEvent")] == []


def test_a_units_plots_copy_what_they_show(app):
    app.sample()
    app.train()
    app.document.select([Unit(1, 0)])
    app.settle()
    menu_of(app, app.find("Its outputs over the rows"))["Copy the numbers"].trigger()
    assert sum(int(row[2]) for row in copied_rows()[1:]) == 150
    menu_of(app, app.find("Activation and slope"))["Copy the numbers"].trigger()
    heading, *rows = copied_rows()
    sums, outputs, slopes = np.array([row[:3] for row in rows], float).T
    assert heading[:3] == ["sum", "tanh", "slope"]
    assert outputs == pytest.approx(np.tanh(sums)) and slopes == pytest.approx(1 - outputs**2)


def test_the_diagrams_numbers_are_the_weights_by_name(app):
    app.submenu("lessons", "XOR with weights set by hand")
    menu_of(app, app.find("Network diagram"))["Copy the numbers"].trigger()
    assert copied_rows() == [
        ["Unit", "bias", "x1", "x2"],
        ["h1.1", "-0.5", "1", "1"],
        ["h1.2", "-1.5", "1", "1"],
        [""],
        ["Unit", "bias", "h1.1", "h1.2"],
        ["y", "-0.5", "1", "-1"],
    ]
