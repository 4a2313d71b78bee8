"""A table's copy of Igloo Pop: its deck, tags and calibration."""
