"""A table's hall of fame, for its players, and the owner's switch for it."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from companion.history.hall import standings
from companion.history.past_games import LAST
from companion.rules.registry import GAMES
from companion.rules.schema import Strict, parse
from companion.web.access import application, body, require_owner, require_player
from companion.words import title
from companion.words.language import t

blueprint = Blueprint("hall", __name__)

_LADDER_LENGTH = 10
_CATCH_UP_SECONDS = 1.0


class _Switch(Strict):
    open: bool


@blueprint.get("/tables/<int:table_id>/hall")
def page(table_id: int) -> ResponseReturnValue:
    """Shows one game's ratings and records: those of `?game=`, or else of the table's own."""
    table, _ = application().tables.get(table_id), require_player(table_id)
    hall, past = application().at(table_id).hall, application().history.past_games
    if not hall.is_open:
        abort(403, t("The owner has turned the hall of fame off."))
    up_to_date = application().history.results.catch_up(_CATCH_UP_SECONDS)
    players, tonight = past.players_at(table_id), standings(hall.tonight())
    games = [game for game in GAMES if past.leaderboard(game, 1, players)]
    wishes = (request.args.get("game"), table.game and table.game.log.header.game, *games)
    game = next((wish for wish in wishes if wish in games), None)
    ladder = past.leaderboard(game, LAST, players) if game else []
    # Whoever played tonight finds their name, however far down it is.
    listed = {row["player_id"] for row in ladder[:_LADDER_LENGTH]} | {each.who.player_id for each in tonight}
    return render_template(
        "hall.html",
        table=table,
        up_to_date=up_to_date,
        tonight=tonight,
        evening_ends=hall.evening_ends,
        titles={game: title(game) for game in games},
        game=game,
        ladder=ladder,
        listed=listed,
        feats=past.bests(game, players) if game else [],
    )


@blueprint.put("/_owner/tables/<int:table_id>/hall")
def switch(table_id: int) -> ResponseReturnValue:
    require_owner()
    table, wish = application().tables.get(table_id), parse(_Switch, body())
    with table.lock.changing():
        application().at(table_id).hall.set_open(wish.open)
    return {}
