"""Run by the installer, as the engine is compiled for the processor that it will run on."""

from mlpgui.errors import unwatched
from mlpgui.training.warm_up import DTYPES, WarmUp

warm_up = WarmUp()
for precision in DTYPES:
    warm_up.wait(precision, unwatched)
warm_up.close()
