"""From a recording of a shake to a probability for each count. Everything in this package is private."""
