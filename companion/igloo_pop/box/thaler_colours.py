"""The hues of a box's thalers, learnt from the photos in which its players had to name a colour."""

import statistics
from collections.abc import Iterable

from companion.sensing.photo.findings import USUAL_HUES
from companion.storage.database import Notes

_KEPT = 7
_FURTHEST = 3.5  # times as far off as boxes differ. Beyond it, the reader took something else for the thaler


class ThalerColours:
    """Keeps each colour's latest hues, in degrees from the usual one."""

    def __init__(self, notes: Notes, box_id: int) -> None:
        self._notes, self._name = notes, f"paints of box {box_id}"

    @property
    def hues(self) -> dict[str, float]:
        """The usual hue counts as one more, so that a single mistake moves it only halfway."""
        return {
            colour: USUAL_HUES[colour][0] + statistics.median([0, *off]) for colour, off in self._seen.items()
        }

    def learn(self, thalers: Iterable[tuple[str, float]]) -> None:
        seen = self._seen
        for colour, hue in thalers:
            usual, spread = USUAL_HUES.get(colour, (0, 0))  # black and white have none
            off = round((hue - usual + 180) % 360 - 180, 1)
            if abs(off) < _FURTHEST * spread:
                seen[colour] = [*seen.get(colour, []), off][-_KEPT:]
        if seen:
            self._notes.set(self._name, {"version": 1, "hues": seen})

    @property
    def _seen(self) -> dict[str, list[float]]:
        return dict((self._notes.get(self._name) or {}).get("hues", {}))
