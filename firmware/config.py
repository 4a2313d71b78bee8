"""Which devices a station has, and on which pins. station.toml documents every setting."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from companion.sentence import Failure

SYSTEM_FILE = Path("/etc/igloo/station.toml")

Device = Literal["accelerometer", "springboard", "microphone", "pad", "panel", "camera"]
DEVICES: tuple[Device, ...] = get_args(Device)

_Colour = Literal["red", "green", "violet", "black", "yellow", "orange", "blue", "white"]
_Pin = Annotated[int, Field(ge=2, le=27, strict=True)]
_BUSES = {"accelerometer": ("I2C", (2, 3)), "pad": ("SPI", (7, 8, 9, 10, 11))}
_PLAINER = {
    "extra_forbidden": "there is no such setting",
    "frozen_set_type": 'this takes a list, such as ["pad"]',
    "tuple_type": "this takes a list, such as [13, 26, 27]",
}


class Pins(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    colours: dict[_Colour, _Pin] = {
        "red": 4,
        "green": 5,
        "violet": 6,
        "black": 17,
        "yellow": 22,
        "orange": 23,
    }
    confirm: _Pin = 24
    light: tuple[_Pin, _Pin, _Pin] = (13, 26, 27)
    buzzer: _Pin = 12
    pad_select: _Pin = 25


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    without: frozenset[Device] = frozenset()
    microphone: str = ""
    camera: Literal["auto", "pi", "usb"] = "auto"
    accelerometer_address: Literal[0x68, 0x69] = 0x68
    springboard_address: Literal[0x68, 0x69] = 0x69
    pins: Pins = Pins()

    @model_validator(mode="before")
    @classmethod
    def _other_chip_at_other_address(cls, given: dict[str, Any]) -> dict[str, Any]:
        moved = given.get("accelerometer_address") == 0x69 or given.get("springboard_address") == 0x68
        return {"accelerometer_address": 0x69, "springboard_address": 0x68} | given if moved else given

    @model_validator(mode="after")
    def _no_address_twice(self) -> Self:
        has_both = self.without.isdisjoint(("accelerometer", "springboard"))
        if has_both and self.accelerometer_address == self.springboard_address:
            raise ValueError("accelerometer_address and springboard_address must differ")
        return self

    @model_validator(mode="after")
    def _no_pin_twice(self) -> Self:
        pins = self.pins
        uses = [
            (pin, bus)
            for device, (bus, taken) in _BUSES.items()
            if device not in self.without
            for pin in taken
        ]
        uses += [(pin, "the light") for pin in pins.light] + [
            (pin, name) for name, pin in pins.colours.items()
        ]
        uses += [(pins.confirm, "confirm"), (pins.buzzer, "the buzzer"), (pins.pad_select, "pad_select")]
        seen: dict[int, str] = {}
        for pin, use in uses:
            if pin in seen:
                raise ValueError(f"GPIO{pin} is given to both {seen[pin]} and {use}")
            seen[pin] = use
        return self


def load_config(path: Path | None) -> Config:
    """With no path: the system's file if there is one, and else the defaults."""
    if path is None and not SYSTEM_FILE.exists():
        return Config()
    path = path or SYSTEM_FILE
    try:
        return Config.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise Failure(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        problem = _PLAINER.get(first["type"], first["msg"]).replace("104 or 105", "0x68 or 0x69")
        setting = ".".join(str(part) for part in first["loc"]) or "pins"
        raise Failure(f"{path}: {setting}: {problem.removeprefix('Value error, ')}.") from None
    except UnicodeDecodeError:
        raise Failure(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise Failure(f"{path} is not valid TOML: {error}.") from None
