"""The private routes that stations report to."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from companion.application import EquippedTable
from companion.rules.schema import parse, read_object
from companion.station.reports import StationReport
from companion.web.access import application, require_station, visitor

MAX_UPLOAD_BYTES = 4_000_000

blueprint = Blueprint("station", __name__, url_prefix="/_station")


@blueprint.post("/reports")
def take_report() -> ResponseReturnValue:
    inputs = _table().inputs
    request.max_content_length = MAX_UPLOAD_BYTES
    report = parse(StationReport, read_object(request.form["report"]))
    files = {name: file.read() for name, file in request.files.items()}
    return inputs.from_box(report, visitor(), files)


@blueprint.get("/health")
def health() -> ResponseReturnValue:
    return _table().station.health()


def _table() -> EquippedTable:
    return application().at(require_station().table_id)
