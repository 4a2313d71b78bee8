"""The private routes of a table's page."""

import contextlib
from typing import IO, Literal, cast

from flask import Blueprint, Response, abort, g, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.wsgi import LimitedStream

from companion.igloo_pop.observations import PhoneReport, Picture, Report
from companion.rules.header import MAX_NAME
from companion.rules.refusals import Illegal, Malformed
from companion.rules.schema import Json, Strict, parse
from companion.sensing.photo import MAX_PHOTO_BYTES, BadPhoto
from companion.station.loan import FOR_THE_GAME, GAME, OWNER, user_of
from companion.station.reports import ShortText
from companion.web.access import application, body_as, players_table, require_owner, require_player, visitor
from companion.web.addresses import join_link, on_lan, other_join_links, qr_svg
from companion.web.streams import stream

blueprint = Blueprint("table", __name__, url_prefix="/_table/<int:table_id>")


class _LoanRequest(Strict):
    """Only the game sends "ask". The others ask for the station by starting what they want it for."""

    type: Literal["ask", "withdraw", "hand-over", "keep"]
    user: ShortText
    asker: str = ""


class _PhotoOfRound(Strict):
    id: ShortText
    round: ShortText


@blueprint.get("/stream")
def stream_table(table_id: int) -> ResponseReturnValue:
    return stream(application().tables.get(table_id).channel)


@blueprint.post("/check")
def post_observation(table_id: int) -> ResponseReturnValue:
    at = players_table(table_id)
    g.names = at.table.game.log.header.names if at.table.game else ()
    at.inputs.from_phone(body_as(PhoneReport), visitor())
    return {}


@blueprint.post("/loan")
def settle_loan(table_id: int) -> ResponseReturnValue:
    """Any player speaks for the game, but not for the owner or for another phone."""
    at, sent = players_table(table_id), body_as(_LoanRequest)
    if sent.user == OWNER:
        require_owner()
    user = sent.user if sent.user in (GAME, OWNER) else user_of(visitor())
    with at.table.lock.changing():
        if sent.type == "ask":
            at.station.lender.ask(FOR_THE_GAME)
        elif sent.type == "withdraw":
            at.station.lender.give_back(user)
        else:
            at.station.lender.answer(user, sent.asker, agrees=sent.type == "hand-over")
    return {}


@blueprint.post("/countdown")
def count_down(table_id: int) -> ResponseReturnValue:
    players_table(table_id).table.count_down()
    return {}


@blueprint.post("/camera")
def expect_photo(table_id: int) -> ResponseReturnValue:
    require_player(table_id)
    application().photos.warm_up()
    return {}


@blueprint.put("/photo")
def read_photo(table_id: int) -> ResponseReturnValue:
    """Answers with the photo's cards. Given an `id` and a `round`, it also passes the photo to the check."""
    at = players_table(table_id)
    named = {name: request.args[name] for name in _PhotoOfRound.model_fields if name in request.args}
    check = parse(_PhotoOfRound, named) if named else None
    request.max_content_length = MAX_PHOTO_BYTES
    # The request's own stream refuses the read that finds the end of a body of exactly the limit.
    body = LimitedStream(request.stream, request.content_length or 0)
    try:
        photo = at.inputs.read_photo(cast(IO[bytes], body))
    except BadPhoto as error:
        raise Malformed("bad-photo", why=error.why) from None
    answer: Json = {"cards": [name._asdict() for name in photo.findings.card_names]}
    if check:
        report = Report(check.id, visitor(), application().clock(), check.round)
        with at.table.lock.changing():
            at.inputs.assistant.observe(Picture(check.id, photo, by_camera=False), report)
        answer["igloos"] = len(photo.findings.igloos)
    return answer


@blueprint.get("/pictures/<name>.jpg")
def picture(table_id: int, name: str) -> ResponseReturnValue:
    """Only players may see a photo, since it may show more of a home than its table."""
    at, jpeg = players_table(table_id), None
    with at.table.lock.reading(), contextlib.suppress(Illegal):  # another game has begun
        jpeg = at.inputs.assistant.picture(name)
    if jpeg is None:
        abort(404)
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=600"})


@blueprint.get("/invite.svg")
def invite(table_id: int) -> ResponseReturnValue:
    table = players_table(table_id).table
    others = {address.host: link for address, link in other_join_links(table).items()}
    link = (others.get(request.args["at"]) or abort(404)) if "at" in request.args else join_link(table)
    return Response(qr_svg(link), mimetype="image/svg+xml")


@blueprint.get("/watch.svg")
def watch(table_id: int) -> ResponseReturnValue:
    link = on_lan(url_for("pages.table", table_id=application().tables.get(table_id).id))
    return Response(qr_svg(link), mimetype="image/svg+xml")


@blueprint.get("/players")
def player_names(table_id: int) -> ResponseReturnValue:
    """Lists the table's recent players or, with `?called=`, the server's players whom that name may mean."""
    require_player(table_id)
    players, table = application().history.players, application().tables.get(table_id)
    if "called" in request.args:
        return {"names": players.namesakes(request.args["called"][:MAX_NAME])}
    return {"names": players.recent(table.id)}
