"""Situations at the board."""

import pytest

from companion.rules import Illegal, Malformed, Standing
from companion.rules.balloon_pop.board import Board, pop_orders
from companion.words import describe, explain, headline, tell
from tests.records import undo
from tests.rules.balloon_events import bid, cleared, played, pop, rounds, sideways, upright

CHAIN = [upright(0, 9, "Rbbb", 0), upright(1, 9, "rgby", 0), upright(0, 10, "bbGy", 0)]
CHAIN_POPS = [pop(0, "b", 0, 1), pop(0, "symbol", 0, 0)]
FULL_COLUMN = [upright(player, card, "rgby", 2) for card in (9, 10) for player in (0, 1)]


def seat(log, number=0):
    return log.state.view()["seats"][number]


def totals(log):
    return {one["series"]: [order["total"] for order in one["orders"]] for one in seat(log)["series"]}


def test_rulebook_each_balloon_rises_until_it_meets_another_or_the_top():
    log = played(upright(0, 9, "rgby", 1), upright(1, 9, "rgby", 1), sideways(0, 7, "yrgw", 0))
    assert seat(log)["columns"] == ["y", "rgbyr", "g", "w", "", ""]


def test_rulebook_a_white_beside_three_reds_must_pop_for_two_points():
    log = played(upright(0, 9, "rrwr", 0), upright(1, 9, "rgby", 0))
    assert log.state.round == 1
    log.play(pop(0, "r", 0, 2))
    assert (log.state.scores, log.state.round) == ((2, 0), 2)


@pytest.mark.parametrize(("bonus", "points"), [(False, 4), (True, 5)])
def test_rulebook_five_blues_pop_and_let_two_symbols_meet(bonus, points):
    log = played(*CHAIN, bonus=bonus)
    assert totals(log) == {"b": [points]}
    log.play(CHAIN_POPS[0])
    assert log.state.scores == (3, 0)
    log.play(CHAIN_POPS[1])
    assert (log.state.scores, seat(log)["columns"][0]) == ((points, 0), "y")


def test_the_bonus_starts_afresh_in_each_turn():
    assert played(*rounds(1, 2), bonus=True).state.scores == (4, 4)


def test_the_highest_card_picks_first_and_ties_go_clockwise_from_the_first_player():
    log = played(*(upright(player, 9, "rgby", 0) for player in range(4)), players=4)
    for event in (bid(0, 5), bid(1, 2), bid(2, 5)):
        log.play(event)
    assert log.state.picking_order is None
    log.play(bid(3, 10))
    assert (log.state.clockwise, log.state.picking_order) == ([1, 2, 3, 0], [3, 2, 0, 1])
    assert headline(log.header, log.state) == "Pick your balloons: Black, Violet, Red and Green."


@pytest.mark.parametrize("colour", "rgby")
def test_four_whites_pop_as_any_colour_but_are_offered_once(colour):
    log = played(upright(0, 9, "wwww", 0))
    assert len(seat(log)["series"]) == 1
    log.play(pop(0, colour, 0, 3))
    assert log.state.scores == (2, 0)


def test_whites_beside_a_red_can_pop_with_it_or_alone():
    log = played(upright(0, 1, "rgb", 0), upright(1, 1, "rgb", 0), sideways(0, 7, "wwww", 1))
    assert totals(log) == {"r": [3], "g": [2]}


def test_the_same_balloons_are_worth_more_as_symbols():
    assert totals(played(upright(0, 9, "RRRR", 0))) == {"r": [2], "symbol": [3]}


def test_only_cards_and_columns_with_room_are_offered():
    log = played(*FULL_COLUMN, bid(0, 3))
    assert seat(log, 1)["no_room"] == [7, 8]
    assert {(way["size"], way["direction"]): way["columns"] for way in seat(log)["placements"]} == {
        (4, "vertical"): [0, 1, 3, 4, 5],
        (4, "horizontal"): [],
        (3, "vertical"): [0, 1, 3, 4, 5],
        (3, "horizontal"): [3],
    }


@pytest.mark.parametrize(
    ("events", "code"),
    [
        ([bid(0, 11)], "no-such-balloon-card"),
        ([bid(2, 1)], "no-such-seat"),
        ([bid(0, 1), bid(0, 1)], "bid-twice"),
        ([bid(0, 1, round=2)], "other-round"),
        ([*rounds(1), bid(0, 1)], "card-played-already"),
        ([*FULL_COLUMN, bid(0, 8)], "bid-cannot-fit"),
        ([*cleared(0, 1), bid(0, 2)], "placed-already"),
        ([upright(0, 1, "rrrr", 0), bid(0, 2)], "series-left"),
        ([bid(0, 1), upright(0, 2, "rgby", 0)], "other-than-bid"),
        ([upright(0, 8, "rgby", 0)], "only-horizontal"),
        ([sideways(0, 10, "rgby", 0)], "only-vertical"),
        ([upright(0, 6, "rgb", 0)], "drops-no-balloon"),
        ([upright(0, 6, "rgby", -1)], "group-does-not-fit"),
        ([upright(0, 6, "rrrr", 5), pop(0, "r", -1, 0)], "no-colour-series"),
        ([upright(0, 6, "RGwb", 0), pop(0, "symbol", 0, 2)], "no-symbol-series"),
        ([*rounds(*range(1, 9)), bid(0, 9)], "game-over"),
    ],
)
def test_an_illegal_event_is_refused_with_its_reason(events, code):
    log = played(*events[:-1])
    with pytest.raises(Illegal) as refused:
        log.play(events[-1])
    assert refused.value.code == code
    assert explain(refused.value, log.header.names).endswith(".")


@pytest.mark.parametrize("balloons", ["rg", "rgbyr", "rgbW", "rgb\n"])
def test_a_group_is_three_or_four_known_balloons(balloons):
    with pytest.raises(Malformed):
        played(upright(0, 1, balloons, 0))


@pytest.mark.parametrize("game", [{"players": 1}, {"players": 5}, {"bonus": 1}, {"bonuses": True}])
def test_a_game_that_the_box_does_not_hold_is_refused(game):
    with pytest.raises(Malformed):
        played(**game)


def test_end_bonuses_wait_for_the_last_pop_and_an_even_game_is_shared():
    *events, last = rounds(*range(1, 9))
    log = played(*events)
    assert log.state.standing() == Standing(False, (16, 14), ())
    log.play(last)
    assert log.state.standing() == Standing(True, (31, 31), (0, 1))
    assert tell(log)[-1] == "Red and Green share the win."


def test_a_tie_goes_to_the_fewest_balloons():
    log = played(*rounds(*range(2, 9)), upright(0, 1, "rgby", 0), upright(1, 1, "rgb", 0))
    assert log.state.standing() == Standing(True, (19, 19), (1,))
    assert tell(log)[-1] == "Green wins the tie with fewer balloons."


def test_undo_offers_a_turn_with_its_forced_pops_and_spares_the_others():
    log = played(*CHAIN, CHAIN_POPS[0], bid(1, 4), CHAIN_POPS[1])
    assert seat(log)["undo"] == {"type": "place", "revisions": (6, 4, 3)}
    for revision in seat(log)["undo"]["revisions"]:
        log.play(undo(revision))
    assert (seat(log)["columns"][0], seat(log, 1)["card"]) == ("Rbbb", 4)


def test_undo_stops_at_a_pop_that_was_chosen():
    assert seat(played(upright(0, 9, "RRRR", 0), pop(0, "r", 0, 0)))["undo"]["revisions"] == (2,)


def test_undo_crosses_a_rounds_end_until_somebody_goes_on():
    log = played(*rounds(1))
    assert seat(log)["undo"]["revisions"] == (2, 1)
    log.play(bid(1, 2))
    assert seat(log)["undo"] is None


def test_the_search_of_orders_is_bounded_and_says_when_it_stopped(monkeypatch):
    tangled = Board(("BgBbbG", "gYg", "GwR", "rYggwY", "RrYYrwY", "bByyBwB"))
    whole = pop_orders.__wrapped__(tangled, 1)
    monkeypatch.setattr("companion.rules.balloon_pop.board.MAX_BOARDS", 10)
    part = pop_orders.__wrapped__(tangled, 1)
    assert (whole.complete, part.complete) == (True, False)
    for series, found in whole.by_first.items():
        assert set() < part.by_first[series].keys() <= found.keys()


def test_a_game_is_told_and_its_moves_are_described():
    log = played(bid(0, 9), bid(1, 9), *CHAIN, *CHAIN_POPS, sideways(1, 1, "rgw", 3), bonus=True)
    assert tell(log)[3:6] == [
        "  Green bids 9.",
        "  Picking order: Red, Green",
        "  Red places red*, blue, blue, blue in column 1 with card 9.",
    ]
    assert [describe(log.header, move.event, move.before) for move in log.moves[4:]] == [
        "Red: 4 balloons in column 1",
        "Red pops 5 balloons: 3 points",
        "Red pops 2 balloons: 2 points",
        "Green: balloons in columns 4 to 6",
    ]
