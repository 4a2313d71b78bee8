"""Which connection makes way when there are too many, so that stalled ones keep nobody out."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol, TypeVar


class Waiting(Protocol):
    @property
    def address(self) -> str: ...

    @property
    def last_activity(self) -> float: ...


_Connection = TypeVar("_Connection", bound=Waiting)


def first_to_go(connections: Sequence[_Connection]) -> _Connection:
    """The one that has been quiet the longest, of the device that has the most."""
    held = Counter(connection.address for connection in connections)
    return min(connections, key=lambda connection: (-held[connection.address], connection.last_activity))
