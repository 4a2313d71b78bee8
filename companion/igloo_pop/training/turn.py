"""One rattle and the guess at it. Its view holds back the answer until the guess is made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from companion.igloo_pop.box.microphones import HeardShake
from companion.igloo_pop.training.logbook import Attempt, Source
from companion.igloo_pop.training.progress import scored
from companion.rules.refusals import Refusal
from companion.rules.schema import Json
from companion.words import explain

if TYPE_CHECKING:
    from companion.sensing.shake.evidence import Estimate

# A tag whose count the shake makes less likely than this is taken for another igloo's.
_LEAST_CHANCE = 0.001


@dataclass(frozen=True)
class Played:
    """A rattle for a phone to play."""

    source: Source
    count: int
    wav: bytes
    picture: Json
    giant: int | None


@dataclass(eq=False)
class Turn:
    id: str
    name: str
    touched: float
    played: Played | None = None
    heard: HeardShake | None = None
    estimate: "Estimate | None" = None
    problem: Refusal | None = None
    guess: int | None = None
    truth: int | None = None
    giant: int | None = None
    attempt: Attempt | None = None
    learnt: bool = False
    # A phone hears of a turn by its requests and by its stream, in either order, and keeps the later step.
    step: int = 0

    @property
    def source(self) -> Source:
        return self.played.source if self.played else "cradle"

    @property
    def stage(self) -> str:
        if self.attempt:
            return "done"
        if self.guess is not None:
            return "look"
        return "guess" if self.played or self.heard else "shake"

    def touch(self, now: float) -> None:
        self.step, self.touched = self.step + 1, now

    def take_shake(self, heard: HeardShake) -> None:
        """A second shake may be of another igloo, so the first one's tag no longer counts."""
        from companion.sensing.shake.evidence import same

        if self.heard:
            self.truth = None
        self.heard, self.problem = heard, None
        self.estimate = same([heard.evidence]) if heard.evidence else None
        self.giant = self.estimate.count if self.estimate else None

    def take_tag(self, count: int) -> None:
        """Before the guess. A second igloo's tag means that the first one's shake no longer counts."""
        if self.truth not in (None, count):
            self.heard = self.estimate = self.giant = None
        self.truth = count

    @property
    def believed_truth(self) -> int | None:
        """An igloo may be swapped without passing the pad. In doubt, the player looks underneath."""
        if self.truth and self.estimate and self.estimate.probabilities[self.truth] < _LEAST_CHANCE:
            return None
        return self.truth

    def view(self) -> Json:
        evidence = self.heard.evidence if self.heard else None
        return {
            "id": self.id,
            "name": self.name,
            "source": self.source,
            "stage": self.stage,
            "step": self.step,
            "guess": self.guess,
            "shake": self.heard and self.heard.shake.id,
            "tagged": self.played is None and self.truth is not None,
            "problem": self.problem and explain(self.problem),
            "warnings": list(evidence.warnings) if evidence else [],
            "advice": list(evidence.advice) if evidence else [],
            "sure": bool(self.attempt and self.estimate and self.estimate.sure),
            "learnt": self.learnt,
            **(scored(self.attempt) if self.attempt else {}),
        }
