"""Balloon Pop once more, as plainly as can be, sharing nothing with the engine.

The grid has real cells: a group is laid on the bottom row, and balloons rise one step at a time.
"""

import itertools

KINDS = ["r", "g", "b", "y", "symbol"]


def laid(size, direction, column):
    if direction == "horizontal":
        return [(column + step, 7) for step in range(size)]
    return [(column, 8 - size + step) for step in range(size)]


def may_place(grid, card, size, direction, column):
    if (card >= 9 and direction != "vertical") or (card in (7, 8) and direction != "horizontal"):
        return False
    if size != 4 and not (size == 3 and card <= 4):
        return False
    return all(0 <= x < 6 and (x, y) not in grid for x, y in laid(size, direction, column))


def rise(grid):
    while loose := [(x, y) for x, y in grid if y > 0 and (x, y - 1) not in grid]:
        for x, y in loose:
            grid[x, y - 1] = grid.pop((x, y))
    return grid


def counts(balloon, kind):
    return balloon.isupper() if kind == "symbol" else balloon.lower() in (kind, "w")


def series_at(grid, kind, cell):
    """The cells that would pop, or none."""
    area = set()

    def spread(x, y):
        if (x, y) in grid and (x, y) not in area and counts(grid[x, y], kind):
            area.add((x, y))
            for neighbour in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]:
                spread(*neighbour)

    spread(*cell)
    return area if len(area) >= (2 if kind == "symbol" else 4) else set()


def pops(grid):
    found = set()
    for cell, balloon in grid.items():
        for kind in KINDS:
            if counts(balloon, kind) and (kind, cell) not in found:
                found.update((kind, member) for member in series_at(grid, kind, cell))
    return sorted(found)


def popped(grid, kind, cell):
    """The grid afterwards, and the points."""
    area = series_at(grid, kind, cell)
    left = {cell: balloon for cell, balloon in grid.items() if cell not in area}
    return rise(left), len(area) - (1 if kind == "symbol" else 2)


def totals(grid, bonus):
    """Every total that some order gives, with the bonus on every series."""
    different = {
        (kind == "symbol", *sorted(series_at(grid, kind, at))): (kind, at) for kind, at in pops(grid)
    }
    results = [popped(grid, *pop) for pop in different.values()]
    return {points + bonus + rest for left, points in results for rest in totals(left, bonus)} or {0}


class NaiveGame:
    def __init__(self, players, bonus):
        self.seats = range(players)
        self.bonus = bonus
        self.grids = [{} for _ in self.seats]
        self.pops = [[] for _ in self.seats]
        self.hands = [list(range(1, 11)) for _ in self.seats]
        self.scores = [0 for _ in self.seats]
        self.rounds_played = 0
        self.bids, self.placed, self.have_popped = {}, set(), set()

    @property
    def finished(self):
        return self.rounds_played == 8

    def allows(self, event):
        seat = event["player"]
        if self.finished or seat not in self.seats:
            return False
        grid = self.grids[seat]
        if event["type"] == "pop":
            return bool(series_at(grid, event["series"], tuple(event["at"])))
        card = event["card"]
        if seat in self.placed or card not in self.hands[seat]:
            return False
        if event["type"] == "bid":
            ways = itertools.product([3, 4], ["vertical", "horizontal"], range(6))
            return seat not in self.bids and any(may_place(grid, card, *way) for way in ways)
        fits = may_place(grid, card, len(event["balloons"]), event["direction"], event["column"])
        return fits and self.bids.get(seat, card) == card

    def play(self, event):
        seat = event["player"]
        if event["type"] == "bid":
            self.bids[seat] = event["card"]
            return
        if event["type"] == "place":
            cells = laid(len(event["balloons"]), event["direction"], event["column"])
            self.grids[seat] = rise(self.grids[seat] | dict(zip(cells, event["balloons"], strict=True)))
            self.hands[seat].remove(event["card"])
            self.placed.add(seat)
        else:
            self.grids[seat], points = popped(self.grids[seat], event["series"], tuple(event["at"]))
            self.scores[seat] += points + (self.bonus and seat in self.have_popped)
            self.have_popped.add(seat)
        self.pops[seat] = pops(self.grids[seat])
        if len(self.placed) == len(self.seats) and not any(self.pops):
            self._end_round()

    def _end_round(self):
        self.rounds_played += 1
        self.bids, self.placed, self.have_popped = {}, set(), set()
        if self.finished:
            for seat, grid in enumerate(self.grids):
                self.scores[seat] += sum(1 for x in range(6) if all((x, y) not in grid for y in range(8)))
                self.scores[seat] += sum(3 for y in range(3) if all((x, y) not in grid for x in range(6)))

    def winners(self):
        if not self.finished:
            return []
        best = [seat for seat in self.seats if self.scores[seat] == max(self.scores)]
        fewest = min(len(self.grids[seat]) for seat in best)
        return [seat for seat in best if len(self.grids[seat]) == fewest]
