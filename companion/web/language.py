"""Each phone's language: the one that it chose, or else its browser's."""

from flask import Blueprint, Response, abort, request
from flask.typing import ResponseReturnValue

from companion.web.access import remember
from companion.web.reading_order import ReadingOrder
from companion.words.language import LANGUAGES, Catalogue, catalogues, spoken, t, tn

_COOKIE = "igloo_language"

blueprint = Blueprint("language", __name__)
blueprint.record_once(lambda state: state.app.jinja_env.add_extension(ReadingOrder))


@blueprint.before_app_request
def speak() -> None:
    browsers = [tag.partition("-")[0].lower() for tag, _ in request.accept_languages]
    wishes = (request.args.get("language", ""), request.cookies.get(_COOKIE, ""), *browsers)
    spoken.set(next((wish for wish in wishes if wish in LANGUAGES), "en"))


@blueprint.after_app_request
def keep_choice(response: Response) -> Response:
    if request.args.get("language") in LANGUAGES:
        remember(response, _COOKIE, spoken.get())
    return response


@blueprint.teardown_app_request
def fall_silent(_error: BaseException | None) -> None:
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
