import os
import sys

import pytest

from mlpgui.cores import current_core, leave_core, usable_cores


@pytest.mark.skipif(sys.platform != "linux" or usable_cores() < 2, reason="needs Linux's cores")
def test_a_thread_leaves_a_core_and_stays_free_to_use_all():
    allowed, moved = os.sched_getaffinity(0), 0
    for _ in range(10):
        leave_core(core := current_core())
        moved += current_core() != core
    assert moved > 5
    assert os.sched_getaffinity(0) == allowed
