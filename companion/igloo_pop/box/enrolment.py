"""Teaching a box its NFC tags, one after another."""

from companion.igloo_pop.box.box import Box
from companion.igloo_pop.observations import CardTag, IglooTag, Tag
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.schema import Json
from companion.station.reports import Beep, ColourTag, Plain, Sensed, TagSeen
from companion.words.language import sentence


class Enrolment:
    """Each tag goes on the `target`, which then moves on to the next card or igloo that has none."""

    doing = sentence("The owner is setting up tags.")
    is_listening = False

    def __init__(self, box: Box, target: Tag) -> None:
        self._box = box
        self._target: Tag | None = target
        self._in_use: str | None = None  # the tag last tapped, if it is on something else

    @property
    def is_done(self) -> bool:
        return self._target is None

    def observe(self, seen: Sensed) -> Beep | None:
        """Only confirm moves a tag that is in use: a second tap could be the same touch of the pad."""
        if self._target is None:
            return None
        if seen == Plain(kind="confirm") and self._in_use:
            return self._put(self._in_use, self._target)
        if not isinstance(seen, TagSeen):
            return None
        if self._box.tags.get(seen.uid, self._target) != self._target:
            self._in_use = seen.uid
            return "refused"
        return self._put(seen.uid, self._target)

    def view(self) -> Json:
        place = self._box.tags.get(self._in_use or "")
        return {
            "kind": "tags",
            "target": self._target and self._target.model_dump(),
            "in_use_on": place and place.model_dump(),
        }

    def _put(self, uid: str, target: Tag) -> Beep:
        self._in_use = None
        if isinstance(target, ColourTag):  # a colour has ten thalers, so it stays the target
            self._box.set_tag(uid, target)
            return "sure"
        self._box.forget_tags(target)
        self._box.set_tag(uid, target)
        self._target = self._next(target)
        return "sure" if self._target else "resolved"

    def _next(self, done: Tag) -> Tag | None:
        places: list[Tag] = [IglooTag(igloo=count) for count in COUNTS]
        if isinstance(done, CardTag):
            places = [CardTag(card=list(card.numbers), card_copy=card.copy) for card in self._box.deck]
        after = places.index(done) if done in places else 0
        return next(
            (tag for tag in places[after:] + places[:after] if tag not in self._box.tags.values()), None
        )
