"""What is entered while the server is out of reach arrives, in order, or says why not."""

import pytest
from playwright.sync_api import expect

from tests.records import claim, header, resolve
from tests.rules import balloon_events as balloons
from tests.rules import icecool2_records as icecool2
from tests.rules import igloo_igloo_tables as igloos

ADA_AND_BEN = header(["Ada", "Ben"])


def cut_off(phone, routes="**/events"):
    """As a function, which mends the link."""
    phone.page.route(routes, lambda route: route.abort())
    return lambda: phone.page.unroute(routes)


@pytest.mark.long
def test_two_phones_claims_outlast_ten_minutes_without_the_server_and_are_in_the_round(serve, open_phone):
    server = serve()
    server.start_game(ADA_AND_BEN)
    ada = open_phone(server.join_link, width=320, height=664)
    ben = open_phone(f"{server.url}/join")
    ben.page.clock.install()
    ben.go(server.join_link)
    for phone in (ada, ben):
        phone.shows_scores(10, 10)
    server.stop(kill=True)
    ben.claim("8", "Ben", 8)
    ben.claim("9", "Ben", 9)
    ben.shows("2 entries are waiting")
    ada.claim("7", "Ada", 7)
    ada.claim("2", "Ada", 3)
    ada.shows("2 entries are waiting")
    ada.tap("Undo Ada's 3 on 2")
    ada.tap("Who wins?")
    ada.shows("Round 2")
    ada.claim("5", "Ada", 5)
    ada.page.locator(".outbox summary").tap()
    said = ["Ada's 7 on 7", "Ada's 3 on 2", "Take back: Ada's 3 on 2", "Who wins?", "Ada's 5 on 5"]
    expect(ada.page.locator(".outbox li")).to_have_text(said)
    ada.check_layout("outbox")
    for _ in range(40):
        ben.page.clock.fast_forward(15_000)
    serve(port=server.port)
    for phone in (ada, ben):
        phone.shows_scores(13, 16)
        phone.shows_claims(1)
        expect(phone.page.locator("#messages > *, #link-down:visible")).to_have_count(0)


def test_waiting_entries_and_a_half_entered_claim_outlast_a_reload(table):
    table.start(ADA_AND_BEN)
    phone = table.phone()
    mend = cut_off(phone)
    phone.claim("7", "Ada", 7)
    phone.tap("Card 8")
    phone.tap("Ben", within="Enter a claim")
    phone.page.reload()
    phone.shows("1 entry is waiting")
    phone.tap("8 beads")
    phone.tap("Who wins?")
    mend()
    phone.shows_scores(13, 13)


@pytest.mark.long
def test_an_entry_that_is_refused_in_the_end_says_why_and_holds_up_only_the_result(table):
    table.start(ADA_AND_BEN)
    phone = table.phone(width=320, height=664)
    mend = cut_off(phone)
    phone.claim("2", "Ada", 2)
    phone.tap("Undo")
    phone.claim("7", "Ada", 7)
    phone.claim("8", "Ada", 8)
    phone.tap("Who wins?")
    table.play(claim(1, [6, 7], 7), claim(1, [3], 2))
    mend()
    phone.shows("Not entered: Ada's 7 on 7")
    phone.shows("Igloo 7 is already on the 6-7 card.")
    phone.check_layout("refused")
    phone.shows("1 more is waiting behind it.")
    assert table.view()["revision"] == 3
    table.play(resolve())
    expect(phone.button("Add it to round 1")).to_be_visible()
    phone.tap("Leave it out")
    phone.shows_scores(13, 11)
    expect(phone.page.locator("#messages > *")).to_have_count(0)


@pytest.mark.long
def test_a_claim_that_missed_its_round_can_be_added_to_it_across_an_outage_and_a_reload(table):
    table.start(ADA_AND_BEN, claim(1, [8], 8))
    phone = table.phone()
    mend = cut_off(phone)
    phone.claim("7", "Ada", 7)
    table.play(resolve(), claim(1, [9], 9))
    mend()
    phone.shows("Add it to round 1")
    mend = cut_off(phone, "**/static/**")
    phone.tap("Add it to round 1")
    phone.shows("This needs the link")
    mend()
    phone.shows("A late entry")
    phone.page.reload()
    phone.tap("A correction does not count yet")
    expect(phone.page.locator("#sheet h1")).to_have_text("Round 1")
    phone.tap("Apply")
    phone.shows_scores(13, 13)
    expect(phone.page.locator("#messages > *")).to_have_count(0)


@pytest.mark.long
def test_a_page_that_cannot_show_a_waiting_entry_says_so_and_takes_only_what_does_not_build_on_it(table):
    table.start(icecool2.header(["Ada", "Ben"]), *icecool2.fish(1))
    phone = table.phone(1, width=320, height=568)
    mend = cut_off(phone)
    for _ in range(2):
        phone.page.locator("button.take").tap()
        phone.shows("Got it: Fish for Ben")
    expect(phone.page.locator("button.take")).to_be_disabled()
    expect(phone.button("Caught!")).to_be_enabled()
    phone.check_layout("waiting-fish")
    mend()
    expect(phone.button("End the round")).to_be_enabled()

    table.start(balloons.header(["Ada", "Ben"]))
    phone.shows("Ben, pick a card")
    mend = cut_off(phone)
    phone.tap("Card 5")
    expect(phone.button("Card 6")).to_be_disabled()
    mend()
    phone.shows("Ben, tap your 4 balloons")

    table.start(igloos.header(["Ada", "Ben"]), igloos.SET_UP)
    mend = cut_off(phone)
    phone.tap("d1")
    expect(phone.button("e1")).to_be_disabled()
    phone.check_layout("waiting-move")
    phone.tap("Undo Ada's move on d1")
    phone.tap("e1")
    mend()
    phone.shows("Ada places an Inuk on e1")
    expect(phone.page.locator(".noted")).to_have_count(0)


def test_a_half_entered_group_of_balloons_and_a_half_filled_form_outlast_a_reload(table):
    table.start(balloons.header(["Ada", "Ben"]), balloons.bid(0, 5))
    phone = table.phone(0)
    for colour in ("red with a star", "white"):
        phone.tap(colour)
    phone.menu("Home")
    phone.set_up()
    phone.page.get_by_label("Name of player 2").fill("Cleo")
    phone.page.reload()
    expect(phone.page.get_by_label("Name of player 2")).to_have_value("Cleo")
    phone.tap("Home")
    phone.tap("Back to the game")
    expect(phone.page.locator(".tray [role=status]")).to_have_text("red with a star, white")


def test_the_final_counts_scores_come_back_with_the_link(table):
    table.start(igloos.header(["Ada", "Ben"]))
    phone = table.phone()
    mend = cut_off(phone, "**/preview")
    for name in ("Final count", "Catches"):
        phone.tap(name)
    with phone.page.expect_event("requestfailed"):
        phone.tap("Add an animal worth 3", within="Ben's catch")
    phone.shows_scores("?", "?")
    mend()
    phone.shows_scores(0, 3)
