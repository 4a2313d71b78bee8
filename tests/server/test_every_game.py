"""What the engine promises for all games alike."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from companion.rules import replay
from companion.rules.registry import GAMES
from tests.records import AWKWARD_NAMES, as_entered, as_record, awkward_example, undo

every_game = pytest.mark.parametrize("game", GAMES)


def start(app, game, played=None):
    """Returns the game's path and all its events, of which the first `played` have been."""
    header, *events = awkward_example(game)
    path = app.owner.post("/api/games?table=1", json=header).headers["Location"]
    for event in events[:played]:
        assert app.play(event).status_code == 201
    return path, events


@every_game
def test_a_double_tap_or_a_retry_across_a_restart_is_one_event(app, open_app, game):
    _, events = start(app, game, played=0)
    sent = {**events[0], "id": "tap"}
    assert [app.play(sent).status_code for _ in range(2)] == [201, 200]
    before = app.view()["game"]
    app.close()
    again = open_app(app.data)
    assert (again.play(sent).status_code, again.view()["game"]) == (200, before)


@every_game
def test_two_phones_undoing_the_end_undo_it_once_and_a_stale_one_changes_nothing(app, game):
    path, events = start(app, game)
    phones, last = [app.phone(), app.phone()], app.view()["game"]["latest"]["revision"]
    with ThreadPoolExecutor() as at_once:
        answers = at_once.map(lambda phone: phone.post(f"{path}/events", json=undo(last)).status_code, phones)
    assert sorted(answers) == [201, 409]
    assert app.view()["game"].items() >= {"finished": False, "revision": last + 1}.items()
    assert phones[0].post(f"{path}/events", json=undo(if_revision=last)).json["code"] == "stale"
    assert app.play(events[-1]).status_code == 201
    assert app.view()["game"]["finished"]


@every_game
def test_the_log_says_what_was_entered_and_by_whom_in_either_language(app, game):
    path, events = start(app, game, played=-1)
    private, phone = path.replace("/api/", "/_table/"), app.phone()
    phone.put(f"{private}/seats", json={"seats": [0]})
    phone.post(f"{path}/events", json=events[-1])
    app.play(undo())
    undoing, undone, *_ = app.client().get(f"{private}/log").json["entries"]
    assert (undoing["says"], undoing["by"]) == (f"Taken back: {undone['says']}", "by the owner")
    assert (undone["by"], undone["undone"], undone.get("move")) == ("on the phone of Zoë", True, None)
    french = app.client().get(f"{private}/log", headers={"Accept-Language": "fr-CA,en;q=0.5"}).json["entries"]
    assert french[1]["by"] == "sur le téléphone de Zoë"
    assert french[1]["says"] != undone["says"]


@every_game
def test_order_and_scores_outlast_a_clock_that_jumps(app, open_app, game, monkeypatch):
    path, events = start(app, game, played=0)
    now = time.time()
    for number, event in enumerate(events):
        monkeypatch.setattr(time, "time", lambda day=(-1, 1, 0)[number % 3]: now + day * 86_400)
        app.play(event)
    app.close()
    record = open_app(app.data).owner.get(f"{path}/record").data
    assert as_entered(record) == as_record(*awkward_example(game))


def test_names_stay_whole_with_no_locale(serve, monkeypatch):
    for name, value in {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    server, paths = serve(), {}
    for game in GAMES:
        header, *events = awkward_example(game)
        paths[game] = server.start_game(header)
        for event in events:
            server.post(f"{paths[game]}/events", event)
    server.stop(kill=True)
    server = serve()
    for game, path in paths.items():
        record, view = server.get(f"{path}/record").data, server.look(f"{path}/stream?language=fr")
        assert as_entered(record) == as_record(*awkward_example(game))
        assert [player["name"] for player in view["players"]] == AWKWARD_NAMES
        assert view["scores"] == list(replay(record).scores)
        assert view["headline"].startswith(AWKWARD_NAMES[view["winners"][0]])
        assert " gagne" in view["headline"]
        assert json.loads(server.get(path).data)["players"] == view["players"]


@every_game
def test_simultaneous_entries_each_land_or_are_told_why_not(app, game):
    path, events = start(app, game, played=0)
    entries = [(app.phone(), {**event, "id": str(n)}) for n, event in enumerate(events[:6] * 2)]
    with ThreadPoolExecutor(6) as at_once:
        answers = list(at_once.map(lambda entry: entry[0].post(f"{path}/events", json=entry[1]), entries))
    stored = {json.loads(line)["id"] for line in app.owner.get(f"{path}/record").data.splitlines()[1:]}
    assert stored == {str(n) for n, answer in enumerate(answers) if answer.status_code == 201} != set()
    assert all(answer.json["error"] for answer in answers if answer.status_code != 201)
