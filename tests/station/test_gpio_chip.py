"""The real gpiozero, on a stand-in for lgpio."""

import sys
from unittest.mock import MagicMock

import pytest
from gpiozero import Device

from firmware.health import DeviceError
from firmware.wiring import this_machine

OTHER = "gpio-brcmstb@107d508500"


@pytest.fixture
def open_pins(tmp_path, monkeypatch):
    def with_chips(labels):
        """A chip whose label is None may not be opened."""

        def open_chip(number):
            if labels[number] is None:
                raise PermissionError("can not open gpiochip")
            return number

        lgpio = MagicMock(error=PermissionError, gpiochip_open=open_chip)
        lgpio.gpio_get_chip_info = lambda handle: [0, 54, f"gpiochip{handle}", labels[handle]]
        monkeypatch.setitem(sys.modules, "lgpio", lgpio)
        for number in labels:
            (tmp_path / f"dev/gpiochip{number}").touch()
        return this_machine(tmp_path).pins()

    (tmp_path / "dev").mkdir()
    (tmp_path / "proc/device-tree").mkdir(parents=True)
    (tmp_path / "proc/device-tree/model").write_text("Raspberry Pi 5")
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setattr(Device, "pin_factory", None)
    yield with_chips
    sys.modules.pop("gpiozero.pins.lgpio", None)


@pytest.mark.parametrize(
    ("labels", "header"),
    [
        ({0: "pinctrl-rp1", 4: OTHER}, 0),
        ({0: OTHER, 1: None, 4: "pinctrl-rp1"}, 4),
        ({11: OTHER, 15: "pinctrl-rp1"}, 15),
        ({0: "ftdi-cbus", 1: "pinctrl-bcm2711", 2: "raspberrypi-exp-gpio"}, 1),
        ({0: "pinctrl-bcm2835"}, 0),
    ],
)
def test_the_headers_chip_is_found_by_its_label(open_pins, labels, header):
    assert open_pins(labels).chip == header


def test_no_other_chip_is_driven_in_its_place(open_pins):
    with pytest.raises(DeviceError, match="header's label; gpiochip4: can not open"):
        open_pins({0: OTHER, 4: None})
