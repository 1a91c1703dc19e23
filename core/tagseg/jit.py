"""The one way that inner loops are compiled."""

import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")

# Enough freedom to vectorise sums, but infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Serial and free of the GIL: numba's own thread pool aborts when two threads enter it.

    Machine code is cached beside the source or, where that cannot be, in the user's cache folder.
    """
    if getattr(sys, "frozen", False):
        # A bundle's code has relative file names, so each working folder would get a cache of its own.
        function.__code__ = function.__code__.replace(co_filename=function.__globals__["__file__"])
    jit = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(Callable[P, R], jit(function))
