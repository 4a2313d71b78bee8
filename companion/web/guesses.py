"""Slows down whoever is guessing a join code."""

import math
import time

MOST_GUESSES = 10
WINDOW_SECONDS = 60.0
_MOST_ADDRESSES = 4096


class Guesses:
    """By address. One wrong key sent again and again, as by a revoked station, is one guess."""

    def __init__(self) -> None:
        self._wrong: dict[str, dict[int, float]] = {}

    def wait(self, address: str) -> int:
        """The seconds until that address may try another code."""
        recent = self._recent(address)
        if len(recent) < MOST_GUESSES:
            return 0
        return math.ceil(min(recent.values()) + WINDOW_SECONDS - time.monotonic())

    def note_wrong(self, address: str, key: str) -> None:
        recent = self._recent(address)
        self._wrong.pop(address, None)
        self._wrong[address] = {hash(key): time.monotonic()} | recent
        if len(self._wrong) > _MOST_ADDRESSES:
            del self._wrong[next(iter(self._wrong))]

    def _recent(self, address: str) -> dict[int, float]:
        since = time.monotonic() - WINDOW_SECONDS
        return {key: at for key, at in self._wrong.get(address, {}).items() if at > since}
