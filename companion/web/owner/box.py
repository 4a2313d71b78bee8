"""The private routes of the owner's page for a box: its deck, tags, calibration and accuracy."""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Literal

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.application import EquippedTable
from companion.igloo_pop.box.calibration import TakeId
from companion.igloo_pop.box.ring_wizard import RingTrial, RingWizard
from companion.igloo_pop.box.wizards import CradleTrial, Enrolment, ShakeWizard
from companion.igloo_pop.dataset.contents import pack
from companion.igloo_pop.observations import Count, Tag
from companion.rules.schema import Strict
from companion.station.loan import OWNER
from companion.station.reports import Plain
from companion.station.self_test import SelfTest
from companion.storage.errors import NotFound
from companion.web.access import application, body_as, body_by_type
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


class _KeepPhotos(Strict):
    on: bool


@blueprint.get("/stream")
def stream_box(table_id: int) -> ResponseReturnValue:
    return stream(application().at(table_id).station.owner_channel)


@blueprint.put("/deck")
def edit_deck(table_id: int) -> ResponseReturnValue:
    with _changing(table_id) as at:
        at.box.edit_deck(body_as(_Deck).cards)
    return {}


@blueprint.post("/chore")
def direct_station(table_id: int) -> ResponseReturnValue:
    """Starts, steers or stops what the owner borrows the station for, such as a calibration."""
    with _changing(table_id) as at:
        station, box = at.station, at.box
        match order := body_by_type(_Calibrate, _Tags, _TakeBack, _RingStep, _Simple):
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
                    keeps = order.type == "keep-ring"
                    station.press_for_owner(Plain(kind="confirm" if keeps else "take-back"))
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
def amend_take(table_id: int, count: int, name: str) -> ResponseReturnValue:
    with _changing(table_id) as at:
        takes, take = at.box.calibration.takes, TakeId(count, name)
        if take not in takes.all:
            raise NotFound("not-found", thing="take")
        if request.method == "PUT":
            takes.relabel(take, body_as(_Label).count)
        else:
            takes.remove(take)
    return {}


@blueprint.delete("/takes")
def delete_takes(table_id: int) -> ResponseReturnValue:
    with _changing(table_id) as at:
        for take in at.box.calibration.takes.all:
            at.box.calibration.takes.remove(take)
    return {}


@blueprint.delete("/microphones/<microphone>")
def forget_microphone(table_id: int, microphone: str) -> ResponseReturnValue:
    with _changing(table_id) as at:
        if isinstance(at.station.borrower, ShakeWizard):
            at.station.lender.return_to_game()
        at.box.microphones.remove(microphone)
    return {}


@blueprint.post("/scores")
def score(table_id: int) -> ResponseReturnValue:
    with _changing(table_id) as at:
        at.dataset.ask_for_scores()
    return {}


@blueprint.get("/set.zip")
def export_set(table_id: int) -> ResponseReturnValue:
    headers = {"Content-Disposition": 'attachment; filename="igloo-set.zip"'}
    contents = application().at(table_id).dataset.contents()
    return Response(pack(contents), mimetype="application/zip", headers=headers)


@blueprint.put("/photos")
def keep_photos(table_id: int) -> ResponseReturnValue:
    with _changing(table_id) as at:
        at.dataset.keep_photos(body_as(_KeepPhotos).on)
    return {}


@blueprint.delete("/photos")
def delete_photos(table_id: int) -> ResponseReturnValue:
    with _changing(table_id) as at:
        at.dataset.delete_photos()
    return {}


@contextlib.contextmanager
def _changing(table_id: int) -> Iterator[EquippedTable]:
    with (at := application().at(table_id)).table.lock.changing():
        yield at
