"""What is entered while the server is out of reach arrives, in order, or says why not."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks import outages
from tests.pages.test_link import HIDE
from tests.pages.test_look import photo
from tests.processes import eventually
from tests.records import claim, correct, header, resolve
from tests.rules import balloon_events as balloons
from tests.rules import icecool2_records as icecool2
from tests.rules import igloo_igloo_tables as igloos

ADA_AND_BEN = header(["Ada", "Ben"])


def cut_off(phone, routes="**/events"):
    """As a function, which mends the link."""
    phone.page.route(routes, lambda route: route.abort())
    return lambda: phone.page.unroute(routes)


def test_a_round_goes_on_without_the_server_but_ends_only_with_it(serve, open_phone):
    server = serve()
    game = server.start_game(ADA_AND_BEN)
    for event in (claim(0, [2], 3), correct(1, claim(0, [2], 4))):
        server.post(f"{game}/events", event)
    ada, ben = open_phone(server.join_link, width=320, height=664), open_phone(server.join_link)
    for phone in (ada, ben):
        phone.shows_claims(1)
    server.stop(kill=True)
    expect(ada.button("Who wins? Needs the link")).to_be_disabled()

    ada.tap("Undo Corrected")
    expect(ada.page.locator(".claim")).to_contain_text("3")
    for phone in (ada, ben):
        phone.claim("7", "Ada", 7)
    ada.claim("9", "Ben", 8)
    ada.page.locator(".claim").last.tap()
    ada.tap("9 beads", within="Claims")
    ada.claim("8", "Ben", 8)  # the number that the waiting fix has set free
    ben.claim("5", "Ben", 5)
    ben.tap("Undo Ben's 5 on 5")
    ben.shows_claims(2)
    ada.page.locator(".outbox summary").tap()
    ada.check_layout("outbox")

    server = serve(port=server.port)
    for phone in (ada, ben):
        phone.shows_claims(4)
        expect(phone.button("Who wins?")).to_be_enabled()
    held = []
    ben.page.route("**/events", lambda route: held.append(route))
    ben.tap("Who wins?")
    ada.tap("Who wins?")
    ada.shows_scores(12, 16)
    ben.shows_scores(12, 16)
    with ben.page.expect_response("**/events") as second_end:
        held[0].continue_()
    assert second_end.value.json()["added"] is False
    for phone in (ada, ben):
        expect(phone.page.locator("#messages > *, #link-down:visible, #toast:visible")).to_have_count(0)


@pytest.mark.parametrize(("answer", "claims"), [("Keep it", 1), ("Take it back for everyone", 0)])
def test_an_undo_does_not_remove_the_same_entry_of_another_phone_unasked(table, answer, claims):
    table.start(ADA_AND_BEN)
    phone = table.phone(width=320, height=664)
    mend = cut_off(phone)
    phone.claim("8", "Ada", 8)
    phone.tap("Undo Ada's 8 on 8")
    table.play(claim(0, [8], 8))
    mend()
    phone.shows("You took back Ada's 8 on 8, but another phone entered it too.")
    phone.shows_claims(1)
    phone.check_layout("entered-twice")
    phone.tap(answer)
    expect(phone.page.locator("#messages > *")).to_have_count(0)
    phone.shows_claims(claims)
    eventually(lambda: phone.page.wait_for_timeout(50) or len(table.view()["state"]["claims"]) == claims)


def test_a_rounds_end_that_does_not_get_through_is_not_kept(table):
    table.start(ADA_AND_BEN, claim(0, [7], 7))
    phone = table.phone()
    mend = cut_off(phone)
    phone.tap("Who wins?")
    phone.shows("That needs the link")
    mend()
    phone.claim("8", "Ben", 8)
    phone.tap("Who wins?")
    phone.shows_scores(13, 13)


def test_waiting_entries_a_photo_and_a_half_entered_claim_outlast_a_reload_and_keep_their_order(table):
    table.start(header(3))
    phone = table.phone()
    mend = cut_off(phone, re.compile(r"/events|/photo\?"))
    phone.claim("5", "Red", 5)
    with phone.page.expect_file_chooser() as camera:
        phone.tap("Take a photo")
    camera.value.set_files({"name": "table.jpg", "mimeType": "image/jpeg", "buffer": photo()})
    expect(phone.page.locator("[aria-busy=true]")).to_be_visible()
    phone.claim("2", "Red", 2)
    phone.tap("Card 13")
    phone.tap("Green", within="Enter a claim")
    phone.page.reload()
    phone.tap("12 beads")
    expect(phone.button("Who wins?")).to_be_disabled()
    mend()
    eventually(lambda: phone.page.wait_for_timeout(50) or table.view()["revision"] == 4)
    assert [each["igloo"] for each in table.view()["state"]["claims"]][::5] == [5, 2]
    assert len(table.view()["state"]["claims"]) == 7


def test_an_entry_that_is_refused_in_the_end_says_why_and_holds_up_only_the_rounds_end(table):
    table.start(ADA_AND_BEN)
    phone = table.phone(width=320, height=664)
    mend = cut_off(phone)
    phone.claim("2", "Ada", 2)
    phone.tap("Undo")
    phone.claim("7", "Ada", 7)
    phone.claim("8", "Ada", 4)
    phone.page.locator(".claim").last.tap()
    phone.tap("8 beads", within="Claims")
    table.play(claim(1, [6, 7], 7), claim(1, [3], 2), claim(1, [4], 4))
    mend()
    phone.shows("Not entered: Ada's 7 on 7")
    phone.shows("Igloo 7 is already on the 6-7 card.")
    expect(phone.button("Who wins? Answer above first")).to_be_disabled()
    phone.check_layout("refused")
    eventually(lambda: phone.page.wait_for_timeout(50) or table.view()["revision"] == 4)
    table.play(resolve())
    expect(phone.button("Add it to round 1")).to_be_visible()
    phone.tap("Leave it out")
    phone.shows_scores(13, 14)
    expect(phone.page.locator("#messages > *")).to_have_count(0)


def test_a_phone_that_missed_a_result_reads_who_took_what_and_gets_no_error_for_a_claim_that_both_entered(
    table,
):
    table.start(ADA_AND_BEN)
    phone = table.phone(height=664)
    phone.page.evaluate(HIDE, True)
    mend = cut_off(phone)
    phone.claim("7", "Ada", 7)
    table.play(claim(0, [7], 7), resolve(), claim(1, [9], 9))
    mend()
    phone.page.evaluate(HIDE, False)
    phone.shows_takings("Ada", cards=["7"], thalers=["red"], left=10)
    expect(phone.page.locator("#messages > *")).to_have_count(0)
    phone.check_layout("missed-result")
    phone.tap("That was round 1")
    phone.tap("Round 1: who took what?")
    phone.shows_takings("Ada", cards=["7"], thalers=["red"], left=10)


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


def test_fish_and_cards_show_at_once_without_the_link_and_the_round_waits_for_it(table):
    table.start(icecool2.header(["Ada", "Ben"]), *icecool2.fish(1))
    phone = table.phone(1, width=320, height=568)
    mend = cut_off(phone)
    phone.tap("Undo Ben takes a fish")
    for nth in (1, 2, 3):
        phone.tap("Fish for Ben", within="Round")
        expect(phone.button(f"Fish {nth} is taken")).to_be_disabled()
    for _ in range(2):
        phone.tap("Enter a 3")
    phone.shows_scores(0, "6+?")
    expect(phone.button("End the round Needs the link")).to_be_disabled()
    phone.check_layout("waiting-fish")
    mend()
    phone.tap("End the round")
    phone.shows("Round 2 of 4")
    assert table.view()["scores"] == [0, 6]


@pytest.mark.long
def test_a_page_that_cannot_show_a_waiting_entry_says_so_and_takes_nothing_that_builds_on_it(table):
    table.start(balloons.header(["Ada", "Ben"]))
    phone = table.phone(1, width=320, height=568)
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


@pytest.mark.long
def test_two_phones_that_tap_the_same_things_through_lag_and_cuts_get_the_scores_meant(browser, tmp_path):
    outcomes, tally = outages.play_all(browser, tmp_path / "data", seeds=[2, 6], at_once=2)
    assert tally["cuts"] > 1
    assert all(outcome.startswith("right") for outcome in outcomes.values()), outcomes
