"""ICECOOL2's fish cards reach their owner's phone and no other."""

import json

import pytest

from tests.records import correct, undo
from tests.rules.icecool2_records import END, cards, catch, fish, header, move

BEN = 1
LAST_ROUNDS = [*fish(2, 3), END, *fish(0, 3), END]


class Table:
    """Ada and Ben have a phone each, and Cleo has none. Ben has used a 1 and has three cards face down."""

    def __init__(self, app, hidden):
        self.owner = app.owner
        self.id = app.owner.post("/api/games?table=1&now=1e9", json=header()).json["id"]
        self.code = app.table.join_code
        self.game = f"/api/games/{self.id}"
        self.ada, self.ben, self.unseated = app.phone(), app.phone(), app.phone()
        self.others = {
            "another seat": self.ada,
            "no seat": self.unseated,
            "spectator": app.client(),
            "program with the join code": app.client(self.code),
        }
        assert self.ada.put(f"/_table/games/{self.id}/seats", json={"seats": [0]}).status_code == 200
        self.play(self.ada, *fish(BEN, 3))
        self.play(self.ben, *cards(BEN, 1), move("task", BEN), *cards(BEN, *hidden))

    def play(self, phone, *events):
        for event in events:
            assert phone.post(f"{self.game}/events", json=event).status_code == 201

    def read(self, client, path, language="en"):
        with client.get(path, headers={"Accept-Language": language}) as response:
            body = next(response.response) if path.endswith("stream") else response.data
            return response.status_code, self.without_ids(body)

    def without_ids(self, body):
        return body.replace(self.id.encode(), b"GAME").replace(self.code.encode(), b"CODE")

    def everything(self, client, language):
        paths = [self.game, f"{self.game}/stream", f"{self.game}/record", f"/_table/games/{self.id}/log"]
        paths += ["/_table/1/stream", f"/games/{self.id}", f"/_table/games/{self.id}/round?number=1"]
        return [self.read(client, path, language) for path in paths]


@pytest.fixture
def twins(open_app, tmp_path):
    """Two games that differ only in Ben's face-down cards."""
    return Table(open_app(tmp_path / "a"), (1, 1, 3)), Table(open_app(tmp_path / "b"), (2, 3, 2))


@pytest.fixture
def table(app):
    return Table(app, (1, 1, 3))


def test_everyone_else_gets_the_same_bytes_whatever_the_cards(twins):
    one, other = twins
    for events in ([], [catch(2, 0), END], LAST_ROUNDS[:-1]):
        for twin in twins:
            twin.play(twin.ada, *events)
        for language in ("en", "fr"):
            for who in one.others:
                seen = one.everything(one.others[who], language)
                assert seen == other.everything(other.others[who], language), who
                assert [status for status, _ in seen] == [200, 200, 403, 200, 200, 200, 200], who
    assert one.read(one.ben, one.game) != other.read(other.ben, other.game)


def test_the_table_page_is_the_same_for_a_spectator(twins):
    one, other = (twin.read(twin.others["spectator"], "/tables/1") for twin in twins)
    assert one == other


def test_an_open_stream_carries_a_new_card_to_its_owner_alone(table):
    table.play(table.ada, *fish(2), END)
    with table.ada.get(f"{table.game}/stream") as ada, table.ben.get(f"{table.game}/stream") as ben:
        table.play(table.ben, *cards(BEN, 3))
        views = [
            [json.loads(next(each.response).removeprefix(b"data: ")) for _ in "12"] for each in (ada, ben)
        ]
    assert [[view["scores"][BEN] for view in each] for each in views] == [[1, 1], [6, 9]]
    assert views[0][0]["state"] == views[0][1]["state"]


def test_another_phone_learns_nothing_by_trying(twins):
    tries = [move(ability, BEN) for ability in ("skates", "move-fish", "task")]
    tries += [*cards(BEN, 1), undo(6), undo(4), correct(6, *cards(0, 1)), correct(5, move("skates", BEN))]

    def answers(twin, event):
        paths = (f"{twin.game}/events", f"/_table/games/{twin.id}/preview")
        posts = [phone.post(path, json=event) for phone in (twin.ada, twin.unseated) for path in paths]
        return [(answer.status_code, answer.data) for answer in posts]

    for event in tries:
        one, other = (answers(twin, event) for twin in twins)
        assert one == other, event
        assert {status for status, _ in one} == {403}, event


def test_a_preview_of_the_last_rounds_end_shows_no_card(twins):
    for twin in twins:
        twin.play(twin.ada, END, *LAST_ROUNDS[:-1])
    one, other = (t.without_ids(t.ada.post(f"/_table/games/{t.id}/preview", json=END).data) for t in twins)
    assert one == other


def test_a_seat_with_cards_cannot_be_taken_over(table):
    assert table.ada.put(f"/_table/games/{table.id}/seats", json={"seats": [BEN]}).status_code == 403
    assert table.ada.get(table.game).json["scores"] == [0, 1, 0]


def test_the_owners_key_sees_and_uses_everything(table):
    assert table.owner.get(table.game).json["scores"] == [0, 6, 0]
    assert b'"value": 3' in table.owner.get(f"{table.game}/record").data
    table.play(table.owner, move("skates", BEN))
    assert table.ada.get(table.game).json["scores"] == [0, 3, 0]


def test_after_the_last_round_all_is_open_and_any_phone_may_enter_cards(table):
    table.play(table.ben, END, *LAST_ROUNDS)
    table.play(table.ada, *cards(BEN, 2))
    spectator = table.others["spectator"]
    assert spectator.get(table.game).json["scores"] == [0, 8, 0]
    assert spectator.get(f"{table.game}/record").status_code == 200
