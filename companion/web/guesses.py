"""Slows down whoever is guessing a join code."""

import math
import threading

from companion.clock import Clock

MOST_GUESSES = 10
WINDOW_SECONDS = 60.0
_MOST_ADDRESSES = 4096


class Guesses:
    """By address. One wrong key sent again and again, as by a revoked station, is one guess."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._wrong: dict[str, dict[int, float]] = {}

    def wait(self, address: str) -> int:
        """The seconds until that address may try another code."""
        recent = self._recent(address)
        if len(recent) < MOST_GUESSES:
            return 0
        return math.ceil(min(recent.values()) + WINDOW_SECONDS - self._clock())

    def note_wrong(self, address: str, key: str) -> None:
        with self._lock:
            self._wrong[address] = {hash(key): self._clock()} | self._recent(address)
            if len(self._wrong) > _MOST_ADDRESSES:
                del self._wrong[next(iter(self._wrong))]

    def _recent(self, address: str) -> dict[int, float]:
        since = self._clock() - WINDOW_SECONDS
        return {key: at for key, at in self._wrong.get(address, {}).items() if at > since}
