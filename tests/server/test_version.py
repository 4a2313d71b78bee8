from importlib import metadata
from pathlib import Path

from companion.web.owner.tables import fingerprint


def test_the_owners_page_shows_the_version(app):
    shown = f"Version {metadata.version('igloo-companion')} ({fingerprint(Path(__file__).parents[2])})"
    assert shown in app.owner.get("/owner").text


def test_the_fingerprint_follows_the_source_and_not_what_python_compiled(tmp_path):
    (tmp_path / "firmware").mkdir()
    (tmp_path / "firmware/pad.py").write_text("one")
    before = fingerprint(tmp_path)
    (tmp_path / "firmware/pad.pyc").write_text("compiled")
    assert fingerprint(tmp_path) == before
    (tmp_path / "firmware/pad.py").write_text("two")
    assert fingerprint(tmp_path) != before
