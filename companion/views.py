"""A game as someone may see it. Every view leaves the server through here, with its secrets filtered."""

from companion.rules.game import Game
from companion.rules.log import Log
from companion.rules.schema import Json
from companion.table.seats import Sight
from companion.words import describe, headline
from companion.words.language import t


def state_view(log: Log, state: Game, sight: Sight) -> Json:
    """Any state of that game: the present one, an earlier one, or one that an event would lead to."""
    header, seen, in_the_open = log.header, state.seen_by(sight.sees), state.seen_by(())
    return {
        "revision": log.revision,
        **vars(seen.standing()),
        "game": header.game,
        "players": [{"name": n, "colour": c} for n, c in zip(header.names, header.colours, strict=True)],
        "options": header.options,
        "headline": headline(header, in_the_open),
        "open_scores": in_the_open.standing().scores,
        "mine": sight.mine,
        "state": seen.view(),
    }


def latest_view(log: Log, sight: Sight) -> Json | None:
    """What this viewer's undo would take back, so that its button can name it."""
    for revision in log.standing_revisions():
        if not sight.hides(log.secret_of(revision)):
            return {"revision": revision, "says": says(log, revision, sight)}
    return None


def says(log: Log, revision: int, sight: Sight) -> str:
    """That revision's event in a few words."""
    entry = log.entries[revision - 1]
    if entry.undoes is not None:
        return t("Taken back: {what}", what=says(log, entry.undoes, sight))
    if (seat := log.secret_of(revision)) is not None and sight.hides(seat):
        return t("A secret of {name}", name=log.header.names[seat])
    what = describe(log.header, entry.move, entry.met.seen_by(sight.sees))
    return what if entry.corrects is None else t("Corrected: {what}", what=what)
