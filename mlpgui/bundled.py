"""What ships with the program: its version, its folders, and whether torch does."""

import platform
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

VERSION = "2.0.0"


def bundled(folder: Literal["resources", "docs"]) -> Path:
    """A wheel holds these folders inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def why_no_torch() -> str:
    """Empty if it is installed. It is not imported."""
    if find_spec("torch"):
        return ""
    if sys.platform == "darwin" and platform.machine() == "x86_64":
        return "torch is no longer built for Intel Macs"
    return "torch is not installed"
