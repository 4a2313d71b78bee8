"""The page that makes a player's phone the table's station, and its private routes."""

from typing import Annotated, Literal

from flask import Blueprint, abort, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.igloo_pop.box.wizards import ShakeWizard
from companion.rules.schema import Strict, parse, read_object
from companion.station.loan import Loan, user_of
from companion.station.reports import PhoneStationReport, Plain, ShortText
from companion.web.access import admit, application, body, require_player, visitor
from companion.web.addresses import over_https
from companion.web.api.station import MAX_UPLOAD_BYTES
from companion.words.language import sentence, t

blueprint = Blueprint("phone_station", __name__)

MOST_TAKES = 8  # of an igloo. The owner can ask for more.


class _Calibrating(Strict):
    """A player can add shakes and take back their own, and nothing else."""

    type: Literal["wizard", "confirm", "take-back", "stop"]
    page: ShortText
    goal: Annotated[int, Field(ge=1, le=MOST_TAKES)] = MOST_TAKES
    kind: Literal["iPhone", "iPad", "Android", "Laptop"] = "Laptop"
    take: str | None = None


@blueprint.get("/tables/<int:table_id>/station")
def page(table_id: int) -> ResponseReturnValue:
    table = application().tables.get(table_id)
    require_player(table_id)
    home = url_for("pages.table", table_id=table_id)
    pages = {"giant": f"{home}?start=giant", "training": f"{home}/training"}
    facts = {
        "table": table_id,
        "secure": over_https(request.full_path.rstrip("?")),
        "then": pages.get(request.args.get("then", ""), home),
        "needs_ears": request.args.get("then") in pages,
    }
    response = make_response(render_template("station.html", table=table, page=facts))
    if visitor().role == "owner":
        admit(response, table_id)
    return response


@blueprint.put("/_table/<int:table_id>/station")
def take_report(table_id: int) -> ResponseReturnValue:
    """The answer is also all that the page shows, so it needs no stream."""
    table, who = application().tables.get(table_id), require_player(table_id)
    station, microphones = application().at(table.id).station, application().at(table.id).box.microphones
    request.max_content_length = MAX_UPLOAD_BYTES
    sent = parse(PhoneStationReport, read_object(request.form["report"]))
    files = {name: request.files[name].read() for name in ("sound", "picture") if name in request.files}
    answer = application().at(table_id).inputs.from_phone_station(sent, who, files)
    with table.lock.reading():
        loan, calibration = station.lender.loan, microphones.of(sent.microphone)
        wizard = loan.borrower if loan and loan.user == user_of(who) else None
        return answer | {
            **station.view(),
            "user": user_of(who),
            "chore": wizard.view() if isinstance(wizard, ShakeWizard) else None,
            "calibration": calibration.view(),
            "beat_hz": calibration.model and calibration.model.beat_hz,
            "microphones": microphones.view(),
            "any_counts": any(each.model is not None for each in microphones.all.values()),
        }


@blueprint.post("/_table/<int:table_id>/station/calibration")
def calibrate(table_id: int) -> ResponseReturnValue:
    table, user = application().tables.get(table_id), user_of(require_player(table_id))
    station, microphones = application().at(table.id).station, application().at(table.id).box.microphones
    order, lender = parse(_Calibrating, body()), station.lender

    def holds_microphone() -> bool:
        return station.phones.holder("microphone") == order.page

    with table.lock.changing():
        wizard = loan.borrower if (loan := lender.loan) and loan.user == user else None
        if order.type == "stop":
            lender.give_back(user)
        elif not holds_microphone():
            abort(409, t("This phone's microphone is not the station."))
        elif not isinstance(wizard, ShakeWizard):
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
