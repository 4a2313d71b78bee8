"""The private routes of a table's page."""

from typing import Literal

from flask import Blueprint, Response, abort, g, request, url_for
from flask.typing import ResponseReturnValue

from companion.igloo_pop.observations import PhoneReport
from companion.rules.refusals import Malformed
from companion.rules.schema import Strict, parse
from companion.station.loan import FOR_THE_GAME, GAME, OWNER, user_of
from companion.station.reports import ShortText
from companion.stickers import MAX_PHOTO_BYTES, BadPhoto
from companion.stickers.ids import card_of
from companion.stickers.photo_queue import TooManyPhotos, sticker_ids
from companion.web.access import application, body, require_owner, require_player
from companion.web.addresses import join_link, on_lan, qr_svg
from companion.web.streaming.stream import stream
from companion.words.language import t

blueprint = Blueprint("table", __name__, url_prefix="/_table")


class _AboutLoan(Strict):
    """Only the game asks in this way. The others ask by starting what they want the station for."""

    type: Literal["ask", "withdraw", "hand-over", "keep"]
    user: ShortText
    asker: str = ""


@blueprint.get("/<int:table_id>/stream")
def stream_table(table_id: int) -> ResponseReturnValue:
    return stream(application().tables.get(table_id).channel)


@blueprint.post("/<int:table_id>/check")
def supply_fact(table_id: int) -> ResponseReturnValue:
    table, who = application().tables.get(table_id), require_player(table_id)
    g.names = table.game.log.header.names if table.game else ()
    sent = parse(PhoneReport, body())
    application().stations[table.id].stand_in(sent.observation, sent.id, sent.round, who)
    return {}


@blueprint.post("/<int:table_id>/loan")
def settle_loan(table_id: int) -> ResponseReturnValue:
    """Any player speaks for the game, but not for the owner or for another phone."""
    table, who = application().tables.get(table_id), require_player(table_id)
    order, lender = parse(_AboutLoan, body()), application().stations[table.id].lender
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


@blueprint.put("/<int:table_id>/photo")
def read_photo(table_id: int) -> ResponseReturnValue:
    """The photo is not kept."""
    require_player(table_id)
    request.max_content_length = MAX_PHOTO_BYTES
    try:
        cards = map(card_of, application().photos.read(request.stream, sticker_ids))
    except BadPhoto as error:
        raise Malformed("bad-photo", why=error.why) from None
    except TooManyPhotos:
        abort(429, t("Other photos are being read. Try again in a moment."))
    return {"cards": [{"numbers": numbers, "copy": copy} for numbers, copy in filter(None, cards)]}


@blueprint.get("/<int:table_id>/invite.svg")
def invite(table_id: int) -> ResponseReturnValue:
    require_player(table_id)
    return Response(qr_svg(join_link(application().tables.get(table_id))), mimetype="image/svg+xml")


@blueprint.get("/<int:table_id>/watch.svg")
def watch(table_id: int) -> ResponseReturnValue:
    link = on_lan(url_for("pages.table", table_id=application().tables.get(table_id).id))
    return Response(qr_svg(link), mimetype="image/svg+xml")
