"""ICECOOL2 (Brain Games, 2018). The rulings are in docs/play/rulings.md."""

from companion.rules.game import Game
from companion.rules.icecool2.state import IceCool2

RULES: type[Game] = IceCool2
