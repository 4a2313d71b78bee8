"""Why an event or a record was refused, as data that any language can put into words."""

from typing import Any


class Refusal(Exception):
    """`code` names the reason and `facts` holds the details. `line` is set when reading a record."""

    def __init__(self, code: str, **facts: Any) -> None:
        super().__init__(code, facts)
        self.code = code
        self.facts = facts
        self.line: int | None = None


class Malformed(Refusal):
    """The input is no header or event at all, whatever the state of the game."""


class Illegal(Refusal):
    """The event is well formed, but the game as it stands does not allow it."""
