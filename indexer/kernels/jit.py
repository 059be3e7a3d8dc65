"""The decorator of every compiled loop."""

from collections.abc import Callable
from typing import Any


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function with `numba.njit` and these options, so that it runs without the GIL.

    The machine code is cached on disk. Where numba finds no folder that it can write, as in many
    containers, each process compiles the function again.
    """
    from numba import njit

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:
            return njit(nogil=True, **options)(function)

    return decorate
