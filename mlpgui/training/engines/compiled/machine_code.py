"""Compiles the kernel, keeps its machine code on disk, and loads it."""

import contextlib
import ctypes
import hashlib
import inspect
import os
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import binding

from mlpgui.network import activations
from mlpgui.training.engines import base
from mlpgui.training.engines.compiled import codes, target
from mlpgui.training.settings import optimisers

Kernel = Callable[[int, int, int, int], None]
"""Takes the job's address, the budget, the number of threads, and which of them this is."""

PROTOTYPE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, *[ctypes.c_int64] * 3)
_loading = {precision: threading.Lock() for precision in ("float32", "float64")}


def loaded_kernel(precision: str) -> Kernel:
    """For a dtype's name. Other threads run while it does."""
    with _loading[precision]:
        return _loaded(precision)[0]


def cached_code(precision: str) -> bytes | None:
    """A file starts with a seal over its code and sources, so a stale or damaged one is ignored."""
    for path in _cache_paths(precision):
        with contextlib.suppress(OSError):
            seal, _, code = path.read_bytes().partition(b"\n")
            if seal == _seal(code):
                return code
    return None


def compiled_code(precision: str) -> bytes:
    from llvmlite import ir

    from mlpgui.training.engines.compiled.kernel import train
    from mlpgui.training.engines.compiled.language.control import define
    from mlpgui.training.engines.compiled.language.values import ADDRESS, WHOLE, Record, Value

    machine, written = _machine(), ir.Module()
    written.triple, written.data_layout = machine.triple, str(machine.target_data)
    job = Record(ADDRESS(None), codes.JOB, np.dtype(precision))
    define(written, "train", train, [job, *[Value(WHOLE(0))] * 3])
    module = binding.parse_assembly(str(written))
    module.verify()
    # The kernel is vectorised and unrolled as it is written.
    tuning = binding.create_pipeline_tuning_options(speed_level=1)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


@cache
def _loaded(precision: str) -> tuple[Kernel, Any]:
    """With the linker that owns its memory."""
    code = cached_code(precision)
    if code is None:
        _keep(precision, code := compiled_code(precision))
    linker = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
    linker.add_object_file(binding.ObjectFileRef.from_data(code))
    linker.finalize_object()
    return PROTOTYPE(linker.get_function_address("train")), linker


def _machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_triple(target.TRIPLE).create_target_machine(
        target.CPU,
        ",".join(target.FEATURES),
        reloc="static" if target.IS_X86 else "default",
        jit=True,
    )


def _keep(precision: str, code: bytes) -> None:
    """With nowhere to keep it, every start compiles anew."""
    for path in _cache_paths(precision):
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_seal(code) + b"\n" + code)
            return


def _cache_paths(precision: str) -> list[Path]:
    """Beside Python's own compiled files, or else in the user's cache."""
    name = f"kernel-{precision}-{target.CPU}-{8 * target.VECTOR_BYTES}.bin"
    if folder := os.environ.get("MLPGUI_CACHE_DIR"):
        return [Path(folder, name)]
    users = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    beside = Path(cache_from_source(__file__)).with_name(name)
    return [beside, Path(os.path.expanduser(users), "mlpgui", name)]  # noqa: PTH111 (never raises)


def _seal(code: bytes) -> bytes:
    """Covers the kernel's sources, the modules whose constants are in it, and the processor."""
    files = sorted(Path(__file__).parent.rglob("*.py"))
    files += [Path(inspect.getfile(module)) for module in (activations, base, optimisers)]
    processor = repr((binding.llvm_version_info, target.TRIPLE, target.FEATURES)).encode()
    everything = b"".join([code, processor, *(file.read_bytes() for file in files)])
    return hashlib.sha256(everything).hexdigest().encode()
