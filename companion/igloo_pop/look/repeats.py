"""Whether a picture shows a table that has been scored already, and not cleared since."""

from typing import cast

from companion.igloo_pop.look.album import Album
from companion.igloo_pop.look.sightings import Sighting, card_with, likely
from companion.rules.igloo_pop.resolution import Resolution
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.stickers.findings import Findings


def shows_won_card(findings: Findings, log: Log) -> bool:
    """Whether most igloos stand where they were scored, one on a card that was won. No new round can."""
    results = last.cards if (last := _last_scored(log)) else ()
    scored = {thaler.igloo: result for result in results for thaler in result.thalers}
    unmoved = [
        result
        for igloo in findings.igloos
        if (result := scored.get(igloo.count)) and card_with(likely(igloo.cards)) == result.card
    ]
    return 2 * len(unmoved) > len(findings.igloos) and any(each.winner is not None for each in unmoved)


def is_like_last_round(igloos: list[Sighting], log: Log, album: Album) -> bool:
    """Whether most igloos, of these or of the last round's, are staked as they were. A new round's may be."""
    if (last := _last_scored(log)) is None:
        return False
    deck, look = cast(IglooPop, log.state).deck, album.latest(last.round)
    scored = {
        thaler.igloo: (deck.index(result.card), thaler.player)
        for result in last.cards
        for thaler in result.thalers
    }
    # What the players corrected in the last round's picture will be misread in the same way again.
    pictured = {count: _place(igloo) for count, igloo in look.igloos.items()} if look else {}

    def is_unmoved(igloo: Sighting) -> bool:
        place = _place(igloo)
        fits = igloo.count in scored and all(
            now in (None, then) for now, then in zip(place, scored[igloo.count], strict=True)
        )
        return fits or place == pictured.get(igloo.count)

    return 2 * sum(map(is_unmoved, igloos)) > min(len(igloos), len(scored))


def _place(igloo: Sighting) -> tuple[int | None, int | None]:
    return likely(igloo.cards), likely(igloo.seats)


def _last_scored(log: Log) -> Resolution | None:
    """The latest round in which anything was staked."""
    resolutions = (cast(IglooPop, move.after).resolution for move in reversed(log.moves))
    return next((each for each in resolutions if each and each.cards), None)
