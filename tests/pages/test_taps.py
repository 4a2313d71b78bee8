"""A tap does what the screen showed when the person decided on it. The page's clock is the test's to move."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.records import claim, header, lose_all_thalers, resolve
from tests.rules import balloon_events as balloons
from tests.rules import icecool2_records as icecool2
from tests.rules import igloo_igloo_tables as igloos

DOUBLE_TAPS = Path(__file__).with_name("double_taps.js").read_text()
CHANGED = "That has just changed."
LEAVING = "Home|not like that|Another card|Cancel the count|Stop here|Back to the game"
GAMES = {
    "igloo-pop": (header(), LEAVING),
    "balloon-pop": (balloons.header(), LEAVING),
    "icecool2": (icecool2.header(2), LEAVING),
    "icecool2-race": (icecool2.header(2, race={"fish": 3, "teams": [[0], [1]]}), LEAVING),
    "igloo-igloo-count": (igloos.header(), f"{LEAVING}|Referee"),
    "igloo-igloo-referee": (igloos.header(), f"{LEAVING}|Final count"),
}


def tap_twice_at_random(table, game, gap, most_taps):
    first, avoid = GAMES[game]
    table.start(first)
    how = {"seed": 20_26, "gap": gap, "avoid": avoid, "mostTaps": most_taps, "game": table.path}
    return table.phone(0, 1).page.evaluate(DOUBLE_TAPS, how)


@pytest.mark.parametrize(
    "game",
    [
        game if game in ("igloo-pop", "icecool2") else pytest.param(game, marks=pytest.mark.long)
        for game in GAMES
    ],
)
def test_no_second_tap_does_anything(table, game, thorough):
    outcome = tap_twice_at_random(table, game, gap=[120, 250], most_taps=3000 if thorough else 60)
    assert outcome["misfires"] == []
    assert outcome["finished"] or not thorough


def test_a_slow_second_tap_is_meant(table):
    assert tap_twice_at_random(table, "balloon-pop", gap=[800, 900], most_taps=30)["misfires"]


def test_a_finger_that_bounces_on_a_card_enters_no_balloon_and_on_the_fourth_balloon_flips_nothing(table):
    table.start(balloons.header(["Ada", "Ben"]))
    phone = table.phone(0)
    spot = phone.spot(phone.button("Card 6"))
    phone.tap_at(spot, after=1000)
    phone.shows("Ada, tap your 4 balloons")
    phone.tap_at(spot, after=250)
    for colour in ("red", "red", "green", "blue"):
        spot = phone.spot(phone.page.get_by_role("button", name=colour, exact=True))
        phone.tap_at(spot, after=500)
    phone.tap_at(spot, after=120)
    expect(phone.page.locator(".tray [role=status]")).to_have_text("red, red, green, blue")


def test_five_deliberate_taps_enter_five_cards_and_a_double_tap_one(table):
    table.start(icecool2.header(2), *icecool2.fish(1, 3), icecool2.END, *[icecool2.catch(0, 1)] * 2)
    table.play(icecool2.END, *icecool2.fish(1, 3))
    phone = table.phone(1)
    spot = phone.spot(phone.button("Enter a 2"))
    for gap in (1000, 280, 280, 280, 280, 1000, 250):
        phone.tap_at(spot, after=gap)
    phone.tap_at(phone.spot(phone.button("Enter a 3")), after=500)
    expect(phone.page.locator(".fan button")).to_have_text([*"2222223"])


@pytest.mark.parametrize(
    ("before", "meant", "elsewhere", "then"),
    [
        (lose_all_thalers(0)[:-1], "Who wins?", resolve(), "Play again"),
        ([claim(0, [7], 7), resolve()], "Next round", claim(1, [8], 8), "Who wins?"),
        ([claim(0, [7], 7), claim(1, [8], 8)], "Undo", {"type": "undo"}, "Undo Ada's 7 on 7"),
    ],
)
def test_a_button_that_another_phone_has_just_changed_takes_no_tap(table, before, meant, elsewhere, then):
    table.start(header(["Ada", "Ben"]), *before)
    phone = table.phone()
    spot = phone.spot(phone.button(meant))
    phone.pass_time(5000)
    table.play(elsewhere)
    expect(phone.button(then)).to_be_visible()
    phone.tap_at(spot, after=600)
    phone.shows(CHANGED)
    assert table.server.look()["game"]["revision"] == len(before) + 1
    phone.tap_at(spot, after=1000)
    expect(phone.button(then)).to_have_count(0)


def test_a_button_that_stayed_as_it_was_takes_a_tap_at_once(table):
    table.start(header(["Ada", "Ben"]), claim(0, [7], 7))
    phone = table.phone()
    spot = phone.spot(phone.button("Who wins?"))
    phone.pass_time(5000)
    table.play(claim(1, [8], 8))
    phone.shows_claims(2)
    phone.tap_at(spot, after=10)
    phone.shows_scores(13, 13)
