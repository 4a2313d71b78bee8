"""Adding, renaming and removing tables, renewing their codes, and what a restore makes of all that."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.processes import OWNER_KEY
from tests.records import claim, header, resolve, undo
from tests.released.folders import RELEASED, alter, command, restore, thaw
from tests.server.history import ladder, play, results


def add(app, name):
    return app.client(OWNER_KEY).post("/_owner/tables", json={"name": name})


def renew(app, table_id=1, **wish):
    assert app.owner.post(f"/_owner/tables/{table_id}/code", json=wish).status_code == 200


def names(app):
    return {table.id: table.name for table in app.parts.tables.all()}


def plays_at(app, phone):
    answers = {table: phone.get(f"/_table/{table}/invite.svg").status_code for table in names(app)}
    return [table for table, status in answers.items() if status == 200]


def backup_of(app):
    return app.owner.get("/_owner/backups/now.zip").data


def test_a_double_tap_adds_one_table_and_one_key(app):
    with ThreadPoolExecutor() as taps:
        assert sorted(answer.status_code for answer in taps.map(add, [app] * 2, ["Bar", " bar"])) == [
            201,
            409,
        ]
    keys = [app.owner.post("/_owner/tables/2/stations", json={"id": tap}).json["key"] for tap in "aab"]
    assert (len(set(keys)), len(app.parts.keys.stations(2))) == (2, 2)
    assert app.client(keys[1]).get("/_station/health").status_code == 200


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\nb", "a\x07", "a\u2028b", "x" * 61])
def test_a_table_needs_a_readable_name(app, name):
    answers = (add(app, name), app.owner.put("/_owner/tables/1", json={"name": name}))
    assert ([answer.status_code for answer in answers], names(app)) == ([400, 400], {1: "Table 1"})


@pytest.mark.parametrize("restarts", [False, True])
def test_a_removed_table_keeps_its_games_and_can_come_back(app, open_app, restarts):
    table = app.parts.tables.get(add(app, "Bar").json["id"])
    code, station = table.join_code, app.owner.post("/_owner/tables/2/stations", json={}).json["key"]
    phone, game = app.phone(table), play(app, "Ada", "Ben", table=2)
    app.parts.equipped[2].box.edit_deck([[count] for count in range(2, 14)])
    assert app.owner.put("/_owner/tables/2", json={"name": "Terrace"}).status_code == 200
    assert [app.owner.delete(f"/_owner/tables/{each}").status_code for each in (1, 2, 2)] == [409, 200, 404]
    assert "has closed" in phone.get("/").text
    if restarts:
        app.close()
        app = open_app(app.data)
    assert (names(app), results(app)[0]["table"]) == ({1: "Table 1"}, "Terrace")
    assert app.owner.get(f"/games/{game}").status_code == 200
    assert [add(app, name).json["id"] for name in ("Garden", "terrace")] == [3, 2]
    assert (len(app.parts.equipped[2].box.edited_deck), app.parts.tables.get(2).game) == (12, None)
    assert [app.parts.keys.identify(key).role for key in (code, station)] == ["spectator"] * 2


@pytest.mark.parametrize("restarts", [False, True])
def test_new_guests_cannot_touch_the_last_partys_games(app, open_app, restarts):
    games, last_party = [play(app, "Ada", "Ben") for _ in range(2)], app.phone()
    renew(app)
    assert "has a new code" in last_party.get("/tables/1").text
    if restarts:
        app.close()
        app = open_app(app.data)
    guest = app.phone()
    assert (app.view()["game"], "has a new code" in guest.get("/tables/1").text) == (None, False)
    assert guest.post("/api/games?after=", json=header()).status_code == 201
    assert (app.view()["has_previous"], guest.get("/tables/1/previous").status_code) == (False, 404)
    assert [guest.post(f"/api/games/{game}/events", json=undo()).status_code for game in games] == [403] * 2
    assert ladder(app)["Ada"] == (2, 2)
    assert app.owner.post(f"/api/games/{games[0]}/events", json=undo()).status_code == 201


def test_a_leaked_code_is_renewed_without_ending_the_game(app):
    game, earlier = app.start_game(), backup_of(app)
    renew(app, keep_game=True), restore(app.owner, earlier)
    assert app.phone().post(f"{game}/events", json=resolve()).status_code == 201


def test_the_owner_sees_how_every_table_is_doing(app):
    add(app, "Bar"), add(app, "Garden"), play(app, "Ada", "Ben", table=2), app.start_game(["Cleo", "Dan"])
    app.play(claim(1, [7], 7)), app.play(resolve()), app.report("heartbeat")
    tables = app.owner.get("/_owner/tables").json["tables"]
    assert [(table.pop("name"), table.pop("renewals")) for table in tables][1:] == [("Bar", 0), ("Garden", 0)]
    assert [table.pop("asked") for table in tables] == [None] * 3
    assert tables == [
        {
            "id": 1,
            "game": {"title": "Igloo Pop", "round": 2, "finished": False, "leaders": ["Dan"]},
            "station": {"online": True, "devices": {}},
        },
        {
            "id": 2,
            "game": {"title": "Igloo Pop", "round": 2, "finished": True, "leaders": ["Ada"]},
            "station": None,
        },
        {"id": 3, "game": None, "station": None},
    ]


def test_the_owner_pastes_the_whole_link_and_signs_out(app):
    browser = app.client()
    browser.post("/_owner/sign-in", json={"key": f" http://igloo.local:8000/owner#{OWNER_KEY}\n"})
    assert browser.get("/history").status_code == 200
    browser.post("/_owner/sign-out", json={})
    assert browser.get("/history").status_code == 401


def test_a_restore_leaves_each_phone_at_the_table_where_it_is_now(app):
    add(app, "Bar")
    moved, earlier = app.phone(), backup_of(app)
    moved.get(f"/join/{app.parts.tables.get(2).join_code}")
    late = app.parts.tables.get(add(app, "Garden").json["id"])
    at_late = app.phone(late)
    add(app, "Gone"), app.owner.delete("/_owner/tables/4")
    assert restore(app.owner, earlier).status_code == 200
    assert [plays_at(app, who) for who in (moved, at_late, app.client(late.join_code))] == [[2], [3], [3]]
    assert (add(app, "Next").json["id"], list(names(app))) == (5, [1, 2, 3, 5])


def test_a_restore_brings_a_removed_table_and_its_code_back_but_not_its_party(app):
    phone = app.phone(app.parts.tables.add("Bar"))
    play(app, "Ada", "Ben", table=2)
    earlier, printed = backup_of(app), app.parts.tables.get(2).join_code
    app.owner.delete("/_owner/tables/2"), restore(app.owner, earlier)
    assert app.parts.tables.get(2).join_code == printed
    assert (list(names(app)), plays_at(app, phone), app.parts.tables.get(2).game) == ([1, 2], [], None)


def test_a_backups_printed_code_works_on_a_new_server_until_it_is_renewed_there(app, open_app, tmp_path):
    new, printed, backup = open_app(tmp_path / "new"), app.table.join_code, backup_of(app)
    renew(new), restore(new.owner, backup)
    assert plays_at(new, new.client(printed)) == [1]
    renew(new), restore(new.owner, backup)
    assert plays_at(new, new.client(printed)) == []


def test_another_servers_backup_puts_no_phone_at_a_strangers_table(app, open_app, tmp_path):
    add(app, "Window"), add(app, "Bar")
    new = open_app(tmp_path / "new")
    phones = [new.phone(table) for table in (new.table, *map(new.parts.tables.add, ("Garden", "Bar")))]
    assert restore(new.owner, backup_of(app)).status_code == 200
    assert list(names(new).values()) == ["Table 1", "Window", "Bar", "Garden"]
    assert [plays_at(new, phone) for phone in phones] == [[1], [4], [3]]
    assert new.station.get("/_station/health").status_code == 200


@pytest.mark.parametrize("renews", [False, True])
@pytest.mark.parametrize("table_id", [1, 2])
def test_a_new_table_with_an_old_tables_name_stays_itself_through_a_restore(app, table_id, renews):
    add(app, "Bar")
    name, game = names(app)[table_id], app.owner.post(f"/api/games?table={table_id}", json=header()).location
    earlier = backup_of(app)
    app.owner.put(f"/_owner/tables/{table_id}", json={"name": "Terrace"})
    if renews:
        renew(app, table_id, keep_game=True)
    old, new = app.phone(app.parts.tables.get(table_id)), app.phone(app.parts.tables.add(name))
    before = names(app)
    assert restore(app.owner, earlier).status_code == 200
    assert (names(app), plays_at(app, old), plays_at(app, new)) == (before, [table_id], [3])
    assert [who.post(f"{game}/events", json=resolve()).status_code for who in (new, old)] == [403, 201]


@pytest.mark.parametrize("release", ["data-1", "data-2", "data-3"])
def test_so_it_does_with_a_released_backup_from_before_a_code_was_renewed(open_app, tmp_path, release):
    data = thaw(release, tmp_path)
    assert command("backup", tmp_path / "b.zip", "--data", data).exit_code == 0
    name, revoked, _ = json.loads((RELEASED / f"{release}.json").read_bytes())["tables"][1]
    alter(data / "igloo.sqlite3", "UPDATE tables SET name = 'Terrace', join_code = 'RENEWED2' WHERE id = 2")
    app = open_app(data)
    new = app.parts.tables.add(name)
    phone, before = app.phone(new), names(app)
    assert restore(app.owner, (tmp_path / "b.zip").read_bytes()).status_code == 200
    visitors = phone, app.client("RENEWED2"), app.client(revoked)
    assert (names(app), [plays_at(app, who) for who in visitors]) == (before, [[new.id], [2], []])


def test_a_table_that_comes_back_gives_way_to_the_one_that_has_its_name_now(app):
    add(app, "Bar"), add(app, "Garden")
    earlier = backup_of(app)
    app.owner.delete("/_owner/tables/2"), app.owner.put("/_owner/tables/3", json={"name": "bar"})
    restore(app.owner, earlier)
    assert names(app) == {1: "Table 1", 2: "Bar (2)", 3: "bar"}


@pytest.mark.parametrize("has_played", [False, True])
def test_no_phone_gets_another_servers_game_by_its_tables_name(app, open_app, tmp_path, has_played):
    add(app, "Bar")
    game, new = app.owner.post("/api/games?table=2", json=header()).location, open_app(tmp_path / "new")
    phone = new.phone(new.parts.tables.add("Bar"))
    if has_played:
        play(new, "Ada", "Ben", table=2)
    restore(new.owner, backup_of(app))
    assert phone.post(f"{game}/events", json=resolve()).status_code == 403
    assert list(names(new).values()) == ["Table 1", *["Bar (2)"] * has_played, "Bar"]


def test_a_code_that_was_renewed_on_a_copy_of_this_server_is_renewed_here_too(app, open_app, tmp_path):
    copy, phone = open_app(tmp_path / "copy"), app.phone()
    restore(copy.owner, backup_of(app)), renew(copy), restore(app.owner, backup_of(copy))
    assert (app.table.join_code, plays_at(app, phone)) == (copy.table.join_code, [])


def test_a_restore_does_not_open_a_hall_of_fame_that_was_closed(app):
    earlier = backup_of(app)
    app.parts.equipped[1].hall.set_open(False), restore(app.owner, earlier)
    assert not app.parts.equipped[1].hall.is_open
