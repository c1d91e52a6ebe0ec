import threading

import pytest

from tests.gui.harness import driven_window


@pytest.fixture
def app(qtbot, tmp_path):
    """A `Driver` of a new window at full speed. The test fails if a thread outlives it."""
    crashes = []
    with driven_window(tmp_path / "home") as driver:
        driver.bench.crashed.connect(crashes.append)
        driver.set_pace(0)
        yield driver
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("mlpgui")]
    if crashes:
        raise crashes[0]
