"""A game as its events: the part that all games share, which is ids, undo and corrections."""

import copy
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from companion.rules.game import Game
from companion.rules.header import parse_header
from companion.rules.refusals import Illegal, Malformed
from companion.rules.registry import GAMES, rules_of
from companion.rules.schema import Json, Strict, parse, parse_event

MAX_EVENTS = 100_000
# Amending a move replays all that follow it, so this bounds the work that one event can cause.
MAX_REACH = 2_000

EventId = Annotated[str, Field(min_length=1, max_length=200)]


class Envelope(Strict):
    """The optional fields that any event may carry."""

    id: EventId | None = None
    if_revision: int | None = None
    source: Annotated[str, Field(max_length=40)] | None = None
    note: Annotated[str, Field(max_length=500)] | None = None


class Undo(Strict):
    type: Literal["undo"]
    target: EventId | int | None = None


class Correct(Strict):
    type: Literal["correct"]
    target: EventId | int
    event: Json


_ENVELOPE = frozenset(Envelope.model_fields)


@dataclass(frozen=True)
class Move:
    """A game event that has not been undone."""

    # By revision: first as it was entered, then as each correction that still stands has it.
    versions: tuple[tuple[int, Any], ...]
    after: Game

    @property
    def revision(self) -> int:
        return self.versions[0][0]

    @property
    def event(self) -> Any:
        return self.versions[-1][1]


@dataclass(frozen=True)
class Entry:
    """What one revision did, whether or not it still stands. An undo has no `move`."""

    move: Any
    met: Game  # the state that the move was played on
    undoes: int | None = None
    corrects: int | None = None


@dataclass(frozen=True)
class Step:
    """An event that has passed the rules: the log keeps its first `keep` moves and goes on with `moves`."""

    raw: Json
    entry: Entry
    keep: int
    moves: tuple[Move, ...]

    @property
    def after(self) -> Game:
        return self.moves[-1].after if self.moves else self.entry.met


class Log:
    """`check` changes nothing and `append` cannot fail, so an event can be stored between the two."""

    def __init__(self, raw_header: Json) -> None:
        self.raw_header = raw_header
        self.header = parse_header(raw_header)
        if self.header.game not in GAMES:
            raise Malformed("unknown-game", game=self.header.game, known=list(GAMES))
        self._start = rules_of(self.header.game).start(self.header)
        self._event_types: dict[str, type[Strict]] = {
            **self._start.move_types(),
            "undo": Undo,
            "correct": Correct,
        }
        self.events: list[Json] = []
        self.entries: list[Entry] = []
        self.moves: list[Move] = []
        self._revision_of_id: dict[str, int] = {}

    @property
    def revision(self) -> int:
        return len(self.events)

    @property
    def state(self) -> Game:
        return self._state_at(len(self.moves))

    def snapshot(self) -> Self:
        """A copy that later events leave alone."""
        twin = copy.copy(self)
        twin.events, twin.entries, twin.moves = self.events[:], self.entries[:], self.moves[:]
        twin._revision_of_id = dict(self._revision_of_id)
        return twin

    def has_seen(self, raw: Json) -> bool:
        return isinstance(raw.get("id"), str) and raw["id"] in self._revision_of_id

    def play(self, raw: Json) -> None:
        self.append(self.check(raw))

    def check(self, raw: Json, guard: Callable[[int], None] | None = None) -> Step:
        """`guard` hears of each seat whose secrets the event touches, before a refusal could betray them."""
        envelope = parse(Envelope, {key: value for key, value in raw.items() if key in _ENVELOPE})
        event = parse_event(self._event_types, {k: v for k, v in raw.items() if k not in _ENVELOPE})
        if self.has_seen(raw):
            raise Illegal("id-twice", id=envelope.id)
        if envelope.if_revision not in (None, self.revision):
            raise Illegal("stale")
        if self.revision >= MAX_EVENTS:
            raise Illegal("too-many-events", limit=MAX_EVENTS)
        if guard is not None:
            for seat in self._seats_needed(event):
                if seat is not None:
                    guard(seat)
        if isinstance(event, Undo):
            return self._undo(raw, event)
        if isinstance(event, Correct):
            return self._correct(raw, event)
        revision = self.revision + 1
        move = Move(((revision, event),), self.state.play(event, revision))
        return Step(raw, Entry(event, self.state), len(self.moves), (move,))

    def append(self, step: Step) -> None:
        self.events.append(step.raw)
        self.entries.append(step.entry)
        self.moves[step.keep :] = step.moves
        if step.raw.get("id") is not None:
            self._revision_of_id[step.raw["id"]] = self.revision

    def latest(self) -> int | None:
        """The revision of the newest move or correction that stands: what a bare undo takes back."""
        return next(self.standing_revisions(), None)

    def standing_revisions(self) -> Iterator[int]:
        """Newest first."""
        newest_first = range(self.revision, 0, -1) if self.moves else ()
        return (revision for revision in newest_first if self._index(revision) is not None)

    def secret_of(self, revision: int, state: Game | None = None) -> int | None:
        """The seat that alone may know what that revision entered, now or in that state."""
        move = self.entries[revision - 1].move
        return None if move is None else (state or self.state).secret_of(move)

    def seats_with_secrets(self, state: Game | None = None) -> set[int]:
        """A secret that was undone counts too: it is likely to be true all the same."""
        seats = (self.secret_of(revision, state) for revision in range(1, self.revision + 1))
        return {seat for seat in seats if seat is not None}

    def move(self, revision: int) -> Move | None:
        """The move that this revision entered or corrected, unless that was undone."""
        index = self._index(revision)
        return None if index is None else self.moves[index]

    def state_before(self, revision: int) -> Game:
        """The game as the move of that revision found it."""
        return self._state_at(bisect_left(self.moves, revision, key=lambda move: move.revision))

    def _seats_needed(self, event: Strict) -> Iterator[int | None]:
        if isinstance(event, Undo | Correct):
            yield self.secret_of(self._find(event.target)[0])
        if not isinstance(event, Undo):
            yield self.state.needs_seat(self._corrected(event) if isinstance(event, Correct) else event)

    def _corrected(self, correct: Correct) -> Strict:
        return parse_event(self._start.move_types(), correct.event)

    def _index(self, revision: int) -> int | None:
        if not 1 <= revision <= self.revision:
            return None
        entered = self.entries[revision - 1].corrects or revision
        index = bisect_left(self.moves, entered, key=lambda move: move.revision)
        if index < len(self.moves) and revision in dict(self.moves[index].versions):
            return index
        return None

    def _find(self, target: str | int | None) -> tuple[int, int]:
        """A target's revision, and the index of its move."""
        if target is None and (target := self.latest()) is None:
            raise Illegal("nothing-to-undo")
        revision = self._revision_of_id.get(target, 0) if isinstance(target, str) else target
        if not 1 <= revision <= self.revision:
            raise Illegal("no-such-event", target=target)
        index = self._index(revision)
        if index is None:
            raise Illegal(
                "target-is-undo" if self.events[revision - 1]["type"] == "undo" else "already-undone"
            )
        if len(self.moves) - index > MAX_REACH:
            raise Illegal("too-far-back", limit=MAX_REACH)
        return revision, index

    def _undo(self, raw: Json, undo: Undo) -> Step:
        revision, index = self._find(undo.target)
        move, entry = self.moves[index], Entry(None, self._state_at(index), undoes=revision)
        if revision == move.revision:
            return Step(raw, entry, index, self._replay(index, None))
        versions = tuple(version for version in move.versions if version[0] != revision)
        return Step(raw, entry, index, self._replay(index, replace(move, versions=versions)))

    def _correct(self, raw: Json, correct: Correct) -> Step:
        event = self._corrected(correct)
        _, index = self._find(correct.target)
        move = self.moves[index]
        corrected = replace(move, versions=(*move.versions, (self.revision + 1, event)))
        entry = Entry(event, self._state_at(index), corrects=move.revision)
        return Step(raw, entry, index, self._replay(index, corrected))

    def _replay(self, index: int, amended: Move | None) -> tuple[Move, ...]:
        """The moves from `index` on, played again with that one amended or left out."""
        state = self._state_at(index)
        moves = []
        if amended is not None:
            state = state.play(amended.event, amended.revision)
            moves.append(replace(amended, after=state))
        for move in self.moves[index + 1 :]:
            try:
                state = state.play(move.event, move.revision)
            except Illegal as refusal:
                because = {"code": refusal.code, "facts": refusal.facts}
                raise Illegal("breaks-later", revision=move.revision, because=because) from None
            moves.append(replace(move, after=state))
        return tuple(moves)

    def _state_at(self, index: int) -> Game:
        return self.moves[index - 1].after if index else self._start
