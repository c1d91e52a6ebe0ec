"""Lays a network out in the kernel's one working array, with rows padded to whole vectors."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mlpgui.data.table import Floats
from mlpgui.network.network import Network
from mlpgui.training.engines.base import StepRule
from mlpgui.training.engines.compiled.codes import (
    ACTIVATION_CODES,
    BLOCK,
    EXTRA_SOURCES,
    LAYER,
    MASK,
    SPARSE_STEPS,
    UNITS_AT_ONCE,
)
from mlpgui.training.engines.compiled.target import CACHE_LINE, VECTOR_BYTES

CLASHING_BYTES = 256
"""Rows a multiple of this apart compete for the same few places in the cache."""
PACKED_ROWS, PACKED_WIDTH = 64, 192
"""A gradient reads its inputs by columns, which from this size on it pays to transpose first."""


class Workspace:
    """`slots[i]` is where the network's i-th weight lies, and `span` parts it from its moments."""

    def __init__(
        self,
        network: Network,
        rule: StepRule,
        dtype: DTypeLike,
        tile: int,
        threads: int,
        *,
        mirrors: bool,
    ) -> None:
        self.network = network
        self._item = np.dtype(dtype).itemsize
        self.lanes = VECTOR_BYTES // self._item
        self._line = CACHE_LINE // self._item
        self._used = 0
        self.layers = np.zeros(len(network.layers), LAYER)
        self.blocks = np.zeros(len(network.links) + len(network.layers) - 1, BLOCK)
        self.slots: Any = np.empty(network.length, np.intp)
        self._shape_layers()
        self._place_weights(rule)
        self._take(self._unclashing(self._used) - self._used)
        self.span = self._used
        masked = bool(self.blocks["masked"].any())
        self._take(self.span * (MASK - 1 + masked))
        self.zeros = self._take(max(self.layers["width"].max(), UNITS_AT_ONCE))
        self.row_losses = self._take(tile)
        self._place_values(tile, mirrors)
        self.packing_stride = self._unclashing(self._lines(tile))
        # Each thread has room for some transposed columns of a tile, and a square of the gradient.
        self.packing_length = UNITS_AT_ONCE * (self.packing_stride + UNITS_AT_ONCE)
        self.packing = self._take(threads * self.packing_length + SPARSE_STEPS)

        spare = np.zeros(self._used + self._line, dtype)
        start = -spare.ctypes.data % CACHE_LINE // self._item
        self.memory: Floats = spare[start : start + self._used]
        if masked:
            self.write(MASK, network.masked(np.ones(network.length)))

    def read(self, array: int = 0) -> Floats:
        """The weights, or one of the arrays that follow them, in the network's order."""
        return np.asarray(self.memory[array * self.span :].take(self.slots), np.float64)

    def write(self, array: int, values: Floats) -> None:
        # A run that diverged may have left NaN in the padding.
        self.memory[array * self.span :][: self.span] = 0
        with np.errstate(over="ignore"):
            self.memory[array * self.span :][self.slots] = values
        if array == 0:
            self.refresh_mirrors()

    def refresh_mirrors(self) -> None:
        for block in self.blocks[self.blocks["mirrored"] > 0]:
            layer, rows = self.layers[block["target"]], block["rows"]
            weights = self._grid(block["weights"], rows, layer["stride"])[:, : layer["size"]]
            self._grid(block["mirror"], layer["size"], block["input_stride"])[:, :rows] = weights.T

    def address(self, place: Any) -> Any:
        return self.memory.ctypes.data + place * self._item

    def located(self, records: Any) -> Any:
        """The layers or blocks as the kernel reads them, with addresses for their places."""
        records = records.copy()
        for name in records.dtype.names:
            if records.dtype[name].metadata:
                records[name] = self.address(records[name])
        return records

    def first_row(self, field: str) -> list[Floats]:
        """The `values`, `slopes` or `errors` of the last tile's first row, layer by layer."""
        return [self.memory[layer[field] :][: layer["size"]].copy() for layer in self.layers]

    def _grid(self, start: int, rows: int, stride: int) -> Floats:
        return self.memory[start : start + rows * stride].reshape(rows, stride)

    def _whole(self, count: int) -> int:
        return -(-count // self.lanes) * self.lanes

    def _lines(self, count: int) -> int:
        return -(-count // self._line) * self._line

    def _unclashing(self, count: int) -> int:
        return count + self._line if count * self._item % CLASHING_BYTES == 0 else count

    def _take(self, count: int) -> int:
        start, self._used = self._used, self._used + self._lines(int(count))
        return start

    def _shape_layers(self) -> None:
        for record, layer in zip(self.layers, self.network.layers, strict=True):
            width = self._whole(layer.size)
            record["size"], record["width"], record["share"] = layer.size, width, 1 / layer.size
            # A tile's row then lies in as few lines of the cache as it can.
            record["stride"] = self._unclashing(self._lines(width) if width > self._line else width)
            record["activation"] = ACTIVATION_CODES[layer.activation]

    def _place_weights(self, rule: StepRule) -> None:
        network, used = self.network, 0
        for number, layer in enumerate(self.layers[1:], 1):
            layer["blocks"] = used
            units, rate = np.arange(layer["size"]), rule.rate_factor(network, number)
            for link in (None, *network.links_into(number)):
                block, used = self.blocks[used], used + 1
                block["target"], block["rate"] = number, rate
                if link is None:
                    block["source"], block["rows"] = -1, 1
                    block["weights"] = self._take(layer["stride"])
                    network.biases(self.slots, number)[:] = block["weights"] + units
                    continue
                rows = network.layers[link.source].size
                block["source"], block["rows"] = link.source, rows
                self.layers[link.source]["last_link_out"] = used - 1
                block["masked"], block["decay"] = link.mask is not None, rule.weight_decay
                # Mirrors are copied in squares, which read whole vectors of rows.
                block["weights"] = self._take(
                    (self._whole(rows) if link.source else rows + EXTRA_SOURCES) * layer["stride"]
                )
                starts = block["weights"] + np.arange(rows) * layer["stride"]
                np.add(units[:, None], starts, out=network.matrix(self.slots, link))
            layer["blocks_end"] = used

    def _place_values(self, tile: int, mirrors: bool) -> None:
        for number, layer in enumerate(self.layers):
            # Packing reads whole vectors of rows.
            layer["values"] = self._take(self._whole(tile) * layer["stride"])
            for field in ("slopes", "errors"):
                layer[field] = self._take(tile * layer["stride"]) if number else layer["values"]
        for block in self.blocks:
            if block["source"] < 0:
                continue
            source = self.layers[block["source"]]
            block["inputs"], block["input_stride"] = source["values"], source["stride"]
            width = self.layers[block["target"]]["width"]
            block["packed"] = tile >= PACKED_ROWS and width >= PACKED_WIDTH
            if mirrors and block["source"] > 0:
                block["mirrored"] = True
                block["mirror"] = self._take(width * source["stride"])
