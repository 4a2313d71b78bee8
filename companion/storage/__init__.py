"""The data folder: its database, migrations and backups. It knows no live game."""
