"""A view as it is sent: whole, or as its changes since an earlier one."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from pydantic_core import from_json, to_json

from companion.rules.schema import Json

_Path = tuple[str | int, ...]
# A view's outer objects, holding JSON text, which is quick to compare and cannot change later.
_Parts: TypeAlias = "bytes | dict[str, _Parts]"
_SPLIT_DEPTH = 3  # the table, its game, and that game's state


class Message:
    """It is made once for all who see the same, and so is each list of changes."""

    def __init__(self, view: Json) -> None:
        self.parts = _split(view, _SPLIT_DEPTH)
        self._changes: dict[int, tuple[_Parts, bytes]] = {}

    @cached_property
    def whole(self) -> bytes:
        return _join(self.parts)

    def changes_since(self, earlier: "Message") -> bytes:
        """A JSON list of `[path, value]`, where a path lists keys and indexes."""
        if (key := id(earlier.parts)) not in self._changes:  # the parts are kept, so that the id stays theirs
            self._changes[key] = earlier.parts, b"[%b]" % b",".join(_changes(earlier.parts, self.parts, ()))
        return self._changes[key][1]


def _split(value: Any, depth: int) -> _Parts:
    if depth and type(value) is dict:
        return {str(key): _split(inner, depth - 1) for key, inner in value.items()}
    return to_json(value)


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
    """Values are compared as text, since to Python `True` is 1."""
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
