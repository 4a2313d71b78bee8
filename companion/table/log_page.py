"""A game's log, for people: what was entered, and by whom."""

from companion.rules.log import Log
from companion.rules.moves import Move
from companion.rules.schema import Json
from companion.storage.database import Database
from companion.table.keys import Visitor
from companion.table.live_game import LiveGame
from companion.views import says
from companion.words.senders import sender_of

PAGE = 100


def log_page(database: Database, game: LiveGame, reader: Visitor, before: int | None = None) -> list[Json]:
    """Newest first. An entry that still stands has the `move` to edit, and that move's `round`."""
    log, viewpoint = game.snapshot_for(reader)
    last = log.revision if before is None else max(0, min(before - 1, log.revision))
    query = """SELECT revision, sent_by FROM events WHERE game_id = ? AND revision <= ?
        ORDER BY revision DESC LIMIT ?"""
    entries = []
    for revision, sent_by in database.rows(query, game.id, last, PAGE):
        role, *numbers = sent_by.split()  # the phone, and then the seats that it held
        names = [log.header.names[int(seat)] for seat in numbers[1:]]
        is_mine = not viewpoint.hides(*log.secrets_of(revision))
        move = _current_move(log, revision)
        entries.append(
            {
                "revision": revision,
                "says": says(log, revision, viewpoint),
                "by": sender_of(role, names, log.events[revision - 1].get("source")),
                "undone": bool(log.entries[revision - 1].entered) and move is None,
                "can_redo": is_mine and log.can_redo(revision),
                **({"move": move.revision, "round": move.before.round} if move and is_mine else {}),
            }
        )
    return entries


def _current_move(log: Log, revision: int) -> Move | None:
    """A move that is as this revision left it."""
    entered = log.entries[revision - 1].entered
    return next((move for number in entered if (move := log.move(number)) and move.version == number), None)
