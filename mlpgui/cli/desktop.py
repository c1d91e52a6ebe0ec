"""`mlpgui desktop`: adds the menu entry and the file types to a Linux desktop, for this user."""

import os
import re
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from mlpgui.api.options import Options
from mlpgui.bundled import bundled
from mlpgui.errors import UserError
from mlpgui.storage.atomic import cause_and_remedy

ENTRY = "applications/mlpgui.desktop"
FILES = {
    "icons/hicolor/scalable/apps/mlpgui.svg": "icons/app.svg",
    "mime/packages/mlpgui.xml": "desktop/mlpgui.xml",
    ENTRY: "desktop/mlpgui.desktop",
}
"""Each place in the user's data folder, and the resource that goes there."""
INDEXERS = {
    "mime": ("update-mime-database", "shared-mime-info"),
    "applications": ("update-desktop-database", "desktop-file-utils"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take them away again")


def run(options: Options) -> None:
    if sys.platform != "linux":
        raise UserError("This command is for Linux. On Windows, the installer does its work.")
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    try:
        for place, resource in FILES.items():
            if options["remove"]:
                (folder / place).unlink(missing_ok=True)
            else:
                _add(folder / place, resource)
    except OSError as error:
        raise UserError(f"{folder} cannot be changed: {cause_and_remedy(error)}.") from None
    _index(folder)
    if options["remove"]:
        print("Removed mlpgui from the menu, along with its file types.")
    else:
        print(f"Added mlpgui to the menu, for .mlpgui and .arff files: {folder / ENTRY}")


def _add(path: Path, resource: str) -> None:
    text = (bundled("resources") / resource).read_text(encoding="utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace("{python}", _exec_argument(sys.executable)), encoding="utf-8")


def _exec_argument(word: str) -> str:
    """Quoted for the Exec key, then escaped as every value of a desktop entry is."""
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%")
    return f'"{quoted}"'.replace("\\", "\\\\")


def _index(folder: Path) -> None:
    for part, (program, package) in INDEXERS.items():
        if not (folder / part).is_dir():
            continue
        if not shutil.which(program):
            print(f"File types need {program}. Install {package}, then repeat.", file=sys.stderr)
        elif (done := subprocess.run([program, folder / part], capture_output=True)).returncode:
            raise UserError(f"{program} failed: {done.stderr.decode(errors='replace').strip()}")
