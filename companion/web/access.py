"""Who sent a request, and what they may do."""

import math
import threading
from typing import TypeVar, cast, get_args

from flask import Response, abort, current_app, g, request
from werkzeug.exceptions import TooManyRequests

from companion.application import Application, EquippedTable
from companion.clock import Clock
from companion.rules.schema import Json, Strict, parse, parse_event, read_object
from companion.table.keys import Visitor
from companion.table.live_game import LiveGame
from companion.words.language import t

OWNER_COOKIE = "igloo_owner"
PHONE_COOKIE = "igloo_phone"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow

MOST_GUESSES = 10
WINDOW_SECONDS = 60.0
_MOST_ADDRESSES = 4096

_Model = TypeVar("_Model", bound=Strict)


class Guesses:
    """Counts each address's wrong join codes, to slow down guessing.

    One wrong key that is sent again and again, as by a revoked station, counts as one guess.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._wrong: dict[str, dict[int, float]] = {}

    def wait(self, address: str) -> int:
        """The seconds until that address may try another code."""
        recent = self._recent(address)
        if len(recent) < MOST_GUESSES:
            return 0
        return math.ceil(min(recent.values()) + WINDOW_SECONDS - self._clock())

    def note_wrong(self, address: str, key: str) -> None:
        with self._lock:
            self._wrong[address] = {hash(key): self._clock()} | self._recent(address)
            if len(self._wrong) > _MOST_ADDRESSES:
                del self._wrong[next(iter(self._wrong))]

    def _recent(self, address: str) -> dict[int, float]:
        since = self._clock() - WINDOW_SECONDS
        return {key: at for key, at in self._wrong.get(address, {}).items() if at > since}


def application() -> Application:
    """Returns the same application for the whole of a request, even if a restore replaces it meanwhile."""
    if "application" not in g:
        g.application = current_app.extensions["runtime"].application
    return cast(Application, g.application)


def body() -> Json:
    return read_object(request.get_data())


def body_as(model: type[_Model]) -> _Model:
    return parse(model, body())


def body_by_type(*models: type[_Model]) -> _Model:
    """Reads the body as the model whose `type` field allows the type that it has."""
    types = {name: model for model in models for name in get_args(model.model_fields["type"].annotation)}
    return parse_event(types, body())


def visitor() -> Visitor:
    """Identifies the sender by a key or a cookie. No address is trusted, loopback included."""
    if "visitor" not in g:
        if (header := request.authorization) is not None:
            key = request.headers["Authorization"][7:].strip()
            g.visitor = holder_of(key) if header.type == "bearer" else Visitor()
        elif _by_cookie(OWNER_COOKIE).role == "owner":
            g.visitor = Visitor("owner", id=phone().id)
        else:
            g.visitor = phone()
    return cast(Visitor, g.visitor)


def holder_of(key: str) -> Visitor:
    """Identifies a key or code. Guessing codes is slowed down; keys are too long to guess."""
    guesses: Guesses = current_app.extensions["guesses"]
    holder, address = application().keys.identify(key), request.remote_addr or ""
    if holder.role in ("code", "spectator") and (seconds := guesses.wait(address)):
        message = t("Too many wrong codes. Try again in {seconds} s.", seconds=seconds)
        raise TooManyRequests(message, retry_after=seconds)
    if holder.role == "spectator":
        guesses.note_wrong(address, key)
    return holder


def phone() -> Visitor:
    found = _by_cookie(PHONE_COOKIE)
    return found if found.role == "phone" else Visitor()


def is_turned_out() -> bool:
    """Whether this phone had joined a table whose code has been renewed since, or which is gone."""
    return PHONE_COOKIE in request.cookies and visitor().role == "spectator"


def game_by_id(game_id: str) -> LiveGame:
    """Also notes the players' names, so that a refusal can use them."""
    game = application().games.get(game_id)
    g.names = game.log.header.names
    return game


def players_game(game_id: str) -> LiveGame:
    """Returns that game, if the sender may change it."""
    game = game_by_id(game_id)
    require_player(game.open_to)
    return game


def players_table(table_id: int) -> EquippedTable:
    """Returns that table, if the sender plays at it."""
    at = application().at(table_id)
    require_player(table_id)
    return at


def require_player(table_id: int | None) -> None:
    _require(visitor().plays_at(table_id), t("That takes this table's join link or code."))


def require_owner() -> None:
    _require(visitor().role == "owner", t("That takes the owner's key."))


def require_station() -> None:
    _require(visitor().role == "station", t("That takes a station's key."))


def remember(response: Response, cookie: str, key: str) -> None:
    response.set_cookie(cookie, key, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax")


def admit(response: Response, table_id: int) -> None:
    """Makes this phone a player at the table, unless it is one."""
    known, keys = phone(), application().keys
    if known.id is None:
        if not keys.reinstate_phone(request.cookies.get(PHONE_COOKIE, ""), table_id):
            remember(response, PHONE_COOKIE, keys.add_phone(table_id))
    elif known.table_id != table_id:
        keys.move_phone(known.id, table_id)


def _require(allowed: bool, message: str) -> None:
    if not allowed:
        abort(401 if visitor().role == "spectator" else 403, message)


def _by_cookie(name: str) -> Visitor:
    # Another site's page can make a browser post a form with our cookies, but cannot make it post JSON.
    if name not in request.cookies or (request.method == "POST" and not request.is_json):
        return Visitor()
    return application().keys.identify(request.cookies[name])
