"""Which of a table's stations are there, and what they last said of themselves."""

from collections.abc import Collection

from companion.clock import Clock
from companion.rules.schema import Json
from companion.station.reports import StationReport
from companion.table.keys import Visitor

LENT_DEVICES = ("microphone", "camera")
SILENT_SECONDS = 4.0
# A box that is silent is a fault. A phone that stays so has been put away.
_PUT_AWAY_SECONDS = 120.0


class Presence:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._latest: dict[Visitor, tuple[float, StationReport]] = {}

    def note(self, station: Visitor, report: StationReport) -> None:
        self._latest.pop(station, None)
        if report.devices or not station.is_phone:
            self._latest[station] = (self._clock(), report)

    @property
    def has_cradle(self) -> bool:
        """Whether a box, not a phone, can hear or feel a shake."""
        return any(
            name in ("microphone", "accelerometer") and status.state in ("working", "warning")
            for station, (at, report) in list(self._latest.items())
            if not station.is_phone and self._clock() - at < SILENT_SECONDS
            for name, status in report.devices.items()
        )

    @property
    def present(self) -> list[StationReport]:
        """The phones come last, since their devices stand in for a box's."""
        latest = sorted(self._latest.items(), key=lambda each: each[0].is_phone)
        return [report for _, (at, report) in latest if self._clock() - at < SILENT_SECONDS]

    def devices(self) -> Json:
        devices: Json = {}
        for name, status in (device for report in self.present for device in report.devices.items()):
            if status.state != "absent" or name not in devices:
                devices[name] = status.view()
        return devices

    def traces(self) -> Json:
        return {name: trace for report in self.present for name, trace in report.traces.items() if trace}

    def view(self) -> Json | None:
        """None where no station has shown up. Readings are left out, or the view would never be still."""
        now = self._clock()
        if all(
            station.is_phone and now - at > _PUT_AWAY_SECONDS for station, (at, _) in self._latest.items()
        ):
            return None
        devices = {
            name: {
                "state": status["state"],
                "says": status["says"] if status["state"] in ("warning", "failed") else "",
            }
            for name, status in self.devices().items()
        }
        return {"online": bool(self.present), "devices": devices}


class Phones:
    """The phones that lend a microphone or a camera. Each device has one holder, which is an open page."""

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
