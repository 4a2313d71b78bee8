"""The station's part in training: it hears the shake, and may read the igloo's tag."""

from collections.abc import Callable

from companion.igloo_pop.box.box import Box, IglooTag
from companion.igloo_pop.check.hearing import hear
from companion.igloo_pop.training.turn import Go
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import Beep, Observation, Shake, TagSeen

KIND = "training"


class CradleChore:
    """Its beeps say only that something was taken in: "sure" or "unsure" would speak for the Giant."""

    # Also between goes, since a listening chore is one that any card ends.
    is_listening = True
    is_done = False

    def __init__(self, box: Box, tell: Callable[[Go, int], None], changed: Callable[[], None]) -> None:
        self.go: Go | None = None
        self._box = box
        self._tell = tell
        self._changed = changed
        self._spent_shake = ""

    def observe(self, seen: Observation) -> Beep | None:
        go = self.go
        tag = self._box.tags.get(seen.uid) if isinstance(seen, TagSeen) else None
        if isinstance(seen, Shake):
            beep = self._shake(go, seen)
        elif isinstance(tag, IglooTag) and go and go.stage != "done":
            self._tell(go, tag.igloo)
            beep = "tick"
        else:
            return None
        self._changed()
        return beep

    def view(self) -> Json:
        """The owner may be the one who is guessing."""
        return {"kind": KIND}

    def _shake(self, go: Go | None, shake: Shake) -> Beep | None:
        if go is None or go.guess is not None:
            # One more listen to the igloo just revealed must not run on into the next go.
            self._spent_shake = shake.id
            return None
        if not shake.final or shake.id == self._spent_shake:
            return None
        from companion.beads.evidence import same

        self._spent_shake = shake.id
        go.touch()
        try:
            heard = hear(shake, self._box.calibration)
        except Illegal as refusal:
            go.problem = refusal
            return "refused"
        go.heard, go.problem = heard, None
        go.giant = same([heard.evidence]).count if heard.evidence else None
        return "tick"
