"""Teaching a box its NFC tags, one after another."""

from companion.igloo_pop.box.box import Box
from companion.igloo_pop.observations import CardTag, IglooTag, Tag
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import ColourTag, TagSeen
from companion.table.assistant import Beep
from companion.words.language import sentence


class Enrolment:
    """Each tag goes on the `target`, which then moves on to the next card or igloo that has none."""

    doing = sentence("The owner is setting up tags.")
    is_listening = False

    def __init__(self, box: Box, target: Tag) -> None:
        self._box = box
        self._target: Tag | None = target
        self._chosen_by_hand = True

    @property
    def is_done(self) -> bool:
        return self._target is None

    def observe(self, seen: object) -> Beep | None:
        if not isinstance(seen, TagSeen) or self._target is None:
            return None
        # A tag that touches the pad twice must not slide on to the next card.
        if seen.uid in self._box.tags and not self._chosen_by_hand:
            raise Illegal("tag-in-use")
        self._chosen_by_hand = False
        if isinstance(self._target, ColourTag):  # a colour has ten thalers, so it stays the target
            self._box.set_tag(seen.uid, self._target)
            return "sure"
        self._box.forget_tags(self._target)
        self._box.set_tag(seen.uid, self._target)
        self._target = self._next(self._target)
        return "sure" if self._target else "resolved"

    def view(self) -> Json:
        return {"kind": "tags", "target": self._target and self._target.model_dump()}

    def _next(self, done: Tag) -> Tag | None:
        places: list[Tag] = [IglooTag(igloo=count) for count in COUNTS]
        if isinstance(done, CardTag):
            places = [CardTag(card=list(card.numbers), card_copy=card.copy) for card in self._box.deck]
        after = places.index(done) if done in places else 0
        return next(
            (tag for tag in places[after:] + places[:after] if tag not in self._box.tags.values()), None
        )
