"""The private routes behind the history's pages, and the set-up form's recent players."""

import unicodedata
from typing import Annotated

from flask import Blueprint, Response, abort, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

from companion.history.exports import results_csv, rounds_csv
from companion.history.past_games import LAST, Play
from companion.history.players import PlayedTogether, is_guest
from companion.history.story import Story
from companion.rules.header import MAX_NAME
from companion.rules.refusals import Refusal
from companion.rules.schema import Strict, parse
from companion.web.access import application, body, require_owner, require_player, visitor
from companion.words import explain
from companion.words.language import t

blueprint = Blueprint("history_api", __name__)

MAX_UPLOAD_MB = 2
_EXPORTED_AT_ONCE = 500


class _Rename(Strict):
    name: Annotated[str, Field(max_length=MAX_NAME)]
    merge: bool = False


def number(text: str) -> int:
    """A number from an address, if SQLite can hold it."""
    if not (text.isascii() and text.isdigit() and len(text) < len(str(LAST))):
        abort(404)
    return int(text)


def story_of(game_id: str) -> Story:
    return Story(application().games.get(game_id).snapshot_for(visitor())[0])


def play_of(game_id: str) -> Play:
    application().history.backlog.read([game_id])
    return application().history.past_games.play(game_id)


@blueprint.get("/_table/<table_id>/players")
def recent_players(table_id: str) -> ResponseReturnValue:
    require_player(number(table_id))
    return {"names": application().history.players.recent(application().tables.get(number(table_id)).id)}


@blueprint.get("/_history/games/<game_id>/steps/<step>")
def step(game_id: str, step: str) -> ResponseReturnValue:
    require_owner()
    return story_of(game_id).step(number(step))


@blueprint.get("/_history/games/<game_id>/rounds.csv")
def export_rounds(game_id: str) -> ResponseReturnValue:
    require_owner()
    play = play_of(game_id)
    return _download(rounds_csv(play, story_of(game_id).rounds()), f"{play.game}-{play.id}.csv")


@blueprint.get("/_history/results.csv")
def export_results() -> ResponseReturnValue:
    require_owner()
    history = application().history
    history.backlog.work_off()
    plays: list[Play] = []
    while more := history.past_games.plays(_EXPORTED_AT_ONCE, before=plays[-1].sequence if plays else LAST):
        plays += more
    return _download(results_csv(reversed(plays)), "igloo-history.csv")


@blueprint.put("/_history/records")
def import_record() -> ResponseReturnValue:
    require_owner()
    request.max_content_length = MAX_UPLOAD_MB * 1_000_000
    try:
        game_id, added = application().history.import_record(request.get_data())
    except Refusal as refusal:
        error = t("Line {line}: {why}", line=refusal.line, why=explain(refusal))
        return {"error": error, "code": refusal.code, "line": refusal.line}, 400
    answer = {"id": game_id, "added": added, "page": url_for("history.play", game_id=game_id)}
    return answer, 201 if added else 200


@blueprint.delete("/_history/games/<game_id>")
def delete_game(game_id: str) -> ResponseReturnValue:
    require_owner()
    for table in application().tables.all():
        if table.game and table.game.id == game_id:
            abort(409, t("This game is still on {table}. Start another there first.", table=table.name))
    application().games.delete(game_id)
    return {}


@blueprint.put("/_history/players/<player_id>")
def rename_player(player_id: str) -> ResponseReturnValue:
    require_owner()
    ledger, player, wish = application().history.ledger, number(player_id), parse(_Rename, body())
    name, old_name = wish.name.strip(), ledger.players.name(player) or abort(404)
    if not name or is_guest(name) or any(unicodedata.category(letter) == "Cc" for letter in name):
        abort(400, t("Choose a name that is not blank, and not a colour."))
    if (other := ledger.players.find(name)) not in (None, player) and not wish.merge:
        names = {"name": old_name, "other": ledger.players.name(other or player)}
        return {"ask": t("Count all of {name}'s games as {other}'s? This cannot be undone.", **names)}
    try:
        return {"page": url_for("history.player", player_id=ledger.rename(player, name))}
    except PlayedTogether:
        abort(
            409, t("{name} and {other} played together, so they are two people.", name=old_name, other=name)
        )


def _download(table: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(table, content_type="text/csv; charset=utf-8", headers=headers)
