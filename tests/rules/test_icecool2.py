"""ICECOOL2's rules, by situations at the table. The rulebook's worked examples come first."""

import pytest

from companion.rules import Illegal, Malformed, Refusal, Standing
from companion.words import explain, tell
from companion.words.icecool2 import REFUSALS, describe, headline
from tests.records import correct, undo
from tests.rules.icecool2_records import END, NAMES, cards, catch, duel, fish, move, played

PAIRS = {"players": 4, "race": {"fish": 2, "teams": [[0, 2], [1, 3]]}}
THREE_TEAMS = {"players": 3, "race": {"fish": 1, "teams": [[0], [1], [2]]}}


def view(*events, **game):
    return played(*events, **game).state.view()


def drawn(*events, **game):
    return [hand["cards"] for hand in view(*events, **game)["hands"]]


def standing(*events, **game):
    return played(*events, **game).state.standing()


def seats(roles, role):
    return [player["player"] for player in roles[role]]


def test_rulebook_three_runners_flick_from_the_catchers_left_and_then_the_catcher():
    roles = view(*fish(1, 3), END, players=4)["roles"]
    assert (seats(roles, "runners"), seats(roles, "catchers")) == ([2, 3, 0], [1])


def test_rulebook_two_twos_move_a_fish_and_still_score():
    log = played(*fish(1, 2), *cards(1, 2, 2), move("move-fish", 1))
    assert log.state.view()["hands"][1]["face_up"] == [2, 2]
    assert log.state.standing().scores == (0, 4, 0)
    assert [runner["fish_left"] for runner in log.state.view()["roles"]["runners"]] == [1, 3]


def test_rulebook_the_catcher_draws_for_each_id_and_a_caught_runner_for_none():
    assert drawn(catch(1, 0), catch(2, 0), *fish(1, 3), END, players=4) == [3, 3, 0, 1]


def test_rulebook_the_second_catch_of_two_players_only_ends_the_round():
    assert drawn(catch(1, 0), catch(1, 0), END, players=2) == [2, 0]
    assert drawn(catch(1, 0), *fish(1, 3), END, players=2) == [2, 3]


def test_rulebook_two_catchers_score_apart():
    assert drawn(catch(2, 0), catch(3, 1), catch(4, 1), catch(5, 1), END, players=6) == [2, 4, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("players", "catchers"),
    [
        (2, [[0], [1], [0], [1]]),
        (5, [[0], [1], [2], [3], [4]]),
        (6, [[0, 1], [2, 3], [4, 5]]),
        (7, [[0, 1], [2, 3], [4, 5], [6, 0]]),
        (8, [[0, 1], [2, 3], [4, 5], [6, 7]]),
    ],
)
def test_rulebook_who_catches_in_each_round(players, catchers):
    log, seen = played(players=players, tournament=True), []
    while roles := log.state.view()["roles"]:
        seen.append(seats(roles, "catchers"))
        first = seats(roles, "runners")[0]
        assert first == (seen[-1][-1] + 1) % players
        for event in (*fish(first, 3), END):
            log.play(event)
    assert seen == catchers
    assert log.state.standing().finished


def test_rulebook_partners_take_turns_in_a_race():
    assert view(**PAIRS)["order"] == [0, 1, 2, 3]
    assert view(players=3, race={"fish": 1, "teams": [[0, 1], [2]]})["order"] == [0, 2, 1, 2]


def test_rulebook_either_partner_takes_the_teams_fish():
    assert standing(*fish(0), *fish(2), **PAIRS).scores == (2, 0, 2, 0)


def test_a_flick_that_ends_the_round_may_still_do_more():
    events = [*fish(1, 3), *cards(1, 1), move("task", 1), *fish(2), catch(1, 0), END]
    assert drawn(*events) == [2, 4, 2]


def test_a_catcher_uses_abilities_too():
    events = [*fish(1, 3), END, *cards(1, 1, 3, 1), move("skates", 1)]
    assert view(*events)["hands"][1] == {
        "cards": 4,
        "unnamed": 1,
        "face_down": [{"value": 3, "revision": 6}],
        "face_up": [1, 1],
        "offers": {"task": [1]},
    }


def test_an_ability_is_offered_with_the_cards_that_must_be_named_first():
    offers = view(*fish(1, 3), *cards(1, 1))["hands"][1]["offers"]
    assert offers == {"skates": [1], "move-fish": [2, 2], "task": []}


def test_the_game_is_finished_when_the_last_card_is_named():
    events = [*duel(), *cards(0, 3, 3, 3, 3), *cards(1, 1, 2, 3, 1)]
    assert standing(*events[:-1], players=2) == Standing(False, (12, 6), ())
    assert standing(*events, players=2) == Standing(True, (12, 7), (0,))


def test_a_tie_goes_to_most_cards_and_is_then_shared():
    log = played(*fish(1), *duel(), *cards(0, 2, 1, 1, 1), *cards(1, 1, 1, 1, 1, 1), players=2)
    assert log.state.standing() == Standing(True, (5, 5), (1,))
    assert tell(log)[-1] == "Ben wins the tie with more cards."
    assert standing(*duel(), *cards(0, 1, 2, 2, 3), *cards(1, 2, 2, 2, 2), players=2).winners == (0, 1)


def test_a_tournament_counts_every_card_as_it_is_drawn():
    assert standing(*fish(1, 2), tournament=True).scores == (0, 2, 0)
    assert standing(*fish(1), *duel(), players=2, tournament=True) == Standing(True, (4, 5), (1,))


def test_a_face_down_card_can_be_taken_back_but_not_a_used_one():
    events = [*fish(1, 3), *cards(1, 1, 1), move("task", 1)]
    assert standing(*events, undo(5)).scores == (0, 1, 0)
    with pytest.raises(Illegal, match="breaks-later"):
        played(*events, undo(5), correct(4, *cards(1, 3)))


def test_other_seats_see_only_the_backs_of_face_down_cards():
    start = [*fish(1, 3), *cards(1, 1), move("task", 1)]
    states = [played(*start, *cards(1, *values)).state for values in ((1, 1, 2), (3, 3), ())]
    assert states[0].seen_by([0, 2]) == states[1].seen_by([0, 2]) == states[2].seen_by([0, 2])
    assert states[0].seen_by([]).standing().scores == (0, 1, 0)
    assert states[0].seen_by([1]).standing().scores == (0, 5, 0)


def test_a_race_ends_at_once_when_the_last_team_in_the_order_arrives():
    assert standing(*fish(1, 2), move("arrive", 3), **PAIRS) == Standing(True, (0, 2, 0, 2), (1, 3))


def test_later_teams_have_one_more_turn_and_may_share_the_win():
    events = [*fish(0), move("arrive", 0), move("miss", 1), *fish(2), move("arrive", 2)]
    assert standing(*events[:-1], **THREE_TEAMS) == Standing(False, (1, 0, 1), ())
    assert standing(*events, **THREE_TEAMS) == Standing(True, (1, 0, 1), (0, 2))


REFUSED = [
    ("recount-too-soon", [{"type": "recount", "player": 0, "cards": 1}], {}),
    (
        "more-cards-named",
        [*duel(), *cards(0, 1), {"type": "recount", "player": 0, "cards": 0}],
        {"players": 2},
    ),
    ("bad-teams", [], {"race": {"fish": 3, "teams": [[0, 1], [1]]}}),
    ("race-or-tournament", [], {**PAIRS, "tournament": True}),
    ("player-count", [], {"players": 1}),
    ("no-such-seat", fish(-1), {}),
    ("no-such-seat", [catch(1, 3)], {}),
    ("other-round", [*fish(1, 3), END, move("fish", 2, round=1)], {}),
    ("catcher-takes-fish", fish(1), {"players": 6}),
    ("all-fish-taken", fish(1, 4), {}),
    ("all-fish-taken", [*fish(0, 2), *fish(2)], PAIRS),
    ("runner-catches", [catch(1, 2)], {}),
    ("catcher-caught", [catch(1, 0)], {"players": 6}),
    ("already-caught", [catch(2, 0), catch(2, 1)], {"players": 6}),
    ("already-caught", [catch(1, 0)] * 3, {"players": 2}),
    ("round-goes-on", [catch(1, 0), *fish(2, 2), END], {}),
    ("duel-goes-on", [catch(1, 0), END], {"players": 2}),
    ("rounds-over", [*duel(), *cards(0, 1), move("task", 0)], {"players": 2}),
    ("game-over", [*duel(), END], {"players": 2, "tournament": True}),
    ("no-such-fish-card", [*fish(1), *cards(1, 0)], {}),
    ("no-unnamed-card", [*fish(1), *cards(1, 2, 2)], {}),
    ("no-cards-for-skates", [*fish(1, 2), *cards(1, 1, 1), move("task", 1), move("skates", 1)], {}),
    ("no-cards-for-move-fish", [*fish(1, 2), *cards(1, 2), move("move-fish", 1)], {}),
    ("no-cards-for-task", [*fish(1, 2), *cards(1, 1, 1), move("skates", 1), move("task", 1)], {}),
    ("not-in-a-tournament", [*fish(1), *cards(1, 1)], {"tournament": True}),
    ("only-in-a-race", [move("arrive", 1)], {}),
    ("not-in-a-race", [catch(1, 0)], PAIRS),
    ("fish-first", [*fish(0), move("arrive", 0)], PAIRS),
    ("nobody-arrived", [move("miss", 0)], PAIRS),
    ("not-their-last-turn", [*fish(0), *fish(1), move("arrive", 1), move("arrive", 0)], THREE_TEAMS),
]


@pytest.mark.parametrize(("code", "events", "game"), REFUSED, ids=[case[0] for case in REFUSED])
def test_refusals_come_at_the_last_event_and_have_words(code, events, game):
    log = played(*events[:-1], **game) if events else None
    with pytest.raises(Refusal) as caught:
        log.play(events[-1]) if log else played(**game)
    assert caught.value.code == code
    assert explain(caught.value, NAMES).endswith(".")


def test_a_forgotten_fish_is_made_up_for_at_the_count():
    count = [
        *duel(),
        *cards(0, 1, 1, 1, 1),
        {"type": "recount", "player": 1, "cards": 5},
        *cards(1, 1, 1, 1, 1),
    ]
    assert not standing(*count, players=2).finished
    assert standing(*count, *cards(1, 1), players=2) == Standing(True, (4, 5), (1,))


def test_every_refusal_is_met_above():
    assert REFUSALS.keys() <= {case[0] for case in REFUSED}


@pytest.mark.parametrize(
    "race",
    [
        {"fish": 0, "teams": [[0], [1, 2]]},
        {"fish": 7, "teams": [[0], [1, 2]]},
        {"fish": 3, "teams": [[0, 1, 2], []]},
        {"fish": 3, "teams": [[0], [1]]},
    ],
)
def test_a_race_needs_one_to_six_fish_and_everyone_in_a_small_team(race):
    with pytest.raises(Malformed):
        played(race=race)


@pytest.mark.parametrize(
    ("events", "game", "words"),
    [
        ([], {}, "Ada is the catcher. Ben flicks first."),
        ([], {"players": 6}, "Ada and Ben are the catchers. Cleo flicks first."),
        ([*fish(1), *cards(1, 3)], {}, "Ben takes a fish!"),
        ([catch(1, 0)], {}, "Ada catches Ben!"),
        ([catch(1, 0)], {"players": 2}, "Caught once! Ben goes back to the start and flicks at once."),
        ([catch(1, 0), catch(2, 0)], {}, "Nobody is left to catch! The round can end."),
        (fish(2, 3), {}, "All 3 fish for Cleo! The round can end."),
        ([*duel(), *cards(0, 1, 1, 1, 1)], {"players": 2}, "Time to count! Cards still to enter: Ben."),
        (fish(0, 2), PAIRS, "To the goal box, Ada and Cleo!"),
        ([*fish(0, 2), move("arrive", 0)], PAIRS, "One last turn for Ben and Dan!"),
    ],
)
def test_headlines(events, game, words):
    assert headline(played(*events, **game).state, NAMES) == words


def test_the_undo_button_never_gives_a_cards_value():
    log = played(*fish(1), *cards(1, 3))
    assert describe(log.moves[-1].event, log.moves[-1].before, NAMES) == "Ben enters a card"


def test_a_game_is_told_round_by_round():
    assert tell(played(*fish(1), *cards(1, 3), catch(1, 0), catch(2, 0), END, *fish(0))) == [
        "ICECOOL2: Ada, Ben, Cleo",
        "Round 1, catching: Ada",
        "  Ben takes a fish.",
        "  Ben has a 3.",
        "  Ada catches Ben.",
        "  Ada catches Cleo.",
        "  Cards for IDs: Ada 3, Ben 0, Cleo 0.",
        "Round 2, catching: Ben",
        "  Ada takes a fish.",
        "Not finished, and unnamed cards are not counted. Scores: Ada 0, Ben 3, Cleo 0",
    ]


def test_a_race_is_told():
    assert tell(played(*fish(1, 2), move("arrive", 1), **PAIRS)) == [
        "ICECOOL2, a race: Ada and Cleo against Ben and Dan",
        *["  Ben and Dan take a fish."] * 2,
        "  Goal for Ben and Dan.",
        "Fish: Ada 0, Ben 2, Cleo 0, Dan 2",
        "Ben and Dan win.",
    ]
