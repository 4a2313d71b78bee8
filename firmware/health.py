"""How one part of the box is doing, as the phones and `igloo doctor` tell it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from companion.sentence import Sentence


@dataclass(frozen=True)
class Health:
    """A part with a "warning" works, badly. An "absent" one never answered, and all are optional."""

    state: Literal["working", "warning", "failed", "absent"]
    says: str = ""
    fix: str = ""

    def report(self) -> dict[str, Any]:
        """For the server. A sentence with no facts is its own template."""
        wording = {
            field: {"template": text.template, "facts": text.facts}
            for field, text in (("says", self.says), ("fix", self.fix))
            if isinstance(text, Sentence) and text.facts
        }
        return {**asdict(self), "wording": wording}
