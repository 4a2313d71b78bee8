"""Hundreds of random games through `replay`, against the naive bookkeeper."""

import random
from collections import Counter

import pytest

from companion.rules import Refusal, replay
from companion.rules.log import Log
from tests.records import as_record
from tests.rules.icecool2_bookkeeper import Bookkeeper, RaceBookkeeper
from tests.rules.icecool2_records import END, catch, header, move

CHASE = {
    "fish": 8,
    "catch": 12,
    "end-round": 4,
    "card": 10,
    "skates": 1,
    "move-fish": 1,
    "task": 1,
    "miss": 0.1,
}
RACE = {"fish": 6, "arrive": 3, "miss": 1, "catch": 0.1, "end-round": 0.1, "card": 0.1, "task": 0.1}


def attempt(rng, kinds, players, catchers):
    (kind,) = rng.choices(list(kinds), list(kinds.values()))
    player, by = (rng.choice([-1, players]) if rng.random() < 0.02 else rng.randrange(players) for _ in "12")
    if catchers and rng.random() < 0.7:
        by = rng.choice(catchers)
    if kind == "card":
        return move(kind, player, value=rng.choice([1, 2, 3] * 10 + [0, 4]))
    return END if kind == "end-round" else catch(player, by) if kind == "catch" else move(kind, player)


def compare(rng, head, bookkeeper, kinds):
    """Plays one game, mostly to its end and a little beyond. Returns what was met on the way."""
    log, lines, refused, met = Log(head), [head], [], Counter()
    tries = rng.randrange(60) if rng.random() < 0.2 else 2000
    while tries := max(0, min(tries - 1, 5) if bookkeeper.result()[0] else tries - 1):
        event = attempt(rng, kinds, len(head["players"]), bookkeeper.catchers)
        legal = bookkeeper.accepts(event)
        try:
            log.play(event)
        except Refusal as refusal:
            assert not legal, (lines, event)
            refused.append((len(lines), event))
            met[refusal.code] += 1
        else:
            assert legal, (lines, event)
            lines.append(event)
            met[event["type"]] += 1
    finished, scores, winners = bookkeeper.result()
    standing = replay(as_record(*lines))
    assert (standing.finished, list(standing.scores), list(standing.winners)) == (finished, scores, winners)
    for before, event in rng.sample(refused, min(1, len(refused))):
        with pytest.raises(Refusal) as caught:
            replay(as_record(*lines[:before], event, *lines[before:]))
        assert caught.value.line == before + 1
    return met + Counter(finished=finished, shared=len(winners) > 1)


def test_chases_agree_with_the_bookkeeper(thorough):
    met, games = Counter(), 280 if thorough else 56
    for seed in {*range(games), 90}:  # that one ends in a shared win
        players, tournament = 2 + seed % 7, seed % 5 == 0
        head = header(players, tournament=tournament)
        met += compare(random.Random(seed), head, Bookkeeper(players, tournament), CHASE)
    assert met["finished"] > games * 5 / 7
    assert met.keys() >= {
        *("shared", "skates", "move-fish", "task", "game-over", "rounds-over", "no-such-seat"),
        *("all-fish-taken", "already-caught", "duel-goes-on", "no-cards-for-task", "not-in-a-tournament"),
    }


def test_races_agree_with_the_bookkeeper():
    met = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        sizes = [rng.randint(1, 2) for _ in range(rng.randint(2, 4))]
        seats = iter(rng.sample(range(sum(sizes)), sum(sizes)))
        race = {"fish": rng.randint(1, 6), "teams": [[next(seats) for _ in range(size)] for size in sizes]}
        met += compare(rng, header(sum(sizes), race=race), RaceBookkeeper(**race), RACE)
    assert met["finished"] > 100
    assert met.keys() >= {"shared", "miss", "fish-first", "nobody-arrived", "not-their-last-turn"}
