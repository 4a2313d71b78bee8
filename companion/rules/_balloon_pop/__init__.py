"""Balloon Pop (Lautapelit.fi). The rulings are in docs/balloon-pop.md."""

from companion.rules._balloon_pop.state import BalloonPop
from companion.rules._game import Game

RULES: type[Game] = BalloonPop
