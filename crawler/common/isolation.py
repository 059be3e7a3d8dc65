"""Crash isolation: finding the one item that kills or hangs whichever worker takes it."""

from dataclasses import dataclass

_SHRINK = 8


@dataclass(frozen=True)
class Isolation:
    """An item's history of lost workers.

    Workers also die of other causes, so the first loss changes nothing. After that the item runs in ever
    smaller groups, and it is the culprit only when it has brought down a worker that it had to itself.
    """

    losses: int = 0
    group_limit: int | None = None  # how many items may share its worker
    culprit: bool = False

    def after_loss(self, group: int) -> Isolation:
        """The history after a worker was lost while running this item among `group` in all."""
        limit = max(1, group // _SHRINK) if self.losses or group == 1 else None
        return Isolation(self.losses + 1, limit, culprit=self.group_limit == 1)
