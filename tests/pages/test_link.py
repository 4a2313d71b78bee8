"""Phones that sleep, servers that stall, and too many tabs. The page's clock is the test's to move."""

import signal

import pytest
from playwright.sync_api import expect

from tests.records import claim, header

HIDE = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def with_a_stopped_clock(open_phone, server):
    phone = open_phone(f"{server.url}/join")
    phone.page.clock.install(time=0)
    phone.page.clock.pause_at(3600)
    phone.go(server.join_link)
    phone.shows_scores(10, 10)
    return phone


def test_a_silent_server_shows_within_five_seconds_and_a_restarted_one_is_followed_within_two(
    serve, open_phone
):
    server = serve()
    game = server.start_game(header())
    phone = with_a_stopped_clock(open_phone, server)
    server.process.send_signal(signal.SIGSTOP)
    phone.page.wait_for_timeout(100)  # for a ping that was on its way
    phone.page.clock.run_for(5000)
    expect(phone.page.locator("#link-down")).to_be_visible()

    server.stop(kill=True)
    serve(port=server.port).post(f"{game}/events", claim(0, [7], 7))
    phone.page.clock.run_for(2000)
    phone.shows_claims(1)
    expect(phone.page.locator("#link-down")).to_be_hidden()


@pytest.mark.long
def test_a_phone_that_wakes_is_current_at_once_and_hidden_tabs_leave_room_for_a_seventh(server, open_phone):
    game = server.start_game(header())
    phone = with_a_stopped_clock(open_phone, server)
    first = phone.page
    for _ in range(6):
        phone.page.evaluate(HIDE, True)
        phone.page = phone.page.context.new_page()
        phone.go(server.join_link)
        phone.shows_scores(10, 10)
    server.post(f"{game}/events", claim(0, [7], 7))
    phone.shows_claims(1)
    phone.page = first
    phone.shows_claims(0)
    phone.page.evaluate(HIDE, False)
    phone.shows_claims(1)
