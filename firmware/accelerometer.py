"""The MPU6050, read through its FIFO at a gap-free 1 kHz."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from companion.sentence import sentence
from firmware.health import DeviceError, Gap

_INT_ENABLE = 0x38
_INT_STATUS = 0x3A
_FIFO_DATA = 0x74
_WHO_AM_I = 0x75
_FIFO_OVERFLOW = 0x10
_FIFO_BYTES = 1024
_SAMPLE_BYTES = 6
_COUNTS_PER_G = 2048
_GRAVITY = 9.80665
_POLL_SECONDS = 0.02  # the FIFO holds 170 ms, and a substitute's half of that
_SILENT_POLLS = 25
_RATE_POLLS = 25
_SLOW_BUS = sentence("Set dtparam=i2c_arm_baudrate=400000 in config.txt, and reboot.")
_WIRES = sentence(
    "Check its four wires, keep them under 50 cm, and check its AD0 pin against the address in the config."
)

# Boards sold as an MPU6050 often carry one of the others, which have the same registers.
_GENUINE = 0x68
_CHIPS = {
    _GENUINE: "MPU6050",
    0x70: "MPU6500",
    0x71: "MPU9250",
    0x73: "MPU9255",
    0x74: "MPU6515",
    0x78: "MPU6880",
    0x98: "ICM-20689",
    0xA6: "ICM-20609",
    **dict.fromkeys((0xAE, 0xAF), "ICM-20608"),
    **dict.fromkeys((0x69, 0x72, 0x75), "MPU6050 clone"),
}


class Accelerometer:
    FULL_SCALE = 16 * _GRAVITY

    def __init__(self, i2c: Any, address: int = 0x68, clock: Any = time) -> None:
        """`clock` has `sleep` and `monotonic`."""
        # These are imported once the bus is open, as importing them raises on a Pi that is badly set up.
        from adafruit_bus_device.i2c_device import I2CDevice
        from adafruit_mpu6050 import MPU6050

        class AnyChip(MPU6050):  # type: ignore[misc]
            _device_id = _GENUINE  # the library would blame the wiring for any other

        self._clock = clock
        self._empty_polls = 0
        try:
            self._device = I2CDevice(i2c, address)
            # Asked before anything is written: a clock chip may have this address too.
            (identity,) = self._read_register(_WHO_AM_I, 1)
            if identity not in _CHIPS:
                raise DeviceError(
                    sentence(
                        "the chip at {address:#x} is no MPU6050 (it is {identity:#04x})",
                        address=address,
                        identity=identity,
                    ),
                    _WIRES,
                )
            self.name = _CHIPS[identity]
            self._chip = AnyChip(i2c, address)
            self._configure(genuine=identity == _GENUINE)
        except (OSError, ValueError) as error:
            raise DeviceError(
                sentence("no MPU6050 answers at I2C address {address:#x}", address=address), _WIRES
            ) from error
        self.rate = self._measure_rate()

    def _configure(self, genuine: bool) -> None:
        from adafruit_mpu6050 import Bandwidth, Range

        self._chip.accelerometer_range = Range.RANGE_16_G  # a hand reaches 9 g
        # Unfiltered, the clock is 8 kHz and needs dividing. Substitutes ignore the divisor there.
        self._chip.filter_bandwidth = Bandwidth.BAND_260_HZ if genuine else Bandwidth.BAND_184_HZ
        self._chip.sample_rate_divisor = 7 if genuine else 0
        self._chip.accel_fifo_en = True
        with self._device as device:
            device.write(bytes([_INT_ENABLE, _FIFO_OVERFLOW]))
        self._restart_fifo()

    def _measure_rate(self) -> int:
        """The chip's clock is its own. Within what half a second can tell, it is taken to be right."""
        try:
            self.read()
            began = self._clock.monotonic()
            rate = sum(len(self.read()) for _ in range(_RATE_POLLS)) / (self._clock.monotonic() - began)
        except Gap:
            raise DeviceError(
                sentence("the {name} fills its FIFO faster than it is read", name=self.name), _SLOW_BUS
            ) from None
        if not 800 < rate < 1250:
            raise DeviceError(
                sentence(
                    "the {name} gives {rate:.0f} samples a second, not 1,000", name=self.name, rate=rate
                ),
                sentence("Replace the board."),
            )
        return 1000 if abs(rate - 1000) < 30 else round(rate)

    def read(self) -> NDArray[np.float32]:
        """Wait a moment, and return every sample since the last call: rows of x, y, z in m/s²."""
        self._clock.sleep(_POLL_SECONDS)
        return self.drain()

    def drain(self) -> NDArray[np.float32]:
        try:
            # The library's `read_whole_fifo` would cut a sample in two.
            size = self._chip.fifo_count // _SAMPLE_BYTES * _SAMPLE_BYTES
            garbled = not 0 <= size <= _FIFO_BYTES  # by noise on the wires
            data = self._read_register(_FIFO_DATA, size) if size and not garbled else bytearray()
            # Asked after reading: an overflow at any time until now has shifted the axes in `data`.
            if self._read_register(_INT_STATUS, 1)[0] & _FIFO_OVERFLOW or garbled:
                self._restart_fifo()
                raise Gap
        except OSError as error:
            raise DeviceError(
                sentence("the {name} stopped answering ({error})", name=self.name, error=error.strerror),
                _WIRES,
            ) from error
        self._empty_polls = 0 if size else self._empty_polls + 1
        if self._empty_polls > _SILENT_POLLS:
            raise DeviceError(
                sentence("the {name} stopped sampling; it may have lost power", name=self.name), _WIRES
            )
        counts = np.frombuffer(data, ">i2").reshape(-1, 3)
        return np.asarray(counts * (_GRAVITY / _COUNTS_PER_G), dtype=np.float32)

    def close(self) -> None:
        """Nothing to release: the bus is shared, and opening again resets the chip."""

    def _restart_fifo(self) -> None:
        self._chip.fifo_en = False  # the chip ignores a reset while the FIFO is on
        self._chip.fiforst = True
        self._read_register(_INT_STATUS, 1)
        self._chip.fifo_en = True

    def _read_register(self, register: int, size: int) -> bytearray:
        data = bytearray(size)
        with self._device as device:
            device.write_then_readinto(bytes([register]), data)
        return data
