"""The race: teams collect their fish, then bring both penguins to the goal box."""

from dataclasses import dataclass, replace
from typing import Self

from companion.rules.game import Standing
from companion.rules.icecool2.events import Finish, Fish, Move, RaceOptions
from companion.rules.refusals import Illegal, Malformed
from companion.rules.schema import Json


@dataclass(frozen=True)
class Race:
    teams: tuple[tuple[int, ...], ...]  # teams and their seats, in order of play
    target: int
    fish: tuple[int, ...]  # by team
    arrived: tuple[int, ...] = ()
    # Once a team has arrived: those after it in the order, which are still a turn behind.
    owed_a_turn: tuple[int, ...] = ()
    round: int = 1

    @classmethod
    def start(cls, players: int, options: RaceOptions) -> Self:
        if sorted(seat for team in options.teams for seat in team) != list(range(players)):
            raise Malformed("bad-teams")
        return cls(tuple(map(tuple, options.teams)), options.fish, (0,) * len(options.teams))

    @property
    def order(self) -> tuple[int, ...]:
        """The seats in the order of their flicks, until it repeats. Partners take turns."""
        laps = range(max(map(len, self.teams)))
        return tuple(team[lap % len(team)] for lap in laps for team in self.teams)

    @property
    def finished(self) -> bool:
        return bool(self.arrived) and not self.owed_a_turn

    def team_of(self, seat: int) -> int:
        return next(team for team, seats in enumerate(self.teams) if seat in seats)

    def standing(self) -> Standing:
        teams = [self.team_of(seat) for seat in range(sum(map(len, self.teams)))]
        winners = tuple(seat for seat, team in enumerate(teams) if self.finished and team in self.arrived)
        return Standing(self.finished, tuple(self.fish[team] for team in teams), winners)

    def play(self, move: Move, revision: int) -> Self:
        if not isinstance(move, Fish | Finish):
            raise Illegal("not-in-a-race")
        team = self.team_of(move.player)
        if isinstance(move, Fish):
            if self.fish[team] == self.target:
                raise Illegal("all-fish-taken", player=move.player)
            return replace(self, fish=tuple(fish + (other == team) for other, fish in enumerate(self.fish)))
        if self.arrived and team != self.owed_a_turn[0]:
            raise Illegal("not-their-last-turn", player=move.player)
        later = tuple(range(team + 1, len(self.teams)))
        if move.type == "miss":
            if not self.arrived:
                raise Illegal("nobody-arrived")
            return replace(self, owed_a_turn=later)
        if self.fish[team] < self.target:
            raise Illegal("fish-first", player=move.player)
        return replace(self, arrived=(*self.arrived, team), owed_a_turn=later)

    def view(self) -> Json:
        last_turn = self.owed_a_turn[0] if self.owed_a_turn else None
        return {
            "mode": "race",
            "round": self.round,
            "order": list(self.order),
            "teams": [
                {
                    "players": list(seats),
                    "fish": fish,
                    "fish_left": self.target - fish,
                    "arrived": team in self.arrived,
                    "last_turn": team == last_turn,
                    "may_arrive": fish == self.target and not self.finished and last_turn in (None, team),
                }
                for team, (seats, fish) in enumerate(zip(self.teams, self.fish, strict=True))
            ],
        }
