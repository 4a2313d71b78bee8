"""Hundreds of random games, legal events and illegal ones, against the naive scorer."""

import json
import random

import pytest
from click.testing import CliRunner

from companion.cli.replay import replay
from companion.rules import Illegal
from tests.records import as_record
from tests.rules import balloon_naive as naive
from tests.rules.balloon_events import bid, header, played, pop, sideways, upright

# The real bag, then bags that make long chains, many whites, and full columns.
BAGS = ["rgby" * 14 + "RGBY" * 6 + "w" * 8, "rrbbRBw", "rgbyRGww", "rgby"]


def attempt(chance, game, bag, columns):
    """An event that may well be illegal."""
    due = [seat for seat in game.seats if seat not in game.placed or game.pops[seat]]
    seat = chance.choice(due) if chance.random() < 0.85 else chance.randint(-1, len(game.seats))
    if seat in game.seats and game.pops[seat] and chance.random() < 0.7:
        kind, cell = chance.choice(game.pops[seat])
        return pop(seat, kind if chance.random() < 0.8 else chance.choice(naive.KINDS), *cell)
    card = game.bids[seat] if seat in game.bids and chance.random() < 0.9 else chance.randint(0, 11)
    if (kind := chance.random()) < 0.05:
        return pop(seat, chance.choice(naive.KINDS), chance.randint(-1, 6), chance.randint(-1, 8))
    if kind < 0.3:
        return bid(seat, card)
    balloons = "".join(chance.choices(bag, k=chance.choice([3, 4, 4, 4])))
    return chance.choice([upright, sideways])(seat, card, balloons, chance.choice(columns))


def play_at_random(seed):
    """The naive game, its record, and an illegal record that branches from it."""
    chance = random.Random(seed)
    players, bonus, bag = chance.randint(2, 4), chance.random() < 0.5, chance.choice(BAGS)
    columns = [*range(-1, 7), *[chance.randrange(6)] * chance.choice([0, 8])]
    game, log = naive.NaiveGame(players, bonus), played(players=players, bonus=bonus)
    lines, refused = [header(players, bonus=bonus)], []
    while not game.finished:
        event = attempt(chance, game, bag, columns)
        if not game.allows(event):
            if chance.random() < 0.2:
                with pytest.raises(Illegal):
                    log.play(event)
            refused.append((len(lines), event))
            continue
        game.play(event)
        log.play(event)
        lines.append(event)
        assert list(log.state.scores) == game.scores, seed
        if event["type"] == "place" and game.pops[event["player"]] and seed % 3 == 0:
            offered = log.state.view()["seats"][event["player"]]["series"]
            totals = {order["total"] + bonus for series in offered for order in series["orders"]}
            assert totals == naive.totals(game.grids[event["player"]], bonus), seed
    length, illegal = chance.choice(refused)
    return game, lines, [*lines[:length], illegal]


def test_igloo_replay_agrees_with_the_naive_scorer(tmp_path, thorough):
    expected = {}
    for seed in range(300 if thorough else 20):
        game, whole, illegal = play_at_random(seed)
        standing = {"finished": True, "scores": game.scores, "winners": game.winners()}
        for name, lines, result in [("game", whole, standing), ("illegal", illegal, {"line": len(illegal)})]:
            path = tmp_path / f"{name}-{seed}.jsonl"
            path.write_bytes(as_record(*lines))
            expected[str(path)] = result
    printed = CliRunner().invoke(replay, [*expected, "--json"]).stdout.splitlines()
    for line, result in zip(printed, expected.values(), strict=True):
        assert result.items() <= json.loads(line).items()
