"""Tells listeners when what they may see has changed."""

import contextlib
import json
import queue
from collections.abc import Callable
from dataclasses import dataclass, field

from companion._words.language import speaking, spoken
from companion.rules._schema import Json
from companion.table._keys import Visitor
from companion.table._seats import Sight

# Every message holds the whole state, so a listener that has fallen this far behind can skip some.
_BACKLOG = 64


@dataclass(eq=False)
class Listener:
    """Gets a view as JSON on arriving and whenever it changes, and None when the channel closes."""

    visitor: Visitor
    language: str
    last: str = ""
    messages: queue.SimpleQueue[str | None] = field(default_factory=queue.SimpleQueue)

    def send(self, message: str | None) -> None:
        if self.messages.qsize() >= _BACKLOG:
            with contextlib.suppress(queue.Empty):
                self.messages.get_nowait()
        self.messages.put(message)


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

    def listen(self, visitor: Visitor) -> Listener:
        listener = Listener(visitor, spoken.get())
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
        messages: dict[tuple[Sight, str], str] = {}
        for listener in listeners:
            sight, language = audience = self._sight(listener.visitor), listener.language
            if audience not in messages:
                with speaking(language):
                    messages[audience] = json.dumps(self._view(sight), separators=(",", ":"))
            if messages[audience] != listener.last:
                listener.last = messages[audience]
                listener.send(listener.last)
