"""The owner trying the station's devices: nothing that it observes meanwhile reaches the game."""

from collections import deque

from companion.rules.schema import Json, Strict
from companion.table.assistant import Beep
from companion.words.language import sentence


class SelfTest:
    doing = sentence("The owner is testing the station.")
    is_listening = is_done = False

    def __init__(self) -> None:
        self._seen: deque[Json] = deque(maxlen=8)

    def observe(self, seen: object) -> Beep | None:
        if not isinstance(seen, Strict):  # a shake
            return None
        self._seen.appendleft(seen.model_dump())
        return "sure"

    def view(self) -> Json:
        return {"kind": "self-test", "seen": list(self._seen)}
