"""The tasks that the driver sends to a worker. They load the HTTP machinery, so the driver need not."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..messages import Order, Reply


def _load() -> Callable[[Order], Reply]:
    # aiohttp's parser in C refuses sloppy responses that browsers accept, and that its Python parser reads.
    os.environ.setdefault("AIOHTTP_NO_EXTENSIONS", "1")
    from .event_loop import carry_out

    return carry_out


def warm_up(_: None) -> None:
    _load()


def exchange(order: Order) -> Reply:
    return _load()(order)
