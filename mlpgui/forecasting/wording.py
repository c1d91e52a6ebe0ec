"""A forecast's score and make-up, in sentences."""

from mlpgui.data.table import listing
from mlpgui.experiment.outlook import lags_text, seasons_text
from mlpgui.forecasting.forecast import Forecast, known_ahead
from mlpgui.notes import Note


def score_text(forecast: Forecast) -> str:
    tests, steps, unit = forecast.backtests, len(forecast.prediction), forecast.series.calendar.unit
    ahead = f"1 {unit}" if steps == 1 else f"up to {steps:,} {unit}s"
    if tests is None:
        return f"The series is too short to test forecasts of {ahead} ahead, so there is no score."
    words = (
        f"Mean absolute error {tests.error:.4g} in {len(tests.origins):,} backtests, {ahead} ahead. "
        f"Repeating the last value: {tests.naive:.4g}."
    )
    if tests.seasonal_naive is not None:
        words += f" Repeating the last season: {tests.seasonal_naive:.4g}."
    return words


def makeup_text(forecast: Forecast) -> str:
    terms, network = forecast.forecaster.terms, forecast.forecaster.network
    form = "differenced" if terms.differenced else "not differenced"
    form = "about a straight trend" if terms.trend else form
    parts = [f"Lags {lags_text(terms.windows)}", f"season {seasons_text(terms.seasons)}", form]
    parts += ["in logarithms"] if terms.log else []
    hidden = "" if len(network.layers) > 2 else ", without hidden units"
    ranges = " A range of lags is their mean." if "-" in parts[0] else ""
    return f"{'; '.join(parts)}. Network {network.summary()}{hidden}.{ranges}"


def notes(forecast: Forecast) -> list[Note]:
    series, steps = forecast.series, len(forecast.prediction)
    used = {lead.driver for lead in forecast.forecaster.terms.leads}
    ahead = known_ahead(series, steps)
    words = list(series.notes)
    if given := [series.drivers[at].name for at in sorted(used) if ahead[at]]:
        words.append(Note(f"It uses the future values of {listing(given)} that the table gives."))
    if unknown := [
        driver.name for driver, known in zip(series.drivers, ahead, strict=True) if not known
    ]:
        words.append(
            Note(
                f"Only past values of {listing(unknown, 4)} can be used.",
                "If you know the future ones, add rows for them at the table's end, and leave "
                f"“{series.name}” empty there.",
            )
        )
    return words
