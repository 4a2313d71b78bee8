"""Guessed codes, other sites' pages, and input past the stated limits."""

import io
import json

import pytest
from PIL import Image

from companion.rules import log
from companion.sensing.photo import MAX_PHOTO_BYTES
from companion.web.access import MOST_GUESSES, WINDOW_SECONDS
from companion.web.api.station import MAX_UPLOAD_BYTES
from tests.records import header, resolve


@pytest.mark.parametrize("door", ["link", "form", "bearer"])
def test_guessing_the_code_is_slowed_for_the_guesser_alone(app, door):
    game, player = app.start_game(), app.phone()

    def knock(code, address="127.0.0.1"):
        sender = {"environ_overrides": {"REMOTE_ADDR": address}}
        if door == "bearer":
            return app.client(code).post(f"{game}/events", json=resolve(), **sender)
        return app.client().get(f"/join/{code}" if door == "link" else f"/join?code={code}", **sender)

    assert {knock(f"WRONG{n:03}").status_code for n in range(MOST_GUESSES)} <= {401, 404}
    refused = knock(app.table.join_code)
    assert (refused.status_code, 0 < int(refused.headers["Retry-After"]) <= WINDOW_SECONDS) == (429, True)
    assert knock("WRONG999").status_code == 429

    assert knock(app.table.join_code, "127.0.0.2").status_code < 400
    assert [who.post(f"{game}/events", json=resolve()).status_code for who in (app.owner, player)] == [
        201
    ] * 2
    assert app.client().get(game).status_code == 200
    app.wait(WINDOW_SECONDS)
    assert knock(app.table.join_code).status_code < 400


def test_a_revoked_station_that_keeps_trying_locks_nobody_out(app):
    assert {app.client("revoked").get("/_station/health").status_code for _ in range(30)} == {401}
    assert app.client().get(f"/join/{app.table.join_code}").status_code == 302


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("192.168.1.20:8080", 200),
        ("[fe80::1]:8080", 200),
        ("[::1]", 200),
        ("igloo", 200),
        ("IGLOO.local.:80", 200),
        ("igloo.home.arpa", 200),
        ("games.cafe.example", 200),
        ("igloo.fritz.box:8080", 200),
        ("igloo.speedport.ip", 200),
        ("igloo.attlocal.net", 200),
        ("adas_pc.fritz.box", 200),
        ("adas_pc.rebound.example", 421),
        ("rebound.example", 421),
        ("igloo.notfritz.box", 421),
        ("igloo.fritz.box.rebound.example", 421),
        ("igloo.local.rebound.example:8080", 421),
        ("192.168.1.20.rebound.example", 421),
    ],
)
def test_a_name_that_another_site_could_own_is_not_answered(app, host, status, monkeypatch):
    monkeypatch.setenv("IGLOO_HOST_NAMES", "other.example, Games.Cafe.example")
    for path in (app.start_game(), "/join", "/static/icon.svg"):
        assert app.owner.get(path, headers={"Host": host}).status_code == status


def test_under_any_routers_domain_it_answers_to_its_own_name_alone(app, tmp_path, monkeypatch):
    (tmp_path / "resolv.conf").write_text("# search old.example\nsearch Easy.box. isp.example\n")
    monkeypatch.setattr("companion.web.other_sites._RESOLVER", tmp_path / "resolv.conf")
    monkeypatch.setattr("socket.gethostname", lambda: "Igloo.local")
    names = ["igloo.easy.box", "igloo.isp.example", "other.easy.box", "igloo.old.example"]
    assert [app.owner.get("/join", headers={"Host": name}).status_code for name in names] == [
        200,
        200,
        421,
        421,
    ]


@pytest.mark.parametrize("names", [("rebound.example", "localhost"), ("localhost", "rebound.example")])
def test_a_forwarded_name_hides_no_rebound_one(app, names):
    headers = dict(zip(("Host", "X-Forwarded-Host"), names, strict=True))
    assert app.client().get("/join", headers=headers).status_code == 421


@pytest.mark.parametrize("origin", ["http://other.example", "http://localhost:9", "null"])
def test_a_request_from_another_sites_page_is_refused(app, origin):
    game, phone = app.start_game(), app.phone()
    for path in (f"{game}/events", "/_owner/pair"):
        assert phone.post(path, json=resolve(), headers={"Origin": origin}).status_code == 403
    assert (
        phone.post(f"{game}/events", json=resolve(), headers={"Origin": "http://localhost"}).status_code
        == 201
    )


def test_every_answer_forbids_inline_and_outside_code(app):
    for path in ("/", "/tables/1", "/nowhere", "/static/icon.svg", app.start_game()):
        policy = app.client().get(path).headers["Content-Security-Policy"]
        sources = {word for rule in policy.split(";") for word in rule.split()[1:]}
        assert (policy.startswith("default-src 'self'"), sources) == (True, {"'self'", "'none'"})


def test_a_renewed_code_turns_out_that_tables_guests_and_no_others(app):
    game, old_code = app.start_game(), app.table.join_code
    other = app.parts.tables.add("Other")
    guest, neighbour = app.phone(), app.phone(other)
    guest.put(game.replace("api", "_table") + "/seats", json={"seats": [0]})
    app.owner.post("/_owner/tables/1/code", json={"keep_game": True})
    for who in (guest, app.client(old_code)):
        assert who.post(f"{game}/events", json=resolve()).status_code == 401
    assert (guest.get(game).json["taken"], guest.get(f"/join/{old_code}").status_code) == ([0], 404)
    assert app.phone().post(f"{game}/events", json=resolve()).status_code == 201
    assert neighbour.post("/api/games", json=header()).status_code == 201
    assert app.station.get("/_station/health").status_code == 200


def test_input_past_a_limit_is_refused_with_the_limit(app, monkeypatch):
    game = app.start_game()
    app.play(resolve())
    monkeypatch.setattr(log, "MAX_EVENTS", 1)
    vast = io.BytesIO()
    Image.new("1", (12_000, 12_000)).save(vast, "PNG")
    nested = json.dumps(header())[:-3] + '{"a":' * 300 + "1" + "}" * 301
    answers = {
        "64,000 bytes": app.owner.post("/api/games", data=b" " * 64_001),
        f"{MAX_PHOTO_BYTES:,} bytes": app.owner.put("/_table/1/photo", data=bytes(MAX_PHOTO_BYTES + 1)),
        f"{MAX_UPLOAD_BYTES:,} bytes": app.station.post(
            "/_station/reports", data={"sound": (io.BytesIO(bytes(MAX_UPLOAD_BYTES)), "a.flac")}
        ),
        "megapixels": app.owner.put("/_table/1/photo", data=vast.getvalue()),
        "recursion limit": app.owner.post("/api/games", data=nested),
        "at most 60 characters": app.owner.post("/api/games", json=header(["A" * 61, "B"])),
        "at most 8 items": app.owner.post("/api/games", json=header(list("ABCDEFGHI"))),
        "at most 1 events": app.owner.post(f"{game}/events", json=resolve()),
    }
    for limit, answer in answers.items():
        assert (answer.status_code // 100, limit in answer.json["error"]) == (4, True), answer.json


def test_two_tables_play_at_once_and_a_station_reports_to_its_own(app):
    here, other = app.start_game(), app.parts.tables.add("Other")
    there = app.phone(other).post("/api/games", json=header()).headers["Location"]
    app.table_id, app.station = other.id, app.client(app.owner.post("/_owner/tables/2/stations").json["key"])
    assert [app.tap([7]), app.press("red"), app.tap(igloo=7), app.press("confirm")][-1] == "resolved"
    assert [app.owner.get(game).json["scores"] for game in (here, there)] == [[10, 10, 10], [13, 10]]
