"""Instructions other than arithmetic: prefetching, denormal flushing and atomic counters."""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

from mlpgui.training.engines.compiled.language.control import as_long_as, when
from mlpgui.training.engines.compiled.language.values import (
    ADDRESS,
    INT32,
    WHOLE,
    Pointer,
    Value,
    builder,
    call_llvm,
)
from mlpgui.training.engines.compiled.target import IS_X86

FLUSH_DENORMALS = 0x8040
NOTHING = ir.VoidType()


def in_register(address: Pointer) -> Pointer:
    """Hides how it moves in a loop, or LLVM would move each address that is counted from it too."""
    prototype = ir.FunctionType(ADDRESS, [ADDRESS])
    return address.holding(builder().asm(prototype, "", "=r,0", [address.code], False))


def prefetch(address: Pointer) -> None:
    call_llvm("prefetch.p0", NOTHING, address.code, INT32(0), INT32(3), INT32(1))


@contextmanager
def denormals_flushed() -> Iterator[None]:
    """Momentum decays into denormals, which x86 handles slowly."""
    if not IS_X86:
        yield
        return
    with builder().goto_entry_block():
        slot = builder().bitcast(builder().alloca(INT32), ADDRESS)
    call_llvm("x86.sse.stmxcsr", NOTHING, slot)
    earlier = Value(builder().load(slot, typ=INT32))

    def set_mode(mode: Value) -> None:
        builder().store(mode.code, slot)
        call_llvm("x86.sse.ldmxcsr", NOTHING, slot)

    set_mode(earlier | FLUSH_DENORMALS)
    yield
    set_mode(earlier)


def meet(arrivals: Pointer, threads: Value) -> None:
    """Wait until all the threads have come to this point. `arrivals` counts them, from 0."""
    with when(threads > 1):
        earlier = Value(builder().atomic_rmw("add", arrivals.code, WHOLE(1), "acq_rel"))
        full = (earlier // threads + 1) * threads
        with as_long_as(
            lambda: Value(builder().load_atomic(arrivals.code, "acquire", 8, typ=WHOLE)) < full
        ):
            if IS_X86:
                call_llvm("x86.sse2.pause", NOTHING)
