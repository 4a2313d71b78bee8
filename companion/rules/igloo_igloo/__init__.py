"""Igloo Igloo (Goldsieber, 2004). The rulings are in docs/play/rulings.md."""

from companion.rules.game import Game
from companion.rules.igloo_igloo.state import IglooIgloo

RULES: type[Game] = IglooIgloo
