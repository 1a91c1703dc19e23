"""The one way that inner loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")

# Enough freedom to vectorise sums, but infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Serial and free of the GIL: numba's own thread pool aborts when two threads enter it.

    Machine code is cached beside the source or, in a read-only install, in the user's cache folder.
    """
    jit = numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    return cast(Callable[P, R], jit(function))
