"""What the server makes of the cards that a camera sees. Stickers 0 to 11 are the cards 2 to 13."""

import pytest

from tests.records import claim, resolve, undo

NINE = range(9)


@pytest.fixture
def table(app):
    app.start_game()
    app.wait(1)
    return app


def see(table, in_view, hidden=()):
    lying = [[sticker, 0.0] for sticker in in_view] + [[sticker, 2.0] for sticker in hidden]
    table.report("heartbeat", status={"lying": lying})
    return sorted(card.numbers[0] for card in table.table.game.log.state.face_up)


def test_nine_cards_are_dealt_once_though_some_are_hidden_now(table):
    assert see(table, range(6), hidden=[6, 7, 8]) == list(range(2, 11))
    assert see(table, NINE) == see(table, [0]) == list(range(2, 11))
    assert table.table.game.log.revision == 1


@pytest.mark.parametrize(
    "in_view", [range(8), range(10), [*range(8), 400]], ids=["eight", "ten", "a stranger"]
)
def test_too_few_or_too_many_cards_deal_nothing(table, in_view):
    assert see(table, in_view) == []


def test_the_gap_of_a_won_card_is_filled_and_the_won_card_ignored(table):
    see(table, NINE)
    table.play(claim(0, [2], 2))
    assert see(table, range(10)) == list(range(2, 11))  # turned up before the round was resolved
    table.play(resolve())
    assert see(table, range(10)) == list(range(3, 12))


def test_a_card_that_was_only_lying_about_gives_way_to_the_true_one(table):
    see(table, [*range(8), 11])
    assert see(table, NINE, hidden=[11]) == list(range(2, 11))
    assert len(table.table.game.log.moves) == 1


def test_a_deal_that_someone_undid_is_not_made_again(table):
    see(table, NINE)
    table.play(undo())
    assert see(table, NINE) == []


def test_taking_back_a_resolve_takes_the_next_deal_with_it(table):
    see(table, NINE)
    for event in (claim(0, [2], 2), resolve()):
        table.play(event)
    see(table, range(1, 10), hidden=[0])
    table.press("take-back")
    assert see(table, range(1, 10), hidden=[0]) == list(range(2, 11))
    assert table.claims() == [(0, [2], 2)]
    table.press("confirm")
    assert see(table, range(1, 10)) == list(range(3, 12))


def test_undo_gets_past_a_deal_that_was_corrected(table):
    see(table, [*range(8), 11])
    for _ in range(2):
        see(table, NINE)
        table.play(undo())
    assert see(table, NINE) == []
