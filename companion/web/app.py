"""The app factory."""

import importlib
import logging
from collections.abc import Callable

from flask import Flask, Response, g, make_response, render_template, request
from flask.json.provider import DefaultJSONProvider
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from companion.application import Venue
from companion.rules.refusals import Malformed, Refusal
from companion.storage.errors import DISK_ERRORS, NotFound, NotYours, StorageError
from companion.web.access import followed_a_link
from companion.web.guesses import Guesses
from companion.words import explain
from companion.words.language import t

_log = logging.getLogger(__name__)

MAX_BODY_BYTES = 64_000
# The first two see every request, in this order.
_SUBJECTS = (
    "language",
    "other_sites",
    "api.games",
    "api.seats_and_log",
    "api.table",
    "api.station",
    "owner.box",
    "pages.table",
    "owner.tables",
    "history_pages",
    "owner.backups",
    "pages.training",
)
_STATUSES = {Malformed: 400, NotYours: 403, NotFound: 404}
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


def create_app(venue: Venue, address: Callable[[], str]) -> Flask:
    """`address` gives the server's URL on the LAN, which changes with the network."""
    app = Flask("companion.web")
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, ADDRESS=address)
    app.json = _Json(app)
    app.extensions.update(venue=venue, guesses=Guesses(), streams=set())

    @app.before_request
    def lock() -> None:
        if request.endpoint != "static":
            g.locked = venue.lock.acquire()

    @app.teardown_request
    def unlock(_error: BaseException | None) -> None:
        if g.pop("locked", False):
            venue.lock.release()

    app.after_request(_add_headers)
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(StorageError, lambda error: _error(str(error), "damaged", 507))
    for disk_error in DISK_ERRORS:
        app.register_error_handler(disk_error, _not_stored)
    for subject in _SUBJECTS:
        app.register_blueprint(importlib.import_module(f"companion.web.{subject}").blueprint)
    return app


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refused(refusal: Refusal) -> ResponseReturnValue:
    status = _STATUSES.get(type(refusal), 409)
    return _error(explain(refusal, g.get("names", ())), refusal.code, status)


def _http_error(error: HTTPException) -> ResponseReturnValue:
    message = str(error.description)
    if error.code == 413:
        limit = f"{request.max_content_length:,}"
        message = t("A request may hold at most {limit} bytes.", limit=limit)
    elif error.code in (404, 405):
        message = t("There is nothing at this address.")
    response = make_response(_error(message, error.name.lower().replace(" ", "-"), error.code or 500))
    response.headers.update({name: value for name, value in error.get_headers() if name != "Content-Type"})
    return response


def _not_stored(error: Exception) -> ResponseReturnValue:
    _log.error("Could not use the data folder: %s", error)
    return _error(t("That was not saved: {why}.", why=getattr(error, "strerror", error)), "not-stored", 507)


def _error(message: str, code: str, status: int) -> ResponseReturnValue:
    if request.path.startswith(("/api/", "/_")) and not followed_a_link():
        return {"error": message, "code": code}, status
    return render_template("error.html", message=message), status
