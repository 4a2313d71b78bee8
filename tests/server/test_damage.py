import resource
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from companion.storage import disk
from companion.storage.backups.service import PERIOD_SECONDS
from companion.words.language import speaking
from tests.records import claim, header, lose_all_thalers, resolve
from tests.released.folders import BACKUP, alter, back_up, combinations, command, contents, kept
from tests.server.app import App

RECOVERED = "the newest backup was restored"
SALVAGED = "All that could be read was kept"


def garble(path, table):
    """Overwrite the first page of one table."""
    program = f"""if True:
        import sqlite3, sys
        database = sqlite3.connect(sys.argv[1])
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (page,) = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = '{table}'").fetchone()
        with open(sys.argv[1], "r+b") as file:
            file.seek((page - 1) * 4096)
            file.write(b"x" * 4096)"""
    # In this process, closing the file would drop the server's locks on it.
    subprocess.run([sys.executable, "-S", "-c", program, path], check=True)


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:10_000]),
    "overwritten": lambda path: path.write_bytes(b"not a database" * 999),
    "a bad page": lambda path: garble(path, "events"),
    "a bad event": lambda path: alter(path, "UPDATE events SET event = '{'"),
    "a bad tag": lambda path: alter(path, "INSERT INTO tags VALUES (1, 'a', '{')"),
    "a lost table": lambda path: alter(path, "DROP TABLE notes"),
}


@pytest.fixture
def played(made_once, tmp_path):
    """The data folder of a stopped server, whose backup has one event of its game's two."""

    def play(folder):
        with App(folder) as app:
            (folder / "game").write_text(app.start_game())
            app.play(claim(0, [7], 7))
            back_up(app)
            app.play(resolve())

    data = shutil.copytree(made_once("damage", play), tmp_path / "data")
    return SimpleNamespace(data=data, game=(data / "game").read_text())


def told(app):
    return " ".join(app.owner_view()["warnings"])


@pytest.mark.parametrize(("damage", "checked_up_to"), combinations(DAMAGE, [10**9, 0]))
def test_a_damaged_database_is_set_aside_for_what_it_and_the_newest_backup_hold(
    played, open_app, monkeypatch, damage, checked_up_to
):
    monkeypatch.setattr("companion.storage.folder.CHECKED_AT_START_BYTES", checked_up_to)
    DAMAGE[damage](database := played.data / "igloo.sqlite3")
    before = database.read_bytes() if database.exists() else None
    app = open_app(played.data)
    has_both_events = damage in ("a bad tag", "a lost table")
    assert app.owner.get(played.game).json["revision"] == 1 + has_both_events
    assert (SALVAGED if damage.startswith("a ") else RECOVERED) in app.view()["warnings"][0]
    assert before is None or (app.data / "damaged/1/igloo.sqlite3").read_bytes() == before


def test_a_damaged_backup_is_passed_over(played, open_app):
    (played.data / "backups/000002-automatic.zip").write_bytes(b"PK")
    DAMAGE["emptied"](played.data / "igloo.sqlite3")
    app = open_app(played.data)
    assert app.owner.get(played.game).json["revision"] == 1
    assert "cannot read it" in app.owner.get("/owner/backups").text
    assert app.owner.get("/_owner/backups/2.zip").status_code == 400


def test_with_no_backup_it_starts_empty_and_says_so(app, serve):
    app.start_game()
    app.close()
    key = (app.data / "station.key").read_text().strip()
    DAMAGE["emptied"](app.data / "igloo.sqlite3")
    server = serve()
    assert "there was no backup" in server.printed
    assert "there was no backup" in server.look()["warnings"][0]
    assert server.station_key == key


def test_a_table_hears_the_news_until_its_game_ends_and_the_owner_until_it_is_dismissed(played, open_app):
    DAMAGE["emptied"](played.data / "igloo.sqlite3")
    open_app(played.data).close()
    app = open_app(played.data)
    with speaking("fr"):
        assert "abîmées" in app.view()["warnings"][0]
    app.start_game()
    for event in lose_all_thalers(0):
        assert RECOVERED in told(app)
        app.play(event)
    assert RECOVERED not in told(app)
    assert RECOVERED in app.owner.get("/owner").text
    app.owner.delete("/_owner/backups/news")
    assert RECOVERED not in app.owner.get("/owner").text


@pytest.mark.parametrize("found_by", ["a request", "a backup"])
def test_damage_that_a_start_misses_is_mended_in_the_running_server(app, open_app, monkeypatch, found_by):
    game = app.owner.post("/api/games", json=header()).location
    app.owner.post(f"{game}/events", json=resolve())
    back_up(app)
    app.close()
    garble(app.data / "igloo.sqlite3", "events")
    monkeypatch.setattr("companion.storage.folder.CHECKED_AT_START_BYTES", 0)
    app = open_app(app.data)
    assert SALVAGED not in told(app)
    if found_by == "a request":
        assert app.owner.get(game).status_code == 507
    else:
        app.wait(PERIOD_SECONDS)
    app.wait(0)
    assert SALVAGED in told(app)
    assert app.owner.get(game).json["revision"] == 1
    assert kept(app) == [(1, "automatic")]


def test_a_game_that_this_version_cannot_replay_is_not_taken_for_damage(played, open_app):
    alter(played.data / "igloo.sqlite3", "UPDATE games SET header = json_set(header, '$.version', 2)")
    app = open_app(played.data)
    assert "could not be read" in told(app)
    assert "needs a newer" in app.owner.get(played.game).json["error"]
    app.wait(0)
    app.start_game()
    assert "could not be read" not in told(app)
    assert not (app.data / "damaged").exists()


def test_restoring_over_a_damaged_database_sets_it_aside_with_its_recordings(played):
    DAMAGE["overwritten"](played.data / "igloo.sqlite3")
    (played.data / "boxes").mkdir()
    (played.data / "boxes/mine").write_text("kept")
    assert "is damaged" in command("backup", played.data / "b.zip", "--data", played.data).stderr
    assert command("restore", BACKUP, "--data", played.data).exit_code == 0
    assert sorted(map(str, contents(played.data / "damaged/1"))) == ["boxes/mine", "igloo.sqlite3"]


def test_a_format_file_that_a_power_cut_left_empty_does_not_stop_the_server(open_app, tmp_path):
    (tmp_path / "boxes/1/calibration").mkdir(parents=True)
    (tmp_path / "boxes/1/calibration/format.json").touch()
    assert open_app(tmp_path).owner.get("/owner").status_code == 200


def test_a_full_database_refuses_the_event_and_tells_the_phones(app):
    game = app.start_game()
    app.parts.database.run("PRAGMA max_page_count = 1")
    events = (claim(0, [7], 2 + number, note="x" * 500) for number in range(12))
    answers = [app.play(event) for event in events]
    assert answers[-1].json["error"] == "That was not saved: the disk is full."
    assert app.owner.get(game).json["revision"] == sum(answer.status_code == 201 for answer in answers)
    assert "The disk is full" in told(app)


def test_a_server_whose_writes_fail_says_so_and_carries_on_once_they_work(serve):
    server = serve()
    game = server.start_game(header())
    _, most = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    with server.listen("/_table/1/stream") as stream:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, most))
        assert server.post(f"{game}/events", resolve(id="once")).status == 507
        assert stream.until(lambda view: "cannot be saved" in str(view["warnings"]))["game"]["revision"] == 0
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (most, most))
        assert server.post(f"{game}/events", resolve(id="once")).status == 201
        assert stream.until(lambda view: "cannot be saved" not in str(view))["game"]["revision"] == 1
    assert not (server.data / "damaged").exists()


def test_a_nearly_full_disk_shows_before_anything_fails(app, monkeypatch):
    monkeypatch.setattr(disk.shutil, "disk_usage", lambda _: SimpleNamespace(free=disk.LOW_BYTES - 1))
    app.wait(0)
    assert app.view()["warnings"] == ["The disk is nearly full."]
