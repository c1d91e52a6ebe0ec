"""`mlpgui train`: trains a network on a whole file, and tests the same recipe."""

from argparse import ArgumentParser

from mlpgui.api.options import Options
from mlpgui.cli.report import finish
from mlpgui.cli.terminal import progress_bar
from mlpgui.cli.training_options import add_start_options, add_training_options, read_request
from mlpgui.experiment.execution import Execution
from mlpgui.export.formats import check_exportable


def add_arguments(parser: ArgumentParser) -> None:
    add_training_options(parser)
    add_start_options(parser)


def run(options: Options) -> None:
    request = read_request(options)
    if "out" in options and (model := request.run.design.model):
        check_exportable(model, options["out"])
    # Only the printed line shows the linear model, and the training rows ask for just one network.
    baseline = "report" in options or not (options["json"] or options["on_training_set"])
    execution = Execution(request.run, changes=request.changes, baseline=baseline)
    with progress_bar("Training and testing") as progress:
        finished = execution.carry_out(progress)
    finish(options, finished)
