"""Which of the kernel's GPIO chips is the header's. On a Pi 5 its number changes with the kernel."""

from pathlib import Path
from typing import Any

_HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")  # Pi 5, Pi 4, and the older ones


def header_chip(lgpio: Any, root: Path) -> int:
    faults = []
    for node in sorted(root.glob("dev/gpiochip[0-9]*")):
        number = int(node.name.removeprefix("gpiochip"))
        try:
            handle = lgpio.gpiochip_open(number)
        except lgpio.error as error:
            faults.append(f"{node.name}: {error}")
            continue
        try:
            *_, label = lgpio.gpio_get_chip_info(handle)
        finally:
            lgpio.gpiochip_close(handle)
        if label in _HEADER_LABELS:
            return number
    raise OSError("; ".join(["no GPIO chip has the header's label", *faults]))
