"""Igloo Pop (Zoch, 2003). The rulings are in docs/igloo-pop.md."""

from companion.rules._game import Game
from companion.rules._igloo_pop.state import IglooPop

RULES: type[Game] = IglooPop
