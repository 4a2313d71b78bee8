"""The private routes that stations report to."""

import time
from typing import cast

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from companion.beads.errors import BeadsError
from companion.rules.refusals import Illegal
from companion.rules.schema import parse, read_object
from companion.station.reports import Beep, Plain, Report, ShakeSeen, StationReport, measure_shake
from companion.table.keys import Visitor
from companion.table.table import Table
from companion.web.access import require_station, venue

MAX_UPLOAD_BYTES = 4_000_000

blueprint = Blueprint("station", __name__, url_prefix="/_station")


@blueprint.post("/reports")
def take_report() -> ResponseReturnValue:
    station = require_station()
    table = venue().table(station.table_id)
    request.max_content_length = MAX_UPLOAD_BYTES
    report = parse(StationReport, read_object(request.form["report"]))
    table.stations.note(cast(int, station.id), report)
    pairing, is_the_boxs_own = venue().pairing, table is venue().first_table
    if is_the_boxs_own:
        pairing.hear_station(report.pairing)
    # A press that is meant for the round must not make an owner.
    pairing_now = is_the_boxs_own and bool(pairing.waiting) and not table.is_checking
    if pairing_now and report.observation == Plain(kind="confirm"):
        beep: Beep | None = pairing.confirm()
    else:
        table.see_cards(report.lying, station)
        beep = _act_on(report, table, station)
    table.publish()
    return {"beep": beep, **table.signal(), **({"light": "pairing"} if pairing_now else {})}


@blueprint.get("/health")
def health() -> ResponseReturnValue:
    return venue().table(require_station().table_id).health()


def _act_on(sent: StationReport, table: Table, station: Visitor) -> Beep | None:
    seen, report = sent.observation, Report(sent.id, station, time.monotonic() - sent.age, sent.round)
    if seen == Plain(kind="heartbeat"):
        return None
    if not isinstance(seen, ShakeSeen):
        return table.from_station(seen, report)
    if not table.signal()["listening"]:
        return None
    sound, motion = (
        request.files[name].read() if name in request.files else None for name in ("sound", "motion")
    )
    try:
        with venue().unlocked():
            shake = measure_shake(seen, sound, motion)
    except BeadsError:
        if not seen.final:
            return None
        table.notify(Illegal("shake-lost"))
        return "refused"
    return table.from_station(shake, report)
