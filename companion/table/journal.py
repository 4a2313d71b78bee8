"""A game's log, for people: what was entered, and by whom."""

from companion.rules.schema import Json
from companion.storage.database import Database
from companion.table.keys import Visitor
from companion.table.live_game import LiveGame
from companion.views import says
from companion.words.senders import sender_of

PAGE = 100


def journal(database: Database, game: LiveGame, reader: Visitor, before: int | None = None) -> list[Json]:
    """One page, newest first. An entry that can be amended has the `event` that stands for it now."""
    with game.lock.reading():
        log, viewpoint, phones = game.log.snapshot(), game.seats.viewpoint(reader), game.seats.phones
    last = log.revision if before is None else max(0, min(before - 1, log.revision))
    query = """SELECT revision, sent_by FROM events WHERE game_id = ? AND revision <= ?
        ORDER BY revision DESC LIMIT ?"""
    entries = []
    for revision, sent_by in database.rows(query, game.id, last, PAGE):
        entry, move = log.entries[revision - 1], log.move(revision)
        role, _, number = sent_by.partition(" ")
        names = [log.header.names[seat] for seat, phone in phones.items() if str(phone) == number]
        entries.append(
            {
                "revision": revision,
                "move": move and move.revision,
                "says": says(log, revision, viewpoint),
                "by": sender_of(role, names, log.events[revision - 1].get("source")),
                "undone": entry.undoes is None and (move is None or move.versions[-1][0] != revision),
                "event": move.event.model_dump(exclude_unset=True)
                if move and move.versions[-1][0] == revision and not viewpoint.hides(log.secret_of(revision))
                else None,
            }
        )
    return entries
