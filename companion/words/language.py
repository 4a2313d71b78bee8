"""The language being spoken, and its catalogues: `<language>/<area>.po`, keyed by the English."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache
from importlib import resources
from string import Formatter
from typing import Any

from companion.sentence import Sentence
from companion.sentence import sentence as sentence

LANGUAGES = {"en": "English", "fr": "Français"}

# For a sentence with a number in it, the singular and the plural.
Catalogue = dict[str, str | tuple[str, ...]]

spoken: ContextVar[str] = ContextVar("spoken", default="en")


@contextlib.contextmanager
def speaking(language: str) -> Iterator[None]:
    before = spoken.set(language)
    try:
        yield
    finally:
        spoken.reset(before)


def t(english: str, /, **facts: object) -> str:
    return str(_everything(spoken.get()).get(english, english)).format(**facts)


def tn(one: str, many: str, n: int, /, **facts: object) -> str:
    is_many = _plural_form(spoken.get())(n) != "one"
    return _everything(spoken.get()).get(one, (one, many))[is_many].format(n=n, **facts)


def retell(english: str) -> str:
    """Finished English, in the language being spoken.

    It may be a station's, so only the catalogue's own text is formatted. What does not fit stays as it is.
    """
    template, facts = (english.template, english.facts) if isinstance(english, Sentence) else (english, {})
    text = _everything(spoken.get()).get(template)
    if not isinstance(text, str):
        return english
    if isinstance(colour := facts.get("colour"), str):
        facts = {**facts, "colour": retell(colour)}
    try:
        return _LocalNumbers().vformat(text, (), facts)
    except (ArithmeticError, LookupError, ValueError):
        return english


class _LocalNumbers(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        if isinstance(value, str) or spoken.get() != "fr":
            return text
        return text.replace(",", "\N{NARROW NO-BREAK SPACE}").replace(".", ",")


def together(names: Sequence[str]) -> str:
    *others, last = names
    return t("{some} and {last}", some=", ".join(others), last=last) if others else last


@cache
def catalogues(language: str) -> dict[str, Catalogue]:
    """By area. English has none."""
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    areas: dict[str, dict[str, Any]] = {}
    for path in sorted(resources.files(__package__).joinpath(language).iterdir(), key=str):
        with path.open("rb") as file:
            messages = [message for message in read_po(file, language, abort_invalid=True) if message.id]
        areas[path.name.removesuffix(".po")] = {
            message.id if isinstance(message.id, str) else message.id[0]: message.string
            for message in messages
        }
    return areas


@cache
def _plural_form(language: str) -> Callable[[int], str]:
    from babel import Locale

    return Locale(language).plural_form


@cache
def _everything(language: str) -> Catalogue:
    return {english: text for area in catalogues(language).values() for english, text in area.items()}
