"""Chooses the lags, the seasons and the differencing, from the past alone.

Each form is fitted by least squares, and adds terms while they lower Akaike's criterion.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap

import numpy as np

from mlpgui.data.table import Floats, Integers
from mlpgui.errors import UserError
from mlpgui.experiment.outlook import Outlook
from mlpgui.forecasting.series import TimeSeries, carried_forward
from mlpgui.forecasting.terms import LATEST, Lead, Terms, Wave, Window

TERM_COST, LEVEL_COST, TREND_COST, LOG_COST = 3.0, 8.0, 4.0, 2.0
"""A wandering series seems to return to a level by chance, so that claim costs Dickey and Fuller's more."""
MOST_HARMONICS, MOST_SEASONAL_LAG, MOST_ROWS = 12, 60, 20_000
FEWEST_ROUNDS, ROWS_FOR_A_WEIGHT = 1.9, 3
PADDING, FEWEST_CYCLES = 8, 2.5
"""The periodogram has so many points for each cycle in the series, and needs so many cycles."""


def seasons_of(series: TimeSeries, outlook: Outlook) -> tuple[float, ...]:
    """The calendar's, if the series spans them about twice. Without any, one that shows in the values."""
    if outlook.seasons is not None:
        return outlook.seasons
    likely = series.calendar.seasons or _apparent_season(carried_forward(series.values))
    return tuple(period for period in likely if FEWEST_ROUNDS * period <= len(series.values))


def choose_terms(
    series: TimeSeries, horizon: int, outlook: Outlook, known_ahead: tuple[bool, ...]
) -> Terms:
    """A driver that is `known_ahead` is used as it comes, and any other only a horizon back."""
    length, seasons = len(series.values), seasons_of(series, outlook)
    positive = bool(np.nanmin(series.values) > 0)
    if outlook.log and not positive:
        raise UserError(f"“{series.name}” is not always above 0, so it has no logarithm.")
    fixed = tuple(dict.fromkeys((LATEST, *starmap(Window, outlook.lags or ()))))
    offers = list(_offers(series, seasons, horizon, known_ahead, lags=outlook.lags is None))
    reach = max(terms.reach for terms in (Terms(fixed), *offers))
    steps = usable_steps(series, reach)[-MOST_ROWS:]
    if len(steps) < len(fixed) + 4:
        raise UserError(
            f"Lags of up to {reach:,} steps leave too few of the {length:,} values to learn from."
        )
    forms = [
        Terms(fixed, log=log, differenced=differenced, trend=trend)
        for log in ((False, True) if positive else (False,))
        for differenced, trend in ((True, False), (False, False), (False, True))
        if outlook.log in (None, log) and outlook.differenced in (None, differenced)
    ]
    return min((_grown(series, steps, form, offers) for form in forms), key=lambda pair: pair[0])[1]


def usable_steps(series: TimeSeries, reach: int) -> Integers:
    """Those with a value and a whole past. One just after a gap would teach a false lag."""
    known = ~np.isnan(series.values)
    steps = np.flatnonzero(known[reach:]) + reach
    unbroken = steps[known[steps - 1]]
    return unbroken if 2 * len(unbroken) > len(steps) else steps


def _offers(
    series: TimeSeries,
    seasons: tuple[float, ...],
    horizon: int,
    known_ahead: tuple[bool, ...],
    *,
    lags: bool,
) -> Iterator[Terms]:
    """The terms that may be added, in the sets that only make sense together."""
    length = len(series.values)
    for period in seasons:
        waves = [Wave(period, k) for k in range(1, min(MOST_HARMONICS, int(period / 2)) + 1)]
        yield from (Terms(waves=(wave,)) for wave in waves)
        yield Terms(waves=tuple(waves))
    for at, (driver, in_advance) in enumerate(zip(series.drivers, known_ahead, strict=True)):
        if not np.isnan(driver.values[:length]).all():
            chosen = (0, 1) if in_advance else (horizon, horizon + 1)
            yield from (Terms(leads=(Lead(at, lag),)) for lag in chosen if 3 * lag < length)
            if in_advance:
                yield Terms(leads=(Lead(at, 0), Lead(at, 1)))
    if not lags:
        return
    short = [round(period) for period in seasons if period <= MOST_SEASONAL_LAG]
    base = short[0] if short else 8
    spans = {
        4,
        base,
        2 * base,
        4 * base,
        *(round(p) for p in seasons),
        *(round(p / 4) for p in seasons),
    }
    sets: list[tuple[Window, ...]] = [(Window(lag, lag),) for lag in (2, 3)]
    sets += [(Window(1, span),) for span in sorted(spans) if span > 3]
    for lag in (round(period) for period in seasons if period <= 3 * MOST_SEASONAL_LAG):
        sets += [(Window(lag, lag),), (Window(lag, lag), Window(lag + 1, lag + 1))]
    yield from (Terms(each) for each in sets if 3 * each[-1].last <= length)


def _grown(
    series: TimeSeries, steps: Integers, form: Terms, offers: list[Terms]
) -> tuple[float, Terms]:
    """The form with the terms that pay for themselves, and its criterion."""
    everything = _joined(form, *offers)
    inputs, level = everything.inputs(series, steps), form.level(series)[steps]
    wanted = level - inputs[:, 0] if form.differenced else level
    inputs[:, 1 : len(everything.windows)] -= inputs[:, :1]
    cells = np.column_stack([inputs, wanted])
    cells -= cells.mean(axis=0)
    spreads = np.where(cells.std(axis=0) > 0, cells.std(axis=0), 1.0)
    products, rows = (cells / spreads).T @ (cells / spreads), len(steps)
    # Errors in logarithms are made comparable with those in the series' own units.
    own_units = 2 * (rows * np.log(spreads[-1]) + (level.sum() + LOG_COST / 2 if form.log else 0))
    cost = (0 if form.differenced else LEVEL_COST) + (TREND_COST if form.trend else 0)

    def criterion(terms: Terms) -> float:
        used = _places(terms, everything)
        if ROWS_FOR_A_WEIGHT * len(used) > rows and terms is not form:
            return np.inf
        own, linked = products[np.ix_(used, used)] + 1e-9 * np.eye(len(used)), products[used, -1]
        weights = np.linalg.solve(own, linked)
        if not terms.differenced and weights[0] * spreads[-1] > spreads[0]:
            # It would run away from its level, and not return to it.
            return np.inf
        left = max(products[-1, -1] - linked @ weights, 1e-10 * rows)
        penalty = TERM_COST * (len(used) + 1) * rows / max(1, rows - len(used) - 2)
        return float(rows * np.log(left / rows) + own_units + cost + penalty)

    best, lowest = form, criterion(form)
    while True:
        tried = [_joined(best, offer) for offer in offers] + list(_trimmed(best, form))
        scores = [criterion(terms) for terms in tried]
        if not scores or min(scores) >= lowest - 1e-6:
            return lowest, best
        lowest, best = min(scores), tried[int(np.argmin(scores))]


def _joined(form: Terms, *others: Terms) -> Terms:
    parts = (form, *others)
    windows = {window for terms in parts for window in terms.windows}
    return replace(
        form,
        windows=(LATEST, *sorted(windows - {LATEST}, key=lambda w: (w.first != w.last, w.last))),
        waves=tuple(sorted({wave for terms in parts for wave in terms.waves})),
        leads=tuple(sorted({lead for terms in parts for lead in terms.leads})),
    )


def _trimmed(terms: Terms, form: Terms) -> Iterator[Terms]:
    """Each way to drop one term, as a later one may have made it needless."""
    for window in set(terms.windows) - set(form.windows):
        yield replace(terms, windows=tuple(other for other in terms.windows if other != window))
    for wave in terms.waves:
        yield replace(terms, waves=tuple(other for other in terms.waves if other != wave))


def _places(terms: Terms, everything: Terms) -> list[int]:
    """Where the terms' own columns stand among those of `everything`."""
    used = [window in terms.windows for window in everything.windows]
    used[0] = not terms.differenced
    used += [True] if everything.trend else []
    used += [wave in terms.waves for wave in everything.waves for _ in wave.functions]
    used += [lead in terms.leads for lead in everything.leads]
    return [at for at, is_used in enumerate(used) if is_used]


def _apparent_season(values: Floats) -> tuple[float, ...]:
    """The period of the strongest cycle, if it stands out from those of like length."""
    values = values[-MOST_ROWS:]
    steps = np.linspace(-1, 1, len(values))
    flat = values - np.polyval(np.polyfit(steps, values, 2), steps)
    power = np.square(np.abs(np.fft.rfft(flat * np.hanning(len(flat)) ** 0.5, PADDING * len(flat))))
    peaks = np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:])) + 1
    peaks = peaks[peaks >= PADDING * FEWEST_CYCLES]
    peaks = peaks[np.argsort(-power[peaks])[:12]]
    sure = [
        int(peak)
        for peak in peaks
        if power[peak]
        > (2.5 * np.log(len(flat)) + 6) * np.median(power[max(peak // 3, peak - 160) : peak + 160])
    ]
    if not sure:
        return ()
    # A jagged season may be strongest in one of its harmonics.
    roots = (p for p in sure if abs(sure[0] / p - round(sure[0] / p)) < 0.05 and sure[0] / p < 6.5)
    peak = min(roots)
    period = PADDING * len(flat) / peak
    is_whole = abs(period - round(period)) < 2 * period / peak
    return (round(period, 0 if is_whole else 2),)
