"""Calibrating at the station, igloo by igloo. The takes on disk are its progress, so it can resume."""

import hashlib
import secrets
from dataclasses import asdict

from companion.igloo_pop.box.microphones import Microphones
from companion.igloo_pop.box.takes import TakeId
from companion.rules.igloo_pop.cards import COUNTS
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.sensing.readings import MeasuredShake
from companion.station.loan import OWNER
from companion.station.reports import Beep, Plain, Sensed
from companion.words.language import sentence


class Wizard:
    """Collects shakes until each igloo, or the one that is named, has `goal` of them."""

    is_listening = True

    def __init__(
        self, microphones: Microphones, goal: int, igloo: int | None = None, user: str = OWNER
    ) -> None:
        self.doing = (
            sentence("The owner is calibrating.")
            if user == OWNER
            else sentence("A phone is being calibrated.")
        )
        self._microphone = microphones.listening()
        self._takes = microphones.add(self._microphone).takes
        self._goal, self._igloos = goal, [igloo] if igloo else list(COUNTS)
        self._igloo = igloo or self._next_igloo()
        self._sitting = secrets.token_hex(4)
        # A take's name ends in who made it, so that they can still redo it after a pause or a restart.
        self._maker = hashlib.sha256(user.encode()).hexdigest()[:8]
        own = [
            take
            for count in self._igloos
            for take in self._takes.of(count)
            if take.name.endswith(self._maker)
        ]
        self._added = sorted(own, key=self._takes.written_at)
        self._shakes = 0
        self._stroke_hz: float | None = None

    @property
    def is_done(self) -> bool:
        return self._igloo is None

    @property
    def last_take(self) -> str | None:
        return self._added[-1].name if self._added else None

    def observe(self, seen: Sensed) -> Beep | None:
        match seen:
            case MeasuredShake(final=True) if self._igloo is not None:
                return self._take(self._igloo, seen)
            # Moving on takes a press, or one shake too many would be labelled as the next igloo.
            case Plain(kind="confirm"):
                self._igloo = self._next_igloo()
                return "tick"
            case Plain(kind="take-back"):
                if not self._added:
                    raise Illegal("nothing-to-undo")
                self._igloo = self._added[-1].count
                self._takes.remove(self._added.pop())
                return "taken-back"
        return None

    def view(self) -> Json:
        return {
            "kind": "wizard",
            "igloo": self._igloo,
            "next": self._next_igloo(),
            "igloos": self._igloos,
            "goal": self._goal,
            "last_take": self.last_take,
            "stroke_hz": self._stroke_hz,
        }

    def _take(self, igloo: int, shake: MeasuredShake) -> Beep:
        if shake.microphone != self._microphone:
            raise Illegal("other-microphone")
        if len(self._takes.of(igloo)) >= self._goal:
            raise Illegal("igloo-done")
        if problem := shake.measurement.problem:
            raise Illegal("not-a-shake", why=problem.message)
        if shake.measurement.is_too_loud:
            raise Illegal(
                "not-a-shake", why=sentence("Too loud! Shake a little further from the microphone.")
            )
        self._shakes += 1
        take = TakeId(igloo, f"wizard{self._sitting}-{self._shakes:03}-{self._maker}")
        self._takes.add(take, shake.recording)
        self._added.append(take)
        self._stroke_hz = shake.measurement.stroke_hz
        return "resolved" if len(self._takes.of(igloo)) >= self._goal else "sure"

    def _next_igloo(self) -> int | None:
        return next((count for count in self._igloos if len(self._takes.of(count)) < self._goal), None)


class Trial:
    """Counts whatever is shaken, and keeps none of it."""

    doing = sentence("The owner is trying the cradle.")
    is_listening = True
    is_done = False

    def __init__(self, microphones: Microphones) -> None:
        self._microphones = microphones
        self._estimate: Json | None = None

    def observe(self, seen: Sensed) -> Beep | None:
        if not isinstance(seen, MeasuredShake):
            return None
        from companion.sensing.shake.evidence import same

        try:
            evidence = self._microphones.hear(seen).evidence
            if evidence is None:
                raise Illegal("not-calibrated")
        except Illegal:
            self._estimate = None
            if seen.final:
                raise
            return None
        estimate = same([evidence])
        self._estimate = {**asdict(estimate), "advice": evidence.advice, "warnings": evidence.warnings}
        return ("sure" if estimate.sure else "unsure") if seen.final else None

    def view(self) -> Json:
        return {"kind": "trial", "estimate": self._estimate}
