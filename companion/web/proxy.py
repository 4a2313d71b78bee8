"""What a reverse proxy, such as nginx, says of the request that it passes on."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.middleware.proxy_fix import ProxyFix

_SIGNS = ("X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Forwarded", "Via")


def behind_proxy(app: WSGIApplication, proxy: str | None) -> WSGIApplication:
    """Anyone may say which URL they asked for, which shapes only their own answer.

    Only `proxy` may say who is asking, or a guesser of codes would be someone new each time.
    """
    from_proxy, from_anyone = (ProxyFix(app, x_for=trusted, x_host=1, x_port=1) for trusted in (1, 0))

    def forwarded(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        return (from_proxy if proxy and environ["REMOTE_ADDR"] == proxy else from_anyone)(environ, start)

    return forwarded


def is_proxied() -> bool:
    """Left to its defaults, nginx adds no header, but speaks HTTP/1.0, as no browser does."""
    return request.environ["SERVER_PROTOCOL"] == "HTTP/1.0" or any(sign in request.headers for sign in _SIGNS)


def host_as_sent() -> str | None:
    """The Host header, before any X-Forwarded-Host took its place."""
    host: str | None = request.environ["werkzeug.proxy_fix.orig"]["HTTP_HOST"]
    return host
