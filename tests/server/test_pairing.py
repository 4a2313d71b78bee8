import pytest

from tests.records import claim

HELD_AT_POWER_ON = {"pairing": True}


@pytest.fixture
def new_box(open_app, tmp_path):
    return open_app(tmp_path / "data", owner_key=None)


def asking(app, ticket):
    phone = app.client()

    def ask():
        answer = phone.post("/_owner/pair", json={"ticket": ticket * 16}).json
        assert (phone.get("/owner/tables/1").status_code == 200) == answer.get("paired", False)
        return answer.get("paired", answer.get("code"))

    return ask


def test_the_first_phone_pairs_by_a_press_and_then_nobody_else_can(new_box, open_app):
    first = asking(new_box, "a")
    assert first() is False
    assert (new_box.press("confirm"), new_box.signal["light"]) == ("resolved", "pairing")
    assert (asking(new_box, "b")(), first()) == ("has-owner", True)
    assert asking(new_box, "a")() == "has-owner"
    new_box.close()
    assert asking(open_app(new_box.data, owner_key=None), "c")() == "has-owner"


@pytest.mark.parametrize(("panel", "is_box"), [(None, False), ("absent", False), ("working", True)])
def test_only_a_station_with_buttons_makes_the_pages_speak_of_a_box(new_box, panel, is_box):
    if panel:
        new_box.report("heartbeat", status={"devices": {"panel": {"state": panel, "says": "", "fix": ""}}})
    browser = new_box.client()
    assert ("New box?" in browser.get("/").text) == is_box
    assert ("Pair this phone" in browser.get("/owner").text) == is_box
    new_box.parts.keys.note_owner()
    assert ("confirm button" in browser.get("/owner").text) == is_box


def test_with_two_phones_waiting_neither_pairs(new_box):
    phones = [asking(new_box, "a"), asking(new_box, "b")]
    assert [ask() for ask in phones] == [False, False]
    assert new_box.press("confirm") == "refused"
    assert [ask() for ask in phones] == [False, False]


def test_a_press_that_resolves_a_round_makes_no_owner(new_box):
    new_box.start_game()
    new_box.play(claim(0, [7], 7))
    guest = asking(new_box, "a")
    guest()
    new_box.press("confirm")
    assert (guest(), new_box.view()["game"]["scores"][0]) == (False, 13)


def test_a_button_held_at_power_on_lets_one_more_phone_pair(app):
    phone = asking(app, "a")
    assert phone() == "has-owner"
    app.report("heartbeat", status=HELD_AT_POWER_ON)
    assert phone() is False
    app.press("confirm", status=HELD_AT_POWER_ON)
    assert (phone(), asking(app, "b")()) == (True, "has-owner")


def test_a_second_station_neither_closes_the_invitation_nor_opens_it_again(app):
    inviting, other = app.station, app.client(app.parts.keys.add_station(app.table.id))

    def report(station, kind):
        app.station = station
        return app.report(kind, status=HELD_AT_POWER_ON if station is inviting else None)

    phone = asking(app, "a")
    report(inviting, "heartbeat")
    report(other, "heartbeat")
    assert phone() is False
    assert (report(other, "confirm"), phone()) == ("refused", False)
    assert (report(inviting, "confirm"), phone()) == ("resolved", True)
    report(other, "heartbeat")
    report(inviting, "heartbeat")
    assert asking(app, "b")() == "has-owner"
