"""What earlier releases wrote opens whole, and what a later one wrote is left alone."""

import json

import pytest

from companion.igloo_pop.box.calibration import TakeId
from companion.rules import replay
from companion.sensing.recording import read_recording
from companion.storage.database_file import version_of
from companion.storage.errors import StorageError
from companion.storage.formats import VERSION
from tests.records import as_entered, resolve
from tests.released.folders import (
    BACKUP,
    RELEASED,
    alter,
    command,
    contents,
    entries,
    kept,
    thaw,
    zipped,
)

FOLDERS = sorted(path.stem for path in RELEASED.glob("data-*.json"))


def expected_of(name):
    return json.loads((RELEASED / f"{name}.json").read_bytes())


def assert_whole(app, expected):
    tables, box = app.parts.tables.all(), app.box
    assert [[table.name, table.join_code, table.game.id] for table in tables] == expected["tables"]
    for path, facts in expected["games"].items():
        assert facts.items() <= app.owner.get(path).json.items()
        record, frozen = app.owner.get(f"{path}/record").data, expected["records"][path].encode()
        assert frozen in (record, as_entered(record))
    assert box.edited_deck == expected["deck"]
    assert {uid: tag.model_dump() for uid, tag in box.tags.items()} == expected["tags"]
    assert box.calibration.takes.all == {TakeId(*take) for take in expected["takes"]}
    for take in box.calibration.takes.all:
        recording = read_recording(box.calibration.takes.files(take)[0])
        assert min(len(recording.sound.samples), len(recording.motion.samples)) > 1000
    game = f"/api/games/{app.table.game.id}"
    for key, seats in expected["phones"].items():
        assert app.client(key).get(game).json["mine"] == seats
    assert app.client(key).post(f"{game}/events", json=resolve()).status_code == 201


@pytest.mark.parametrize("name", FOLDERS)
def test_a_released_data_folder_opens_whole(open_app, tmp_path, name):
    app = open_app(thaw(name, tmp_path))
    assert_whole(app, expected_of(name))
    assert not (app.data / "damaged").exists()


def test_a_migration_is_preceded_by_a_backup_of_the_old_version(open_app, tmp_path):
    app = open_app(thaw("data-1", tmp_path))
    assert kept(app) == [(1, "before-upgrade")]
    (tmp_path / "old").write_bytes(entries(app.owner.get("/_owner/backups/1.zip").data)["igloo.sqlite3"])
    assert (version_of(tmp_path / "old"), version_of(app.data / "igloo.sqlite3")) == (1, VERSION)


def test_the_released_backup_restores_whole(open_app, tmp_path):
    assert command("restore", BACKUP, "--data", tmp_path / "new").exit_code == 0
    assert_whole(open_app(tmp_path / "new"), expected_of("data-1"))


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("record-1", (13, 12, 10, 0, 10)),
        ("record-1-referee", (8, 12, 21, 2)),
        ("record-1-race", (2, 2, 2, 1)),
    ],
)
def test_a_released_record_replays(name, scores):
    standing = replay((RELEASED / f"{name}.jsonl").read_bytes())
    assert (standing.finished, standing.scores) == (True, scores)


def newer_database(data):
    alter(data / "igloo.sqlite3", f"DROP TABLE events; PRAGMA user_version = {VERSION + 1}")


def newer_calibration(data):
    (data / "boxes/1/calibration/format.json").write_text('{"format": "igloo-calibration", "version": 2}')


@pytest.mark.parametrize("make_newer", [newer_database, newer_calibration])
def test_a_newer_data_folder_is_refused_untouched(open_app, tmp_path, make_newer):
    data = thaw("data-1", tmp_path)
    make_newer(data)
    before = contents(data)
    with pytest.raises(StorageError, match="needs a newer"):
        open_app(data)
    for arguments in (("restore", BACKUP), ("backup", tmp_path / "out.zip")):
        assert "needs a newer" in command(*arguments, "--data", data).stderr
    assert contents(data) == before


@pytest.mark.parametrize("part", ["backup.json", "igloo.sqlite3", "boxes/1/calibration/format.json"])
def test_a_backup_with_anything_newer_in_it_is_refused_untouched(tmp_path, part):
    files, data = entries(BACKUP.read_bytes()), thaw("data-1", tmp_path)
    if part.endswith(".json"):
        files[part] = json.dumps({**json.loads(files[part]), "version": 2})
    else:
        files[part] = files[part][:60] + (VERSION + 1).to_bytes(4) + files[part][64:]
    (tmp_path / "newer.zip").write_bytes(zipped(files))
    before = contents(tmp_path)
    assert "needs a newer" in command("restore", tmp_path / "newer.zip", "--data", data).stderr
    assert contents(tmp_path) == before


def test_a_newer_record_is_refused_untouched(tmp_path):
    newer = (RELEASED / "record-1.jsonl").read_bytes().replace(b'"version": 1', b'"version": 2')
    (tmp_path / "game.jsonl").write_bytes(newer)
    assert "needs a newer" in command("replay", tmp_path / "game.jsonl").stderr
    assert (tmp_path / "game.jsonl").read_bytes() == newer
