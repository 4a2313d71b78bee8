"""Igloo Pop (Zoch, 2003). The rulings are in docs/play/rulings.md."""

from companion.rules.game import Game
from companion.rules.igloo_pop.state import IglooPop

RULES: type[Game] = IglooPop
