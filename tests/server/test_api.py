import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
import urllib3

from companion.rules import replay
from companion.web.streams import MAX_STREAMS, MAX_WATCHING
from tests.processes import eventually
from tests.records import as_entered, claim, header, lose_all_thalers, resolve, undo


def test_a_game_needs_no_table_and_each_event_adds_one_revision(app):
    created = app.owner.post("/api/games", json=header(["Zoë", "🐧"]))
    game = f"/api/games/{created.json['id']}"
    assert created.status_code == 201
    assert (
        app.client().get(game).json.items() >= {"revision": 0, "finished": False, "scores": [10, 10]}.items()
    )
    events = lose_all_thalers(0)
    revisions = [app.owner.post(f"{game}/events", json=event).json["revision"] for event in events]
    assert revisions == list(range(1, 12))
    assert (
        app.client().get(game).json.items() >= {"finished": True, "scores": [0, 10], "winners": [1]}.items()
    )
    record = app.client().get(f"{game}/record").data
    assert [json.loads(line) for line in as_entered(record).splitlines()] == [header(["Zoë", "🐧"]), *events]
    assert replay(record).winners == (1,)
    assert app.view()["game"] is None


def test_an_id_sent_again_succeeds_and_adds_nothing_even_after_a_restart(app, open_app):
    app.start_game()
    assert app.play(resolve(id="once", if_revision=0)).json == {"revision": 1, "added": True}
    app.close()
    again = open_app(app.data).play(resolve(id="once", if_revision=0))
    assert (again.status_code, again.json) == (200, {"revision": 1, "added": False})


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (json.dumps(claim(1, [5], 7)), 409, "Igloo 7 is already on the 7 card."),
        (json.dumps(claim(True, [5], 5)), 400, "'player'"),
        (json.dumps(resolve(id=7)), 400, "'id'"),
        (json.dumps(resolve(if_revision=0)), 409, "Someone else was quicker"),
        ('{"type": "resolve", "note": "\\ud800"}', 400, "JSON"),
        ("{", 400, "JSON"),
        ("", 400, "JSON"),
        ("[" * 50_000, 400, "JSON"),
        (" " * 70_000, 413, "64,000 bytes"),
    ],
    ids=range(9),
)
def test_a_refused_event_says_why_and_adds_nothing(app, body, status, says):
    game = app.start_game()
    app.play(claim(0, [7], 7))
    refused = app.owner.post(f"{game}/events", data=body)
    assert refused.status_code == status
    assert says in refused.json["error"]
    assert app.owner.get(game).json["revision"] == 1


@pytest.mark.parametrize(
    "path", ["/api/games/nope", "/api/games/nope/stream", "/api/games/nope/record", "/api/x"]
)
def test_what_does_not_exist_is_a_404_in_json(app, path):
    response = app.owner.get(path)
    assert (response.status_code, response.json["code"]) == (404, "not-found")


def test_an_event_that_cannot_be_stored_is_not_acknowledged_or_shown(app):
    game = app.start_game()
    app.parts.database.run("PRAGMA query_only = ON")
    assert app.play(claim(0, [7], 7)).status_code == 507
    assert app.owner.get(game).json["revision"] == 0
    app.parts.database.run("PRAGMA query_only = OFF")
    assert app.play(claim(0, [7], 7)).json["revision"] == 1


def test_a_stream_begins_with_the_state_and_tells_every_change_once_it_is_stored(serve):
    server = serve()
    game = server.start_game(header())
    with server.listen(f"{game}/stream") as stream:
        assert stream.next()["revision"] == 0
        for event in (claim(0, [7], 7), claim(0, [7], 7), resolve(), undo()):
            server.post(f"{game}/events", event)
        views = [stream.next() for _ in range(3)]
    assert [(view["revision"], view["scores"]) for view in views] == [
        (1, [10, 10]),
        (2, [13, 10]),
        (3, [10, 10]),
    ]
    assert sqlite3.connect(server.data / "igloo.sqlite3").execute(
        "SELECT count(*) FROM events"
    ).fetchone() == (3,)


def test_simultaneous_entries_all_land_and_rival_ones_are_told(serve):
    server = serve()
    game = server.start_game(header(6))
    entries = [claim(count % 6, [7], count) for count in range(2, 14)] * 2
    with ThreadPoolExecutor(8) as phones:
        statuses = list(phones.map(lambda event: server.post(f"{game}/events", event).status, entries))
    assert sorted(statuses) == [201] * 12 + [409] * 12
    server.stop(kill=True)
    assert serve().get(game).json()["revision"] == 12


def test_open_streams_starve_no_request_and_do_not_hold_up_the_end(serve):
    server = serve()
    game = server.start_game(header())
    key, server.http.headers = server.http.headers, {}
    streams = [server.listen(f"{game}/stream") for _ in range(MAX_WATCHING)]
    assert server.get(f"{game}/stream").status == 429
    server.http.headers = key
    streams += [server.listen(f"{game}/stream") for _ in range(MAX_STREAMS - MAX_WATCHING)]
    assert server.get(f"{game}/stream").status == 429
    assert server.post(f"{game}/events", resolve()).status == 201
    assert all(stream.until(lambda view: view["revision"] == 1) for stream in streams)
    with streams.pop():
        pass
    eventually(lambda: server.http.request("HEAD", f"{server.url}{game}/stream").status == 200)
    printed_at_start = server.printed
    assert (server.stop(), server.printed) == (0, printed_at_start)
    with pytest.raises(urllib3.exceptions.ProtocolError):
        streams[0].next()
