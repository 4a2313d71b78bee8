import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from companion.sensing.shake.model import Model
from companion.storage.database_file import version_of
from companion.storage.errors import StorageError
from tests.processes import eventually, igloo
from tests.released.folders import contents, thaw
from tests.shakes import TAKES


def one_line(result):
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    return line


def serve_once(data, *options):
    return igloo("serve", "--host", "127.0.0.1", "--port", 0, "--data", data, *options)


def test_it_prints_its_address_and_a_qr_code_and_keeps_its_own_key_out_of_the_log(serve):
    server = serve(owner_key="")
    key = server.data / "owner.key"
    assert server.printed.count("█") > 100
    assert len(key.read_text().strip()) == 32
    assert key.read_text().strip() not in server.printed
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    assert server.post("/_owner/sign-in", {"key": ""}).status == 401
    first = key.read_text()
    server.stop()
    again = serve(owner_key="")
    assert again.post("/_owner/sign-in", {"key": first}).status == 200
    assert (again.code, again.station_key) == (server.code, server.station_key)


def test_a_port_or_a_data_folder_in_use(serve, tmp_path):
    server = serve()
    assert f"Port {server.port} is already in use" in one_line(
        serve_once(tmp_path / "other", "--port", server.port)
    )
    assert "already in use" in one_line(igloo("demo", "--port", server.port))
    assert "Another `igloo serve`" in one_line(serve_once(server.data))


@pytest.mark.parametrize("fault", ["--port", "--https-port", "--certificate", "--shakes"])
def test_a_start_that_fails_leaves_an_older_database_as_it_was(tmp_path, fault):
    data = thaw("data-1", tmp_path)
    (bad := tmp_path / "shakes/7/bad.wav").parent.mkdir(parents=True)
    bad.write_text("no sound")
    before = contents(data)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        value = {"--certificate": bad, "--shakes": bad.parents[1]}.get(fault, taken.getsockname()[1])
        assert one_line(serve_once(data, fault, value))
    assert contents(data) == before


def test_a_start_that_fails_after_migrating_puts_the_older_database_back(open_app, tmp_path):
    data = thaw("data-1", tmp_path)
    (data / "station.key").mkdir()
    with pytest.raises(StorageError, match="Is a directory"):
        open_app(data)
    assert version_of(data / "igloo.sqlite3") == 1
    (data / "station.key").rmdir()
    assert len(open_app(data).parts.tables.all()) == 2


def test_a_data_folder_that_is_a_file(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot use the data folder" in one_line(serve_once(tmp_path / "file"))


def test_a_newer_calibration_is_refused(tmp_path):
    (tmp_path / "boxes/1/calibration").mkdir(parents=True)
    (tmp_path / "boxes/1/calibration/format.json").write_text('{"format": "igloo-calibration", "version": 2}')
    assert "needs a newer" in one_line(serve_once(tmp_path))


def test_shakes_to_import_that_are_not_there(tmp_path):
    assert "No such file" in one_line(serve_once(tmp_path, "--shakes", tmp_path / "gone"))
    assert "no recordings" in one_line(serve_once(tmp_path, "--shakes", tmp_path))


def test_stopping_in_the_middle_of_a_fit_is_clean_and_leaves_no_model_of_half_the_takes(
    serve, calibrated_data
):
    (model,) = calibrated_data.glob("boxes/1/model-*.json")
    model.unlink()
    server = serve()
    eventually(lambda: "scipy/fft" in Path(f"/proc/{server.process.pid}/maps").read_text())
    assert server.stop() == 0
    for cache in calibrated_data.glob("boxes/1/model-*.json"):
        assert sum(map(sum, Model.load(cache).report.confusion)) == 12 * TAKES


def test_the_boxs_own_station_cannot_be_locked_out(app, open_app):
    assert app.owner.delete("/_owner/tables/1/stations/1").status_code == 409
    app.close()
    (app.data / "igloo.sqlite3").unlink()
    assert open_app(app.data).station.get("/_station/health").status_code == 200


def test_a_second_ctrl_c_prints_no_traceback():
    script = """
import signal, time
from companion.cli.serving import when_told_to_stop

stop = when_told_to_stop()
for _ in range(2):
    signal.raise_signal(signal.SIGINT)
    stop.wait()
    time.sleep(0.1)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""
