"""A view as it is sent: whole, or as its changes since an earlier one."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pydantic_core import from_json, to_json

from companion.rules.schema import Json

_Path = tuple[str | int, ...]


class Message:
    """It is made once for all who see the same, and so is each list of changes."""

    def __init__(self, view: Json) -> None:
        self.whole = to_json(view)
        self._changes: dict[bytes, bytes] = {}

    def changes_since(self, earlier: "Message") -> bytes:
        """A JSON list of `[path, value]`, where a path lists keys and indexes. The page puts each in place."""
        if earlier.whole not in self._changes:
            self._changes[earlier.whole] = to_json(list(_differences(earlier._tree, self._tree, ())))
        return self._changes[earlier.whole]

    @cached_property
    def _tree(self) -> Any:
        """Read back from the text, since a view may share objects that change later."""
        return from_json(self.whole)


def _differences(old: Any, new: Any, path: _Path) -> Iterator[tuple[_Path, Any]]:
    changed: list[Any] = []
    if type(old) is type(new) is dict and list(old) == list(new):
        changed = [key for key in new if old[key] != new[key]]
    elif type(old) is type(new) is list and len(old) == len(new):
        changed = [place for place, each in enumerate(new) if old[place] != each]
        if len(changed) > 1 + len(new) / 4:  # the paths would be longer than the list
            changed = []
    if not changed:
        yield path, new
    for step in changed:
        yield from _differences(old[step], new[step], (*path, step))
