"""A round's looks as the check sees them: the claims that they enter, and what is left to ask.

An answer is an ordinary claim or correction, so it can be undone, and the question then comes back.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, cast

from companion.igloo_pop.look.album import Album, Look
from companion.igloo_pop.look.doubts import Question, about_claim, about_unclaimed, trouble_view
from companion.igloo_pop.look.placing import Placing
from companion.igloo_pop.look.repeats import is_like_last_round, shows_won_card
from companion.igloo_pop.look.sightings import Sighting, cards_in_play, sightings
from companion.igloo_pop.observations import AboutLook, NotStaked, Overlook, Place, Watch
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.igloo_pop.resolution import Stake
from companion.rules.igloo_pop.state import IglooPop
from companion.rules.log import Log
from companion.rules.moves import Move
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.rules.versions import revision_of
from companion.stickers.findings import Photo, Spot, Trouble

# Who last set a claim: a look, or a person before the igloo was first seen, or after.
_Author = Literal["look", "before", "after"]
_SAME_TABLE = Trouble("same-table")


class Looking:
    def __init__(self, log: Log, album: Album) -> None:
        self._log, self._album = log, album

    @property
    def look(self) -> Look | None:
        return self._album.latest(self._state.round)

    @property
    def is_watching(self) -> bool:
        return self._album.watching == self._state.round

    @property
    def is_under_way(self) -> bool:
        return self.is_watching or self.look is not None

    @property
    def is_unsure(self) -> bool:
        return bool(self.trouble() or self.questions())

    def watch(self, is_on: bool) -> None:
        if (round_number := self._state.round if is_on else None) != self._album.watching:
            self._album.watching = round_number
            self._album.save()

    def see(self, photo: Photo, picture: str, by_camera: bool) -> Iterator[Json]:
        """Enters the picture's claims, if it shows an igloo. `picture` names it."""
        if not photo.findings.igloos:
            return
        state, earlier = self._state, self.look
        if shows_won_card(photo.findings, self._log):
            raise Illegal("same-table")
        spell = earlier if by_camera and earlier and earlier.by_camera else None
        new = sightings(photo.findings, picture, state, self._log.header.colours, self._log.revision)
        is_repeat = is_like_last_round(new, self._log, self._album)
        igloos = self._with_earlier(new, photo, picture, earlier, same_camera=spell is not None)
        guesses = (self._news(igloo) for igloo in sorted(igloos, key=lambda igloo: -igloo.confidence))
        placing = Placing(
            self._log, list(filter(None, guesses)), cards_in_play(photo.findings.stickers, state)
        )
        claimed = placing.placed | {claim.igloo for claim in state.claimed if claim.is_true}
        has_event = spell is None or bool(placing.changes)
        look = Look(
            state.round,
            (spell.revisions if spell else []) + [self._log.revision + 1] * has_event,
            by_camera,
            picture,
            photo.shape,
            {
                each.count: replace(each, is_settled=True) if each.count in claimed else each
                for each in igloos
            },
            (_SAME_TABLE,) * is_repeat + photo.findings.troubles,
            [each for each in earlier.overlooked if spell or each == _SAME_TABLE] if earlier else [],
        )
        # Noted first, or a power cut could leave doubtful claims without their questions.
        looks = self._album.looks
        self._album.add(look, photo.jpeg, instead_of=spell)
        try:
            if has_event:
                yield {**placing.event(), "source": "camera" if by_camera else "photo"}
        except GeneratorExit:
            self._album.looks = looks
            raise

    def hear(self, said: AboutLook) -> Iterator[Json]:
        match said:
            case Watch():
                self.watch(True)
            case Place():
                card = self._state.find_card(said.card, said.card_copy)
                yield from self.place(Stake(said.player, card, said.igloo))
            case NotStaked():
                yield from self._not_staked(said.igloo)
            case Overlook():
                self.overlook(Trouble(said.trouble, said.spot and Spot(*said.spot)))

    def place(self, stake: Stake) -> Iterator[Json]:
        """A person's word on an igloo of the picture."""
        placing = Placing(self._log, [stake], [stake.card])
        if not placing.placed:
            raise cast(Illegal, placing.refusal)
        change, *more = placing.changes
        yield (
            placing.event()
            if more
            else {"type": "correct", **change}
            if "target" in change
            else change["event"]
        )

    def _not_staked(self, count: int) -> Iterator[Json]:
        if (look := self.look) is None or count not in look.igloos:
            raise Illegal("stale")
        if claim := self._state.claim_of(count):
            yield {"type": "edit", "changes": [{"target": claim.revision, "event": None}]}
        look.igloos[count] = replace(look.igloos[count], is_settled=True)
        self._album.save()

    def overlook(self, trouble: Trouble) -> None:
        if look := self.look:
            look.overlooked.append(trouble)
            self._album.save()

    def trouble(self) -> Trouble | None:
        """Each igloo that the players have since added by hand explains one, but a blur may hide several."""
        look, claims = self.look, self._state.claimed
        if look and _SAME_TABLE in look.open_troubles:
            return _SAME_TABLE
        if look is None or len(claims) == len(COUNTS):
            return None
        first = min(igloo.since for igloo in look.igloos.values())
        added = sum(
            revision_of(claim.revision) > first and claim.igloo not in look.igloos for claim in claims
        )
        left = (each for at, each in enumerate(look.open_troubles) if at >= added or each.kind == "blurred")
        return next(left, None)

    def questions(self) -> list[Question]:
        look, state, questions = self.look, self._state, []
        for igloo in look.igloos.values() if look else ():
            claim = state.claim_of(igloo.count)
            if claim is None:
                questions.append(None if igloo.is_settled else about_unclaimed(igloo, state))
            elif (author := self._author(claim, igloo)) == "look" and igloo.is_gone:
                questions.append(Question(igloo, "gone", state.deck.index(claim.card), None))
            elif author != "after":
                questions.append(about_claim(igloo, claim, author == "before", state))
        return list(filter(None, questions))

    def refuse_if_unsure(self) -> None:
        if self.is_unsure:
            raise Illegal("look-unsure")

    def taught_hues(self, scored: IglooPop) -> list[tuple[str, float]]:
        """The thalers of each colour that the picture had wrong, or was unsure of, in a round now scored."""
        look = self._album.latest(scored.round)
        seen = [
            (claim, igloo)
            for claim in scored.claimed
            if look and (igloo := look.igloos.get(claim.igloo or 0)) and igloo.hue is not None
        ]
        taught = {claim.player for claim, igloo in seen if igloo.is_unsure_of(claim.player)}
        colours = self._log.header.colours
        return [(colours[claim.player], igloo.hue or 0.0) for claim, igloo in seen if claim.player in taught]

    def view(self) -> Json:
        state, look = self._state, self.look
        view = {"watching": self.is_watching, "is_habit": self._is_habit()}
        if look is None:
            return view
        trouble, questions = self.trouble(), self.questions()
        shapes = {each.picture: each.shape for each in self._album.looks}
        return view | {
            "picture": look.picture,
            "shapes": {name: shapes[name] for name in self._album.pictures if name in shapes},
            "undo": self.undo(),
            "igloos": [
                {"igloo": each.count, "picture": each.picture, "spot": each.spot, "thaler": each.thaler}
                for each in look.igloos.values()
            ],
            "trouble": trouble and trouble_view(trouble),
            "questions": [question.view(state) for question in questions],
        }

    def undo(self) -> Json | None:
        """The event that takes back the whole look, if nothing has been entered since."""
        revisions = self._album.standing(look) if (look := self.look) else []
        is_latest = next(self._log.standing_revisions(), None) in revisions
        return {"type": "undo", "target": revisions} if is_latest else None

    @property
    def _state(self) -> IglooPop:
        return cast(IglooPop, self._log.state)

    def _is_habit(self) -> bool:
        """Whether this table is likely to want a picture: unless it scored the last round without one."""
        last = self._state.resolution
        return last is None or any(look.round == last.round for look in self._album.looks)

    def _with_earlier(
        self, new: list[Sighting], photo: Photo, picture: str, earlier: Look | None, same_camera: bool
    ) -> list[Sighting]:
        old = dict(earlier.igloos) if earlier else {}
        merged = [each.after(old.pop(each.count), same_camera) if each.count in old else each for each in new]
        # With every igloo accounted for, one that has no claim and no longer shows was turned by mistake.
        # Nor does a picture that may be of the last round make up for what this one lacks.
        is_partial = photo.findings.troubles and not (earlier and _SAME_TABLE in earlier.open_troubles)
        rest = [each for each in old.values() if each.is_settled or is_partial]
        rest = rest if is_partial else [replace(each, is_gone=True) for each in rest]
        rest = [replace(each, picture=picture) for each in rest] if same_camera else rest
        return sorted(merged + rest, key=lambda igloo: igloo.count)

    def _news(self, igloo: Sighting) -> Stake | None:
        """The claim to enter or change. What a person has entered or removed stays so."""
        guess, claim = igloo.guess(self._state.deck), self._state.claim_of(igloo.count)
        if claim is None:
            return None if igloo.is_settled else guess
        is_changed = guess and (guess.card, guess.player) != (claim.card, claim.player)
        return guess if is_changed and self._author(claim, igloo) == "look" else None

    def _author(self, claim: Stake, igloo: Sighting) -> _Author:
        revision = revision_of(cast(Move, self._log.move(claim.revision)).version)
        return (
            "look" if self._album.has_entered(revision) else "after" if revision > igloo.since else "before"
        )
