"""Which names are the same, and which name nobody."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from companion.rules.header import COLOURS, MAX_NAME
from companion.words.language import t

# What the set-up form calls a seat that was given no name, in each language.
COLOUR_NAMES = frozenset({*COLOURS, "rouge", "vert", "noir", "jaune", "bleu", "blanc"})
_GIANT, _GIANT_IN_FRENCH = "ice giant", "géant des glaces"

# Keyboards differ in the apostrophes, quotes and hyphens that they type.
_PLAIN = {
    ord(fancy): plain
    for plain, fancies in {
        "'": "`\u00b4\u02bb\u02bc\u2018\u2019\u201b\u2032",
        '"': "\u201c\u201d\u201e",
        "-": "\u2010\u2011\u2012\u2013\u2014\u2212",
    }.items()
    for fancy in fancies
}
# Fillers and variation selectors, which show as little as Unicode's format characters do.
_BLANKS = re.compile("[\u034f\u115f\u1160\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
# The capital I goes with i in English and with the dotless i in Turkish, so all its forms are one letter.
TURKISH_I = re.compile("[i\u0131]\u0307+|\u0131")


def fold(name: str) -> str:
    """Gives one key for all spellings that read alike, whatever their case, spacing or Unicode form."""
    seen = "".join(letter for letter in _BLANKS.sub("", name) if unicodedata.category(letter) != "Cf")
    lower = unicodedata.normalize("NFKC", seen.translate(_PLAIN)).casefold()
    key = " ".join(unicodedata.normalize("NFKC", TURKISH_I.sub("i", lower)).split())
    return _GIANT if key == _GIANT_IN_FRENCH else key


def is_spelt_alike(name: str, other: str) -> bool:
    """Stricter than `fold`, since capitals count."""
    one, two = (unicodedata.normalize("NFC", shown(each).strip()) for each in (name, other))
    return one == two


def numbered(name: str) -> Iterator[str]:
    """Names for another person who is called the same: Sam 2, Sam 3, and so on."""
    return (f"{name.strip()[: MAX_NAME - 5]} {number}" for number in itertools.count(2))


def shown(name: str) -> str:
    """The Ice Giant is one player, with a name in each language."""
    return t("Ice Giant") if fold(name) == _GIANT else name


def is_guest(name: str) -> bool:
    return fold(name) in COLOUR_NAMES or not fold(name)


def is_readable(name: str) -> bool:
    """Whether it shows something, on one line."""
    return bool(fold(name)) and not any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name)
