"""Compiles `html.scan`. It then finds a page's main text 1.6 times as fast as lexbor gives all its text."""

from inspect import getfile, getmembers, isfunction
from pathlib import Path
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable
from xxhash import xxh32_hexdigest

from ..html import boilerplate
from ..html.scan import characters, layout, lookup, tokenizer, traits
from .jit import kernel

_memchr = types.ExternalFunction("memchr", types.uintp(types.uintp, types.intc, types.uintp))
_INLINED = {"forceinline": True, "_nrt": False}  # the scan allocates nothing, so it counts no references


@overload(lookup.byte_at, _INLINED)
def _byte_at(html: Any, at: Any) -> Any:
    def byte_at(html: Any, at: Any) -> Any:
        return np.int64(html[np.uint64(at)]) if at < len(html) else 62  # unsigned, to spare a test

    return byte_at


@overload(lookup.find, _INLINED)
def _find(html: Any, byte: Any, start: Any) -> Any:
    def find(html: Any, byte: Any, start: Any) -> Any:
        if start >= len(html):
            return len(html)
        found = _memchr(html.ctypes.data + np.uintp(start), byte, len(html) - start)
        return np.int64(found - html.ctypes.data) if found else len(html)

    return find


_MODULES = lookup, characters, tokenizer, layout, boilerplate
for _module in _MODULES:
    for _, _function in getmembers(_module, isfunction):
        if _function.__module__ == _module.__name__ and _function not in (lookup.byte_at, lookup.find):
            register_jitable(**_INLINED)(_function)

# numba's cache notices a change only in a function's own file, so its name there tells of the others.
_sources = xxh32_hexdigest(b"".join(Path(getfile(each)).read_bytes() for each in (traits, *_MODULES)))
_steps: list[Any] = [tokenizer.tokenize, layout.lay_out, boilerplate.mark_content]
for _step in _steps:
    _step.__qualname__ += f"_{_sources}"
STEPS = [*map(kernel(_nrt=False, no_cfunc_wrapper=True), _steps)]
