"""The kernel's cache, and the kernel as other processors get it."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

from mlpgui.training.engines.compiled import kernel, machine_code

FIT = """
from tests.problems import *
for settings in ({"hidden": "70,20"}, {"hidden": "70,9", "optimiser": "sgd", "updates": "online"}):
    model = fit(xor(), epochs=20, precision="double", **settings).model
    print(*model.weights)
"""


def test_the_seal_covers_every_module_that_the_kernel_imports(monkeypatch):
    def sources(name):
        path = Path(sys.modules[name].__file__)
        yield path
        if name.startswith(kernel.__package__):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("mlpgui"):
                    inner = f"{node.module}.{node.names[0].name}"
                    yield from sources(inner if inner in sys.modules else node.module)

    seal, read = machine_code._seal(b""), Path.read_bytes
    for edited in set(sources(kernel.__name__)):
        monkeypatch.setattr(Path, "read_bytes", lambda p, e=edited: b"" if p == e else read(p))
        assert machine_code._seal(b"") != seal, edited


def test_a_damaged_cache_is_ignored(tmp_path, monkeypatch):
    monkeypatch.setenv("MLPGUI_CACHE_DIR", str(tmp_path))
    machine_code._keep("float32", b"some\ncode")
    assert machine_code.cached_code("float32") == b"some\ncode"
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert machine_code.cached_code("float32") is None


def test_either_width_of_vector_trains_alike_with_nowhere_to_keep_its_code(tmp_path):
    (nowhere := tmp_path / "a file").touch()

    def weights(bits):
        chosen = {"MLPGUI_CACHE_DIR": str(nowhere), "MLPGUI_VECTOR_BITS": bits}
        printed = subprocess.check_output([sys.executable, "-c", FIT], env=os.environ | chosen)
        return [float(word) for word in printed.split()]

    narrow = weights("256")
    assert len(narrow) > 2000
    assert weights("512") == pytest.approx(narrow, abs=1e-9)
