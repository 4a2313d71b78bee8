"""Tells listeners when what they may see has changed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from companion.rules.schema import Json
from companion.table.keys import Visitor
from companion.table.lock import TableLock
from companion.table.message import Message
from companion.views import Viewpoint
from companion.words.language import speaking


@dataclass(eq=False)
class Listener:
    """`send` gets each new view and the one before, and None at the end. It must never wait."""

    visitor: Visitor
    language: str
    send: Callable[[Message | None, Message | None], None]
    last: Message | None = None


class Channel:
    """A view that can be listened to. Its lock publishes it after every change."""

    def __init__(
        self,
        lock: TableLock,
        view: Callable[[Viewpoint], Json],
        viewpoint: Callable[[Visitor], Viewpoint] = lambda _: Viewpoint(),
    ) -> None:
        self.listeners: set[Listener] = set()
        self.extras: list[Callable[[], Json]] = []  # more keys for the view, the same for every viewer
        self._lock, self._view, self._viewpoint = lock, view, viewpoint

    def view(self, viewpoint: Viewpoint) -> Json:
        with self._lock.reading():
            return self._view(viewpoint) | self._extras()

    def view_for(self, visitor: Visitor) -> Json:
        with self._lock.reading():
            return self.view(self._viewpoint(visitor))

    def listen(self, listener: Listener) -> None:
        with self._lock.reading():
            self._tell([listener])
            self.listeners.add(listener)
            self._lock.channels.add(self)

    def publish(self) -> None:
        self._tell(list(self.listeners))

    def close(self) -> None:
        for listener in list(self.listeners):
            listener.send(None, listener.last)

    def _extras(self) -> Json:
        return dict(item for extra in self.extras for item in extra().items())

    def _tell(self, listeners: list[Listener]) -> None:
        audiences = defaultdict(list)
        for listener in listeners:
            audiences[self._viewpoint(listener.visitor), listener.language].append(listener)
        extras: dict[str, Json] = {}  # by language
        # The largest first, so that the network is busy while the other views are made.
        for (viewpoint, language), audience in sorted(audiences.items(), key=lambda item: -len(item[1])):
            with speaking(language):
                if language not in extras:
                    extras[language] = self._extras()
                message = Message(self._view(viewpoint) | extras[language])
            for listener in audience:
                if listener.last is None or listener.last.parts != message.parts:
                    listener.send(message, listener.last)
                    listener.last = message
