"""A real nginx on loopback, set up from the block in the docs."""

import contextlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from companion.web.certificate import make_certificate
from tests.processes import eventually, free_port, is_listening

_NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
_DOCS = Path(__file__).parent.parent / "docs/develop/api.md"

_SET = "proxy_set_header"
_FOR_STREAMS = f"proxy_http_version 1.1; {_SET} Connection '';"
# What stands in the place of the docs' headers.
SET_UPS = {
    "the docs'": None,
    "no headers": "",
    "no port": f"{_SET} Host $host; {_SET} X-Forwarded-For $proxy_add_x_forwarded_for;",
    "forwarded host": f"{_SET} X-Forwarded-Host $host; {_SET} X-Forwarded-Port $server_port;",
    "an upstream's name": f"{_SET} Host igloo_server;",
    "HTTP/1.1 and gzip": f"{_FOR_STREAMS} {_SET} Host $host; gzip on; gzip_types *;",
}


@contextlib.contextmanager
def nginx(folder, server, headers=None, port=None):
    """Yields its URL. Given `headers`, it sets those in place of the docs', and speaks plain HTTP."""
    if not _NGINX:
        pytest.skip("nginx is not installed.")
    port, certificate = port or free_port(), folder / "nginx.pem"
    make_certificate(certificate, "igloo.test")
    block = re.search(r"```nginx\n(.*?)```", _DOCS.read_text(), re.DOTALL)[1]
    block = re.sub(r"/etc/ssl/games\.\w+", str(certificate), block).replace(":8080", f":{server.port}")
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}")
    if headers is not None:
        block = re.sub(r"(\s*proxy_set_header .*)+", lambda _: headers, block).replace(" ssl;", ";")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; {scratch} {block} }}"
    )
    with subprocess.Popen([_NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(lambda: is_listening(port))
            yield f"{'https' if headers is None else 'http'}://127.0.0.1:{port}"
        finally:
            process.terminate()
