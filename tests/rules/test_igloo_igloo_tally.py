"""The final count."""

import random
from collections import Counter

import pytest

from companion.rules import Illegal, Malformed, Refusal, Standing, replay
from companion.rules.record import read_record
from companion.words import explain, tell
from tests.records import as_record, undo
from tests.rules import igloo_igloo_naive as naive
from tests.rules.igloo_igloo_tables import SET_UP, header, move, tally, tribe

SEA = [file + rank for file in "abcdefgh" for rank in "12345678" if file + rank not in naive.CORNERS]
RULEBOOK = tally(
    "b1 c1 d1 e1 c2 d2 a2", tribe("b1 a1", "c1"), tribe("d1 d1 d2"), tribe("c2 e1 a2"), tribe("e1")
)


def counted(event, **options):
    return replay(as_record(header(len(event["tribes"]), **options), event))


def test_rulebook_alone_on_four_tiles_scores_sixteen():
    assert counted(tally("c3 c4 d3 d4", tribe("c3"), tribe())) == Standing(True, (16, 0), (0,))


def test_rulebook_two_tie_for_first_the_third_gets_half_and_a_corner_joins_nothing():
    log = read_record(as_record(header(["Yellow", "Blue", "Red", "Green"]), RULEBOOK))
    assert tell(log) == [
        "Igloo Igloo: Yellow, Blue, Red, Green",
        "The final count",
        "  Island A (a2) is worth 1.",
        "    Red has strength 1, alone: +1",
        "  Island B (c2 d2 b1 c1 d1 e1) is worth 6.",
        "    Yellow has strength 3, strongest: +6",
        "    Blue has strength 3, strongest: +6",
        "    Red has strength 2, next strongest: +3",
        "    Green has strength 1, too weak: +0",
        "  Catches: Yellow 0, Blue 0, Red 0, Green 0",
        "  Scores: Yellow 6, Blue 6, Red 4, Green 0",
        "Yellow and Blue share the win.",
    ]


@pytest.mark.parametrize(("size", "worth"), [(1, 1), (2, 3), (3, 6), (4, 10), (5, 15), (6, 21), (8, 21)])
def test_rulebook_expert_islands_are_never_squared(size, worth):
    ice = " ".join(f"c{rank + 1}" for rank in range(size))
    assert counted(tally(ice, tribe("c1"), tribe()), expert=True).scores == (worth, 0)
    assert counted(tally(ice, tribe("c1"), tribe("", "c1")), expert=True).scores == (worth // 2, worth)


def test_a_tie_goes_to_the_catch_of_greater_value_not_of_more_animals():
    assert counted(tally("b2", tribe("b2", catch=[1, 1, 1]), tribe(catch=[4]))).winners == (1,)


def test_a_tile_listed_twice_is_one_tile():
    assert counted(tally("b2 b2 b3", tribe("b2"), tribe())).scores == (4, 0)


def test_the_thirty_islands_of_a_chequered_sea_all_count():
    ice = " ".join(square for square in SEA if (ord(square[0]) + int(square[1])) % 2)
    state = read_record(as_record(header(), tally(ice, tribe("f1"), tribe()))).state
    assert len({island["letter"] for island in state.view()["islands"]}) == 30
    assert state.standing().scores == (1, 0)


@pytest.mark.parametrize(
    ("event", "why"),
    [
        (tally("h8", tribe(), tribe()), "h8 is a corner: it is land, and has no ice."),
        (tally("b1", tribe(), tribe("b2")), "One of Green's Inuit is in the water at b2."),
        (tally("b1", tribe("", "a1"), tribe()), "An igloo needs ice under it, and a1 has none."),
        (tally("b1", tribe("", "b1 b1"), tribe()), "There is room for only one igloo on b1."),
        (tally("b1", tribe("b1 " * 6), tribe()), "Red has only 5 Inuit."),
        (tally("b1 b2 b3", tribe("", "b1 b2 b3"), tribe()), "Red has only 2 igloos."),
        (tally("", tribe(catch=[0]), tribe()), "Animals are worth 1 to 4, not 0."),
        (tally("", tribe()), "There are 2 players, so there must be as many tribes, not 1."),
    ],
)
def test_an_impossible_board_is_refused_with_its_reason(event, why):
    with pytest.raises(Illegal) as refused:
        replay(as_record(header(), event))
    assert (refused.value.line, explain(refused.value, ["Red", "Green"])) == (2, why)


@pytest.mark.parametrize(
    "lines",
    [
        *([header(), tally("", tribe(), tribe()) | {"ice": [at]}] for at in ("i1", "a9", "B2", "b2\n", 12)),
        [header(), tally("", tribe(catch=[True]), tribe())],
        [header(1)],
        [header(5)],
        [header(expert="yes")],
    ],
)
def test_what_no_table_could_mean_is_malformed(lines):
    with pytest.raises(Malformed):
        replay(as_record(*lines))


def test_a_tally_ends_a_refereed_game_early_and_can_be_undone():
    lines = [header(), SET_UP, move("place", "b1"), tally("b1", tribe("b1"), tribe())]
    assert replay(as_record(*lines)) == Standing(True, (1, 0), (0,))
    assert replay(as_record(*lines, undo(), move("place", "c1", player=1))) == Standing(False, (0, 0), ())
    with pytest.raises(Illegal, match="game-over"):
        replay(as_record(*lines, lines[-1]))


def random_tally(chance):
    players, ice = chance.randint(2, 4), chance.sample(SEA, chance.choice([3, 8, 20, 30, 40, 60]))
    sites, tribes = chance.sample(ice, len(ice)), []
    for _ in range(players):
        inuit = chance.choices(ice + naive.CORNERS[:2], k=chance.randint(0, 5 if players == 2 else 3))
        igloos = [sites.pop() for _ in range(min(len(sites), chance.randint(0, 2)))]
        catch = chance.choices([1, 2, 3, 4], k=chance.choice([0, 1, 2, 8]))
        tribes.append({"inuit": inuit, "igloos": igloos, "catch": catch})
    if chance.random() < 0.3:
        victim, part = chance.choice(tribes), chance.choice(["ice", "inuit", "igloos", "catch"])
        extra = chance.randint(-1, 6) if part == "catch" else chance.choice(SEA + naive.CORNERS * 5)
        if extra not in victim.get(part, ice) or part != "ice":
            victim.get(part, ice).append(extra)
    return {"type": "tally", "ice": ice, "tribes": tribes}


def test_six_hundred_random_tallies_agree_with_a_naive_scorer():
    chance, seen = random.Random(2004), Counter()
    for _ in range(600):
        event, expert = random_tally(chance), chance.random() < 0.4
        try:
            standing = counted(event, expert=expert)
        except Refusal as refusal:
            standing = None
            seen[refusal.code] += 1
        else:
            seen[len(standing.winners) > 1, standing.scores.count(max(standing.scores)) > 1] += 1
        assert standing == (None if naive.is_refused(event) else Standing(True, *naive.result(event, expert)))
    # Seven refusals, and wins that are outright, by the catch, and shared.
    assert len(seen) == 10
