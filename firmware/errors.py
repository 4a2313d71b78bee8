"""What can go wrong at the station. Each message is one line for the person who built it."""


class DeviceError(Exception):
    """A device is absent or has stopped working. The station goes on without it, and tries again."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem)
        self.problem = problem
        self.fix = fix


class Gap(Exception):
    """A sensor lost samples, but still works."""
