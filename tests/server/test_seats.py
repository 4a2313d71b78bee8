"""Seats, and the secrets that go with them. ICECOOL2 stands in for any game that has some."""

import pytest

from tests.processes import OWNER_KEY
from tests.records import correct, edit, header, redo, rename, undo
from tests.rules import igloo_igloo_tables as igloos

FISH = {"type": "fish", "player": 1}
CARD = {"type": "card", "player": 1, "value": 3}


class Table:
    """Ben has drawn a card, and named it on his phone."""

    def __init__(self, app):
        self.app, self.ada, self.ben = app, app.phone(), app.phone()
        self.start("Ada", "Ben", "Cleo")
        self.sit(self.ada, 0)
        assert [self.play(self.ben, event) for event in (FISH, CARD)] == [201, 201]

    def start(self, *names):
        made = self.app.owner.post("/api/games?table=1", json={**header(names), "game": "icecool2"})
        self.path, self.private = made.headers["Location"], f"/_table/games/{made.json['id']}"

    def sit(self, phone, *seats, method="PUT", **more):
        return phone.open(f"{self.private}/seats", method=method, json={"seats": seats, **more}).status_code

    def ask_for(self, phone, seat):
        """Returns the request, to be answered."""
        return phone.post(f"{self.private}/seats/request", json={"seat": seat}).json | {"seat": seat}

    def hand_on(self, phone, request, agrees=True):
        return phone.post(f"{self.private}/seats/answer", json=request | {"agrees": agrees}).status_code

    def play(self, phone, event):
        return phone.post(f"{self.path}/events", json=event).status_code

    def seen(self, phone):
        view = phone.get(self.path).json
        return view["mine"], view["scores"][1]


@pytest.fixture
def table(app):
    return Table(app)


def test_entering_a_secret_takes_a_free_seat_and_keeps_it_across_a_restart(table, open_app):
    assert [table.seen(who) for who in (table.ben, table.ada)] == [([1], 3), ([0], 0)]
    cookie = table.ben.get_cookie("igloo_phone").value
    table.app.close()
    ben = open_app(table.app.data).client()
    ben.set_cookie("igloo_phone", cookie)
    assert table.seen(ben) == ([1], 3)


def test_a_seat_with_secrets_is_never_free(table):
    assert [table.sit(who, 1, method="DELETE") for who in (table.ben, table.ada)] == [409, 200]
    assert (table.sit(table.ada, 1, from_another=True), table.seen(table.ada)) == (403, ([0], 0))


def test_a_seat_with_secrets_goes_to_the_phone_that_asked_once_its_phone_or_the_owner_agrees(table):
    new = table.app.phone()
    stranger, request = table.ask_for(table.ada, 1), table.ask_for(new, 1)
    assert [asked["by"] for asked in table.ben.get(table.path).json["asking"]] == [[0], []]
    assert [table.hand_on(who, request) for who in (new, table.ada)] == [403, 403]
    assert (table.hand_on(table.ben, stranger, agrees=False), table.hand_on(table.ben, request)) == (200, 200)
    assert [table.seen(who) for who in (new, table.ben, table.ada)] == [([1], 3), ([], 0), ([0], 0)]
    assert (table.hand_on(new, stranger), table.seen(table.ada)) == (200, ([0], 0))

    table.hand_on(table.app.owner, table.ask_for(table.ben, 1))
    assert [table.seen(who) for who in (new, table.ben)] == [([], 0), ([1], 3)]
    assert table.ben.get(table.path).json["asking"] == []


def test_secrets_that_a_program_entered_go_to_no_phone_but_through_the_owner(table):
    program, card = table.app.client(table.app.table.join_code), CARD | {"player": 2}
    assert [table.play(program, event) for event in [FISH | {"player": 2}] * 3 + [card] * 2] == [201] * 5
    assert (table.sit(table.ada, 2, from_another=True), table.play(table.ada, card)) == (403, 403)
    table.hand_on(table.app.owner, table.ask_for(table.ada, 2))
    assert table.ada.get(table.path).json["scores"] == [0, 0, 6]


def test_a_new_code_frees_no_seat_of_a_game_that_goes_on_and_each_phone_gets_its_own_back(table):
    for _ in range(2):
        table.app.owner.post("/_owner/tables/1/code", json={"keep_game": True})
    assert (table.seen(table.ben), table.play(table.ben, FISH)) == (([], 0), 401)
    newcomer = table.app.phone()
    assert (table.sit(newcomer, 1, from_another=True), table.seen(newcomer)) == (403, ([], 0))
    table.ben.get(f"/join/{table.app.table.join_code}")
    assert (table.seen(table.ben), table.play(table.ben, FISH)) == (([1], 3), 201)


def test_a_seat_without_secrets_goes_to_whoever_asks_for_it_on_purpose(table):
    assert (table.sit(table.ben, 0), table.sit(table.ben, 3)) == (403, 404)
    assert (table.sit(table.ben, 0, from_another=True), table.seen(table.ada)[0]) == (200, [])
    assert table.sit(table.ada, 1, from_another=True) == 403


def test_no_other_phone_touches_a_secret_by_any_road(table):
    skates = {"type": "skates", "player": 1}
    edits = [edit((2, FISH)), edit({"event": skates}), undo([1, 2])]
    for event in (CARD, skates, undo(), undo(2), correct(2, FISH), correct(1, skates), *edits):
        for who in (table.ada, table.app.client(table.app.table.join_code)):
            assert table.play(who, event) == 403
            assert who.post(f"{table.private}/preview", json=event).status_code == 403
    assert table.ada.get(table.path).json["latest"]["revision"] == 1
    assert table.play(table.ben, undo()) == 201


def test_a_secret_that_was_undone_still_closes_the_record(table):
    table.play(table.ben, undo())
    statuses = [
        who.get(f"{table.path}/record").status_code for who in (table.ada, table.ben, table.app.owner)
    ]
    assert statuses == [403, 200, 200]
    said = [entry["says"] for entry in table.ada.get(f"{table.private}/log").json["entries"]]
    assert said[:2] == ["Taken back: A secret of Ben", "A secret of Ben"]


def test_playing_to_the_end_shows_no_card_until_its_phone_agrees(table):
    end = {"type": "end-round"}
    for runner in (1, 1, None, 2, 2, 2, None, 0, 0, 0):
        assert table.play(table.ada, end if runner is None else {**FISH, "player": runner}) == 201
    assert table.ada.post(f"{table.private}/preview", json=end).json["code"] == "would-reveal"
    assert (table.play(table.ada, end), ask(table, table.ada, end), table.seen(table.ada)[1]) == (403, 200, 0)

    # Ben enters one more card first, and so does Cleo, who is then asked too.
    cleo = table.app.phone()
    assert [table.play(table.ben, CARD), table.play(cleo, CARD | {"player": 2})] == [201, 201]
    assert (answer(table, table.ben), table.ada.get(table.path).json["request"]["waiting"]) == (200, [2])
    assert table.seen(table.ada)[1] == 0
    assert (ask(table, cleo, end), table.ada.get(table.path).json["scores"]) == (200, [0, 6, 3])


def test_the_last_move_of_any_game_waits_for_those_whose_secrets_it_shows(app):
    first, *events = igloos.game_with_a_noted_tile()
    ada, ben = app.phone(), app.phone()
    path = app.owner.post("/api/games?table=1", json=first).headers["Location"]
    senders = [ben if event["type"] == "name-tile" else app.owner for event in events[:-1]]
    for sender, event in zip(senders, events, strict=False):
        assert sender.post(f"{path}/events", json=event).status_code == 201
    assert ada.post(f"{path}/events", json=events[-1]).json["code"] == "ask-first"


def test_the_owners_browser_and_a_players_tv_see_no_secret(table):
    browser = table.app.client()
    browser.post("/_owner/sign-in", json={"key": OWNER_KEY})
    browser.get("/tables/1")
    assert (table.sit(browser, 2), table.seen(browser)) == (200, ([2], 0))
    assert (table.sit(browser, 1), table.play(browser, undo())) == (403, 403)
    assert table.seen(table.app.owner) == ([], 3)
    for query, scores in (("", b'"scores":[0,3,0]'), ("?public", b'"scores":[0,0,0]')):
        with table.ben.get(f"/_table/1/stream{query}") as stream:
            assert scores in next(stream.response)


def test_players_keep_their_phones_in_the_next_game(table):
    table.start("Ben", "Dan", "Ada")
    assert [table.seen(who)[0] for who in (table.ada, table.ben)] == [[2], [0]]


def test_two_phones_that_ask_for_a_rematch_start_one(table):
    again = f"/api/games?table=1&after={table.app.table.game.id}"
    assert [who.post(again, json=header()).status_code for who in (table.ada, table.ben)] == [201, 409]


def test_a_look_at_another_table_does_not_lose_the_seat_but_the_next_party_does(table):
    other = table.app.parts.tables.add("Other")
    table.ben.get(f"/join/{other.join_code}")
    assert table.play(table.ben, FISH) == 403
    table.ben.get(f"/join/{table.app.table.join_code}")
    assert (table.play(table.ben, FISH), table.seen(table.ben)) == (201, ([1], 3))
    table.app.owner.post("/_owner/tables/1/code")
    table.ben.get(f"/join/{table.app.table.join_code}")
    assert table.seen(table.ben) == ([], 0)


def test_a_refusal_names_the_entry_in_its_way_and_what_to_do_but_no_secret(table):
    said = table.ada.post(f"{table.path}/events", json=undo(1)).json["error"]
    assert said == (
        "That would spoil a later entry (A secret of Ben): Ben has no card left to enter. "
        "Ask Ben to take that entry back, then try again."
    )
    assert "Correct a round" in table.ben.post(f"{table.path}/events", json=undo(1)).json["error"]


def test_a_link_to_a_record_with_secrets_leads_to_a_page(table):
    chromium = "text/html,application/xml;q=0.9,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"
    for accept, kind in ((chromium, "text/html"), ("*/*", "application/json")):
        assert table.ada.get(f"{table.path}/record", headers={"Accept": accept}).mimetype == kind


def test_a_replaced_game_can_be_played_on(table):
    assert table.ada.get("/tables/1/previous").status_code == 404
    replaced = table.path
    table.start("Ada", "Ben")
    assert table.ada.get("/tables/1/previous").location == replaced.removeprefix("/api")
    assert table.ada.post(f"{replaced}/events", json=FISH).status_code == 201


def ask(table, phone, event):
    return phone.post(f"{table.private}/request", json={"id": "a", "event": event}).status_code


def answer(table, phone, agrees=True):
    return phone.post(f"{table.private}/answer", json={"id": "a", "agrees": agrees}).status_code


def test_only_the_seat_or_the_owner_can_agree_to_lose_a_secret(table):
    removal = edit((2, None))
    assert table.ada.post(f"{table.path}/events", json=removal).json["code"] == "ask-first"
    for who in (table.ben, table.app.owner):
        assert ask(table, table.ada, removal) == 200
        assert (answer(table, table.ada), answer(table, table.app.phone())) == (409, 409)
        assert (table.seen(table.ben), answer(table, who), table.seen(table.ben)) == (([1], 3), 200, ([1], 0))
        assert (table.play(table.ada, undo()), table.play(table.ada, redo())) == (201, 403)


def test_a_request_lapses_when_the_game_moves_on_and_a_no_is_final(table):
    ask(table, table.ada, edit((2, None)))
    table.play(table.ada, FISH)
    assert (table.ben.get(table.path).json["request"], answer(table, table.ben)) == (None, 409)
    ask(table, table.ada, edit((2, None)))
    assert [answer(table, table.ben, agrees) for agrees in (False, True)] == [200, 409]
    assert table.ada.get(table.path).json["request"]["refusal"] == "Ben said no."


def test_an_edit_that_would_end_the_game_shows_no_card_when_it_is_tried_or_breaks(table):
    end = {"type": "end-round"}
    rest = [end if runner is None else {**FISH, "player": runner} for runner in (1, 1, None, 2, 2, 2, None)]
    changes = [{"event": event} for event in (*rest, *[{**FISH, "player": 0}] * 3, end)]
    tried = table.ada.post(f"{table.private}/trial", json=edit(*changes)).json
    assert (tried["after"], tried["to_ask"], table.play(table.ada, edit(*changes))) == (None, [1], 403)
    broken = table.ada.post(f"{table.private}/trial", json=edit(*changes, {"event": end}))
    assert (broken.status_code, broken.json.keys()) == (409, {"error", "code"})


def test_a_renamed_player_is_known_to_the_history_by_the_new_name_alone(table):
    table.play(table.ada, rename(2, "Chloe"))
    assert table.ada.get("/_table/1/players").json["names"] == ["Ada", "Ben", "Chloe"]
    assert table.app.parts.history.results.players.find("Cleo") is None
