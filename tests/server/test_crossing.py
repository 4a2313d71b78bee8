"""Two phones that enter the same thing, each before it has seen the other's entry."""

import pytest

from tests.records import claim, correct, edit, header, redo, resolve, undo
from tests.rules import icecool2_records as icecool2
from tests.rules import igloo_igloo_tables as igloos

SEVEN = claim(0, [7], 7, round=1)
FISH = icecool2.move("fish", 1, round=1)


class Table:
    def __init__(self, app):
        self.app, self.ada, self.ben = app, app.phone(), app.phone()

    def start(self, first, *events):
        self.path = self.app.owner.post("/api/games?table=1", json=first).headers["Location"]
        assert [self.send(self.ada, event) for event in events] == ["added"] * len(events)

    def send(self, phone, event, **envelope):
        """Says "added", or which stored event this one repeats, or why it is refused."""
        answer = phone.post(f"{self.path}/events", json=event | envelope).json
        return answer.get("code") or answer.get("same_as") or ("added" if answer["added"] else None)

    def view(self, phone=None):
        return (phone or self.ada).get(self.path).json


@pytest.fixture
def table(app):
    return Table(app)


@pytest.mark.parametrize(
    ("first", "event"),
    [
        (icecool2.header(3), FISH),
        (icecool2.header(2), icecool2.catch(1, 0) | {"round": 1}),
        (icecool2.header(2, race={"fish": 3, "teams": [[0], [1]]}), FISH),
    ],
    ids=["fish", "catch", "race"],
)
def test_the_same_fish_or_catch_counts_once_however_late_and_the_next_counts_too(table, first, event):
    table.start(first)
    sent = [table.send(phone, event, nth=nth) for nth in (1, 2) for phone in (table.ada, table.ben)]
    assert (sent, table.view()["revision"]) == (["added", 1, "added", 2], 2)


def test_a_fish_that_does_not_say_which_it_is_is_always_another(table):
    table.start(icecool2.header(3), FISH, FISH)
    assert table.view()["state"]["hands"][1]["cards"] == 2
    assert (table.send(table.ben, FISH, nth=2), table.send(table.ben, FISH, nth=3)) == (2, "added")


def test_a_fish_counts_again_once_it_has_been_taken_back_in_sight_of_its_sender(table):
    table.start(icecool2.header(3), FISH | {"nth": 1}, undo())
    assert table.send(table.ben, FISH, nth=1, since=0) == "taken-back-since"
    assert table.send(table.ben, FISH, nth=1, since=2) == "added"


def test_a_fish_of_a_round_that_has_ended_is_a_repeat_or_late_but_never_the_next_rounds(table):
    table.start(icecool2.header(3), FISH, *icecool2.fish(2, 3), icecool2.END)
    assert [table.send(table.ben, FISH, nth=nth) for nth in (1, 2)] == [1, "other-round"]


def test_every_kind_of_entry_that_both_phones_make_is_stored_once(table):
    table.start(header())
    fix = correct(1, claim(0, [7], 8, round=1))
    events = [SEVEN, claim(1, [9], 9, round=1), fix, undo(2), redo(4), resolve(round=1, if_revision=5)]
    assert [table.send(table.ada, each, since=seen) for seen, each in enumerate(events)] == ["added"] * 6
    assert [table.send(table.ben, each, since=0) for each in events] == [1, 2, 3, 4, 5, 6]
    assert table.view()["scores"] == [9, 13]


def test_without_since_a_second_equal_claim_is_refused_as_ever(table):
    table.start(header(), SEVEN)
    assert table.send(table.ben, SEVEN) == "igloo-twice"


def test_a_claim_that_a_photo_entered_is_the_same_claim(table):
    table.start(header(), edit({"event": claim(1, [9], 9)}, {"event": claim(0, [7], 7)}))
    assert table.send(table.ben, SEVEN, since=0) == 2_000_001


def test_a_refereed_move_that_both_phones_tap_is_made_once(table):
    table.start(igloos.header(), igloos.SET_UP)
    move = igloos.move("place", "d1")
    assert [table.send(phone, move, since=1) for phone in (table.ada, table.ben)] == ["added", 2]


def test_a_round_does_not_end_on_a_claim_that_its_ender_has_not_seen(table):
    table.start(header(), SEVEN, claim(1, [9], 9))
    assert table.send(table.ben, resolve(round=1), since=1, if_revision=1) == "stale"
    confirm = {"id": "a", "round": table.app.view()["round"], "observation": {"kind": "confirm"}}
    answers = [table.ben.post("/_table/1/check", json=confirm | {"if_revision": seen}) for seen in (1, 2, 2)]
    assert [answer.status_code for answer in answers] == [409, 200, 200]
    assert table.view()["revision"] == 3


def test_a_late_undo_or_fix_does_not_change_a_scored_round_unasked(table):
    table.start(header(), SEVEN, resolve())
    for late in (undo(1), correct(1, claim(0, [7], 8))):
        assert table.send(table.ben, late, since=1) == "round-ended-since"
    assert table.send(table.ben, undo(1), since=2) == "added"


def test_guessing_at_a_repeat_finds_out_no_secret(table):
    table.start(icecool2.header(3), FISH, *icecool2.cards(1, 3))
    for envelope in ({"since": 0}, {"nth": 1}):
        guesses = {table.send(table.ben, card, **envelope) for card in icecool2.cards(1, 1, 2, 3)}
        assert guesses == {"not-your-seat"}


def test_a_view_says_what_an_undo_would_change_unless_that_is_secret_or_ends_a_round(table):
    wrong = claim(0, [7], 8, round=1)
    table.start(header(), SEVEN, correct(1, wrong))
    assert table.view()["latest"]["changes"] == [{"move": 1, "was": wrong, "event": SEVEN}]
    table.send(table.ada, undo())
    assert table.view()["redo"]["changes"] == [{"move": 1, "was": SEVEN, "event": wrong}]
    table.send(table.ada, resolve())
    assert table.view()["latest"]["changes"] is None

    table.start(icecool2.header(3), FISH, *icecool2.cards(1, 3), correct(2, FISH))
    assert table.view(table.ben)["latest"]["changes"] == [{"move": 2, "was": FISH, "event": None}]
