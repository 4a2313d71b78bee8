"""A box's labelled shakes, rings and photos: keeping them, scoring them, and saving them as one set."""
