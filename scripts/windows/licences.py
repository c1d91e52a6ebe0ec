"""Gathers the licences of all that the installer carries into one text."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution
from pathlib import Path

INTRODUCTION = """\
mlpgui comes with the programs and libraries below, each under its own licence.

Qt and Qt for Python (PySide6, shiboken6) are used unchanged, under the GNU LGPL, version 3. They
are separate files in the folder {runtime}\\Lib\\site-packages, and you may replace them.
Their source is at https://download.qt.io/official_releases/, and the notices of the code within Qt
are at https://doc.qt.io/qt-6/licenses-used-in-qt.html.

The samples' credits are under Help > About mlpgui.
"""
LICENCE_NAME = re.compile(r"(?i)licen[cs]e|copying|notice|copyright")
# Qt's wheels carry only the notice of its commercial licence.
QT = [Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")]
LAUNCHER = [Path("/usr/share/doc/mingw-w64-common/copyright")]
INSTALLER = [Path("/usr/share/doc/nsis-common/copyright")]


def licences(python: Path, runtime: Path) -> str:
    """`python` is the conda environment that `runtime` was copied from."""
    parts = [
        *_conda_packages(python),
        *_wheels(runtime / "Lib/site-packages"),
        ("Qt and Qt for Python", QT),
        ("The MinGW-w64 runtime, in mlpgui.exe and mlpgui-window.exe", LAUNCHER),
        ("NSIS, in the installer and the uninstaller", INSTALLER),
    ]
    contents = "".join(f"- {title}\n" for title, _ in parts)
    start = INTRODUCTION.format(runtime=runtime.name)
    return "\n".join([start, contents, *(_section(*part) for part in parts)])


def _conda_packages(prefix: Path) -> Iterator[tuple[str, list[Path]]]:
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] == "pip":  # micromamba adds it unasked, and it is not shipped.
            continue
        files = Path(package["extracted_package_dir"], "info/licenses").iterdir()
        texts = [file for file in files if file.suffix.lower() not in (".rtf", ".docx")]
        yield f"{package['name']} {package['version']}", sorted(texts)


def _wheels(site: Path) -> Iterator[tuple[str, list[Path]]]:
    for folder in sorted(site.glob("*.dist-info")):
        wheel = Distribution.at(folder)
        if wheel.name.lower().startswith(("mlpgui", "pyside6", "shiboken6")):
            continue
        files = [file for file in wheel.files or () if LICENCE_NAME.search(str(file))]
        texts = [site / file for file in files if file.suffix != ".py" and (site / file).is_file()]
        yield f"{wheel.name} {wheel.version}", texts


def _section(title: str, files: Iterable[Path]) -> str:
    texts = dict.fromkeys(file.read_text(encoding="utf-8", errors="replace") for file in files)
    if not texts:
        raise SystemExit(f"No licence was found for {title}.")
    return f"{'=' * 80}\n{title}\n{'=' * 80}\n\n" + f"\n{'-' * 80}\n\n".join(texts)
