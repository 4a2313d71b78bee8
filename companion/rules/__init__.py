"""The rules engine: folds a game record's events into scores. It does no I/O and speaks no language."""

from companion.rules.game import Standing
from companion.rules.record import replay
from companion.rules.refusals import Illegal, Malformed, Refusal

__all__ = ["Illegal", "Malformed", "Refusal", "Standing", "replay"]
