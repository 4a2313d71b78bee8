import pytest

from companion.rules import Illegal, Malformed, Standing
from companion.rules.igloo_pop.cards import DEFAULT_DECK
from tests.records import claim, correct, deal, lose_all_thalers, played, resolve, undo

NEXT_GAME = {"type": "next-game"}
SINGLES = [[count] for count in range(2, 14)]
NINE = SINGLES[:9]


def thalers(log):
    cards = log.state.view()["resolution"]["cards"]
    return [(t["player"], t["igloo"], t["fate"], t["to"], t["why"]) for c in cards for t in c["thalers"]]


def counts(log):
    return [stake["igloo"] for stake in log.state.view()["claims"]]


def test_the_default_deck_is_every_run_of_one_to_three_numbers():
    assert [sum(len(card) == size for card in DEFAULT_DECK) for size in (1, 2, 3)] == [12, 11, 10]


def test_a_resolution_follows_every_thaler():
    on_4_5 = [claim(0, [4, 5], 5), claim(0, [4, 5], 9), claim(1, [4, 5], 4), claim(2, [4, 5], 6)]
    log = played(*on_4_5, claim(1, [12], 11), resolve(), players=3)
    assert thalers(log) == [
        (0, 9, "lost", None, "winners-own-wrong"),
        (2, 6, "captured", 0, "wrong"),
        (0, 5, "home", 0, "highest-right"),
        (1, 4, "home", 1, "right"),
        (1, 11, "lost", None, "nobody-right"),
    ]
    assert [card["winner"] for card in log.state.view()["resolution"]["cards"]] == [0, None]
    assert log.state.resolution.gains == (2, -1, -1)


def test_scores_change_only_at_resolve():
    assert played(claim(0, [7], 8)).state.scores == (10, 10)


def test_an_added_card_can_be_won_and_does_not_put_off_the_last_round():
    added, deck = {"type": "add-card", "card": [9, 2]}, [[count] for count in range(2, 11)]
    state = played(added, claim(0, [2, 9], 9), resolve(), deck=deck).state
    assert (state.scores, len(state.unwon), state.view()["last_round"]) == ((12, 10), 9, True)
    with pytest.raises(Illegal, match="card-in-deck"):
        played(added, added)


def test_a_card_may_be_written_in_any_order():
    assert played(claim(0, [5, 4], 5), resolve()).state.scores == (12, 10)


def test_a_card_named_by_mistake_can_be_turned_down_to_make_room():
    turn_down = {"type": "turn-down", "card": [2]}
    with pytest.raises(Illegal, match="card-staked"):
        played(claim(0, [2], 3), turn_down)
    log = played(deal(*NINE), claim(0, [2], 3), resolve(), turn_down, claim(0, [13], 13), resolve())
    assert log.state.scores == (12, 10)


class TestEndings:
    def test_one_last_round_is_played_with_fewer_than_nine_cards(self):
        log = played(claim(0, [2], 2), resolve(), deck=NINE)
        assert log.state.view()["last_round"]
        assert not log.state.finished
        log.play(resolve())
        assert (log.state.standing(), log.state.ending) == (Standing(True, (13, 10), (0,)), "last-round")

    def test_the_french_ending_stops_before_it(self):
        log = played(claim(0, [2], 2), resolve(), deck=NINE, ending="stop")
        assert (log.state.finished, log.state.ending) == (True, "too-few-cards")

    def test_a_player_without_own_thalers_ends_the_game(self):
        log = played(*lose_all_thalers(0))
        assert (log.state.standing(), log.state.ending) == (Standing(True, (0, 10), (1,)), "no-thalers")


class TestTies:
    def ended(self, *claims):
        log = played(*claims, resolve(), deck=[*SINGLES[:7], [9, 10], [11, 12, 13]], ending="stop")
        assert log.state.scores[0] == log.state.scores[1]
        return log.state.standing().winners, log.state.view()["ending"]["decided_by"]

    def test_more_cards_win(self):
        assert self.ended(claim(0, [2], 2), claim(1, [9, 10], 9), claim(1, [11, 12, 13], 11)) == (
            (1,),
            "cards",
        )

    def test_then_more_captured_thalers(self):
        claims = [claim(0, [2], 2), claim(1, [3], 3), claim(0, [3], 8), claim(1, [4], 9), claim(1, [4], 10)]
        assert self.ended(*claims) == ((1,), "captured")

    def test_then_the_win_is_shared(self):
        assert self.ended(claim(0, [2], 2), claim(1, [3], 3)) == ((0, 1), "shared")


class TestLongGame:
    def sweep(self, player):
        return [*(claim(player, card, card[0]) for card in NINE), resolve()]  # 27 + 10 against 10

    def test_games_add_up_until_someone_has_100(self):
        log = played(*self.sweep(0), deck=NINE, long_game=True)
        assert log.state.standing() == Standing(False, (37, 10), ())
        with pytest.raises(Illegal, match="between-games"):
            log.play(claim(0, [2], 2))
        for event in (NEXT_GAME, *self.sweep(0), NEXT_GAME, *self.sweep(0)):
            log.play(event)
        assert log.state.standing() == Standing(True, (111, 30), (0,))
        with pytest.raises(Illegal, match="game-over"):
            log.play(NEXT_GAME)

    def test_passing_100_within_a_game_does_not_end_it(self):
        games = [event for player in (0, 1, 0, 1) for event in (*self.sweep(player), NEXT_GAME)]
        assert played(*games, deck=NINE, long_game=True).state.standing() == Standing(False, (104, 104), ())

    @pytest.mark.parametrize(("last_claims", "winners"), [([claim(1, [3], 3)], (0, 1)), ([], (0,))])
    def test_when_several_pass_100_the_highest_total_wins(self, last_claims, winners):
        games = [event for player in (0, 1, 0, 1) for event in (*self.sweep(player), NEXT_GAME)]
        log = played(*games, claim(0, [2], 2), *last_claims, resolve(), resolve(), deck=NINE, long_game=True)
        assert log.state.standing().winners == winners

    def test_there_is_no_next_game_before_the_end(self):
        with pytest.raises(Illegal, match="game-not-over"):
            played(NEXT_GAME, long_game=True)


class TestEditedDeck:
    TWO_SEVENS = (*NINE, [7], [2, 13])

    def play(self, *events):
        return played(*events, deck=list(self.TWO_SEVENS))

    def test_numbers_need_not_be_neighbours(self):
        assert self.play(claim(0, [2, 13], 13), resolve()).state.scores == (12, 10)

    def test_identical_cards_are_resolved_apart(self):
        log = self.play(claim(0, [7], 7), claim(1, [7], 8, card_copy=2), resolve())
        assert thalers(log) == [(0, 7, "home", 0, "highest-right"), (1, 8, "lost", None, "nobody-right")]

    def test_the_second_copy_is_next_once_the_first_is_won(self):
        log = self.play(claim(0, [7], 7), resolve(), claim(1, [7], 7), resolve())
        assert log.state.scores == (13, 13)
        with pytest.raises(Illegal, match="card-won"):
            log.play(claim(0, [7], 7))

    def test_a_deal_lists_as_many_copies_as_lie_face_up(self):
        assert len(self.play(deal([7]), deal([7])).state.face_up) == 1
        assert len(self.play(claim(0, [7], 7, card_copy=2), deal([7])).state.face_up) == 1
        assert len(self.play(deal([7]), deal([7], [7])).state.face_up) == 2
        with pytest.raises(Illegal, match="no-more-copies"):
            self.play(deal([7], [7], [7]))

    @pytest.mark.parametrize("deck", [NINE[1:], [*NINE, [14]], [*NINE, [4, 4]], [*NINE, []], [[2]] * 100])
    def test_an_impossible_deck_is_refused(self, deck):
        with pytest.raises(Malformed):
            played(deck=deck)


class TestUncertainCounts:
    def test_a_stake_without_a_count_holds_up_the_round_until_it_is_corrected(self):
        log = played(claim(0, [7], None, id="a"), claim(1, [7], None, id="b"))
        with pytest.raises(Illegal, match="count-unknown"):
            log.play(resolve())
        for event in (correct("a", claim(0, [7], 7)), correct("b", claim(1, [7], 6)), resolve()):
            log.play(event)
        assert log.state.scores == (14, 9)

    def test_an_estimate_gives_way_to_a_true_count_in_either_order(self):
        guess, truth = claim(0, [7], 7, estimated=True), claim(1, [7, 8], 7)
        assert counts(played(guess, truth)) == [None, 7]
        assert counts(played(truth, guess)) == [7, None]
        assert counts(played(guess, truth, undo())) == [7]

    def test_two_estimates_of_one_count_are_both_unknown(self):
        assert counts(played(claim(0, [7], 7, estimated=True), claim(1, [8], 7, estimated=True))) == [
            None,
            None,
        ]

    def test_there_is_no_thirteenth_igloo(self):
        with pytest.raises(Illegal, match="no-igloo-left"):
            played(*(claim(seat % 2, [7], None) for seat in range(13)))


def test_an_entry_meant_for_an_earlier_round_is_refused():
    with pytest.raises(Illegal, match="other-round"):
        played(resolve(round=1), claim(0, [7], 7, round=1))
