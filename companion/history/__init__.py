"""Finished games, their players and their ratings. It knows no live game."""
