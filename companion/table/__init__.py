"""Live games of any kind, and the tables that they are played at."""
