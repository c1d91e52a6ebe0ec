"""Lists the few cells of each row that differ from their column's usual value.

One-hot inputs are mostly 0, or −1 once Weka has scaled them. Write a row as x = usual + d, and a
source's weights as U[i] + usual[i] × C. A step then moves U[i] only where d[i] is not 0, and two
more rows of weights stand for all the rest: C, and S = Σ usual[i] × weights[i]. The sums are
Σ d[i] × U[i] + (d · usual) × C + S.

Momentum keeps an idle source's weights moving. The order of the rows is known, so each step at
once carries them on to the row that next needs them. They are put back in their plain form after
each stretch of rows, and only there can a run be cut.
"""

import numpy as np
from numpy.typing import NDArray

from mlpgui.data.table import Floats
from mlpgui.network.network import Network
from mlpgui.training.engines.base import Examples, StepRule
from mlpgui.training.engines.compiled.codes import EXTRA_SOURCES

SHORTEST_STRETCH, LONGEST_STRETCH, STRETCH_WORK = 16, 256, 1 << 27
MOST_CELLS, SAMPLED_ROWS = 1 << 24, 256
MOST_LISTED = 0.5
"""The share of the cells up to which their lists are faster."""


class Listing:
    """`arrays` are the kernel's, by the job's names for them."""

    def __init__(self, features: Floats, usual: Floats, stretch: int) -> None:
        self.stretch = stretch
        rows, ones = len(features), np.ones(len(features), features.dtype)
        cells = np.column_stack([features - usual, ones, ones])
        listed = cells != 0
        places = np.arange(rows + -rows % stretch, dtype=np.int32)
        # The row that next needs each source, counted from each row on, or else its stretch's end.
        ends = np.minimum(rows, places - places % stretch + stretch)
        needed = np.repeat(ends[:, None], listed.shape[1], axis=1)
        np.copyto(needed[:rows], places[:rows, None], where=listed)
        backwards = needed[::-1]
        np.minimum.accumulate(backwards, out=backwards)
        row, source = np.nonzero(listed)
        after = np.minimum(row + 1, rows - 1)
        idle = np.where(row + 1 < ends[row], needed[after, source] - after, 0)
        starts = np.concatenate([[0], np.cumsum(listed.sum(axis=1))])
        shifts = (cells[:, :-EXTRA_SOURCES] * usual).sum(axis=1)
        values = cells[row, source]
        pushes = values.copy()
        values[starts[1:] - 2], pushes[starts[1:] - 1] = shifts, shifts + (usual * usual).sum()
        self._coasting = np.empty((stretch + 1, 2), features.dtype)
        self.arrays: dict[str, NDArray[np.generic]] = {
            "usual": usual,
            "list_starts": starts.astype(np.int32),
            "listed_sources": source.astype(np.int32),
            "listed_values": values,
            "listed_pushes": pushes,
            "idle_after": idle.astype(np.int32),
            "idle_at_first": needed[::stretch] - places[::stretch, None],
            "coasting": self._coasting,
        }

    def set_momentum(self, momentum: float) -> None:
        """Over n idle steps, a change shrinks to mⁿ, and is added m + … + mⁿ times."""
        powers = momentum ** np.arange(len(self._coasting))
        self._coasting[:, 0], self._coasting[:, 1] = powers, np.cumsum(powers) - 1


def listing_for(network: Network, examples: Examples, rule: StepRule) -> Listing | None:
    """Where lists pay. Masks and weight decay would move every weight."""
    features = examples.features[: examples.training]
    stretch = min(LONGEST_STRETCH, STRETCH_WORK // network.length, len(features))
    masked = any(link.mask is not None for link in network.links if link.source == 0)
    unfit = stretch < SHORTEST_STRETCH or features.size > MOST_CELLS
    if unfit or masked or rule.weight_decay or rule.shuffle:
        return None
    sample = np.sort(features[:: 1 + len(features) // SAMPLED_ROWS], axis=0)
    middle = sample[len(sample) // 2]
    usual = np.where((sample == middle).mean(axis=0) >= 0.5, middle, 0)
    listed = np.count_nonzero(sample != usual) / len(sample) + EXTRA_SOURCES
    return Listing(features, usual, stretch) if listed <= MOST_LISTED * len(usual) else None
