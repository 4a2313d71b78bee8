import itertools
import math
import random
from dataclasses import replace
from statistics import fmean

import pytest

from benchmarks.giant import Player, by_face_value, hearing_test, match, modelled_ears, play, wilson
from companion.igloo_pop.giant.decision import decide, weigh
from companion.igloo_pop.giant.odds import LEVELS, KnownStake, hear, on_the_cards
from companion.rules.igloo_pop.cards import COUNTS, Card
from companion.rules.igloo_pop.events import Claim, Resolve
from tests.records import claim, deal, lose_all_thalers, played, resolve

GIANT, RIVAL = 0, 1
DOWN_TO_ONE_THALER = [*(claim(GIANT, [13], igloo) for igloo in range(2, 11)), resolve()]


def choice(belief, *events, told=(), **options):
    card = decide(played(*events, **options).state, GIANT, belief, told)
    return card and list(card.numbers)


@pytest.mark.parametrize(
    ("belief", "events", "card"),
    [
        pytest.param({7: 0.9, 8: 0.1}, [deal([7], [7, 8], [6, 7, 8])], [7], id="sure of one count"),
        pytest.param({7: 0.55, 8: 0.45}, [deal([7], [7, 8], [6, 7, 8])], [7, 8], id="torn between two"),
        pytest.param({6: 3, 7: 4, 8: 3}, [deal([7], [6, 7, 8])], [6, 7, 8], id="torn between three"),
        pytest.param({7: 0.6, 8: 0.4}, [deal([8], [2])], [8], id="only the second guess is face up"),
        pytest.param({7: 0.9, 8: 0.1}, [deal([8], [2])], None, id="nothing fits"),
        pytest.param({7: 0.6, 8: 0.4}, [deal([7], [8]), claim(RIVAL, [2], 7)], [8], id="the 7 is elsewhere"),
        pytest.param({7: 1}, [deal([7]), claim(RIVAL, [2], 7)], None, id="its only count is elsewhere"),
        pytest.param({7: 1}, [deal([6, 7, 8]), claim(RIVAL, [7, 8], 8)], [6, 7, 8], id="it would be outbid"),
        pytest.param({8: 1}, [deal([6, 7, 8]), claim(RIVAL, [7, 8], 7)], [7, 8], id="it outbids"),
        pytest.param(
            {8: 1}, [deal([8, 9]), claim(RIVAL, [7, 8], 7)], [7, 8], id="a tie goes against a rival"
        ),
        pytest.param({8: 1}, [claim(GIANT, [7, 8], 7)], None, id="it is winning that card already"),
        pytest.param(
            {7: 1},
            [deal([7]), claim(RIVAL, [6, 7], 2), claim(RIVAL, [6, 7], 3)],
            [6, 7],
            id="thalers to take",
        ),
        pytest.param({7: 1}, [deal([7, 8]), claim(RIVAL, [7], 7), resolve()], [7, 8], id="the card is won"),
        pytest.param({2: 0.6, 3: 0.4}, [deal([3]), claim(RIVAL, [2], None)], [3], id="a rival has the 2"),
        pytest.param(
            {7: 0.6, 8: 0.4},
            [deal([7], [8]), claim(RIVAL, [2], 7, estimated=True)],
            [8],
            id="a 7 is estimated",
        ),
        pytest.param({7: 1}, [claim(RIVAL, [7], 7, estimated=True)], [7], id="an estimate can be wrong"),
        pytest.param({7: 0.28, 2: 0.72}, [deal([7])], None, id="a long shot is not worth a thaler"),
        pytest.param({7: 0.3, 2: 0.7}, [deal([7])], [7], id="a clear gain is"),
    ],
)
def test_where_it_stakes(belief, events, card):
    assert choice(belief, *events) == card


@pytest.mark.parametrize(
    ("events", "why"),
    [
        ([], "no-card"),
        ([deal([12]), *lose_all_thalers(RIVAL)], "game-over"),
        ([deal([12]), *lose_all_thalers(GIANT)[:-1]], "no-thaler"),
        ([claim(n % 2, [12], None) for n in COUNTS], "no-igloo"),
    ],
)
def test_it_passes_when_it_may_not_stake(events, why):
    decision = weigh(played(*events).state, GIANT, {12: 1})
    assert (decision.card, decision.why) == (None, why)


def test_it_passes_between_the_games_of_a_long_game():
    assert choice({7: 1}, deal([7]), *lose_all_thalers(RIVAL), long_game=True) is None


def test_it_does_not_gamble_its_last_thaler_when_behind():
    gamble = {7: 0.4, 2: 0.6}
    assert choice(gamble, deal([7])) == [7]
    assert choice(gamble, deal([7]), *DOWN_TO_ONE_THALER) is None
    assert choice({7: 0.9, 2: 0.1}, deal([7]), *DOWN_TO_ONE_THALER) == [7]


def test_the_last_thaler_is_like_any_other_when_losing_it_loses_no_game():
    gamble, last = {7: 0.4, 12: 0.6}, [deal([7]), *DOWN_TO_ONE_THALER]
    ahead = [claim(GIANT, [2], 2), *(claim(RIVAL, [2], igloo) for igloo in range(3, 12)), resolve()]
    assert choice(gamble, *last, *ahead) == [7]
    assert choice(gamble, *last, long_game=True) == [7]
    rival_runs_out = [claim(RIVAL, [7], n) for n in (2, 3, 4, 5, 6, 8, 9, 10, 11, 13)]
    assert choice({7: 0.1, 12: 0.9}, *last, *rival_runs_out) == [7]


def test_it_saves_no_thalers_in_the_last_round():
    state = played(deal([7])).state
    assert decide(replace(state, unwon=state.deck[:8]), GIANT, {7: 0.28, 2: 0.72}) == Card((7,))


def test_it_remembers_its_own_stakes():
    mine = KnownStake(GIANT, Card((7, 8)), {8: 0.95, 9: 0.05})
    assert choice({7: 1}, deal([7, 8], [5, 6, 7])) == [7, 8]
    assert choice({7: 1}, deal([7, 8], [5, 6, 7]), told=[mine]) == [5, 6, 7]
    assert choice({7: 1}, deal([7]), *DOWN_TO_ONE_THALER, told=[mine]) is None


def test_stakes_that_contradict_each_other_do_not_stop_it():
    twice = [KnownStake(GIANT, Card((7, 8)), {7: 1.0})] * 2
    assert choice({8: 1}, deal([8, 9]), told=twice) == [8, 9]


def gains(state, *stakes):
    for player, card, igloo in stakes:
        state = state.play(Claim(type="claim", player=player, card=list(card.numbers), igloo=igloo), 0)
    return state.play(Resolve(type="resolve"), 0).resolution.gains


def crowded_round(chance):
    """Few cards and neighbouring counts, so that stakes meet."""
    cards = chance.sample([[6], [7], [6, 7], [7, 8], [5, 6, 7], [6, 7, 8], [7, 8, 9]], 3)
    counts = chance.sample(range(4, 11), 7)
    claims = [claim(chance.randrange(3), chance.choice(cards), n) for n in counts[: chance.randrange(6)]]
    free = counts[len(claims) :]
    return played(deal(*cards), *claims, players=3).state, {n: chance.random() for n in counts}, free


def test_expected_points_are_those_of_the_rules():
    chance = random.Random(1)
    for _ in range(100):
        state, belief, free = crowded_round(chance)
        decision, before, weights = weigh(state, GIANT, belief), gains(state), [belief[n] for n in free]
        for each in decision.prospects:
            after = [gains(state, (GIANT, each.card, n)) for n in free]
            own = fmean([gain[0] - before[0] for gain in after], weights)
            rivals = fmean([sum(gain[1:]) - sum(before[1:]) for gain in after], weights)
            assert (each.points, each.rivals_points) == pytest.approx((own, rivals))
        points = {None: 0} | {each.card: each.points for each in decision.prospects}
        assert points[decision.card] > max(points.values()) - 0.2


def test_expected_points_are_exact_beside_one_igloo_of_unknown_count():
    chance = random.Random(2)
    for _ in range(15):
        state, belief, free = crowded_round(chance)
        told = KnownStake(
            chance.randrange(2), chance.choice(sorted(state.face_up)), {n: chance.random() for n in free}
        )
        pairs = list(itertools.permutations(free, 2))
        weights = [belief[mine] * told.belief[other] for mine, other in pairs]
        for each in weigh(state, GIANT, belief, [told]).prospects:
            changes = [
                gains(state, (told.player, told.card, other), (GIANT, each.card, mine))[GIANT]
                - gains(state, (told.player, told.card, other))[GIANT]
                for mine, other in pairs
            ]
            assert each.points == pytest.approx(fmean(changes, weights))


def test_an_unchecked_igloo_is_probably_right_and_has_no_count_that_is_claimed():
    _, unchecked = on_the_cards(played(claim(GIANT, [2], 8), claim(RIVAL, [7, 8], None)).state, [])
    assert max(unchecked.odds, key=unchecked.odds.get) == 7
    assert 8 not in unchecked.odds


def test_the_top_level_hears_what_the_cradle_says():
    assert hear({7: 0.9, 8: 0.1}, LEVELS[-1], random.Random(0)) == {7: 0.9, 8: 0.1}


def test_a_lower_level_hears_worse_and_knows_it():
    chance, exact = random.Random(3), []
    for level in LEVELS[:-1]:
        heard = [(count, hear({count: 1}, level, chance)) for count in COUNTS for _ in range(200)]
        assert all(math.isclose(sum(belief.values()), 1) for _, belief in heard)
        exact.append(fmean(max(belief, key=belief.get) == count for count, belief in heard))
        assert fmean(max(belief.values()) for _, belief in heard) == pytest.approx(exact[-1], abs=0.03)
    assert exact[0] + 0.1 < exact[1] < 0.7


def test_the_benchmarks_ears_are_as_good_as_the_matchbox():
    figures = [int(cell.rstrip("%")) for cell in hearing_test(modelled_ears, LEVELS[-1], seed=0)]
    assert figures == pytest.approx([54, 90, 7], abs=2)


def test_the_benchmark_is_seeded_and_plays_to_the_end():
    players = Player("Giant", 1), Player("Other", 3, by_face_value)
    assert play(players, modelled_ears, random.Random(0)).finished
    assert match(*players, modelled_ears, 2, seed=5) == match(*players, modelled_ears, 2, seed=5)


def test_wilsons_interval():
    assert wilson(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
