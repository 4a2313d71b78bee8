"""Hands reports to the check: each one once, none in a later round, and no less so across a restart."""

import time
from collections import deque
from collections.abc import Iterable

from companion.igloo_pop.box.calibration import Calibration
from companion.igloo_pop.box.learning import submit_and_learn
from companion.igloo_pop.check.check import Check, Submit
from companion.igloo_pop.dealer import Dealer
from companion.igloo_pop.staking import Staking
from companion.rules.refusals import Illegal
from companion.rules.schema import Json
from companion.station.reports import AboutStaking, Beep, Observation, Report, Shake
from companion.storage.notes import Notes
from companion.table.games import LiveGame
from companion.table.keys import Visitor
from companion.table.seats import Sight


class Clerk:
    def __init__(self, game: LiveGame, calibration: Calibration, notes: Notes, resumed: bool) -> None:
        self.check = Check(game.log, calibration)
        options = self.check.state.options
        self._staking = (
            Staking(game, self.check, calibration, notes) if options.giant or options.aids else None
        )
        self._game = game
        self._takes = calibration.takes
        self._dealer = Dealer(game.log)
        self._notes, self._note = notes, f"check at table {game.table_id}"
        self._taken: deque[str] = deque(maxlen=20)
        # After a restart nobody knows when the round began, so only reports that name it are believed.
        self._round_began = float("inf") if resumed else time.monotonic()
        if (saved := notes.get(self._note)) and saved["round"] == self.round_name:
            self.check.resume(saved["draft"])
            self._taken.extend(saved["taken"])

    @property
    def round_name(self) -> str:
        return f"{self._game.id} {self.check.state.round}"

    def signal(self) -> tuple[str, bool]:
        """The station's light, and whether it should send shakes."""
        if self._staking and self._staking.is_listening:
            return "listening", True
        return self.check.light, self.check.is_listening

    def view(self, sight: Sight) -> Json:
        view = self.check.view()
        return view | {"staking": self._staking.view(sight)} if self._staking else view

    def has_taken(self, report_id: str) -> bool:
        return report_id in self._taken

    def submit(self, event: Json, visitor: Visitor, at: float | None = None) -> None:
        """`at` is when whatever caused the event happened, if that was not just now."""
        if event.get("type") == "resolve":
            self.check.refuse_if_half_entered()
            if self._staking:
                self._staking.refuse_if_unchecked()
        round_name = self.round_name
        submit_and_learn(self._game, event, visitor, self._takes, self.check.hearing.shakes())
        if self.round_name != round_name:
            self._round_began = time.monotonic() if at is None else at
        self.check.follow_game(claimed=event["type"] == "claim")
        if self._staking:
            self._staking.follow_game()
        self._save()

    def take(self, seen: Observation, report: Report) -> Beep | None:
        if self.has_taken(report.id):
            return None
        if self._game.log.has_seen({"id": f"{report.id}.0"}):
            self.check.player = None  # the server stopped between storing the event and noting it
            return None
        if report.round != self.round_name and report.at < self._round_began:
            if isinstance(seen, Shake):
                return None
            raise Illegal("too-late")
        first = self._game.log.revision
        source = (
            "phone" if report.sender.role != "station" else "cradle" if isinstance(seen, Shake) else "station"
        )

        def submit(event: Json) -> None:
            event_id = f"{report.id}.{self._game.log.revision - first}"
            self.submit({**event, "id": event_id, "source": source}, report.sender, report.at)

        try:
            beep = self._observe(seen, report, submit)
            if not isinstance(seen, Shake):  # a shake has an id of its own
                self._taken.append(report.id)
            return beep
        finally:
            self._save()

    def see_cards(self, lying: Iterable[tuple[int, float]], station: Visitor) -> None:
        self._dealer.see(lying, lambda event: self.submit({**event, "source": "camera"}, station))

    def _observe(self, seen: Observation, report: Report, submit: Submit) -> Beep | None:
        if self._staking:
            return self._staking.observe(seen, report, submit)
        if isinstance(seen, AboutStaking):
            raise Illegal("no-listener")
        return self.check.observe(seen, report.at, submit)

    def _save(self) -> None:
        draft = self.check.draft()
        if draft["card"] or self._taken:  # a table with no station pays for no second write
            self._notes.set(
                self._note, {"round": self.round_name, "draft": draft, "taken": list(self._taken)}
            )
