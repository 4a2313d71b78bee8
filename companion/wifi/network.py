"""A Wi-Fi network as the owner types it, and as NetworkManager stores it."""

import re
import unicodedata
from dataclasses import dataclass

from companion.sentence import sentence


class BadNetwork(Exception):
    """Its one argument is a sentence, which never repeats what was typed."""


@dataclass(frozen=True, repr=False)
class Network:
    name: str
    password: str  # empty for an open network

    def __post_init__(self) -> None:
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in self.name + self.password):
            raise BadNetwork(sentence("A Wi-Fi name or password cannot hold a line break or a control code."))
        if not 1 <= len(self.name.encode()) <= 32:
            raise BadNetwork(sentence("A Wi-Fi name has 1 to 32 letters, or fewer with accents."))
        is_raw_key = re.fullmatch("[0-9A-Fa-f]{64}", self.password)
        if self.password and not is_raw_key and not 8 <= len(self.password.encode()) <= 63:
            raise BadNetwork(sentence("A Wi-Fi password has 8 to 63 letters. An open network has none."))

    def profile(self, label: str, uuid: str, *, wpa3_only: bool, autoconnect: bool) -> str:
        """In NetworkManager's keyfile format."""
        lines = [
            "[connection]",
            f"id={label}",
            f"uuid={uuid}",
            "type=wifi",
            f"autoconnect={str(autoconnect).lower()}",
            "[wifi]",
            # As a list of bytes, since a name such as "1;2;" would be taken for one.
            "ssid=" + "".join(f"{byte};" for byte in self.name.encode()),
            "hidden=true",  # asks for it by name, which finds an ordinary network too
        ]
        if self.password:
            escaped = self.password.replace("\\", "\\\\").replace(" ", "\\s")
            lines += ["[wifi-security]", f"key-mgmt={'sae' if wpa3_only else 'wpa-psk'}", f"psk={escaped}"]
        return "\n".join([*lines, "[ipv4]", "method=auto", "may-fail=false", "[ipv6]", "method=auto", ""])
