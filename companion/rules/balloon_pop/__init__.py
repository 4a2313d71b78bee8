"""Balloon Pop (Lautapelit.fi). The rulings are in docs/play/rulings.md."""

from companion.rules.balloon_pop.state import BalloonPop
from companion.rules.game import Game

RULES: type[Game] = BalloonPop
