"""The Ice Giant's mind: what it hears and where it stakes. The method is in docs/develop/giant-mind.md."""

from companion.igloo_pop.giant.decision import decide
from companion.igloo_pop.giant.levels import LEVELS, hear
from companion.igloo_pop.giant.odds import Told

__all__ = ["LEVELS", "Told", "decide", "hear"]
