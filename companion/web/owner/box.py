"""The private routes of the owner's page for a box: its deck, tags and calibration."""

from typing import Annotated, Literal

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.igloo_pop.box.box import Box
from companion.igloo_pop.box.calibration import TakeId
from companion.igloo_pop.box.ring_wizard import RingTrial, RingWizard
from companion.igloo_pop.box.wizards import CradleTrial, Enrolment, ShakeWizard
from companion.igloo_pop.observations import Count, Tag
from companion.rules.schema import Strict, parse, parse_event
from companion.station.loan import OWNER
from companion.station.reports import Plain
from companion.station.self_test import SelfTest
from companion.station.station import Station
from companion.storage.errors import NotFound
from companion.table.table import Table
from companion.web.access import application, body, require_owner
from companion.web.streams import stream

blueprint = Blueprint("owner", __name__, url_prefix="/_owner/tables")


class _Deck(Strict):
    cards: list[list[int]] | None


class _Calibrate(Strict):
    type: Literal["wizard"]
    goal: Annotated[int, Field(ge=1, le=200)]
    igloo: Count | None = None


class _Tags(Strict):
    type: Literal["tags", "forget-tags"]
    target: Tag


class _Redo(Strict):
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


_ORDERS: dict[str, type[_Calibrate | _Tags | _Redo | _RingStep | _Simple]] = {
    "take-back": _Redo,
    "wizard": _Calibrate,
    **dict.fromkeys(("tags", "forget-tags"), _Tags),
    **dict.fromkeys(("keep-ring", "redo-ring"), _RingStep),
    **dict.fromkeys(("trial", "rings", "ring-trial", "self-test", "confirm", "stop"), _Simple),
}


@blueprint.before_request
def only_the_owner() -> None:
    require_owner()
    if "table_id" in (request.view_args or {}):
        g.table = application().tables.get((request.view_args or {}).pop("table_id"))


def _table() -> Table:
    table: Table = g.table
    return table


def _box() -> Box:
    return application().at(_table().id).box


def _station() -> Station:
    return application().at(_table().id).station


@blueprint.get("/<int:table_id>/stream")
def stream_box() -> ResponseReturnValue:
    return stream(_station().owner_channel)


@blueprint.put("/<int:table_id>/deck")
def edit_deck() -> ResponseReturnValue:
    with _table().lock.changing():
        _box().edit_deck(parse(_Deck, body()).cards)
    return {}


@blueprint.post("/<int:table_id>/chore")
def direct_station() -> ResponseReturnValue:
    station, box, order = _station(), _box(), parse_event(_ORDERS, body())
    with _table().lock.changing():
        match order:
            case _Calibrate():
                station.lend_to_owner(ShakeWizard(box.microphones, order.goal, order.igloo))
            case _Tags(type="tags"):
                station.lend_to_owner(Enrolment(box, order.target))
            case _Tags():
                box.forget_tags(order.target)
            case _Redo():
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


@blueprint.route("/<int:table_id>/takes/<int:count>/<name>", methods=["PUT", "DELETE"])
def amend_take(count: int, name: str) -> ResponseReturnValue:
    takes, take = _box().calibration.takes, TakeId(count, name)
    with _table().lock.changing():
        if take not in takes.all:
            raise NotFound("not-found", thing="take")
        if request.method == "PUT":
            takes.relabel(take, parse(_Label, body()).count)
        else:
            takes.remove(take)
    return {}


@blueprint.delete("/<int:table_id>/takes")
def start_over() -> ResponseReturnValue:
    takes = _box().calibration.takes
    with _table().lock.changing():
        for take in takes.all:
            takes.remove(take)
    return {}


@blueprint.delete("/<int:table_id>/microphones/<microphone>")
def forget_microphone(microphone: str) -> ResponseReturnValue:
    with _table().lock.changing():
        if isinstance(_station().borrower, ShakeWizard):
            _station().lender.return_to_game()
        _box().microphones.remove(microphone)
    return {}
