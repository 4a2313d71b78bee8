"""The games, by the name that a record's header gives. Each is loaded when it is first played."""

import importlib
from typing import cast

from companion.rules.game import Game

GAMES = ("igloo-pop", "balloon-pop", "igloo-igloo", "icecool2")


def rules_of(game: str) -> type[Game]:
    return cast(type[Game], importlib.import_module(f"companion.rules.{game.replace('-', '_')}").RULES)
