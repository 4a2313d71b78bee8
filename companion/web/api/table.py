"""The private routes of a table's page."""

import contextlib
from typing import IO, Literal, cast

from flask import Blueprint, Response, abort, g, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.wsgi import LimitedStream

from companion.igloo_pop.observations import PhoneReport, Picture, Report
from companion.rules.refusals import Illegal, Malformed
from companion.rules.schema import Json, Strict, parse
from companion.sensing.photo import MAX_PHOTO_BYTES, BadPhoto
from companion.sensing.photo.ids import card_of
from companion.station.loan import FOR_THE_GAME, GAME, OWNER, user_of
from companion.station.reports import ShortText
from companion.web.access import application, body, require_owner, require_player
from companion.web.addresses import join_link, on_lan, other_join_links, qr_svg
from companion.web.streams import stream

blueprint = Blueprint("table", __name__, url_prefix="/_table")


class _AboutLoan(Strict):
    """Only the game asks in this way. The others ask by starting what they want the station for."""

    type: Literal["ask", "withdraw", "hand-over", "keep"]
    user: ShortText
    asker: str = ""


class _ForTheCheck(Strict):
    id: ShortText
    round: ShortText


@blueprint.get("/<int:table_id>/stream")
def stream_table(table_id: int) -> ResponseReturnValue:
    return stream(application().tables.get(table_id).channel)


@blueprint.post("/<int:table_id>/check")
def post_observation(table_id: int) -> ResponseReturnValue:
    at, who = application().at(table_id), require_player(table_id)
    g.names = at.table.game.log.header.names if at.table.game else ()
    at.inputs.from_phone(parse(PhoneReport, body()), who)
    return {}


@blueprint.post("/<int:table_id>/loan")
def settle_loan(table_id: int) -> ResponseReturnValue:
    """Any player speaks for the game, but not for the owner or for another phone."""
    table, who = application().tables.get(table_id), require_player(table_id)
    order, lender = parse(_AboutLoan, body()), application().at(table.id).station.lender
    if order.user == OWNER:
        require_owner()
    user = order.user if order.user in (GAME, OWNER) else user_of(who)
    with table.lock.changing():
        if order.type == "ask":
            lender.ask(FOR_THE_GAME)
        elif order.type == "withdraw":
            lender.give_back(user)
        else:
            lender.answer(user, order.asker, agrees=order.type == "hand-over")
    return {}


@blueprint.post("/<int:table_id>/countdown")
def count_down(table_id: int) -> ResponseReturnValue:
    require_player(table_id)
    application().tables.get(table_id).count_down()
    return {}


@blueprint.post("/<int:table_id>/camera")
def expect_photo(table_id: int) -> ResponseReturnValue:
    require_player(table_id)
    application().photos.warm_up()
    return {}


@blueprint.put("/<int:table_id>/photo")
def read_photo(table_id: int) -> ResponseReturnValue:
    """With an `id` and a `round`, its igloos go to the check. Without, nothing is said of them."""
    at, who = application().at(table_id), require_player(table_id)
    named = {name: request.args[name] for name in _ForTheCheck.model_fields if name in request.args}
    check = parse(_ForTheCheck, named) if named else None
    request.max_content_length = MAX_PHOTO_BYTES
    # The request's own stream refuses the read that finds the end of a body of exactly the limit.
    body = LimitedStream(request.stream, request.content_length or 0)
    try:
        photo = at.inputs.read_photo(cast(IO[bytes], body))
    except BadPhoto as error:
        raise Malformed("bad-photo", why=error.why) from None
    cards = filter(None, map(card_of, photo.findings.stickers))
    answer: Json = {"cards": [{"numbers": numbers, "copy": copy} for numbers, copy in cards]}
    if check:
        report = Report(check.id, who, application().clock(), check.round)
        with at.table.lock.changing():
            at.inputs.assistant.observe(Picture(check.id, photo, by_camera=False), report)
        answer["igloos"] = len(photo.findings.igloos)
    return answer


@blueprint.get("/<int:table_id>/pictures/<name>.jpg")
def picture(table_id: int, name: str) -> ResponseReturnValue:
    """For players only, since it may show more of a home than its table."""
    at, _ = application().at(table_id), require_player(table_id)
    jpeg = None
    with at.table.lock.reading(), contextlib.suppress(Illegal):  # another game has begun
        jpeg = at.inputs.assistant.picture(name)
    if jpeg is None:
        abort(404)
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=600"})


@blueprint.get("/<int:table_id>/invite.svg")
def invite(table_id: int) -> ResponseReturnValue:
    require_player(table_id)
    table = application().tables.get(table_id)
    others = {address.host: link for address, link in other_join_links(table).items()}
    link = (others.get(request.args["at"]) or abort(404)) if "at" in request.args else join_link(table)
    return Response(qr_svg(link), mimetype="image/svg+xml")


@blueprint.get("/<int:table_id>/watch.svg")
def watch(table_id: int) -> ResponseReturnValue:
    link = on_lan(url_for("pages.table", table_id=application().tables.get(table_id).id))
    return Response(qr_svg(link), mimetype="image/svg+xml")
