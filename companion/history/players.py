"""Players, who are known from one game to the next by their names, and which names count as the same."""

import itertools
import json
import re
import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from typing import cast

from companion.rules.header import COLOURS, MAX_NAME
from companion.storage.database import Database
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
    """Whether two names are spelt the same. This is stricter than `fold`, since capitals count."""
    one, two = (unicodedata.normalize("NFC", shown(each).strip()) for each in (name, other))
    return one == two


def numbered(name: str) -> Iterator[str]:
    """Names for another person who is called the same: Sam 2, Sam 3, and so on."""
    return (f"{name.strip()[: MAX_NAME - 5]} {number}" for number in itertools.count(2))


def shown(name: str) -> str:
    """The name to display. The Ice Giant is one player, with a name in each language."""
    return t("Ice Giant") if fold(name) == _GIANT else name


def is_guest(name: str) -> bool:
    """Whether the name is blank or a colour, and so stands for nobody in particular."""
    return fold(name) in COLOUR_NAMES or not fold(name)


def is_readable(name: str) -> bool:
    """Whether the name shows something, on one line."""
    return bool(fold(name)) and not any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name)


# The name by which a row of `placings` counts.
WHO = "coalesce(played_by, placings.name)"

_RECENT_GAMES = 20
_RECENT_PLAYERS = 12
_MOST_NAMESAKES = 6


class Players:
    """Finds and adds players. Call the methods that write inside a transaction.

    The table `spellings` maps each present or former name, folded, to its player.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def name(self, player_id: int) -> str | None:
        name: str | None = self._database.value("SELECT name FROM players WHERE id = ?", player_id)
        return name and shown(name)

    def find(self, name: str) -> int | None:
        query = "SELECT player_id FROM spellings WHERE folded = ?"
        return cast(int | None, self._database.value(query, fold(name)))

    def spelling(self, name: str) -> str:
        """The present name of whoever has or had this name."""
        return self.name(self.find(name) or 0) or name.strip()

    def former_names(self, player_id: int) -> list[sqlite3.Row]:
        query = (
            "SELECT name, is_merged FROM spellings WHERE player_id = ? AND parent NOT NULL ORDER BY folded"
        )
        return self._database.rows(query, player_id)

    def all(self, containing: str = "") -> list[tuple[int, str, int]]:
        """Each player's id, name and number of games, sorted by name. The search covers former names too."""
        query = """SELECT id, players.name, (SELECT count(*) FROM placings WHERE player_id = id)
            FROM spellings JOIN players ON id = player_id
            WHERE parent IS NULL AND id IN (SELECT player_id FROM spellings WHERE instr(folded, ?))
            ORDER BY folded"""
        return [
            (who, shown(name), games) for who, name, games in self._database.rows(query, fold(containing))
        ]

    def namesakes(self, name: str) -> list[str]:
        """The players whom this name means, or begins: for Sam, also Sam B. but not Samuel."""
        query = """SELECT DISTINCT players.name FROM spellings JOIN players ON id = player_id
            WHERE folded >= ?1 AND folded < ?1 || '!' ORDER BY folded LIMIT ?2"""
        return self._database.column(query, fold(name), _MOST_NAMESAKES)

    def recent(self, table_id: int) -> list[str]:
        """The players of the table's latest games, newest first."""
        games = "SELECT * FROM games WHERE table_id = ? AND json_valid(header) ORDER BY rowid DESC LIMIT ?"
        seated = f"SELECT {WHO} FROM plays JOIN placings USING (sequence) WHERE game_id = ? ORDER BY seat"
        names: dict[str, str] = {}
        for game in self._database.rows(games, table_id, _RECENT_GAMES):
            # The history may not have read a game of database version 1 yet.
            first_names = [player["name"] for player in json.loads(game["header"])["players"]]
            for name in map(self.spelling, self._database.column(seated, game["id"]) or first_names):
                if not is_guest(name):
                    names.setdefault(fold(name), name)
        return list(names.values())[:_RECENT_PLAYERS]

    def told_apart(self, names: Sequence[str]) -> list[str]:
        """The names by which a game's seats count.

        Two names of one player in one game are two people. The present name stays that player's, and whoever
        has a former one gets a number.
        """
        found, keys, apart = list(map(self.find, names)), list(map(fold, names)), list(names)
        for seat, (name, player) in enumerate(zip(names, found, strict=True)):
            has_two_names = player and found.count(player) > keys.count(keys[seat])
            if has_two_names and keys[seat] != fold(self.spelling(name)):
                seated = set(filter(None, found))
                apart[seat] = next(
                    each
                    for each in numbered(name)
                    if fold(each) not in keys and self.find(each) not in seated
                )
        return apart

    def seat(self, names: Sequence[str]) -> list[int | None]:
        """Each seat's player id, adding new players. None for a guest, and for two seats with one name."""
        found = [None if is_guest(name) else self.find(name) or self.add(name) for name in names]
        return [player if found.count(player) == 1 else None for player in found]

    def add(self, name: str) -> int:
        player_id = self._database.run("INSERT INTO players (name) VALUES (?)", name.strip()).lastrowid
        spelling = (fold(name), player_id, name.strip())
        self._database.run("REPLACE INTO spellings (folded, player_id, name) VALUES (?, ?, ?)", *spelling)
        return cast(int, player_id)

    def add_former_name(self, player_id: int, name: str) -> None:
        """Gives the player a former name, as if someone of that name had been merged into them."""
        insert = """INSERT INTO spellings SELECT ?, player_id, ?, folded, 1 FROM spellings
            WHERE player_id = ? AND parent IS NULL"""
        self._database.run(insert, fold(name), name.strip(), player_id)

    def delete_unused(self) -> None:
        """Deletes the players who have no game left."""
        self._database.run(
            "DELETE FROM players WHERE NOT EXISTS (SELECT 1 FROM placings WHERE player_id = players.id)"
        )
