"""Which of a table's stations are there, and what they last said of themselves."""

from companion.clock import Clock
from companion.rules.schema import Json
from companion.station.reports import StationReport
from companion.table.keys import Visitor

_SILENT_SECONDS = 4.0


class Presence:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._latest: dict[Visitor, tuple[float, StationReport]] = {}

    def note(self, station: Visitor, report: StationReport) -> None:
        self._latest[station] = (self._clock(), report)

    @property
    def present(self) -> list[StationReport]:
        return [report for at, report in self._latest.values() if self._clock() - at < _SILENT_SECONDS]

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
        if not self._latest:
            return None
        devices = {
            name: {
                "state": status["state"],
                "says": status["says"] if status["state"] in ("warning", "failed") else "",
            }
            for name, status in self.devices().items()
        }
        return {"online": bool(self.present), "devices": devices}
