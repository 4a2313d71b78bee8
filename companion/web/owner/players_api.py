"""The private routes about the history's players: the owner's corrections, and names for the set-up form."""

from typing import Annotated

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.history.players import is_guest, is_readable
from companion.history.renaming import PlayedTogether
from companion.rules.header import MAX_NAME
from companion.rules.schema import Strict, parse
from companion.web.access import application, body, require_owner, require_player
from companion.web.owner.history_api import number, play_of
from companion.words.language import t

blueprint = Blueprint("players_api", __name__)


class _Name(Strict):
    name: Annotated[str, Field(max_length=MAX_NAME)]
    merge: bool = False  # the answer to what was asked


@blueprint.get("/_table/<table_id>/players")
def names(table_id: str) -> ResponseReturnValue:
    """The table's recent players or, with `?called=`, the server's players whom that name may mean."""
    require_player(number(table_id))
    players, table = application().history.players, application().tables.get(number(table_id))
    if "called" in request.args:
        return {"names": players.namesakes(request.args["called"][:MAX_NAME])}
    return {"names": players.recent(table.id)}


@blueprint.put("/_history/players/<player_id>")
def rename(player_id: str) -> ResponseReturnValue:
    require_owner()
    history, player, wish = application().history, number(player_id), parse(_Name, body())
    name, old_name = wish.name.strip(), history.players.name(player) or abort(404)
    if not is_readable(name) or is_guest(name):
        abort(400, t("Choose a name that is not blank, and not a colour."))
    if not wish.merge and history.players.find(name) not in (None, player):
        both = {"name": old_name, "other": history.players.spelling(name)}
        return {"ask": t("Count all of {name}'s games as {other}'s? You can undo it later.", **both)}
    if not wish.merge and history.renaming.would_part(player, name):
        return {
            "ask": t(
                "Make {name} and {other} two players? Each keeps the games entered under their name.",
                name=old_name,
                other=name,
            )
        }
    try:
        return {"page": url_for("history.player", player_id=history.renaming.rename(player, name))}
    except PlayedTogether:
        abort(
            409, t("{name} and {other} played together, so they are two people.", name=old_name, other=name)
        )


@blueprint.delete("/_history/players/<player_id>/names")
def free_name(player_id: str) -> ResponseReturnValue:
    require_owner()
    application().history.renaming.free(number(player_id), parse(_Name, body()).name)
    return {"page": url_for("history.player", player_id=player_id)}


@blueprint.put("/_history/games/<game_id>/seats/<seat>")
def reassign(game_id: str, seat: str) -> ResponseReturnValue:
    require_owner()
    play, name = play_of(game_id), parse(_Name, body()).name.strip()
    if not is_readable(name):
        abort(400, t("That name is blank or holds a control character."))
    try:
        application().history.renaming.reassign(play.id, number(seat), name)
    except PlayedTogether:
        abort(409, t("{name} has another seat in this game.", name=name))
    return {"page": url_for("history.play", game_id=play.id)}
