"""The private routes that take games into the history, and out of it."""

from collections.abc import Iterable, Iterator

from flask import Blueprint, Response, abort, request, url_for
from flask.typing import ResponseReturnValue

from companion.history.exports import results_csv, rounds_csv
from companion.history.past_games import LAST, Play
from companion.history.playback import Playback
from companion.rules.log import Log
from companion.rules.record import read_records
from companion.rules.refusals import Refusal
from companion.rules.schema import Json
from companion.web.access import application, require_owner, visitor
from companion.words import explain, title
from companion.words.language import speaking, spoken, t

blueprint = Blueprint("history_api", __name__)

MAX_UPLOAD_MB = 2


def number(text: str) -> int:
    """A number from an address, if SQLite can hold it."""
    if not (text.isascii() and text.isdigit() and len(text) < len(str(LAST))):
        abort(404)
    return int(text)


def playback_of(game_id: str) -> Playback:
    log, _ = application().games.get(game_id).snapshot_for(visitor())
    return Playback(log, {who.seat: who.name for who in play_of(game_id).placings})


def play_of(game_id: str) -> Play:
    application().history.results.replay_unread([game_id])
    return application().history.past_games.play(game_id)


@blueprint.get("/_history/games/<game_id>/steps/<step>")
def step(game_id: str, step: str) -> ResponseReturnValue:
    require_owner()
    return playback_of(game_id).step(number(step))


@blueprint.get("/_history/games/<game_id>/rounds.csv")
def export_rounds(game_id: str) -> ResponseReturnValue:
    require_owner()
    play = play_of(game_id)
    return _download([rounds_csv(play, playback_of(game_id).rounds())], f"{play.game}-{play.id}.csv")


@blueprint.get("/_history/results.csv")
def export_results() -> ResponseReturnValue:
    require_owner()
    application().history.results.catch_up()
    return _download(results_csv(application().history.past_games.every_play()), "igloo-history.csv")


@blueprint.get("/_history/records")
def export_records() -> ResponseReturnValue:
    require_owner()
    application().history.results.catch_up()
    return _download(application().history.records.all(), "igloo-history.jsonl", "application/jsonl")


@blueprint.put("/_history/records")
def import_record() -> ResponseReturnValue:
    """`?line=` is where the body begins in its file. Of several records, all are checked before any is taken.

    The answer is about the last, and then has `games` with the answer for each.
    """
    require_owner()
    request.max_content_length = MAX_UPLOAD_MB * 1_000_000
    try:
        logs = list(read_records(request.get_data()))
    except Refusal as refusal:
        line = (refusal.line or 1) + request.args.get("line", 1, type=int) - 1
        error = t("Line {line}: {why}", line=line, why=explain(refusal))
        return {"error": error, "code": refusal.code, "line": line}, 400
    games = list(map(_import, logs))
    status = 201 if any(game["added"] for game in games) else 200
    return {**games[-1], **({"games": games} if games[1:] else {})}, status


def _import(log: Log) -> Json:
    importer, set_aside = application().history.importer, application().games.set_aside
    taken = importer.import_game(log, set_aside, "replace" in request.args, "rename" in request.args)
    page = url_for("history.play", game_id=taken.id)
    game = _in_brief(play_of(taken.id)) if taken.outcome == "differs" else None
    return {**taken._asdict(), "added": taken.outcome == "added", "page": page, "game": game}


@blueprint.delete("/_history/games/<game_id>")
def delete_game(game_id: str) -> ResponseReturnValue:
    require_owner()
    application().games.delete(game_id)
    return {}


def _in_brief(play: Play) -> str:
    when = [str(play.started.date())] if play.started else []
    return ", ".join([title(play.game), *when, *(who.name for who in play.placings)])


def _download(blocks: Iterable[bytes], name: str, kind: str = "text/csv") -> Response:
    """The blocks are made as they are sent, after the request has ended."""
    language = spoken.get()

    def in_that_language() -> Iterator[bytes]:
        with speaking(language):
            yield from blocks

    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(in_that_language(), content_type=f"{kind}; charset=utf-8", headers=headers)
