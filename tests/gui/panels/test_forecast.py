import numpy as np
import pandas as pd
from PySide6.QtWidgets import QToolButton

from mlpgui.cli import main
from mlpgui.storage.model.file import load_model


def test_a_sample_is_forecast_changed_saved_and_repeated_by_the_command(app, tmp_path):
    app.submenu("samples", "Sales")
    page = app.tab("predict").forecast
    app.settle()
    assert "up to 12 months ahead" in page.score.text()
    assert page.forecast.backtests.error < 0.8 * page.forecast.backtests.seasonal_naive
    assert page.warning.isHidden()
    app.type("Steps ahead", "5")
    app.click("Lags and season")
    app.settle()
    assert app.find("Season").placeholderText() == "auto: 12"
    app.type("Lags", "1, 2, 1-6")
    app.choose("Logarithm", "Off")
    app.settle()
    assert page.notes.text().startswith("Lags 1, 2, 1-6;")
    for action, name in (("Save…", "next.csv"), ("Export network…", "forecaster.json")):
        app.answer_file_dialog(tmp_path / name)
        app.click(action)
        app.settle()
    assert "“bicycles 2 steps back”" in app.message
    assert load_model(tmp_path / "forecaster.json").target.names == ("bicycles",)
    saved = pd.read_csv(tmp_path / "next.csv")
    assert (list(saved), saved.month[0]) == (["month", "prediction", "low", "high"], "2026-01-01")
    np.testing.assert_allclose(saved.prediction, page.forecast.prediction)
    app.answer_file_dialog(tmp_path / "work.mlpgui")
    app.command("save")
    app.settle()
    assert (
        main(["forecast", str(tmp_path / "work.mlpgui"), "--out", str(tmp_path / "next.csv")]) == 0
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "next.csv"), saved)


def test_other_tables_are_offered_no_forecast(app):
    app.sample("cpu")
    app.train()
    switches = app.tab("predict").findChildren(QToolButton)
    assert not [switch for switch in switches if switch.text() == "Forecast" and switch.isVisible()]
    assert app.window.design.forecast.isHidden()


def test_a_series_offers_its_forecast_and_a_bad_one_says_so(app, tmp_path):
    pattern = np.random.default_rng(0).integers(10, 99, 30)
    (tmp_path / "cycle.csv").write_text("\n".join(["level", *map(str, np.tile(pattern, 6) + 0.5)]))
    app.open(tmp_path / "cycle.csv")
    app.click("Forecast…")
    app.settle()
    page = app.tab("predict").forecast
    assert page.isVisible()
    app.click("Lags and season")
    app.type("Lags", "1")
    app.type("Season", "30")
    app.settle()
    assert "Plain repeating did better" in page.warning.text()
