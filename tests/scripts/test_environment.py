"""Which torch the scripts take. pip sees only indexes that are folders made here."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the choice is made on Linux")
SCRIPTS = Path(__file__).parents[2] / "scripts"


def index_of_cpu_torch(folder):
    version = re.search(r"torch==(.*)", (SCRIPTS / "constraints.txt").read_text())[1] + "+cpu"
    name = f"torch-{version}-py3-none-any.whl"
    (folder / "torch").mkdir(parents=True)
    (folder / "torch/index.html").write_text(f'<a href="{name}">{name}</a>')
    with zipfile.ZipFile(folder / "torch" / name, "w") as wheel:
        for file, text in {
            "METADATA": f"Metadata-Version: 2.1\nName: torch\nVersion: {version}\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            "RECORD": "",
        }.items():
            wheel.writestr(f"torch-{version}.dist-info/{file}", text)


@pytest.mark.parametrize(
    ("holder", "driver", "taken", "warned"),
    [
        ("torch's index", False, True, False),
        ("pip's index", False, True, False),
        ("torch's index", True, False, False),
        ("nobody", False, False, True),
    ],
)
def test_the_cpu_build_is_taken_without_a_driver(holder, driver, taken, warned, tmp_path):
    index_of_cpu_torch(tmp_path / holder)
    script = (
        f'set -eu; source "$0"; has_library() {{ {str(driver).lower()}; }}; prefer_cpu_torch "$1"'
    )
    done = subprocess.run(
        ["bash", "-c", script, SCRIPTS / "environment.sh", sys.executable],
        env={
            "PATH": os.environ["PATH"],
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_TARGET": tmp_path / "site",
            "PIP_INDEX_URL": (tmp_path / "pip's index").as_uri(),
            "MLPGUI_TORCH_INDEX": (tmp_path / "torch's index").as_uri(),
        },
        capture_output=True,
        text=True,
        check=True,
    )
    assert any(tmp_path.glob("site/torch-*+cpu.dist-info")) == taken
    assert ("several GB" in done.stderr) == warned
