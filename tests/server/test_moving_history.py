"""A game keeps its identity, its place and its players when its record goes to another server."""

import json
import random
import re

import pytest

from companion.rules import replay
from tests.records import as_record, claim, correct, header, lose_all_thalers, resolve, undo
from tests.records import rename as rename_seat
from tests.server.history import enter, free, ladder, play, reassign, record_of, rename, results, upload

ENDING = lose_all_thalers(1)


@pytest.fixture
def other(open_app, tmp_path):
    return open_app(tmp_path / "other")


def as_before_ids(record):
    first, *events = map(json.loads, record.splitlines())
    return as_record({name: first[name] for name in header()}, *events)


def everything(app):
    return re.split(rb'(?m)^(?=\{"format")', app.owner.get("/_history/records").data)[1:]


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.long)])
def test_a_history_is_the_same_on_a_new_server_in_whatever_order_it_arrives(app, other, seed):
    chance, terrace, games = random.Random(seed), app.parts.tables.add("Terrace"), []
    begun_first = app.owner.post("/api/games", json=header(["Ada", "Bob"])).json["id"]
    for _ in range(12):
        names = chance.sample(["Ada", "Bob", "Cleo", "Sam", "Red"], chance.randint(2, 4))
        games.append(play(app, *names, table=chance.choice([1, terrace.id])))
    for event in (rename_seat(0, "Eve"), *ENDING):
        app.wait(20)
        enter(app, begun_first, event)
    games += [play(app, name, "Ada") for name in ("Kleo", "Sam", "Sam", "Dan", "Eve")]
    rename(app, "Bob", "Robert"), rename(app, "Kleo", "Cleo", merge=True)
    reassign(app, games[-3], 0, "Sam B."), reassign(app, games[-1], 0, "Red")
    rename(app, "Dan", "Daniel"), free(app, "Dan"), play(app, "Dan", "Ada")

    records = everything(app)
    assert sorted(records)[0] in [record_of(app, row["game_id"]) for row in results(app)]
    chance.shuffle(records)
    assert [upload(other, record).json["outcome"] for record in records * 2] == ["added"] * 19 + [
        "known"
    ] * 19
    assert results(other) == results(app)
    assert {row["table"] for row in results(other)} == {"Table 1", "Terrace", ""}
    assert everything(other) == everything(app)

    latest = play(other, "Bob", "Kleo")
    assert [(row["game_id"], row["player"]) for row in results(other)[-2:]] == [
        (latest, "Robert"),
        (latest, "Cleo"),
    ]


def test_names_that_were_mended_since_the_last_import_follow_when_the_owner_says_so(app, other):
    games = [play(app, name, "Ada") for name in ("Sam", "Bob", "Robert", "Dan", "Dan", "Eve")]
    rename(app, "Bob", "Robert", merge=True), rename(app, "Eve", "Evie")
    for record in everything(app):
        upload(other, record)
    rename(app, "Sam", "Samuel"), rename(app, "Robert", "Bob", merge=True), rename(app, "Evie", "Eve")
    reassign(app, games[3], 0, "Dan B.")
    before, asked = results(other), [upload(other, record).json["other_names"] for record in everything(app)]
    assert asked == [[["Sam", "Samuel"]], [["Robert", "Bob"]], [], [["Dan", "Dan B."]], [], [["Evie", "Eve"]]]
    assert results(other) == before
    for record in everything(app):
        assert upload(other, record, "?rename").json["other_names"] == []
    assert results(other) == results(app)


def test_the_wait_before_a_correction_does_not_lengthen_a_game(app):
    game = play(app, "Ada", "Ben")
    before = results(app)
    app.wait(600), enter(app, game, undo()), enter(app, game, resolve())
    assert results(app) == before


def test_another_servers_rename_leaves_a_namesake_here_alone(app, other):
    game = play(app, "Bob", "Ada")
    rename(app, "Bob", "Robert"), play(other, "Ada", "Bob")
    upload(other, record_of(app, game))
    assert ladder(other) == {"Robert": (1, 1), "Bob": (0, 1), "Ada": (1, 2)}


@pytest.mark.parametrize("saved", [bytes, as_before_ids])
def test_a_corrected_game_is_brought_up_to_date_and_never_put_back(app, other, saved):
    game = play(app, "Ada", "Ben")
    before = saved(record_of(app, game))
    there = upload(other, before).json["id"]
    later = play(other, "Cleo", "Dan")
    assert other.owner.get(f"/api/games/{there}").json["winners"] == [0]
    for event in (undo(list(range(1, 12))), *lose_all_thalers(0)):
        enter(app, game, event)
    outcomes = [upload(other, record).json["outcome"] for record in (saved(record_of(app, game)), before)]
    assert (outcomes, other.owner.get(f"/api/games/{there}").json["winners"]) == (["updated", "known"], [1])
    assert (ladder(other)["Ben"], ladder(other)["Ada"]) == ((1, 1), (0, 1))
    assert [row["game_id"] for row in results(other)[::2]] == [there, later]


@pytest.mark.parametrize("saved", [bytes, as_before_ids])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_game_saved_half_played_and_finished_counts_once(app, other, saved, direction):
    game, copies = app.start_game(["Ada", "Ben"]).rpartition("/")[2], []
    for events in (ENDING[:4], ENDING[4:]):
        for event in events:
            app.play(event)
        copies.append(saved(record_of(app, game)))
        assert upload(app, copies[-1]).json.items() >= {"id": game, "outcome": "known"}.items()
    assert [upload(other, copy).json["added"] for copy in copies[::direction]] == [True, False]
    assert (ladder(other), other.parts.history.past_games.plays(9, finished=False)) == (ladder(app), [])


def test_a_game_that_came_without_its_date_gets_it_later(app, other):
    record = record_of(app, play(app, "Ada", "Ben"))
    assert [upload(other, copy).json["outcome"] for copy in (as_before_ids(record), record)] == [
        "added",
        "updated",
    ]
    assert results(other) == results(app)


def test_a_game_changed_on_both_servers_is_replaced_only_when_the_owner_says_so(app, other):
    game = play(app, "Ada", "Ben")
    upload(other, record_of(app, game))
    enter(app, game, correct(1, claim(1, [13], 12))), enter(other, game, undo())
    assert (upload(other, record_of(app, game)).json["outcome"], ladder(other)) == ("differs", {})
    assert upload(other, record_of(app, game), "?replace").json["outcome"] == "updated"
    assert record_of(other, game) == record_of(app, game)


def test_a_game_on_a_table_is_not_changed_under_its_players(app, other):
    game = app.start_game().rpartition("/")[2]
    upload(other, record_of(app, game)), enter(other, game, resolve())
    answer = upload(app, record_of(other, game))
    assert (answer.status_code, answer.json["code"], app.table.game.log.revision) == (409, "on-table", 0)


def test_each_game_of_a_file_gets_its_own_answer(app, other):
    game = app.start_game().rpartition("/")[2]
    upload(other, record_of(app, game)), enter(other, game, resolve())
    new = [as_record(header(["Ada", "Ben"]) | {"id": f"game-{number}"}, *ENDING) for number in range(30)]
    answer = upload(app, b"".join([new[0], record_of(other, game), *new]))
    outcomes = [each.get("outcome") or each["code"] for each in answer.json["games"]]
    assert (answer.status_code, outcomes) == (201, ["added", "on-table", "known", *["added"] * 29])
    assert {played for _, played in ladder(app).values()} == {30}


def test_posting_a_saved_header_twice_makes_two_new_games(app):
    game = play(app, "Bob", "Ada")
    rename(app, "Bob", "Robert")
    saved = json.loads(record_of(app, game).splitlines()[0])
    assert (saved["id"], saved["players"][0]) == (game, {"name": "Bob", "known_as": "Robert"})
    new = [app.owner.post("/api/games", json=saved).json["id"] for _ in range(2)]
    assert len({game, *new}) == 3
    assert [json.loads(record_of(app, each)).get("id") for each in new] == new
    assert "order" not in json.loads(record_of(app, new[0]))


def test_a_record_written_by_hand_is_placed_by_its_date(app):
    play(app, "Ada", "Ben")
    for started in ("2020-03-14T19:30:00+01:00", "2019-01-01T00:00:00Z"):
        assert upload(app, as_record({**header(), "started": started}, *ENDING)).status_code == 201
    assert [row["started_utc"] for row in results(app)[:4:2]] == [
        "2019-01-01 00:00:00",
        "2020-03-14 18:30:00",
    ]
    assert app.owner.get("/history").status_code == 200


@pytest.mark.parametrize(
    "field",
    [
        {"id": "../a"},
        {"id": "a\n"},
        {"started": "today"},
        {"started": "0001-01-01T00:00:00Z"},
        {"order": 2**63},
        {"seconds": -1},
    ],
)
def test_a_bad_field_is_named(app, field):
    answer = upload(app, as_record({**header(), **field}), "?line=40")
    assert (answer.status_code, answer.json["line"], repr(*field) in answer.json["error"]) == (400, 40, True)


def test_the_owner_moves_a_game_with_its_secrets_and_no_player_gets_them(app, other):
    game = app.owner.post("/api/games?table=1", json={**header(3), "game": "icecool2"}).json["id"]
    for event in ({"type": "fish", "player": 1}, {"type": "card", "player": 1, "value": 3}):
        assert enter(app, game, event).status_code == 201
    play(app, "Ada", "Ben", table=None)
    answer = upload(other, app.owner.get("/_history/records").data)
    assert [each["outcome"] for each in answer.json["games"]] == ["added", "added"]
    assert record_of(other, game) == record_of(app, game)
    assert replay(record_of(other, game)).scores == (0, 3, 0)
    for phone in (app.phone(), other.phone()):
        assert phone.get("/_history/records").status_code == 403
        assert phone.get(f"/api/games/{game}/record").json["code"] == "record-has-secrets"
        assert phone.get(f"/api/games/{game}").json["scores"] == [0, 0, 0]


ONE, TWO, DATE = {"id": "1" * 16}, {"id": "2" * 16}, {"started": "2020-03-14T19:30:00Z"}


@pytest.mark.parametrize(
    ("fields", "games"),
    [
        ([ONE, TWO], 2),
        ([{}, ONE, TWO], 2),
        ([ONE, TWO | DATE], 2),
        ([ONE | DATE, TWO], 2),
        ([ONE, {}], 1),
        ([ONE, DATE], 1),
        ([DATE], 1),
        ([DATE, {"started": "2020-03-15T19:30:00Z"}], 2),
    ],
)
def test_records_of_equal_contents_are_two_games_if_their_ids_or_dates_differ(app, other, fields, games):
    for each in fields * 2:
        upload(app, as_record({**header(["Ada", "Ben"]), **each}, *ENDING))
    upload(other, app.owner.get("/_history/records").data)
    assert ladder(app)["Ada"] == ladder(other)["Ada"] == (games, games)


def test_a_rename_of_capitals_alone_moves_with_the_games(app, other):
    game = play(app, "mcdonald", "Ada")
    rename(app, "mcdonald", "Mcdonald"), upload(other, record_of(app, game))
    assert list(ladder(other)) == ["Mcdonald", "Ada"]
    rename(app, "mcdonald", "McDonald")
    assert upload(other, record_of(app, game)).json["other_names"] == [["Mcdonald", "McDonald"]]
    upload(other, record_of(app, game), "?rename")
    assert list(ladder(other)) == ["McDonald", "Ada"]
