"""The private routes of the owner's page for a box: its deck, tags, calibration and accuracy."""

from typing import Annotated, Any, Literal

from flask import Blueprint, Response, g, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.application import EquippedTable
from companion.igloo_pop.box.calibration import TakeId
from companion.igloo_pop.box.ring_wizard import RingTrial, RingWizard
from companion.igloo_pop.box.wizards import CradleTrial, Enrolment, ShakeWizard
from companion.igloo_pop.dataset.contents import pack
from companion.igloo_pop.observations import Count, Tag
from companion.rules.schema import Strict, parse_event
from companion.station.loan import OWNER
from companion.station.reports import Plain
from companion.station.self_test import SelfTest
from companion.storage.errors import NotFound
from companion.web.access import (
    application,
    body,
    body_as,
)
from companion.web.streams import stream

blueprint = Blueprint("box", __name__, url_prefix="/_owner/tables/<int:table_id>")


class _Deck(Strict):
    cards: list[list[int]] | None


class _Calibrate(Strict):
    type: Literal["wizard"]
    goal: Annotated[int, Field(ge=1, le=200)]
    igloo: Count | None = None


class _Tags(Strict):
    type: Literal["tags", "forget-tags"]
    target: Tag


class _TakeBack(Strict):
    """Names the take that the screen showed, so that a repeat deletes no second one."""

    type: Literal["take-back"]
    take: str


class _RingStep(Strict):
    """Names the step that the screen showed, so that a repeat does nothing."""

    type: Literal["keep-ring", "redo-ring"]
    step: str


class _Simple(Strict):
    type: Literal["trial", "rings", "ring-trial", "self-test", "confirm", "stop"]


class _Label(Strict):
    count: Count


_ORDERS: dict[str, type[_Calibrate | _Tags | _TakeBack | _RingStep | _Simple]] = {
    "take-back": _TakeBack,
    "wizard": _Calibrate,
    **dict.fromkeys(("tags", "forget-tags"), _Tags),
    **dict.fromkeys(("keep-ring", "redo-ring"), _RingStep),
    **dict.fromkeys(("trial", "rings", "ring-trial", "self-test", "confirm", "stop"), _Simple),
}


class _KeepPhotos(Strict):
    on: bool


@blueprint.url_value_preprocessor
def take_table_id(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    g.table_id = (values or {}).pop("table_id")


def _at() -> EquippedTable:
    return application().at(g.table_id)


@blueprint.get("/stream")
def stream_box() -> ResponseReturnValue:
    return stream(_at().station.owner_channel)


@blueprint.put("/deck")
def edit_deck() -> ResponseReturnValue:
    with _at().table.lock.changing():
        _at().box.edit_deck(body_as(_Deck).cards)
    return {}


@blueprint.post("/chore")
def direct_station() -> ResponseReturnValue:
    """Starts, steers or stops what the owner borrows the station for, such as a calibration."""
    station, box, order = _at().station, _at().box, parse_event(_ORDERS, body())
    with _at().table.lock.changing():
        match order:
            case _Calibrate():
                station.lend_to_owner(ShakeWizard(box.microphones, order.goal, order.igloo))
            case _Tags(type="tags"):
                station.lend_to_owner(Enrolment(box, order.target))
            case _Tags():
                box.forget_tags(order.target)
            case _TakeBack():
                if isinstance(wizard := station.borrower, ShakeWizard) and wizard.last_take == order.take:
                    station.press_for_owner(Plain(kind="take-back"))
            case _RingStep():
                if isinstance(rings := station.borrower, RingWizard) and rings.step == order.step:
                    station.press_for_owner(
                        Plain(kind="confirm" if order.type == "keep-ring" else "take-back")
                    )
            case _Simple(type="rings"):
                if not isinstance(station.borrower, RingWizard):
                    station.lend_to_owner(RingWizard(box.springboard, application().clock))
            case _Simple(type="ring-trial"):
                station.lend_to_owner(RingTrial(box.springboard, application().clock))
            case _Simple(type="confirm"):
                station.press_for_owner(Plain(kind="confirm"))
            case _Simple(type="trial"):
                station.lend_to_owner(CradleTrial(box.microphones))
            case _Simple(type="self-test"):
                station.lend_to_owner(SelfTest())
            case _Simple():
                station.lender.give_back(OWNER)
    return {}


@blueprint.route("/takes/<int:count>/<name>", methods=["PUT", "DELETE"])
def amend_take(count: int, name: str) -> ResponseReturnValue:
    takes, take = _at().box.calibration.takes, TakeId(count, name)
    with _at().table.lock.changing():
        if take not in takes.all:
            raise NotFound("not-found", thing="take")
        if request.method == "PUT":
            takes.relabel(take, body_as(_Label).count)
        else:
            takes.remove(take)
    return {}


@blueprint.delete("/takes")
def delete_takes() -> ResponseReturnValue:
    takes = _at().box.calibration.takes
    with _at().table.lock.changing():
        for take in takes.all:
            takes.remove(take)
    return {}


@blueprint.delete("/microphones/<microphone>")
def forget_microphone(microphone: str) -> ResponseReturnValue:
    with _at().table.lock.changing():
        if isinstance(_at().station.borrower, ShakeWizard):
            _at().station.lender.return_to_game()
        _at().box.microphones.remove(microphone)
    return {}


@blueprint.post("/scores")
def score() -> ResponseReturnValue:
    with _at().table.lock.changing():
        _at().dataset.ask_for_scores()
    return {}


@blueprint.get("/set.zip")
def export_set() -> ResponseReturnValue:
    headers = {"Content-Disposition": 'attachment; filename="igloo-set.zip"'}
    return Response(pack(_at().dataset.contents()), mimetype="application/zip", headers=headers)


@blueprint.put("/photos")
def keep_photos() -> ResponseReturnValue:
    with _at().table.lock.changing():
        _at().dataset.keep_photos(body_as(_KeepPhotos).on)
    return {}


@blueprint.delete("/photos")
def delete_photos() -> ResponseReturnValue:
    with _at().table.lock.changing():
        _at().dataset.delete_photos()
    return {}
