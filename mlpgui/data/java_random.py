"""The generator of `java.util.Random`, which Weka's folds, row order and weights come from."""

from functools import cache

import numpy as np

from mlpgui.data.table import Floats, Integers

MULTIPLIER = 0x5DEECE66D
INCREMENT = 11
MASK = (1 << 48) - 1
BLOCK = 4096


@cache
def _jumps() -> tuple[Integers, Integers]:
    """The state k + 1 draws ahead is `state * factors[k] + offsets[k]`, so blocks need no loop."""
    factors = np.cumprod(np.full(BLOCK, MULTIPLIER, np.uint64))
    earlier = np.concatenate([np.ones(1, np.uint64), factors[:-1]])
    return factors, np.cumsum(earlier) * np.uint64(INCREMENT)


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ MULTIPLIER) & MASK

    def uniform(self, count: int) -> Floats:
        states = self._draw(2 * count)
        numbers: Floats = ((states[::2] >> 22 << 27) + (states[1::2] >> 21)) / 2.0**53
        return numbers

    def below(self, bounds: Integers) -> Integers:
        """One whole number under each bound, drawn in turn."""
        numbers = np.empty(len(bounds), np.int64)
        done = 0
        while done < len(bounds):
            bound = bounds[done : done + BLOCK]
            states = self._draw(len(bound))
            bits = states >> 17
            power_of_two = bound & (bound - 1) == 0
            drawn = np.where(power_of_two, bound * bits >> 31, bits % bound)
            redrawn = np.flatnonzero(~power_of_two & (bits - drawn + bound - 1 >= 2**31))
            kept = int(redrawn[0]) if len(redrawn) else len(bound)
            if len(redrawn):
                self._state = int(states[kept])
            numbers[done : done + kept] = drawn[:kept]
            done += kept
        return numbers

    def shuffled(self, rows: Integers) -> Integers:
        # Views, because turning a million rows into a list and back would stall the window.
        shuffled = rows.astype(np.int64)
        order, partners = shuffled.data, self.below(np.arange(len(rows), 1, -1)).data
        for last, partner in zip(range(len(rows) - 1, 0, -1), partners, strict=True):
            order[last], order[partner] = order[partner], order[last]
        return shuffled

    def _draw(self, count: int) -> Integers:
        factors, offsets = _jumps()
        states = np.empty(count, np.int64)
        for start in range(0, count, BLOCK):
            size = min(BLOCK, count - start)
            block = (factors[:size] * np.uint64(self._state) + offsets[:size]) & np.uint64(MASK)
            states[start : start + size] = block
            self._state = int(block[-1])
        return states
