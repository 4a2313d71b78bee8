"""A bad page costs only the rows on it, and not even those if a backup has them."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from companion.storage.database_file import check
from companion.storage.formats import VERSION
from companion.storage.salvage.rebuild import salvage, table_names
from tests.records import as_record, claim, header, lose_all_thalers, resolve
from tests.released.folders import alter, back_up, thaw
from tests.server.app import App
from tests.server.history import play, upload

DATABASE = "igloo.sqlite3"
GAMES = 30


@pytest.fixture
def data(made_once, tmp_path):
    """Finished games and their backup, then a live game, whose entries are too long for one page."""

    def play(folder):
        with App(folder) as app:
            for number in range(GAMES):
                names = [f"Player {number % 5}", f"Player {5 + number % 3}"]
                upload(app, as_record(header(names), *lose_all_thalers(number // 15)))
            app.parts.history.results.catch_up()
            back_up(app)
            app.start_game()
            app.play(claim(0, [7], 7, note="🐧" * 500))
            app.play(resolve())

    return shutil.copytree(made_once("salvage", play), tmp_path / "data")


def ask(path, query):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


def rows(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        names = [*table_names(database), "sqlite_sequence"]
        return {name: set(database.execute(f"SELECT * FROM {name}")) for name in names}


def root_of(path, name):
    return ask(path, f"SELECT rootpage FROM sqlite_schema WHERE name = '{name}'")[0][0]


def zero(path, page):
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def test_a_bad_page_in_an_index_loses_nothing(data, open_app):
    before = rows(data / DATABASE)
    zero(data / DATABASE, root_of(data / DATABASE, "sqlite_autoindex_games_1"))
    app = open_app(data)
    assert "Nothing was lost" in app.view()["warnings"][0]
    assert (app.view()["game"]["revision"], (data / "damaged/1" / DATABASE).exists()) == (2, True)
    app.close()
    assert rows(data / DATABASE) | {"notes": None} == before | {"notes": None}


@pytest.mark.parametrize(
    "lost", ["the first page", "games", "tables", "boxes", "plays", "placings", "tallies"]
)
def test_with_no_backup_the_games_and_ratings_outlast_the_top_page_of(data, open_app, lost):
    shutil.rmtree(data / "backups")
    ratings = "SELECT player_id, rating, wins FROM tallies WHERE latest ORDER BY player_id"
    before, rated = rows(data / DATABASE), ask(data / DATABASE, ratings)
    zero(data / DATABASE, 1 if lost == "the first page" else root_of(data / DATABASE, lost))
    app = open_app(data)
    assert (app.table.box_id, app.view()["game"]["revision"]) == (1, 2)
    app.parts.history.results.catch_up()
    app.close()
    after = rows(data / DATABASE)
    assert (after["games"], after["events"]) == (before["games"], before["events"])
    assert ask(data / DATABASE, ratings) == rated


def test_working_the_ratings_out_again_keeps_the_order_and_the_reassigned_seats(data, open_app):
    first = "(SELECT min(sequence) FROM plays)"
    alter(data / DATABASE, f"UPDATE placings SET played_by = 'Zoe' WHERE seat = 0 AND sequence = {first}")
    seats = (
        "SELECT sequence, game_id, seat, played_by FROM plays JOIN placings USING (sequence) ORDER BY 1, 3"
    )
    before = ask(data / DATABASE, seats)
    zero(data / DATABASE, root_of(data / DATABASE, "totals"))
    app = open_app(data)
    app.parts.history.results.catch_up()
    app.close()
    assert ask(data / DATABASE, seats) == before


@pytest.mark.parametrize("has_backup", [True, False])
def test_lost_events_come_from_the_backup_or_else_their_games_end_there(data, open_app, has_backup):
    if not has_backup:
        shutil.rmtree(data / "backups")
    before = rows(data / DATABASE)["events"]
    old = "SELECT game_id FROM plays WHERE finished LIMIT 1"
    alter(data / DATABASE, f"UPDATE events SET event = '{{' WHERE revision = 5 AND game_id = ({old})")
    ((game,),) = ask(data / DATABASE, old)
    app = open_app(data)
    assert "may be missing" in app.view()["warnings"][0]
    assert app.owner.get(f"/api/games/{game}").json["revision"] == (11 if has_backup else 4)
    app.parts.history.results.catch_up()
    assert app.parts.database.value("SELECT finished FROM totals") == GAMES - (not has_backup)
    app.close()
    assert len(before - rows(data / DATABASE)["events"]) == (0 if has_backup else 7)


def test_a_backup_fills_no_gap_with_a_deleted_game_or_a_phone_that_was_turned_out(app, open_app):
    deleted, phone = play(app, "Ada", "Ben", table=None), app.phone()
    kept = play(app, "Cleo", "Dan", table=None)
    back_up(app)
    app.parts.games.delete(deleted)
    app.parts.tables.renew_code(app.table)
    app.close()
    for page in [root_of(app.data / DATABASE, table) for table in ("games", "phones")]:
        zero(app.data / DATABASE, page)
    app = open_app(app.data)
    assert [app.owner.get(f"/api/games/{game}").status_code for game in (kept, deleted)] == [200, 404]
    phone.application = app.flask
    assert phone.post("/api/games", json=header()).status_code in (401, 403)


def test_what_a_killed_server_left_in_the_log_is_saved_too(data, open_app, tmp_path):
    index = root_of(data / DATABASE, "sqlite_autoindex_tags_1")
    open_app(data).play(claim(1, [8], 8))
    killed = shutil.copytree(data, tmp_path / "killed")
    zero(killed / DATABASE, index)
    with (killed / f"{DATABASE}-wal").open("ab") as log:
        log.write(b"half a frame")
    view = open_app(killed).view()
    assert (view["game"]["revision"], "Nothing was lost" in view["warnings"][0]) == (3, True)


def test_a_deleted_game_does_not_come_back_from_a_free_page(data, tmp_path):
    padded = json.dumps(header() | {"note": "x" * 900})
    many = "WITH n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 20)"
    before = rows(data / DATABASE)["games"]
    alter(
        data / DATABASE,
        f"""PRAGMA secure_delete = OFF;
        {many} INSERT INTO games (id, header, started_at) SELECT 'old' || i, '{padded}', 0 FROM n;
        DELETE FROM games WHERE id LIKE 'old%'""",
    )
    zero(data / DATABASE, root_of(data / DATABASE, "games"))
    salvage(data / DATABASE, tmp_path / "saved", lambda: None)
    assert rows(tmp_path / "saved")["games"] == before


@pytest.mark.parametrize("name", ["data-1", "data-2", "data-3"])
def test_a_released_database_without_its_first_page_is_saved_and_migrated(tmp_path, name):
    path = thaw(name, tmp_path) / DATABASE
    events = "SELECT game_id, revision, event FROM events"
    before = ask(path, events)
    zero(path, 1)
    salvage(path, tmp_path / "saved", lambda: None)
    assert ask(tmp_path / "saved", events) == before
    assert ask(tmp_path / "saved", "PRAGMA user_version") == [(VERSION,)]


@pytest.mark.long
def test_whichever_page_is_lost_the_rest_make_a_sound_database(data, tmp_path):
    whole = rows(data / DATABASE)
    for page in range(1, (data / DATABASE).stat().st_size // 4096 + 1):
        zero(damaged := shutil.copy(data / DATABASE, tmp_path / "damaged"), page)
        salvage(damaged, saved := tmp_path / f"saved-{page}", lambda: data / DATABASE)
        check(saved)
        assert ask(saved, "PRAGMA foreign_key_check") == []
        found = rows(saved)
        assert (page, found["games"], found["events"]) == (page, whole["games"], whole["events"])
