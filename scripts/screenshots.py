"""Makes the manual's screenshots by using the real window: python scripts/screenshots.py"""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(ROOT))

from mlpgui.network.edits import Connection, Unit
from tests.gui.harness import driven_window


@contextmanager
def screenshot(name, look="light"):
    with tempfile.TemporaryDirectory() as home, driven_window(Path(home), look) as app:
        app.set_pace(0)
        yield app
        app.set_pace(4)
        app.settle()
        if focused := app.window.focusWidget():
            focused.clearFocus()
        (ROOT / "docs" / "images").mkdir(exist_ok=True)
        app.window.grab().save(str(ROOT / "docs" / "images" / f"{name}.png"))


def main():
    with screenshot("iris") as app:
        app.sample()
        for hidden in ("0", "8", "2,4"):
            app.type("Hidden layers", hidden)
            app.train()
        app.document.select([Unit(1, 0)])

    with screenshot("spirals", "dark") as app:
        app.submenu("samples", "Spirals")
        for hidden in ("2", "8", "8,8"):
            app.type("Hidden layers", hidden)
            app.train()
        app.document.select([Connection(Unit(1, 2), Unit(2, 5))])

    with screenshot("step-through") as app:
        app.submenu("lessons", "One step")
        app.click("The changes")


if __name__ == "__main__":
    main()
