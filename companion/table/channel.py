"""Tells listeners when what they may see has changed."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from companion.rules.schema import Json
from companion.table.keys import Visitor
from companion.table.seats import Sight
from companion.words.language import speaking, spoken


@dataclass(eq=False)
class Listener:
    """Is sent a view as JSON on arriving and whenever it changes, and None when the channel closes."""

    visitor: Visitor
    language: str
    send: Callable[[str | None], None]
    last: str = ""


class Channel:
    def __init__(
        self, view: Callable[[Sight], Json], sight: Callable[[Visitor], Sight] = lambda _: Sight()
    ) -> None:
        self._view = view
        self._sight = sight
        self._listeners: set[Listener] = set()

    @property
    def has_listeners(self) -> bool:
        return bool(self._listeners)

    def listen(self, visitor: Visitor, send: Callable[[str | None], None]) -> Listener:
        """`send` must not wait: the server's lock is held."""
        listener = Listener(visitor, spoken.get(), send)
        self._tell([listener])
        self._listeners.add(listener)
        return listener

    def leave(self, listener: Listener) -> None:
        self._listeners.discard(listener)

    def publish(self) -> None:
        self._tell(list(self._listeners))

    def close(self) -> None:
        for listener in list(self._listeners):
            listener.send(None)

    def _tell(self, listeners: list[Listener]) -> None:
        audiences = defaultdict(list)
        for listener in listeners:
            audiences[self._sight(listener.visitor), listener.language].append(listener)
        # The largest first, so that the network is busy while the other views are made.
        for (sight, language), audience in sorted(audiences.items(), key=lambda item: -len(item[1])):
            with speaking(language):
                message = json.dumps(self._view(sight), separators=(",", ":"))
            for listener in audience:
                if listener.last != message:
                    listener.last = message
                    listener.send(message)
