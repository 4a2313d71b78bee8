"""A naive second reading of ICECOOL2's rules, which shares nothing with the engine.

It moves things about as the players do: ID cards from pocket to pocket, fish off their doors, and cards
from pile to pile. `accepts` returns False, having changed nothing, for what the rules refuse.
"""

CATCHERS = {
    2: [[0], [1], [0], [1]],
    3: [[0], [1], [2]],
    4: [[0], [1], [2], [3]],
    5: [[0], [1], [2], [3], [4]],
    6: [[0, 1], [2, 3], [4, 5]],
    7: [[0, 1], [2, 3], [4, 5], [6, 0]],
    8: [[0, 1], [2, 3], [4, 5], [6, 7]],
}


class Bookkeeper:
    def __init__(self, players, tournament):
        self.seats = list(range(players))
        self.tournament = tournament
        self.schedule = list(CATCHERS[players])
        self.piles = {seat: [] for seat in self.seats}
        self.shown = {seat: [] for seat in self.seats}
        self.set_up()

    def set_up(self):
        self.catchers = self.schedule.pop(0) if self.schedule else []
        self.doors = {seat: ["fish"] * 3 for seat in self.seats if seat not in self.catchers}
        self.pockets = {seat: [seat] for seat in self.seats}
        self.touches = 0

    def accepts(self, event):
        kind, who = event["type"], event.get("player", 0)
        if who not in self.seats:
            return False
        if kind == "card":
            if self.tournament or "?" not in self.piles[who] or event["value"] not in (1, 2, 3):
                return False
            self.piles[who].remove("?")
            self.piles[who].append(event["value"])
            return True
        if not self.catchers:
            return False
        if kind == "fish":
            if not self.doors.get(who):
                return False
            self.doors[who].pop()
            self.piles[who].append("?")
            return True
        if kind == "catch":
            return self.catch(who, event["by"])
        if kind == "end-round":
            return self.end_round()
        return self.ability(kind, who)

    def catch(self, who, by):
        if who in self.catchers or by not in self.catchers:
            return False
        if self.pockets[who]:
            self.pockets[by].append(self.pockets[who].pop())
        elif len(self.seats) > 2 or self.touches == 2:
            return False
        self.touches += 1
        return True

    def end_round(self):
        all_caught = all(self.pockets[runner] == [] for runner in self.doors)
        if len(self.seats) == 2:
            all_caught = self.touches == 2
        if not all_caught and [] not in self.doors.values():
            return False
        for seat in self.seats:
            self.piles[seat] += ["?" for _ in self.pockets[seat]]
        self.set_up()
        return True

    def ability(self, kind, who):
        prices = {"skates": (1, 2), "move-fish": (2, 2), "task": (1, 1)}
        if kind not in prices:
            return False
        value, number = prices[kind]
        if self.piles[who].count(value) < number:
            return False
        for _ in range(number):
            self.piles[who].remove(value)
            self.shown[who].append(value)
        if kind == "task":
            self.piles[who].append("?")
        return True

    def result(self):
        hands = [self.piles[seat] + self.shown[seat] for seat in self.seats]
        if self.tournament:
            hands = [[1 for _ in hand] for hand in hands]
        scores = [sum(card for card in hand if card != "?") for hand in hands]
        if self.catchers or any("?" in hand for hand in hands):
            return False, scores, []
        best = [seat for seat in self.seats if scores[seat] == max(scores)]
        most = max(len(hands[seat]) for seat in best)
        return True, scores, [seat for seat in best if len(hands[seat]) == most]


class RaceBookkeeper:
    """Counts turns: a team's arrival means that those before it have had as many as it has."""

    catchers = ()

    def __init__(self, fish, teams):
        self.teams = teams
        self.target = fish
        self.taken = [0 for _ in teams]
        self.turns = [0 for _ in teams]
        self.winners = []

    def accepts(self, event):
        teams = [number for number, team in enumerate(self.teams) if event.get("player") in team]
        if not teams or self.result()[0]:
            return False
        kind, team = event["type"], teams[0]
        if kind == "fish" and self.taken[team] < self.target:
            self.taken[team] += 1
            return True
        its_turn = self.turns.index(0) == team
        arrives = kind == "arrive" and self.taken[team] == self.target and (its_turn or not self.winners)
        if not arrives and not (kind == "miss" and its_turn and self.winners):
            return False
        for earlier in range(team + 1):
            self.turns[earlier] = 1
        if arrives:
            self.winners += self.teams[team]
        return True

    def result(self):
        by_seat = {seat: self.taken[number] for number, team in enumerate(self.teams) for seat in team}
        over = 0 not in self.turns
        return over, [by_seat[seat] for seat in sorted(by_seat)], sorted(self.winners) if over else []
