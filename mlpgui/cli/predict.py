"""`mlpgui predict`: answers for each row of a file with a saved model."""

import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from mlpgui.api.options import Options, chosen_conditions, read_options
from mlpgui.api.sources import open_model
from mlpgui.cli.data_options import add_force_option, add_reading_options, add_where_option
from mlpgui.cli.terminal import note, progress_bar
from mlpgui.data.csv_writer import write_csv
from mlpgui.experiment.answers import answer_rows, read_for_model, rows_where
from mlpgui.export.answers import check_answers_destination, save_answers


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file, or a project")
    parser.add_argument("file", type=Path, metavar="FILE", help="the rows to answer for")
    parser.add_argument(
        "--out", type=Path, metavar="FILE.{csv,xlsx}", help="default: standard output"
    )
    parser.add_argument(
        "--interval", type=float, metavar="PERCENT", help="add a prediction interval: low and high"
    )
    parser.add_argument("--why", action="store_true", help="add each input's contribution")
    add_force_option(parser)
    add_where_option(parser)
    add_reading_options(parser)


def run(options: Options) -> None:
    file, out = options["file"], options.get("out")
    model, reading = open_model(options["model"]), read_options(options)
    if "interval" in options:
        model.check_interval(options["interval"])
    if out:
        check_answers_destination(out, (file, options["model"]), model, force=options["force"])
    if reading.missing:
        markers = dict.fromkeys((*reading.missing, *model.missing))
        reading = replace(
            reading, missing=tuple(mark for mark in markers if mark not in reading.kept)
        )
    with progress_bar("Reading") as progress:
        table = read_for_model(model, file, reading, progress)
    table = rows_where(table, model, chosen_conditions(options))
    with progress_bar("Predicting") as progress:
        answered = answer_rows(model, table, progress, options.get("interval"), why=options["why"])
    note(answered.notes)
    if out:
        with progress_bar("Writing") as progress:
            save_answers(answered.output, out, progress, force=options["force"])
    else:
        write_csv(sys.stdout, answered.output.columns)
