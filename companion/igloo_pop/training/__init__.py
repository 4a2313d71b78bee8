"""Ear training: guessing rattles against the Giant, who is the cradle's own count."""
