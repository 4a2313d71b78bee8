"""The station: the process that reads the devices. Everything in this package is private."""

__all__: list[str] = []
