"""The time as the server's parts are given it, so that a test can move it instead of waiting."""

from collections.abc import Callable

# Seconds from any fixed moment, as `time.monotonic` gives them. A Pi's calendar clock jumps.
Clock = Callable[[], float]
