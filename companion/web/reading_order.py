"""Has the templates print all text in reading order, so no page need look out for right-to-left names."""

import re
from collections.abc import Iterator

from jinja2 import Environment
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from markupsafe import Markup

from companion.words.direction import in_reading_order

# These attributes are data, which a form sends back or a script compares. Only `data-ask` is shown.
_OPENS_DATA = re.compile(r'\b(value|data-(?!ask)[\w-]+)="$')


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
