"""`web/streaming/server.py` leans on code that waitress keeps private, and may change in any release."""

import hashlib
import inspect
import pkgutil

import pytest

READ = {
    "waitress.buffers.OverflowableBuffer": "545747c4f2e2",
    "waitress.channel.HTTPChannel": "aa3da44fa174",
    "waitress.parser.HTTPRequestParser": "f2b09de756c1",
    "waitress.server.BaseWSGIServer": "82ab2f37dc85",
    "waitress.server.create_server": "2e506b208edc",
    "waitress.task.Task": "407d67e51639",
    "waitress.task.WSGITask": "9d14cf12c73a",
    "waitress.wasyncore.close_all": "6b588549e991",
    "waitress.wasyncore.loop": "9c04aac11e1c",
}


@pytest.mark.parametrize("name", READ)
def test_it_is_as_it_was_when_last_read(name):
    digest = hashlib.sha256(inspect.getsource(pkgutil.resolve_name(name)).encode()).hexdigest()[:12]
    assert digest == READ[name], f"{name} has changed. Check server.py against it, then note {digest} here."
