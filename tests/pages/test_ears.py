"""From a game's result to training, and the owner's figures and photos."""

import contextlib

import pytest
from playwright.sync_api import expect

from firmware.emulated.process import EmulatedStation
from tests.pages.conftest import Table
from tests.pages.test_look import SCORES, photo
from tests.processes import OWNER_KEY
from tests.records import claim, header, lose_all_thalers
from tests.server.test_ears import ROUND


def test_one_tap_leads_from_a_players_ears_to_training_on_their_weak_counts(serve, open_phone):
    table = Table(serve(), open_phone)  # the shared server must stay without a station
    table.start(header(["Ben", "<b>Zoë & Co", "Cleo"]), claim(2, [2], 2), *ROUND, *lose_all_thalers(1))
    phone = table.phone(1, width=320, height=640)
    rows = phone.part("How well did you hear?").get_by_role("listitem")
    expect(rows).to_contain_text(["<b>Zoë & CoRight: 0 of 10", "Guesses too high", "Too few sure counts"])
    phone.check_layout("ears", whole=True)
    phone.page.get_by_role("link", name="Train: <b>Zoë & Co").tap()
    phone.shows("These were tricky in your last game.")
    phone.shows("<b>Zoë & Co")
    expect(phone.page.locator(".igloo")).to_have_text(["2", "3", "4"])
    with contextlib.closing(EmulatedStation(table.server.url, table.server.station_key)):
        phone.shows("Shake a real igloo")
        expect(phone.page.locator("button.go")).to_have_text("Play me a rattle")


@pytest.fixture
def owner(table, open_phone):
    phone = open_phone(
        f"{table.server.url}/owner", extra_http_headers={"Authorization": f"Bearer {OWNER_KEY}"}
    )
    phone.go(f"{table.server.url}/owner/tables/1")
    yield phone
    phone.request("PUT", "/_owner/tables/1/photos", {"on": False})


def test_the_owner_keeps_photos_in_the_players_sight_sees_them_scored_and_deletes_them(table, owner):
    table.start(header(3))
    phone = table.phone()
    expect(phone.page.get_by_text("A photo of each round is kept.")).to_have_count(0)
    owner.tap("Accuracy")
    owner.tap("Yes, keep them")
    phone.shows("A photo of each round is kept.")
    phone.take_photo(photo())
    phone.tap("Who wins?")
    phone.shows_scores(*SCORES)
    owner.tap("Accuracy")
    owner.shows("Stakes read right: 4 of 4")
    expect(owner.part("On your own igloos")).not_to_contain_text("Springboard")
    owner.check_layout("accuracy", whole=True)
    owner.tap("Delete the 1 photo")
    owner.shows("Keep photos, and play a round.")
    assert list(table.server.data.glob("boxes/1/photos/*.zip")) == []
