"""The app factory."""

import importlib
from collections.abc import Callable

from flask import Flask, Response
from flask.json.provider import DefaultJSONProvider

from companion.runtime import Runtime
from companion.web.guesses import Guesses

MAX_BODY_BYTES = 64_000
# The first two see every request, in this order.
_SUBJECTS = (
    "language",
    "other_sites",
    "errors",
    "api.games",
    "api.seats_and_log",
    "api.table",
    "api.station",
    "owner.box",
    "pages.table",
    "owner.tables",
    "owner.history",
    "owner.history_api",
    "owner.backups",
    "pages.training",
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class _Json(DefaultJSONProvider):
    ensure_ascii = False
    sort_keys = False


def create_app(runtime: Runtime, address: Callable[[], str]) -> Flask:
    """`address` gives the server's URL on the LAN, which changes with the network."""
    app = Flask("companion.web")
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, ADDRESS=address)
    app.json = _Json(app)
    app.extensions.update(runtime=runtime, guesses=Guesses(runtime.clock), streams=set())
    app.after_request(_add_headers)
    for subject in _SUBJECTS:
        app.register_blueprint(importlib.import_module(f"companion.web.{subject}").blueprint)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
