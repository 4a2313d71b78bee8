"""A game as someone may see it. Every view leaves the server through here, with its secrets filtered."""

from typing import NamedTuple

from companion.rules.game import Game
from companion.rules.log import Log
from companion.rules.schema import Json
from companion.words import describe, headline
from companion.words.language import t


class Viewpoint(NamedTuple):
    """A viewer's own seats, and the seats whose secrets they see. Viewers with the same share a view."""

    mine: tuple[int, ...] = ()
    sees: tuple[int, ...] = ()

    def hides(self, seat: int | None) -> bool:
        return seat is not None and seat not in self.sees


def state_view(log: Log, state: Game, viewpoint: Viewpoint) -> Json:
    """Shows any state of that game: the present one, an earlier one, or a preview."""
    header, seen, in_the_open = log.header, state.seen_by(viewpoint.sees), state.seen_by(())
    return {
        "revision": log.revision,
        **vars(seen.standing()),
        "game": header.game,
        "players": [{"name": n, "colour": c} for n, c in zip(header.names, header.colours, strict=True)],
        "options": header.options,
        "headline": headline(header, in_the_open),
        "open_scores": in_the_open.standing().scores,
        "mine": viewpoint.mine,
        "state": seen.view(),
    }


def latest_view(log: Log, viewpoint: Viewpoint) -> Json | None:
    """What this viewer's undo would take back, so that its button can name it."""
    for revision in log.standing_revisions():
        if not viewpoint.hides(log.secret_of(revision)):
            return {"revision": revision, "says": says(log, revision, viewpoint)}
    return None


def says(log: Log, revision: int, viewpoint: Viewpoint) -> str:
    """That revision's event in a few words."""
    entry = log.entries[revision - 1]
    if entry.undoes is not None:
        return t("Taken back: {what}", what=says(log, entry.undoes, viewpoint))
    if (seat := log.secret_of(revision)) is not None and viewpoint.hides(seat):
        return t("A secret of {name}", name=log.header.names[seat])
    what = describe(log.header, entry.move, entry.met.seen_by(viewpoint.sees))
    return what if entry.corrects is None else t("Corrected: {what}", what=what)
