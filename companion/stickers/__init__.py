"""AprilTag stickers on cards: reading them in a picture, and printing them. The station uses this too."""

MAX_PHOTO_BYTES = 30_000_000

CARD_TAG_MM, IGLOO_TAG_MM = 20, 18  # the black squares
