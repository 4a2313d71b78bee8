"""The private routes that a station reports to, whether it is a box or a player's phone."""

from typing import Annotated, Literal, TypeVar

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.igloo_pop.box.wizards import ShakeWizard
from companion.rules.schema import Strict, parse, read_object
from companion.station.loan import Lender, Loan, user_of
from companion.station.reports import PhoneStationReport, Plain, ShortText, StationReport
from companion.web.access import application, body_as, players_table, require_station, visitor
from companion.words.language import sentence, t

blueprint = Blueprint("station", __name__)

MAX_UPLOAD_BYTES = 4_000_000
MOST_TAKES = 8  # of an igloo. The owner can ask for more.

_Report = TypeVar("_Report", StationReport, PhoneStationReport)


class _Calibrating(Strict):
    """A player can add shakes and take back their own, and nothing else."""

    type: Literal["wizard", "confirm", "take-back", "stop"]
    page: ShortText
    goal: Annotated[int, Field(ge=1, le=MOST_TAKES)] = MOST_TAKES
    kind: Literal["iPhone", "iPad", "Android", "Laptop"] = "Laptop"
    take: str | None = None


@blueprint.post("/_station/reports")
def take_box_report() -> ResponseReturnValue:
    require_station()
    return application().at(visitor().table_id).inputs.from_box(_report(StationReport), visitor(), _files())


@blueprint.get("/_station/health")
def health() -> ResponseReturnValue:
    require_station()
    return application().at(visitor().table_id).station.health()


@blueprint.put("/_table/<int:table_id>/station")
def take_phone_report(table_id: int) -> ResponseReturnValue:
    """The answer holds all that the phone's page shows, so that page needs no stream."""
    at, sent, user = players_table(table_id), _report(PhoneStationReport), user_of(visitor())
    answer, microphones = at.inputs.from_phone_station(sent, visitor(), _files()), at.box.microphones
    with at.table.lock.reading():
        wizard, calibration = _wizard_of(user, at.station.lender), microphones.of(sent.microphone)
        return answer | {
            **at.station.view(),
            "user": user,
            "chore": wizard and wizard.view(),
            "calibration": calibration.view(),
            "beat_hz": calibration.model and calibration.model.beat_hz,
            "microphones": microphones.view(),
            "any_counts": any(each.model is not None for each in microphones.all.values()),
        }


@blueprint.post("/_table/<int:table_id>/station/calibration")
def calibrate_phone(table_id: int) -> ResponseReturnValue:
    at, order, user = players_table(table_id), body_as(_Calibrating), user_of(visitor())
    station, lender, microphones = at.station, at.station.lender, at.box.microphones

    def holds_microphone() -> bool:
        return station.phones.holder("microphone") == order.page

    with at.table.lock.changing():
        wizard = _wizard_of(user, lender)
        if order.type == "stop":
            lender.give_back(user)
        elif not holds_microphone():
            abort(409, t("This phone's microphone is not the station."))
        elif wizard is None:
            if order.type == "wizard":
                microphones.add(station.microphone, order.kind)
                wish = sentence("A phone would like to be calibrated.")
                lender.ask(
                    Loan(user, wish, ShakeWizard(microphones, order.goal, user=user), holds_microphone)
                )
        elif order.type == "confirm":
            lender.pass_on(wizard, Plain(kind="confirm"))
        elif order.type == "take-back" and wizard.last_take == order.take:
            lender.pass_on(wizard, Plain(kind="take-back"))
    return {}


def _report(model: type[_Report]) -> _Report:
    request.max_content_length = MAX_UPLOAD_BYTES
    return parse(model, read_object(request.form["report"]))


def _files() -> dict[str, bytes]:
    return {name: file.read() for name, file in request.files.items()}


def _wizard_of(user: str, lender: Lender) -> ShakeWizard | None:
    loan = lender.loan
    return loan.borrower if loan and loan.user == user and isinstance(loan.borrower, ShakeWizard) else None
