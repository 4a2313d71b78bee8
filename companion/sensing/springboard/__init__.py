"""Counting by weight: a ring of the springboard gives a frequency, and the frequency gives the load."""
