"""The Ice Giant's mind: what it hears and where it stakes. The method is in docs/giant-mind.md."""

from companion._giant.hearing import LEVELS, hear
from companion._giant.odds import Told
from companion._giant.staking import decide

__all__ = ["LEVELS", "Told", "decide", "hear"]
