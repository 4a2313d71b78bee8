"""Which of a table's stations are there, and what they last said of themselves."""

from companion.clock import Clock
from companion.rules.schema import Json
from companion.station.reports import StationReport
from companion.table.keys import Visitor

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
