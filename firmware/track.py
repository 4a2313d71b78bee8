"""The last few seconds of one sensor's samples, on the station's clock."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

# A sensor's own clock may run this much slower than it claims.
_DRIFT = 0.02


class Track:
    """Unbroken samples. After a gap, start a new track."""

    def __init__(self, rate: int, keep_seconds: float) -> None:
        self.rate = rate
        self._keep = round(keep_seconds * rate)
        self._blocks: deque[Samples] = deque()
        self._first = 0
        self._count = 0
        self._origin = float("inf")

    @property
    def end(self) -> float:
        return self._origin + self._count / self.rate

    def add(self, block: Samples, arrived: float) -> None:
        self._blocks.append(block)
        self._count += len(block)
        # Blocks arrive late by varying amounts, never early, so the least delayed one dates them all.
        self._origin = min(self._origin + _DRIFT * len(block) / self.rate, arrived - self._count / self.rate)
        while self._count - self._first - len(self._blocks[0]) >= self._keep:
            self._first += len(self._blocks.popleft())

    def cut(self, start: float, end: float, slack: float) -> Samples | None:
        """The samples between two times, or None if more than `slack` seconds are missing at either end."""
        if not self._blocks:
            return None
        first, last = (round((time - self._origin) * self.rate) - self._first for time in (start, end))
        if max(-first, last - (self._count - self._first)) > slack * self.rate:
            return None
        return np.concatenate(self._blocks)[max(first, 0) : last]
