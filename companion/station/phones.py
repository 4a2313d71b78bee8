"""The phones that lend a table their microphone or camera. Each device has one holder at a time."""

from collections.abc import Collection

from companion.clock import Clock
from companion.station.presence import SILENT_SECONDS

LENT_DEVICES = ("microphone", "camera")


class Phones:
    """A holder is one open page, since a phone may have two."""

    def __init__(self, clock: Clock) -> None:
        self.microphone = ""  # the id of the last one that was lent
        self._clock = clock
        self._holders: dict[str, tuple[str, float]] = {}

    def holder(self, device: str) -> str | None:
        page, heard_at = self._holders.get(device, (None, float("-inf")))
        return page if self._clock() - heard_at < SILENT_SECONDS else None

    def note(self, page: str, offered: Collection[str], taken_over: Collection[str]) -> list[str]:
        """Returns the devices that this page now holds: those that were free, or that it takes over."""
        for device in LENT_DEVICES:
            is_free = self.holder(device) in (None, page)
            if device in offered and (is_free or device in taken_over):
                self._holders[device] = page, self._clock()
            elif self.holder(device) == page:
                del self._holders[device]
        return [device for device in LENT_DEVICES if self.holder(device) == page]
