"""From bytes to probabilities: photos of the table, shakes, and rings of the springboard."""

COUNTS = range(2, 14)  # the numbers of beads in a box's twelve igloos
