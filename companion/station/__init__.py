"""The server's side of a station: who is connected, what it reports, and who has borrowed it."""
