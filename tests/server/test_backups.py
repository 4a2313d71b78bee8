import http.client
import io
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from companion.igloo_pop.dataset.kept import KeptPhoto
from companion.storage import disk
from companion.storage.backups import archive, local, swap
from companion.storage.backups.commands import workspace
from companion.storage.backups.service import AFTER_A_GAME_SECONDS, PERIOD_SECONDS
from companion.storage.database_file import size_of
from companion.storage.errors import BackupError, NoRoom
from companion.table.keys import Visitor
from tests.processes import OWNER_KEY
from tests.records import claim, lose_all_thalers, resolve
from tests.released.folders import (
    BACKUP,
    back_up,
    command,
    contents,
    entries,
    kept,
    restore,
    thaw,
    zipped,
)

WHOLE = BACKUP.read_bytes()
FILES = entries(WHOLE)
TAKE = "boxes/1/calibration/9/take.flac"


@pytest.fixture
def used(open_app, tmp_path):
    return open_app(thaw("data-1", tmp_path))


def renamed(spell, *litter):
    return {**{spell(name): data for name, data in FILES.items()}, **dict.fromkeys(litter, b"litter")}


def download(app, name="now"):
    return app.owner.get(f"/_owner/backups/{name}.zip").data


def test_a_backup_of_a_running_server_restores_on_another_machine(used, open_app, tmp_path):
    used.play(resolve())
    assert command("backup", tmp_path / "b.zip", "--data", used.data).exit_code == 0
    assert "Stop it first" in command("restore", tmp_path / "b.zip", "--data", used.data).stderr
    assert command("restore", tmp_path / "b.zip", "--data", tmp_path / "new").exit_code == 0
    assert open_app(tmp_path / "new").view()["game"] == used.view()["game"]
    assert contents(tmp_path / "new/boxes") == contents(used.data / "boxes")


def test_the_commands_name_what_is_wrong(used, tmp_path):
    for arguments, says in (
        (("backup", tmp_path / "b.zip", "--data", tmp_path / "typo"), "nothing to back up"),
        (("backup", tmp_path / "no/b.zip", "--data", used.data), "No such file"),
        (("backup", used.data / "station.key", "--data", used.data), "is not a backup"),
        (("restore", tmp_path / "b.zip", "--data", tmp_path / "new"), "No such file"),
    ):
        result = command(*arguments)
        assert (result.exit_code, says in result.stderr) == (1, True)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_an_interrupted_backup_leaves_nothing_or_what_shows_and_goes_with_the_next(app, tmp_path, ending):
    (stick := tmp_path / "stick").mkdir()
    program = f"""if True:
        import signal
        from companion.cli import main
        from companion.storage import database_file
        database_file.check = lambda *_: signal.raise_signal({ending.value})
        main()"""
    arguments = "backup", stick / "b.zip", "--data", app.data
    assert subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True).returncode
    assert [path.suffix for path in stick.iterdir()] == [".unfinished"] * (ending == signal.SIGKILL)
    assert command(*arguments).exit_code == 0
    assert list(stick.iterdir()) == [stick / "b.zip"]


def test_a_backup_leaves_the_work_of_another_alone(app, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    with workspace(stick) as others:
        (others / "backup.zip").touch()
        assert command("backup", stick / "b.zip", "--data", app.data).exit_code == 0
        assert {path.name for path in stick.iterdir()} == {"b.zip", others.name}


def test_a_start_clears_a_recording_that_a_kill_left_half_written(open_app, tmp_path):
    (hidden := tmp_path / "boxes/1/photos/.abcd1234").mkdir(parents=True)
    (hidden / "new").touch()
    open_app(tmp_path)
    assert not hidden.exists()


def test_a_restore_keeps_what_it_replaces_and_locks_nobody_out(app):
    game, phone = app.start_game(), app.phone()
    app.play(claim(0, [7], 7))
    assert restore(app.owner, WHOLE).status_code == 200
    assert (app.data / TAKE).read_bytes() == FILES[TAKE]
    assert app.owner.get(game).status_code == 404
    restored = f"/api/games/{app.table.game.id}"
    assert phone.post(f"{restored}/events", json=resolve()).status_code == 201
    assert app.station.get("/_station/health").status_code == 200

    assert kept(app)[-1] == (1, "before-restore")
    assert restore(app.owner, number=1).status_code == 200
    assert app.owner.get(game).json["revision"] == 1
    assert not (app.data / TAKE).exists()


def test_a_restore_lets_nobody_back_in(app):
    game, phone, code = app.start_game(), app.phone(), app.client(app.table.join_code)
    station = app.client(app.owner.post("/_owner/tables/1/stations").json["key"])
    earlier = download(app)
    app.owner.post("/_owner/tables/1/code")
    app.owner.delete("/_owner/tables/1/stations/2")
    assert restore(app.owner, earlier).status_code == 200
    assert [who.post(f"{game}/events", json=resolve()).status_code for who in (phone, code)] == [401, 401]
    assert station.get("/_station/health").status_code == 401


def test_an_event_during_a_restore_is_refused(app, monkeypatch):
    game, answers, seal = app.start_game(), [], swap.sync_draft

    def seal_as_a_phone_plays(*arguments, **more):
        with ThreadPoolExecutor() as elsewhere:
            answers.append(elsewhere.submit(app.play, claim(0, [7], 7)).result())
        seal(*arguments, **more)

    monkeypatch.setattr(swap, "sync_draft", seal_as_a_phone_plays)
    restore(app.owner, download(app))
    assert (answers[0].status_code, "being restored" in answers[0].json["error"]) == (507, True)
    assert app.owner.post(f"{game}/events", json=resolve()).json["revision"] == 1


def test_slow_work_that_a_restore_overtakes_is_not_acknowledged(app):
    app.start_game()
    game = app.table.game
    restore(app.owner, WHOLE)
    with pytest.raises(BackupError, match="just now"):
        game.submit(resolve(), Visitor("owner"))


BAD_BACKUPS = [
    (b"", "not a backup"),
    (WHOLE[:-500], "not a backup"),
    (zipped({"photo.jpg": b""}), "not a backup"),
    (WHOLE[:50_000] + b"x" + WHOLE[50_001:], "damaged"),
    (zipped({name: data for name, data in FILES.items() if name != TAKE}), "incomplete"),
    (zipped({**FILES, "igloo.sqlite3": FILES["igloo.sqlite3"][:20_000]}), "damaged"),
    (zipped({**FILES, "igloo.sqlite3": b""}), "damaged"),
    (zipped({**FILES, "backup.json": b"{"}), "damaged"),
    (zipped(renamed("a/{}".format) | renamed("b/{}".format)), "more than one"),
    (WHOLE.replace(b"PK\1\2\x14\3\x14\0\x08", b"PK\1\2\x14\3\x14\0\x09"), "password"),
    (zipped({**FILES, "../owner.key": b"mine"}), "no backup has"),
    (zipped({**FILES, "boxes/1/calibration/9/../../../../x.csv": b""}), "no backup has"),
]


def test_a_bad_backup_changes_nothing(app):
    app.start_game()
    before = contents(app.data)
    for number, (backup, says) in enumerate(BAD_BACKUPS):
        answer = restore(app.owner, backup)
        assert (answer.status_code, says in answer.json["error"]) == (400, True), number
        assert contents(app.data) == before, number
    assert app.play(resolve()).status_code == 201


def recompressed(method):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as written:
        for name, content in FILES.items():
            written.writestr(name, content)
    return buffer.getvalue()


MAC_LITTER = ("b/.DS_Store", "b/._backup.json", "b/boxes/1/calibration/9/._take.flac", "__MACOSX/b/._boxes")
AS_PEOPLE_LEAVE_THEM = {
    "mac": zipped(renamed("b/{}".format, "b/", "b/boxes/", *MAC_LITTER)),
    "windows": zipped(renamed("b/{}".format, "b/desktop.ini", "b/boxes/1/calibration/9/Thumbs.db", "a.txt")),
    "backslashes": zipped(renamed(lambda name: f"b/{name}".replace("/", "\\"), "b\\boxes\\")),
    "dots": zipped(renamed("./{}".format)),
    "from the root": zipped(renamed("/Users/zoe/Downloads/b 2/{}".format)),
    "capitals": zipped(renamed(lambda name: name.upper().replace("TAKE", "take"))),
    "code page": zipped(renamed("Zo?/{}".format)).replace(b"Zo?/", "Zoë/".encode("cp850")),
    "bzip2": recompressed(zipfile.ZIP_BZIP2),
    "lzma": recompressed(zipfile.ZIP_LZMA),
    "zip in a zip": zipped({"b.zip": WHOLE, "__MACOSX/._b.zip": b"litter"}),
}


@pytest.mark.parametrize("how", AS_PEOPLE_LEAVE_THEM)
def test_what_zip_programs_add_or_respell_does_not_matter(tmp_path, how):
    archive.unpack(io.BytesIO(AS_PEOPLE_LEAVE_THEM[how]), tmp_path)
    unpacked = {path.as_posix(): data for path, data in contents(tmp_path).items()}
    assert unpacked == {name: data for name, data in FILES.items() if name != "backup.json"}


def test_a_backup_that_windows_zipped_again_restores(app):
    assert restore(app.owner, AS_PEOPLE_LEAVE_THEM["backslashes"]).status_code == 200
    assert (len(app.parts.tables.all()), (app.data / TAKE).read_bytes()) == (2, FILES[TAKE])


@pytest.mark.parametrize("named", ["Downloads/b", "Downloads"])
def test_the_folder_that_safari_leaves_restores(tmp_path, named):
    with zipfile.ZipFile(io.BytesIO(AS_PEOPLE_LEAVE_THEM["mac"])) as archive:
        archive.extractall(tmp_path / "Downloads")
    assert command("restore", tmp_path / named, "--data", tmp_path / "new").exit_code == 0
    assert (tmp_path / "new" / TAKE).read_bytes() == FILES[TAKE]
    assert "not a backup" in command("restore", tmp_path / "new", "--data", tmp_path / "other").stderr


def test_a_restore_leaves_the_kept_photos_with_their_table_and_goes_on_keeping_them(app):
    earlier = download(app)
    for table in (app.table, app.parts.tables.add("Garden")):
        dataset = app.parts.equipped[table.id].dataset
        dataset.keep_photos(True)
        dataset.photos.add("ab", 1, KeptPhoto(claims=[]), {"photo.jpg": table.name.encode()})
    for backup, tables in ((earlier, {1: b"Table 1", 2: b"Garden"}), (WHOLE, {1: b"Table 1", 3: b"Garden"})):
        assert restore(app.owner, backup).status_code == 200
        keeping = {table: at.dataset for table, at in app.parts.equipped.items() if at.dataset.keeps_photos}
        assert {table: each.photos.all[0].read("photo.jpg") for table, each in keeping.items()} == tables


def test_a_restore_says_when_the_backup_holds_no_calibration(used, open_app, tmp_path):
    bare = shutil.copy(used.data / "backups/000001-before-upgrade.zip", tmp_path)
    assert "holds no calibration" in command("restore", bare, "--data", tmp_path / "new").stderr
    assert "held no calibration" in open_app(tmp_path / "new").owner.get("/owner").text


def test_an_upload_may_repeat_a_piece_but_not_skip_one(app):
    def send(start, end=None, size=None):
        query = f"size={size or len(WHOLE)}&offset={start}"
        return app.owner.put(f"/_owner/backups/upload?{query}", data=WHOLE[start:end]).status_code

    assert restore(app.owner).status_code == restore(app.owner, number=7).status_code == 400
    assert [send(0, 9, size=3 * 10**9), send(0, 100), send(200), send(-1)] == [413, 200, 400, 400]
    assert [send(100, 200), send(100, 200), send(200)] == [200, 200, 200]
    assert restore(app.owner).status_code == 200


def test_a_huge_body_is_refused_before_it_is_sent(serve):
    connection = http.client.HTTPConnection("127.0.0.1", serve().port, timeout=20)
    headers = {"Content-Length": "500000000", "Authorization": f"Bearer {OWNER_KEY}"}
    connection.request("PUT", "/_owner/backups/upload?size=500000000&offset=0", headers=headers)
    assert connection.getresponse().status == 413


def test_a_crash_at_any_step_of_a_restore_leaves_the_old_or_the_new(app, open_app, tmp_path, monkeypatch):
    app.start_game()
    (app.data / "boxes/1").mkdir(parents=True)
    crashes, replace = [], Path.replace

    def copy_as_a_crash_would_leave_it(source, target):
        crashes.append(shutil.copytree(app.data, tmp_path / f"crash-{len(crashes)}"))
        return replace(source, target)

    app.close()
    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", copy_as_a_crash_would_leave_it)
        command("restore", BACKUP, "--data", app.data)
    found = []
    for data in crashes:
        with open_app(data) as again:
            found.append((len(again.parts.tables.all()), (data / TAKE).exists(), (data / "damaged").exists()))
    assert [state for state, _ in itertools.groupby(found)] == [(1, False, False), (2, True, False)]


@pytest.mark.parametrize(("killed_before", "tables"), [("restore.decided", 1), ("igloo.sqlite3", 2)])
def test_a_killed_restore_leaves_the_old_or_the_new_and_loses_no_game(app, open_app, killed_before, tables):
    """The second kill comes when the old database has gone and the new one has not arrived."""
    game = app.start_game()
    app.close()
    program = f"""if True:
        import pathlib, signal
        from companion.cli import main
        replace = pathlib.Path.replace
        def replace_or_die(source, target):
            if target == pathlib.Path({str(app.data / killed_before)!r}):
                signal.raise_signal(signal.SIGKILL)
            return replace(source, target)
        pathlib.Path.replace = replace_or_die
        main()"""
    killed = subprocess.run([sys.executable, "-c", program, "restore", BACKUP, "--data", app.data])
    assert killed.returncode == -signal.SIGKILL
    app = open_app(app.data)
    assert (len(app.parts.tables.all()), (app.data / TAKE).exists()) == (tables, tables == 2)
    assert not (app.data / "damaged").exists()
    if tables == 2:
        assert app.owner.get(game).status_code == 404
        assert restore(app.owner, number=1).status_code == 200
    assert app.owner.get(game).status_code == 200


def test_the_end_of_a_game_brings_a_backup(app):
    app.start_game()
    for event in lose_all_thalers(0):
        app.wait(AFTER_A_GAME_SECONDS)
        assert kept(app) == []
        app.play(event)
    app.wait(AFTER_A_GAME_SECONDS)
    assert kept(app) == [(1, "automatic")]


def test_periodic_backups_come_only_while_things_change(open_app, tmp_path):
    found = []
    for change in (False, False, True, False):
        with open_app(tmp_path) as app:
            app.wait(PERIOD_SECONDS)
            if change:
                app.phone()
            app.wait(PERIOD_SECONDS)
            found.append(len(kept(app)))
    assert found == [1, 1, 2, 2]


def test_backups_are_rotated_by_their_numbers_whatever_the_clock_says(app, monkeypatch):
    days = itertools.count(20_000, -1)
    monkeypatch.setattr(time, "time", lambda: next(days) * 86_400)
    for _ in range(22):
        app.start_game()
        back_up(app)
    back_up(app)
    assert [number for number, _ in kept(app)] == [22, 21, 20, 19, 18, 17, 10, 1]
    assert json.loads(entries(download(app, 22))["backup.json"])["games"] == 22
    assert len(list((app.data / "backups").iterdir())) == 2 * 8


def test_a_kept_backup_has_the_calibration_without_a_copy_of_it(used):
    back_up(used)
    assert [path.samefile(used.data / TAKE) for path in used.data.glob("backups/**/*.flac")] == [True, True]
    used.owner.delete("/_owner/tables/1/takes")
    assert entries(download(used, 2))[TAKE] == FILES[TAKE]
    restore(used.owner, number=2)
    assert (used.data / TAKE).read_bytes() == FILES[TAKE]


def test_without_hard_links_a_backup_copies_the_calibration(used, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    back_up(used)
    used.owner.delete("/_owner/tables/1/takes")
    assert entries(download(used, 2))[TAKE] == FILES[TAKE]
    restore(used.owner, number=2)
    assert (used.data / TAKE).read_bytes() == FILES[TAKE]
    room = local.LEFT_FOR_GAMES_BYTES + disk.FULL_BYTES + size_of(used.data / "igloo.sqlite3") * 3 // 2
    monkeypatch.setattr(disk, "free_bytes", lambda _: room)
    with pytest.raises(NoRoom):  # there is room for the database, but not for the copies
        back_up(used)


def test_automatic_backups_leave_room_for_games(app, monkeypatch):
    back_up(app)
    for module in (disk, local):
        monkeypatch.setattr(module, "free_bytes", lambda _: local.LEFT_FOR_GAMES_BYTES)
    app.start_game()
    with pytest.raises(NoRoom):
        back_up(app)
    assert kept(app) == [(1, "automatic")]
    assert app.owner.delete("/_owner/backups/1").status_code == 200
    assert list((app.data / "backups").iterdir()) == []
