import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import urllib3

from tests.processes import Running, eventually

ROOT = Path(__file__).parent.parent


def test_the_demo_runs_from_the_wheel_alone(tmp_path, monkeypatch):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    monkeypatch.chdir(tmp_path / "site")
    packaged = {path.relative_to(tmp_path / "site") for path in (tmp_path / "site").rglob("*")}
    for package in ("companion", "firmware"):
        sources = {
            path.relative_to(ROOT) for path in (ROOT / package).rglob("*") if "__pycache__" not in path.parts
        }
        assert sources <= packaged

    script = "import companion, companion.cli; print(companion.__file__); companion.cli.main()"
    with Running([sys.executable, "-c", script, "demo", "--port", 0], ready="Open") as demo:
        assert os.fspath(tmp_path) in demo.printed
        url = re.search(r"http://[\d.:]+", demo.printed)[0]
        cookie = {"Cookie": urllib3.request("GET", f"{url}/demo").headers["Set-Cookie"].split(";")[0]}
        assert eventually(
            lambda: urllib3.request("GET", f"{url}/_demo/table", headers=cookie).json()["table"]["station"]
        )
