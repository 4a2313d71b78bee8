"""AprilTag stickers on cards and under igloos: reading a table from a picture, and printing them."""

MAX_PHOTO_BYTES = 60_000_000
CARD_TAG_MM, IGLOO_TAG_MM = 20, 18  # the black squares


class BadPhoto(Exception):
    """A photo that cannot be read. Its text says why."""

    def __init__(self, why: str) -> None:
        super().__init__(why)
        self.why = why
