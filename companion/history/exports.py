"""The history for other programs: spreadsheets, and the BG Stats app."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from companion.history.names import fold
from companion.history.past_games import Play
from companion.history.story import Round
from companion.words import title
from companion.words.language import spoken

_BG_STATS = "https://app.bgstatsapp.com/createPlay.html?data="
_TIME = "%Y-%m-%d %H:%M:%S"
_COLUMNS = "game_id game variant started_utc seconds seat player colour score rank winner rating table"


def results_csv(plays: Iterable[Play]) -> Iterator[bytes]:
    """A row for each player of each game."""
    yield codecs.BOM_UTF8 + _spreadsheet([_COLUMNS.split()])
    for play in plays:
        seconds = None if play.seconds is None else round(play.seconds)
        game = (play.id, title(play.game), play.variant, play.started and f"{play.started:{_TIME}}", seconds)
        seats = (
            (who.seat, who.name, who.colour, who.score, who.rank, int(who.rank == 1), who.rating)
            for who in play.placings
        )
        yield _spreadsheet((*game, *seat, play.table) for seat in seats)


def rounds_csv(play: Play, rounds: Iterable[Round]) -> bytes:
    names = [placing.name for placing in sorted(play.placings, key=lambda placing: placing.seat)]
    rows = [("round", *names), *((each.number, *each.scores) for each in rounds)]
    return codecs.BOM_UTF8 + _spreadsheet(rows)


def bg_stats_link(play: Play) -> str:
    data = {
        "sourceName": "Igloo Companion",
        "sourcePlayId": play.id,
        "game": {"name": title(play.game), "sourceGameId": play.game, "highestWins": True, "noPoints": False},
        "players": [
            {
                "name": who.name,
                "sourcePlayerId": fold(who.name) if who.player_id else f"guest {who.seat}",
                "score": who.score,
                "rank": who.rank,
                "winner": who.rank == 1,
                "startPlayer": False,  # the history does not keep who began
            }
            for who in sorted(play.placings, key=lambda placing: placing.seat)
        ],
    }
    when: dict[str, object] = {"playDate": f"{play.started:{_TIME}}"} if play.started else {}
    if play.seconds is not None:
        when["durationMin"] = round(play.seconds / 60)
    return _BG_STATS + quote(json.dumps(data | when, ensure_ascii=False, separators=(",", ":")), safe="")


def _spreadsheet(rows: Iterable[Sequence[object]]) -> bytes:
    """CSV for Excel, which needs semicolons in French, and a byte order mark first to read UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if spoken.get() == "fr" else ",", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_no_formula, row) for row in rows)
    return text.getvalue().encode()


def _no_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and fold(cell).startswith(("=", "+", "-", "@")) else cell
