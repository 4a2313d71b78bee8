"""From bytes to probabilities: photos of the table, shakes, and rings of the springboard."""
