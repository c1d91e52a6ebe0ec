"""`mlpgui forecast`: continues a series, with a band and a score from backtests."""

import json
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlpgui.api.options import Options, flag
from mlpgui.api.request import DECIDING, STARTING, SWITCHES, TESTING, chosen_settings, open_work
from mlpgui.cli.terminal import note, progress_bar
from mlpgui.cli.training_options import add_training_options
from mlpgui.data.csv_writer import write_csv
from mlpgui.data.table import Table
from mlpgui.errors import UserError
from mlpgui.experiment.outlook import Outlook, parse_lags, parse_seasons
from mlpgui.export.answers import check_answers_destination, save_answers
from mlpgui.export.formats import check_export_destination, export
from mlpgui.forecasting import wording
from mlpgui.forecasting.forecast import Forecast, forecast
from mlpgui.forecasting.portable import how_to_use, portable_model
from mlpgui.forecasting.series import series_of


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("forecast (each is chosen by default)").add_argument
    add("--steps", type=int, metavar="N", help="how far ahead")
    add("--lags", metavar="LIST", help="such as 1,2,12; a range such as 1-12 is their mean")
    add("--season", metavar="STEPS", help="such as 12, or 7,365.25, or none")
    add("--difference", action=BooleanOptionalAction, help="learn the changes, not the level")
    add("--log", action=BooleanOptionalAction, help="learn the logarithm")
    add("--export", type=Path, metavar="MODEL", help="also save the network that gives one step")
    add_training_options(parser, out=("FILE.{csv,xlsx}", "default: standard output"))


def run(options: Options) -> None:
    file, out, force = options["file"], options.get("out"), options["force"]
    for name in (*TESTING, *SWITCHES, *STARTING, *DECIDING, "fold_seed", "predictions", "report"):
        if options.get(name):
            raise UserError(f"{flag(name)} is not for a forecast, which is scored by backtests.")
    if out:
        check_answers_destination(out, [file], force=force)
    if "export" in options:
        check_export_destination(options["export"], [file], force=force)
    with progress_bar("Reading") as progress:
        design = open_work(file, options, progress).design
    if design.data is None:
        raise UserError(f"{file.name} holds no table to forecast from.")
    outlook, settings = _outlook(options, design.outlook), chosen_settings(options, design.settings)
    with progress_bar("Forecasting") as progress:
        made = forecast(series_of(design.data), outlook, settings, progress)
    note([*design.data.table.notes, *wording.notes(made)])
    note([wording.makeup_text(made), wording.score_text(made)])
    if "export" in options:
        export(portable_model(made), options["export"], force=force)
        note([f"Saved {options['export']}. {how_to_use(made)}"])
    if out:
        save_answers(Table("forecast", made.columns()), out, force=force)
    if options["json"]:
        print(json.dumps(_report(made), ensure_ascii=False))
    elif not out:
        write_csv(sys.stdout, made.columns())


def _outlook(options: Options, earlier: Outlook) -> Outlook:
    return replace(
        earlier,
        steps=options.get("steps", earlier.steps),
        lags=parse_lags(options["lags"]) if "lags" in options else earlier.lags,
        seasons=parse_seasons(options["season"]) if "season" in options else earlier.seasons,
        differenced=options.get("difference", earlier.differenced),
        log=options.get("log", earlier.log),
    )


def _report(made: Forecast) -> dict[str, Any]:
    terms, tests, (times, *answers) = made.forecaster.terms, made.backtests, made.columns()
    return {
        "time": [times.text(step) for step in range(len(times.values))],
        **{column.name: column.values.tolist() for column in answers},
        "lags": terms.windows,
        "seasons": terms.seasons,
        "differenced": terms.differenced,
        "log": terms.log,
        "layers": made.forecaster.network.sizes,
        "backtests": tests
        and {
            "origins": len(tests.origins),
            "mae": tests.error,
            "naive": tests.naive,
            "seasonal_naive": tests.seasonal_naive,
        },
    }
