"""Keeps thousands of TLS connections cheap under glibc's allocator.

Each has a buffer of 256 KiB that is mostly unused, and so takes no memory unless it is placed on pages that
were used before. Left alone, glibc places nearly all of them so.
"""

import asyncio
import ctypes
import platform

_M_MMAP_THRESHOLD = -3


def use_fresh_pages(loop: asyncio.AbstractEventLoop) -> None:
    """Map large blocks by themselves, and give freed pages back to the system every second."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 250 * 1024)

    def trim() -> None:
        libc.malloc_trim(0)
        loop.call_later(1, trim)

    loop.call_soon(trim)
