"""The JSON routes of games, tables and stations."""
