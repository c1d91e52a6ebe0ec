"""The window on a small screen, and what must stay in sight and in place."""

import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QApplication, QLineEdit

from mlpgui.network.edits import Unit


def place(widget):
    QApplication.processEvents()
    return widget.mapTo(widget.window(), QPoint()), widget.size()


@pytest.fixture(params=[1, 1.25])
def small(request, qapp):
    """The window at 1024 × 640, also with a font a quarter larger."""
    usual, font = qapp.font(), qapp.font()
    font.setPointSizeF(font.pointSizeF() * request.param)
    qapp.setFont(font)
    app = request.getfixturevalue("app")
    app.window.resize(1024, 640)
    yield app
    qapp.setFont(usual)


def test_every_tab_fits_a_small_screen_and_gets_most_of_it(small):
    window = small.window
    small.sample()
    small.train()
    for key in (*window.lower_tabs.keys, *window.upper_tabs.keys):
        small.tab(key)
        small.settle()
        assert window.size().toTuple() == (1024, 640), key
        assert window.upper_tabs.width() >= window.upper_tabs.minimumSizeHint().width(), key
    assert window.upper_tabs.width() > 650 and window.side.runs.isVisible()
    matrix = small.tab("results").matrix
    small.settle()
    assert matrix.isVisible() and matrix.height() >= 4 * matrix.fontMetrics().height()
    diagram = small.tab("network").diagram
    before = place(diagram)
    small.document.select([Unit(1, 0)])
    assert window.side.inspector.isVisible() and place(diagram) == before
    small.submenu("lessons", "Faster ways")
    assert window.size().toTuple() == (1024, 640) and window.upper_tabs.width() > 650
    small.type("Momentum", "0.7")
    assert small.document.design.settings.momentum == 0.7


def open_many_classes(app, folder):
    rows = "".join(f"{at % 19 + at / 999},a-long-name-of-disease-{at % 19}\n" for at in range(190))
    (folder / "many.csv").write_text("x,y\n" + rows)
    app.open(folder / "many.csv")
    app.type("Hidden layers", "0")
    app.train()


def test_nineteen_classes_are_read_without_asking_for_room(app, tmp_path):
    open_many_classes(app, tmp_path)
    matrix = app.tab("results").matrix
    app.settle()
    assert min(matrix.cell_box(18, 18).size().toTuple()) >= matrix.fontMetrics().height()


def test_results_that_were_awaited_in_sight_stay_in_sight(app, tmp_path):
    app.sample()
    matrix = app.tab("results").matrix
    open_many_classes(app, tmp_path)
    assert matrix.isVisible() and app.find("Network diagram").isVisible()


def test_the_picked_tab_gets_room_and_no_tab_moves(small, tmp_path):
    open_many_classes(small, tmp_path)
    window, line = small.window, small.window.fontMetrics().height()
    controls = (window.upper_tabs.tabBar(), window.lower_tabs.tabBar(), window.halves.enlarge)
    before = list(map(place, controls))
    matrix = small.tab("results").matrix
    small.settle()
    assert matrix.cell_box(18, 18).height() >= 11 and list(map(place, controls)) == before
    plot = small.tab("boundary").answers.plot
    small.settle()
    assert plot.height() >= 16 * line and list(map(place, controls)) == before
    small.tab("results")
    assert matrix.isVisible() and matrix.cell_box(18, 18).height() >= 11
    loss = small.tab("loss").plot
    assert loss.isVisible() and plot.isVisible() and list(map(place, controls)) == before


def test_choosing_details_leaves_the_choice_in_its_place(small):
    small.submenu("samples", "Moons")
    small.train()
    choice = small.tab("results").view
    small.settle()
    before = place(choice)
    for at in range(choice.count()):
        small.choose("Details", choice.itemText(at))
        assert place(choice) == before


def test_a_selected_units_plots_do_not_overlap(small):
    small.sample("digits")
    small.train()
    small.document.select([Unit(1, 0)])
    small.settle()
    unit = small.window.side.inspector.unit
    assert unit.tile.geometry().bottom() < unit.curve.y()
    assert unit.curve.geometry().bottom() < unit.spread_title.y()


def test_a_dragged_line_sets_the_usual_shares(app):
    app.sample()
    handle, lower = app.window.halves.handle(1), app.window.lower_tabs
    usual = lower.height()
    app.drag(handle, QPointF(100, 0), QPointF(100, -80))
    assert (dragged := place(lower)[1].height()) > usual + 30
    app.click("Enlarge")
    app.tab("network")
    assert lower.height() == pytest.approx(dragged, abs=1)


def test_lessons_leave_room_for_their_text_and_both_their_views(small):
    window = small.window
    for title in ("Faster ways", "XOR with weights"):
        small.submenu("lessons", title)
        assert small.find("Lesson").height() >= 8 * window.fontMetrics().height()
        assert window.upper_tabs.width() > 650 and small.find("Export").isVisible()
        assert not window.upper_tabs.folded and not window.lower_tabs.folded


def test_the_score_is_reworded_and_not_cut(small):
    small.sample("cpu")
    small.train()
    evaluation = small.document.evaluation
    shown = small.find("Score").shown_text
    assert evaluation.score.text() in shown and "…" not in shown


def test_answers_are_level_with_rows_that_are_pictures(small):
    small.sample("digits")
    small.train()
    pane = small.tab("data")
    small.settle()
    assert pane.answers.rowViewportPosition(4) == pane.table.rowViewportPosition(4)
    assert pane.table.rowViewportPosition(4) < pane.table.viewport().height()


def test_side_columns_fold_and_selected_takes_room_only_when_used(app):
    app.sample()
    side, tabs = app.window.side, app.window.upper_tabs
    assert side.runs.height() == side.height() and not side.inspector.isVisible()
    app.document.select([Unit(1, 0)])
    app.click("Select nothing")
    assert not side.inspector.isVisible()
    width = tabs.width()
    app.click("Fold the left column")
    app.command("fold_right")
    assert place(tabs)[1].width() == app.window.width()
    app.command("fold_left")
    app.click("Fold the right column")
    assert place(tabs)[1].width() == width


def test_a_banner_moves_nothing(app):
    app.sample()
    controls = (app.find("Hidden layers"), app.window.upper_tabs, app.window.lower_tabs)
    before = list(map(place, controls))
    app.bench.warn("Something long. " * 30)
    assert list(map(place, controls)) == before
    banner = app.window.banner
    assert app.message and app.window.rect().contains(banner.geometry())
    assert banner.geometry().bottom() < place(app.window.lower_tabs.tabBar())[0].y()
    assert banner.text.height() >= banner.text.heightForWidth(banner.text.width())


def test_a_banner_covers_nothing_of_the_loss_plot(small):
    small.sample()
    small.train()
    plot = small.tab("loss").plot
    before = place(plot)
    small.bench.tell("Something to say. " * 8)
    corner, size = place(plot)
    assert corner == before[0] and corner.y() + size.height() <= small.window.banner.y()
    assert small.window.size().toTuple() == (1024, 640)
    small.bench.dismiss()
    assert place(plot) == before


def test_a_lessons_note_stays_in_sight_beside_a_selection(small):
    small.submenu("lessons", "XOR with weights set by hand")
    small.click("Spoil it")
    small.settle()
    small.document.select([Unit(1, 0)])
    text = small.find("Lesson")
    assert 0 <= text.cursorRect(text.document().find("With the weight from")).top() < text.height()


def test_the_rate_is_in_sight_under_wekas_preset_and_only_once(app):
    def rates():
        fields = app.window.findChildren(QLineEdit)
        return [f for f in fields if f.isVisible() and f.accessibleName() == "Learning rate"]

    app.sample()
    assert not rates()
    app.choose("Preset", "Weka")
    app.click("More settings")
    assert [field.text() for field in rates()] == ["0.3"]
    app.type("Learning rate", "fast")
    app.type("Hidden layers", "3")
    app.command("start")
    assert app.document.run is None and "number" in app.message


def test_a_legend_stands_clear_of_the_data(app):
    app.sample()
    plot = app.tab("boundary").answers.plot
    app.settle()
    assert len(plot.legend_entries) == 3
    assert plot.getViewBox().sceneBoundingRect().top() >= plot.fontMetrics().height()


def test_the_manual_is_searched(app):
    app.command("manual")
    pages, page = app.find("Pages"), app.find("Manual page")
    app.type("Search the manual", "worksheet", enter=False)
    listed = [pages.item(n).text() for n in range(pages.count()) if not pages.isRowHidden(n)]
    assert 0 < len(listed) < 5 and pages.currentItem().text().startswith("Lessons")
    first = page.textCursor().position()
    assert page.textCursor().selectedText().lower() == "worksheet"
    app.type("Search the manual", "worksheet")
    assert page.textCursor().position() > first
    app.type("Search the manual", "zzzz")
    assert all(map(pages.isRowHidden, range(pages.count())))
    app.type("Search the manual", "")
    assert not any(map(pages.isRowHidden, range(pages.count())))


def test_a_likelier_target_is_one_click_away(app, tmp_path):
    (path := tmp_path / "birds.csv").write_text(
        "species,mass,year\na,1,2007\nb,2.5,2008\na,4,2007\nb,3,2008\n"
    )
    app.open(path)
    assert app.document.design.data.roles.targets == ("year",)
    app.bench.data.edit("Formula", lambda data: data.with_formula("twice", "2 * mass"))
    app.settle()
    app.click("Predict species instead")
    assert app.document.design.data.roles.targets == ("species",)
    assert not app.window.design.likelier.isVisible()
