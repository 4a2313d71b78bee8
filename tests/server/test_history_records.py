"""Records into the history and out of it, and stepping through them."""

import csv
import io
import json
import threading
from pathlib import Path
from urllib.parse import unquote

import pytest
from markupsafe import escape

from companion.rules.record import read_records
from companion.rules.registry import GAMES
from tests.processes import Served
from tests.records import as_entered, as_record, claim, correct, header, lose_all_thalers, resolve, undo
from tests.server.history import record_of, upload

EXAMPLES = Path(__file__).parent.parent / "rules" / "examples"
EXPECTED = {
    line["file"]: line for line in map(json.loads, (EXAMPLES / "expected.jsonl").read_bytes().splitlines())
}
NAMES = ["Zoë", "李", "🐧", "O'Neil", "<b>"]
RECORD = as_record(header(NAMES), *lose_all_thalers(1))


def rows(data, delimiter=","):
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig")), delimiter=delimiter))


def bg_stats(page):
    return json.loads(unquote(page.split("createPlay.html?data=")[1].split('"')[0]))


def start(app, first, *events):
    game = app.owner.post("/api/games?table=1", json=first).json["id"]
    assert {app.play(event).status_code for event in events} <= {201}
    return game


@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_imported_charted_and_stepped_through(app, game):
    name = f"game-{game}-002.jsonl"
    record, scores = (EXAMPLES / name).read_bytes(), EXPECTED[name]["scores"]
    added = upload(app, record).json
    page = app.owner.get(added["page"]).text
    assert "date and duration unknown" in page
    assert page.count("<polyline points") == len(scores)
    assert rows(app.owner.get(f"/_history/games/{added['id']}/rounds.csv").data)[-1][1:] == [
        *map(str, scores)
    ]
    last = record.count(b"\n") - 1
    steps = [app.owner.get(f"/_history/games/{added['id']}/steps/{n}").json for n in range(last + 1)]
    assert all(step["says"] for step in steps[1:])
    assert [step["game"]["finished"] for step in steps] == [False] * last + [True]
    assert steps[-1]["game"]["scores"] == scores


def test_a_game_is_told_as_it_finally_stood(app):
    events = (claim(0, [5], 4), claim(1, [6], 6), undo(), resolve(), correct(1, claim(0, [5], 5)), resolve())
    game = start(app, header(["Ada", "Ben"]), *events)
    step = app.owner.get(f"/_history/games/{game}/steps/1").json
    assert (step["steps"], step["says"]) == (3, "Ada's 5 on 5")
    by_round = rows(app.owner.get(f"/_history/games/{game}/rounds.csv").data)
    assert by_round == [["round", "Ada", "Ben"], ["0", "10", "10"], ["1", "13", "10"], ["2", "13", "10"]]


def test_a_live_game_looks_the_same_whatever_its_secrets(app):
    seen = []
    for value in (2, 3):
        events = ({"type": "fish", "player": 1}, {"type": "card", "player": 1, "value": value})
        game_id = start(app, {**header(["Ada", "Ben", "Cleo"]), "game": "icecool2"}, *events)
        steps = [f"steps/{n}" for n in range(3)]
        answers = [app.owner.get(f"/_history/games/{game_id}/{path}") for path in (*steps, "rounds.csv")]
        assert {answer.status_code for answer in answers} == {200}
        page = app.owner.get(f"/history/games/{game_id}").text.split("</time>")[1].replace(game_id, "")
        seen.append([page, *(answer.data for answer in answers)])
    assert seen[0] == seen[1]


def test_a_record_counts_once_however_it_was_saved(app):
    respaced = b"".join(
        json.dumps(json.loads(line), sort_keys=True).encode() + b"\n\n" for line in RECORD.splitlines()
    )
    savings = [RECORD, b"\xef\xbb\xbf" + RECORD.replace(b"\n", b"\r\n"), RECORD.rstrip(), respaced]
    savings.append(RECORD.replace("ë".encode(), "e\u0308".encode()))
    savings.append(RECORD.decode().replace("\n", "\r\n").encode("utf-16"))
    answers = [upload(app, record) for record in savings]
    assert [answer.status_code for answer in answers] == [201, 200, 200, 200, 200, 200]
    assert len({answer.json["id"] for answer in answers}) == 1
    assert as_entered(record_of(app, answers[0].json["id"])) == RECORD


@pytest.mark.parametrize("begun_elsewhere", [False, True])
def test_a_game_ended_here_is_known_again_even_once_amended(app, begun_elsewhere):
    game = upload(app, as_record(header())).json["id"] if begun_elsewhere else start(app, header())
    for events in (lose_all_thalers(1), [undo(), resolve()]):
        for event in events:
            app.owner.post(f"/api/games/{game}/events", json=event)
        answer = upload(app, app.owner.get(f"/api/games/{game}/record").data).json
        assert (answer["id"], answer["added"]) == (game, False)
    assert ("duration unknown" in app.owner.get("/history").text) == begun_elsewhere


@pytest.mark.parametrize(
    ("record", "status", "says"),
    [
        (b"", 400, "Line 1: The file is empty"),
        (RECORD.replace("ë".encode(), b"\xeb"), 400, "Line 1: This is not UTF-8"),
        (RECORD + RECORD + as_record(resolve()), 400, "Line 25: The game is over."),
        (RECORD[:-5], 400, "Line 12: This is not one whole JSON object"),
        (RECORD + as_record(resolve()), 400, "Line 13: The game is over."),
        (RECORD + b"\n" * 2_000_000, 413, "A request may hold at most 2,000,000 bytes."),
    ],
    ids=["empty", "latin-1", "second game", "cut off", "illegal", "too large"],
)
def test_a_bad_record_gets_its_line_and_cause(app, record, status, says):
    answer = upload(app, record)
    assert (answer.status_code, answer.json["error"][: len(says)]) == (status, says)
    assert app.parts.history.past_games.totals() == {}


def test_the_tables_play_on_while_a_record_is_replayed(app, monkeypatch):
    def slowly(record):
        other = threading.Thread(target=app.start_game, daemon=True)
        other.start()
        other.join(20)
        assert app.table.game is not None
        return read_records(record)

    monkeypatch.setattr("companion.web.owner.history_api.read_records", slowly)
    assert upload(app, RECORD).status_code == 201


def test_names_stay_intact_in_a_c_locale(tmp_path, monkeypatch):
    for name, value in {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    with Served(tmp_path) as server:
        page = server.http.request("PUT", server.url + "/_history/records", body=RECORD).json()["page"]
        pages = [server.get(path).data.decode() for path in ("/history", "/history/of/igloo-pop", page)]
        table = rows(server.get("/_history/results.csv").data)
    assert [name for name in NAMES for text in pages if f">{escape(name)}<" not in text] == []
    assert {row[6] for row in table[1:]} == set(NAMES)
    assert [player["name"] for player in bg_stats(pages[2])["players"]] == NAMES
    assert not {"playDate", "durationMin"} & bg_stats(pages[2]).keys()


def test_a_name_is_no_formula_in_a_spreadsheet(app):
    names = ["=1+1", " @SUM(A1)", "+33", "-x", 'a;b,"c"']
    game = start(app, header(names), *lose_all_thalers(4))
    safe = ["'=1+1", "'@SUM(A1)", "'+33", "'-x", 'a;b,"c"']
    assert [row[6] for row in rows(app.owner.get("/_history/results.csv").data)[1:]] == safe
    assert rows(app.owner.get(f"/_history/games/{game}/rounds.csv?language=fr").data, ";")[0][1:] == safe


def test_the_bg_stats_link_tells_the_play(app):
    game = start(app, header(["Ada", "Red"]), *lose_all_thalers(1))
    data = bg_stats(app.owner.get(f"/history/games/{game}").text)
    assert (data["sourcePlayId"], data["durationMin"], len(data["playDate"])) == (game, 0, 19)
    assert data["game"] == {
        "name": "Igloo Pop",
        "sourceGameId": "igloo-pop",
        "highestWins": True,
        "noPoints": False,
    }
    assert [player.pop("startPlayer") for player in data["players"]] == [False, False]
    assert data["players"] == [
        {"name": "Ada", "sourcePlayerId": "ada", "score": 10, "rank": 1, "winner": True},
        {"name": "Red", "sourcePlayerId": "guest 1", "score": 0, "rank": 2, "winner": False},
    ]


def test_only_the_owner_gets_in_and_no_address_breaks_it(app):
    game = start(app, header(["Ada", "Ben"]))
    pages = ["", "?before={}", "/unfinished", "/of/{}", "/players/{}", "/games/{}", "/games/{}/steps"]
    data = ["results.csv", "games/{}/rounds.csv", "games/{}/steps/0", f"games/{game}/steps/{{}}"]
    routes = [("GET", f"/history{path}") for path in pages] + [("GET", f"/_history/{path}") for path in data]
    routes += [
        ("PUT", "/_history/records"),
        ("PUT", "/_history/players/{}"),
        ("DELETE", "/_history/games/{}"),
    ]
    phone = app.phone()
    for method, path in routes:
        refused = [who.open(path.format(1), method=method, json={}) for who in (app.client(), phone)]
        assert [answer.status_code for answer in refused] == [401, 403 if "/_" in path else 401]
    for method, path in (*routes, ("GET", "/_table/{}/players")):
        for odd in (game, 0, 1, -1, 2**63, "9" * 5000, "²", "%00", "%ff"):
            assert app.owner.open(path.format(odd), method=method, json={"name": "A"}).status_code < 500
