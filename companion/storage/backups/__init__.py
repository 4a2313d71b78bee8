"""Making backups, restoring them, and recovering from damage."""
