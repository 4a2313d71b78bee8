"""The data folder, or a part of it, goes while the server runs."""

import shutil
import subprocess

import pytest

from companion.igloo_pop.box.calibration import TakeId
from companion.storage.backups.service import SETTLING_SECONDS
from companion.storage.errors import Gone
from tests.records import claim, header, resolve
from tests.released.folders import command
from tests.shakes import recording


@pytest.fixture
def game(app):
    started = app.start_game()
    app.play(claim(0, [7], 7))
    return started


def told(app):
    return " ".join(app.view()["warnings"])


def settle(app):
    app.wait(0)
    app.wait(SETTLING_SECONDS)


def test_with_the_folder_deleted_nothing_is_acknowledged_and_the_games_can_be_downloaded(
    app, game, open_app, tmp_path
):
    shutil.rmtree(app.data)
    answer = app.play(resolve())
    assert (answer.status_code, answer.json["error"]) == (
        507,
        "That was not saved: the data folder is missing.",
    )
    assert "The data folder is missing" in told(app)
    assert app.owner.post("/api/games", json=header()).status_code == 507
    assert app.owner.put("/_owner/backups/upload?size=2", data=b"PK").status_code == 507
    with pytest.raises(Gone):
        app.box.calibration.takes.add(TakeId(7, "take"), recording(7))
    settle(app)
    assert not app.data.exists()
    (tmp_path / "b.zip").write_bytes(app.owner.get("/_owner/backups/now.zip").data)
    assert command("restore", tmp_path / "b.zip", "--data", tmp_path / "new").exit_code == 0
    assert open_app(tmp_path / "new").owner.get(game).json["revision"] == 1


@pytest.mark.parametrize("back_by", ["mv", "cp -r"])
def test_play_goes_on_when_the_folder_is_back(app, game, open_app, tmp_path, back_by):
    app.data.rename(tmp_path / "away")
    app.data.mkdir()  # as a mount point stays
    settle(app)
    assert "The data folder is missing" in told(app)
    assert app.play(resolve(id="once")).status_code == 507
    app.data.rmdir()
    subprocess.run([*back_by.split(), tmp_path / "away", app.data], check=True)
    settle(app)
    assert (told(app), app.play(resolve(id="once")).json) == ("", {"revision": 2, "added": True})
    assert "Stop it first" in command("restore", __file__, "--data", app.data).stderr
    app.close()
    assert open_app(app.data).owner.get(game).json["revision"] == 2


def test_a_folder_that_another_server_has_made_anew_is_left_to_it(app, game, serve):
    shutil.rmtree(app.data)
    other = serve()
    settle(app)
    assert app.owner.post(f"{game}/events", json=resolve()).status_code == 507
    assert other.post("/api/games", header()).status == 201


@pytest.mark.parametrize("name", ["igloo.sqlite3", "igloo.sqlite3-wal"])
@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_database_that_goes_alone_is_written_again_from_the_open_file(
    app, game, open_app, name, is_replaced
):
    (app.data / name).unlink()
    if is_replaced:
        (app.data / name).write_bytes(b"something else")
    assert app.play(resolve()).status_code == 507
    settle(app)
    assert "Nothing was lost" in told(app)
    assert app.play(resolve()).status_code == 201
    app.close()
    assert open_app(app.data).owner.get(game).json["revision"] == 2
