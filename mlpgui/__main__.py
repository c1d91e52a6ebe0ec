"""Lets `python -m mlpgui` stand in for the `mlpgui` command."""

import sys

from mlpgui.cli import main

sys.exit(main())
