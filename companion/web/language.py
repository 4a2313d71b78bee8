"""Each phone's language, which is the one that it chose or else its browser's, and right-to-left names."""

import re
from collections.abc import Iterator

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue
from jinja2 import Environment
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from markupsafe import Markup

from companion.web.access import remember
from companion.words.direction import in_reading_order
from companion.words.language import LANGUAGES, Catalogue, catalogues, spoken, t, tn

# These attributes are data, which a form sends back or a script compares. Only `data-ask` is shown.
_OPENS_DATA = re.compile(r'\b(value|data-(?!ask)[\w-]+)="$')

_COOKIE = "igloo_language"

blueprint = Blueprint("language", __name__)
blueprint.record_once(lambda state: state.app.jinja_env.add_extension(ReadingOrder))


class ReadingOrder(Extension):
    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        environment.filters["in_reading_order"] = _shown

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        """Turns `{{ x }}` into `{{ (x) | in_reading_order }}`."""
        is_data = False
        for token in stream:
            if token.type == "data":
                is_data = bool(_OPENS_DATA.search(token.value))
            if token.type == "variable_end" and not is_data:
                for kind, text in (("rparen", ")"), ("pipe", "|"), ("name", "in_reading_order")):
                    yield Token(token.lineno, kind, text)
            yield token
            if token.type == "variable_begin" and not is_data:
                yield Token(token.lineno, "lparen", "(")


def _shown(value: object) -> object:
    """Markup is a macro's output, which is in order already, or JSON."""
    return in_reading_order(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@blueprint.before_app_request
def choose_language() -> None:
    browsers = [tag.partition("-")[0].lower() for tag, _ in request.accept_languages]
    wishes = (request.args.get("language", ""), request.cookies.get(_COOKIE, ""), *browsers)
    spoken.set(next((wish for wish in wishes if wish in LANGUAGES), "en"))


@blueprint.after_app_request
def keep_choice(response: Response) -> Response:
    if request.args.get("language") in LANGUAGES:
        remember(response, _COOKIE, spoken.get())
    return response


@blueprint.teardown_app_request
def reset_language(_error: BaseException | None) -> None:
    spoken.set("en")


@blueprint.app_context_processor
def for_templates() -> dict[str, object]:
    return {"t": t, "tn": tn, "words": _words, "language": spoken.get(), "languages": LANGUAGES}


@blueprint.get("/_words/<language>/<area>.json")
def catalogue(language: str, area: str) -> ResponseReturnValue:
    if language not in LANGUAGES or area not in catalogues(language):
        abort(404)
    return catalogues(language)[area]


def _words(*areas: str) -> Catalogue:
    known = catalogues(spoken.get())
    return {english: text for area in areas for english, text in known.get(area, {}).items()}
