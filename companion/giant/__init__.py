"""The Ice Giant's mind: what it hears and where it stakes. The method is in docs/develop/giant-mind.md."""

from companion.giant.hearing import LEVELS, hear
from companion.giant.odds import Told
from companion.giant.staking import decide

__all__ = ["LEVELS", "Told", "decide", "hear"]
