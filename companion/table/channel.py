"""How a change reaches the phones: a table's lock, the channels that it publishes, and their messages."""

import contextlib
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from pydantic_core import from_json, to_json

from companion.rules.schema import Json
from companion.storage.database import Database
from companion.table.keys import Visitor
from companion.views import Viewpoint
from companion.words.language import speaking

_Path = tuple[str | int, ...]
# A view's outer objects, holding JSON text, which is quick to compare and cannot change later.
_Parts: TypeAlias = "bytes | dict[str, _Parts]"
# The objects that the views of one change share, by id. Each is kept, so that no other gets its id.
_Encoded = dict[int, tuple[Json, _Parts]]
_SPLIT_DEPTH = 3  # the table, its game, and that game's state


class TableLock:
    """Guards one table with its games, station and box. Never hold those of two tables at once."""

    def __init__(self, database: Database) -> None:
        self.channels: weakref.WeakSet[Channel] = weakref.WeakSet()
        self._database = database
        self._lock = threading.RLock()
        self._is_changing = False

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        with self._lock:
            self._database.require_open()
            yield

    @contextlib.contextmanager
    def changing(self) -> Iterator[None]:
        """Publishes when the outermost block ends, even by a refusal, which may follow a change."""
        with self.reading():
            is_nested, self._is_changing = self._is_changing, True
            try:
                yield
            finally:
                self._is_changing = is_nested
                if not is_nested:
                    for channel in sorted(self.channels, key=lambda channel: -len(channel.listeners)):
                        channel.publish()

    def close_channels(self) -> None:
        with self._lock:
            for channel in self.channels:
                channel.close()


class Message:
    """A view as it is sent, whole or as changes. Each form is encoded once for all who see the same."""

    def __init__(self, view: Json, encoded: _Encoded | None = None) -> None:
        self.parts = _split(view, _SPLIT_DEPTH, {} if encoded is None else encoded)
        self._changes: dict[int, tuple[_Parts, bytes]] = {}

    @cached_property
    def whole(self) -> bytes:
        return _join(self.parts)

    def changes_since(self, earlier: "Message") -> bytes:
        """A JSON list of `[path, value]`, where a path lists keys and indexes."""
        if (key := id(earlier.parts)) not in self._changes:  # the parts are kept, so that the id stays theirs
            self._changes[key] = earlier.parts, b"[%b]" % b",".join(_changes(earlier.parts, self.parts, ()))
        return self._changes[key][1]


def _split(value: Any, depth: int, encoded: _Encoded) -> _Parts:
    if not depth or type(value) is not dict:
        return to_json(value)
    if id(value) not in encoded:
        parts = {str(key): _split(each, depth - 1, encoded) for key, each in value.items()}
        encoded[id(value)] = value, parts
    return encoded[id(value)][1]


def _join(parts: _Parts) -> bytes:
    if isinstance(parts, bytes):
        return parts
    return b"{%b}" % b",".join(b"%b:%b" % (to_json(key), _join(inner)) for key, inner in parts.items())


def _changes(old: _Parts, new: _Parts, path: _Path) -> Iterator[bytes]:
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        for key in new:
            if old[key] != new[key]:
                yield from _changes(old[key], new[key], (*path, key))
    else:
        yield _changes_within(_join(old), _join(new), path)


@lru_cache(maxsize=64)  # most are the same for every seat
def _changes_within(old: bytes, new: bytes, path: _Path) -> bytes:
    return to_json(list(_differences(from_json(old), from_json(new), path)))[1:-1]


def _differences(old: Any, new: Any, path: _Path) -> Iterator[tuple[_Path, Any]]:
    """Yields each changed path with its new value. Values are compared as text, as to Python `True` is 1."""
    changed: list[Any] = []
    if type(old) is type(new) is dict and list(old) == list(new):
        changed = [key for key in new if to_json(old[key]) != to_json(new[key])]
    elif type(old) is type(new) is list and len(old) == len(new):
        changed = [place for place, each in enumerate(new) if to_json(old[place]) != to_json(each)]
        if len(changed) > 1 + len(new) / 4:  # the paths would be longer than the list
            changed = []
    if not changed:
        yield path, new
    for step in changed:
        yield from _differences(old[step], new[step], (*path, step))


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
            self._send_to([listener])
            self.listeners.add(listener)
            self._lock.channels.add(self)

    def publish(self) -> None:
        self._send_to(list(self.listeners))

    def close(self) -> None:
        for listener in list(self.listeners):
            listener.send(None, listener.last)

    def _extras(self) -> Json:
        return dict(item for extra in self.extras for item in extra().items())

    def _send_to(self, listeners: list[Listener]) -> None:
        audiences = defaultdict(list)
        for listener in listeners:
            audiences[self._viewpoint(listener.visitor), listener.language].append(listener)
        extras: dict[str, Json] = {}  # by language
        encoded: _Encoded = {}
        # The largest audience comes first, so that the network is busy while the other views are made.
        for (viewpoint, language), audience in sorted(audiences.items(), key=lambda item: -len(item[1])):
            with speaking(language):
                if language not in extras:
                    extras[language] = self._extras()
                message = Message(self._view(viewpoint) | extras[language], encoded)
            for listener in audience:
                if listener.last is None or listener.last.parts != message.parts:
                    listener.send(message, listener.last)
                    listener.last = message
