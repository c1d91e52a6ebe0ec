"""The Maps tab: straight boundaries, a curve's parts, the hidden space and the error surface."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from mlpgui.gui.kit.theme import theme
from mlpgui.network.edits import Connection, Unit
from tests.gui.driver import LEFT


def experiment(app, lesson, button):
    app.submenu("lessons", lesson)
    app.click(button)
    app.settle()
    return app.window.upper_tabs.pane("boundary")


def rested(app, page):
    """Until the surface is that of the last weights."""
    app.wait(lambda: not (page._rest.isActive() or app.bench.tasks.active))
    return page.plot


def test_a_perceptrons_boundary_is_its_straight_line(app):
    ((xs, ys, _),) = experiment(app, "one unit", "AND").answers.plot.lines
    first, second, bias = app.document.model.weights
    assert len(xs) > 20 and np.abs(first * xs + second * ys + bias).max() < 1e-6
    assert len(experiment(app, "by hand", "The two lines").answers.plot.lines) == 2


def test_the_sigmoids_add_up_to_the_curve(app):
    page = experiment(app, "Any curve", "3 units").answers
    parts, ((_, curve, _),) = [ys for _, ys, _ in page.parts.lines], page.plot.lines
    assert len(parts) == 3 and page.parts.isVisible()
    np.testing.assert_allclose(sum(parts) + app.document.model.weights[-1], curve[::2], atol=1e-4)


def test_xor_becomes_separable_in_the_hidden_space(app):
    plot = experiment(app, "XOR by gradient", "From inside").hidden.plot

    def separable():
        places, classes = np.column_stack(plot.points[:2]), plot.points.targets
        return SVC(kernel="linear", C=1e4).fit(places, classes).score(places, classes) == 1

    assert separable() and len(plot.lines) == 1
    app.choose("Layer", "Inputs")
    assert not separable()


def test_a_wide_layer_is_drawn_along_its_principal_components_or_two_units(app):
    app.sample()
    app.type("Hidden layers", "20")
    model = app.train().snapshot.model
    plot = app.tab("boundary").hidden.plot
    app.click("Hidden space")
    features = model.encoder.encode(model.encoder.cells(app.document.design.data.table))
    values = model.network.activations(model.weights, features)[1]
    drawn = np.column_stack(plot.points[:2])
    np.testing.assert_allclose(np.abs(drawn), np.abs(PCA(2).fit_transform(values)), atol=1e-3)
    app.document.select([Unit(1, 17), Unit(1, 3)])
    np.testing.assert_allclose(np.column_stack(plot.points[:2]), values[:, [17, 3]])
    app.choose("Up", "h1.1")
    np.testing.assert_allclose(plot.points.y, values[:, 0])


def test_a_ridge_parts_the_local_minimum_from_the_deep_valley(app):
    plot = rested(app, experiment(app, "XOR by gradient", "Two valleys").error)
    bad, good = (route.places[-1] for route in plot.routes)
    between = [plot.surface.loss_near(*point) for point in np.linspace(bad, good, 30)]
    assert between[0] == pytest.approx(0.5, abs=0.02) and between[-1] < 0.02 and max(between) > 0.8


def test_momentum_calms_the_zigzag_and_a_click_starts_a_run(app):
    page = experiment(app, "Faster ways", "A narrow valley").error
    plot = rested(app, page)
    calm, plain = (route.places for route in plot.routes)
    turns = [(np.diff(np.sign(np.diff(places[:, 0]))) != 0).sum() for places in (calm, plain)]
    best = np.polyfit([1, 2, 3, 4], [1.2, 1.9, 3.1, 3.9], 1)
    assert (
        turns[1] > 2 * turns[0] and np.abs(calm[-1] - best).max() < np.abs(plain[-1] - best).max()
    )
    surface = plot.surface
    QTest.mouseClick(
        plot.viewport(), LEFT, pos=plot.scene_points(np.array([0.6]), np.array([2.0]))[0].toPoint()
    )
    app.settle()
    rested(app, page)
    assert app.document.snapshot.frames.values[0] == pytest.approx([0.6, 2.0], abs=0.03)
    assert len(plot.routes) == 3 and plot.surface.plane is surface.plane
    app.document.rewind(3)
    assert len(plot.routes[0].places) == 4


def test_the_error_surface_says_when_its_rows_are_a_sample(app, tmp_path):
    for count in (50, 1500):
        path = tmp_path / f"{count}.csv"
        rows = np.random.default_rng(0).normal(size=(count, 3))
        np.savetxt(path, rows, "%.3f", ",", header="a,b,y", comments="")
        app.open(path)
        app.type("Hidden layers", "2")
        page = app.tab("boundary").error
        app.click("Error surface")
        app.wait(lambda page=page: page.plot.surface is not None)
        rested(app, page)
        assert ("on 1,000 sampled rows" in page.caption.text()) == (count > 1000)


def test_two_selected_weights_become_the_axes(app):
    app.sample()
    weights = app.train().snapshot.model.weights
    page = app.tab("boundary").error
    app.click("Error surface")
    app.document.select([Connection(Unit(0, 2), Unit(1, 0)), Unit(3, 2)])
    assert rested(app, page).routes[0].places[-1] == pytest.approx(weights[[2, -1]])
    assert [axis.currentText() for axis in page.axes] == [
        "petallength → h1.1",
        "bias of Iris-virginica",
    ]


def test_many_classes_are_named_by_the_diagram_the_pointer_and_a_pictures_legend(app, tmp_path):
    names = [f"a-class-with-a-long-name-{at}" for at in range(12)]
    rows = (f"{n % 12 % 4},{n % 12 // 4},{names[n % 12]}" for n in range(120))
    (tmp_path / "many.csv").write_text("\n".join(["x,y,kind", *rows]))
    app.open(tmp_path / "many.csv")
    model = app.train().snapshot.model
    pane = app.tab("boundary")
    plot, diagram = pane.answers.plot, pane.diagram
    words = plot.words_at(plot.widget_point(QPointF(1, 2)))
    assert words == f"This row is {names[9]}\nThe answer here is {names[9]}"
    assert not plot.legend_entries and diagram.width() >= diagram.width_for_names(model)
    image, last = diagram.grab().toImage(), len(model.network.layers) - 1
    for at in range(12):
        x, y = diagram.places.centre(Unit(last, at)).toPoint().toTuple()
        beside = {image.pixelColor(x + step, y).name() for step in range(40)}
        assert theme.colours.of_class(at).name() in beside
    plot.picture.save(tmp_path / "map.svg")
    assert all(name in (tmp_path / "map.svg").read_text() for name in names[:8])


def test_points_are_not_offered_where_no_column_could_take_their_class(app, tmp_path):
    for classes, offered in ((("1,0,0", "0,1,0", "0,0,1"), False), ("pqr", True)):
        rows = (f"{n * n % 17},{n * 7 % 11},{classes[n % 3]}" for n in range(30))
        path = tmp_path / f"{offered}.csv"
        path.write_text("\n".join(["a,b,kind" if offered else "a,b,p,q,r", *rows]))
        app.open(path)
        assert app.document.model.classes == ("p", "q", "r")
        assert app.tab("boundary").answers.brush.isVisible() == offered
