"""How the kernel's functions are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    return cast(Function, njit(function, forceinline=True, no_cpython_wrapper=True, **OPTIONS))


def apart(function: Function) -> Function:
    """For a hot loop that needs the processor's registers to itself."""
    return cast(Function, njit(function, no_cpython_wrapper=True, **OPTIONS))
