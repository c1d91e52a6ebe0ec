"""The numbers and records through which Python describes a job to the kernel."""

from typing import Any

import numpy as np

from mlpgui.network.activations import ACTIVATIONS
from mlpgui.training.settings.optimisers import UpdateRule

ACTIVATION_CODES = {name: code for code, name in enumerate(ACTIVATIONS)}
SOFTMAX = ACTIVATION_CODES["softmax"]
ELEMENTWISE = tuple(code for code in ACTIVATION_CODES.values() if code != SOFTMAX)

SQUARED, HALF_SQUARED, CROSS_ENTROPY, HUBER = range(4)
LOSS_CODES = {
    "mse": SQUARED,
    "half-sse": HALF_SQUARED,
    "cross-entropy": CROSS_ENTROPY,
    "huber": HUBER,
}

UPDATES = (UpdateRule.NONE, UpdateRule.DESCENT, UpdateRule.ADAM, UpdateRule.RPROP)
NO_UPDATE, DESCENT, ADAM, RPROP = range(len(UPDATES))

EXTRA_SOURCES = 2
"""Rows that follow the inputs' weights: C and S of online/listing.py."""
SPARSE_STEPS = 64
"""Of a sparse product at a time: the bits of a whole number. It reads so many past a row's end."""
UNITS_AT_ONCE = 96
"""Source units whose gradient is used while it is still in the cache: whole tiles and vectors."""


def _record(whole: str, real: str, arrays: str, **others: Any) -> np.dtype[np.void]:
    """`arrays` are addresses of numbers at the job's precision, and `others` of the given dtype."""
    fields: list[Any] = [(name, "i8") for name in whole.split()]
    fields += [(name, "f8") for name in real.split()]
    for name, to in (dict.fromkeys(arrays.split()) | others).items():
        fields.append((name, np.dtype("i8", metadata={"to": to})))
    return np.dtype(fields)


# A link's weights, a row for each source unit; biases are one row, with a `source` of -1.
# `inputs` and `input_stride` locate the source's values. If it is `mirrored`, `mirror` is the
# transposed copy that the backward pass reads. If `packed`, its inputs too are transposed, for the
# gradient.
BLOCK = _record(
    "source target rows input_stride masked mirrored packed", "rate decay", "inputs weights mirror"
)

# `width` is `size` rounded up to whole vectors, and `stride` parts the rows. `share` is 1 / size.
# `errors` holds a layer's sums until the backward pass reaches it.
# Its blocks are `blocks` up to `blocks_end`: first the biases, then one for each link into it.
# `last_link_out` is the last block that it feeds.
LAYER = _record(
    "size width stride activation blocks blocks_end last_link_out", "share", "values slopes errors"
)

# The weights are followed by arrays of the same layout, `span` apart.
FIRST_MOMENT, SECOND_MOMENT, GRADIENT, MASK = 1, 2, 3, 4

# `last` is the output layer's number. A call has `rates` for so many `epochs`, and after each
# fills in two `losses` and copies the weights and moments to `records`. With a `stretch`, single
# rows are read from the lists of online/listing.py.
JOB = _record(
    "span packing_stride packing_length last tile batch training rows own_rows loss optimiser "
    "one_row shuffle seed decoupled_decay epochs stretch",
    "momentum square_decay lasso group_lasso dropout input_noise",
    "memory packing zeros row_losses features wanted row_weights records "
    "usual listed_values listed_pushes coasting",
    layers=LAYER,
    blocks=BLOCK,
    wanted_rows="i4",
    order="i4",
    list_starts="i4",
    listed_sources="i4",
    idle_after="i4",
    idle_at_first="i4",
    rates="f8",
    losses="f8",
    totals="f8",
    counts="i8",
)

# The places in `counts`, and in `totals`, which are the current epoch's summed losses.
EPOCH, POSITION, SHUFFLED_EPOCH, FINISHED, ARRIVALS = COUNTS = range(5)
TRAINING, VALIDATION = range(2)
