"""A game's log, for people: what was entered, and by whom."""

from companion.rules.schema import Json
from companion.table.games import LiveGame
from companion.table.seats import Sight
from companion.views import says
from companion.words.language import sentence, t, together

PAGE = 100

_SENSORS = {"cradle": sentence("by the cradle"), "camera": sentence("by the camera")}
_SENDERS = {
    "station": sentence("at the station"),
    "phone": sentence("on a phone"),
    "owner": sentence("by the owner"),
    "code": sentence("by a program"),
}


def journal(game: LiveGame, sight: Sight, before: int | None = None) -> list[Json]:
    """Newest first. An entry that can be amended has the `event` that stands for it now."""
    log = game.log
    last = log.revision if before is None else max(0, min(before - 1, log.revision))
    entries = []
    for revision, sent_by in game.senders(last - PAGE + 1, last):
        entry, move = log.entries[revision - 1], log.move(revision)
        entries.append(
            {
                "revision": revision,
                "move": move and move.revision,
                "says": says(log, revision, sight),
                "by": _by(game, sent_by, log.events[revision - 1].get("source")),
                "undone": entry.undoes is None and (move is None or move.versions[-1][0] != revision),
                "event": move.event.model_dump(exclude_unset=True)
                if move and move.versions[-1][0] == revision and not sight.hides(log.secret_of(revision))
                else None,
            }
        )
    return entries


def _by(game: LiveGame, sent_by: str, source: str | None) -> str:
    role, _, number = sent_by.partition(" ")
    if role == "station":
        return t(_SENSORS.get(source or "", _SENDERS[role]))
    if number and (seats := game.seats.held_by(int(number))):
        return t("on the phone of {names}", names=together([game.log.header.names[seat] for seat in seats]))
    return t(_SENDERS[role])
