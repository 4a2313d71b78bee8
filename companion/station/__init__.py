"""The server's side of a station: who is connected, what they report, and who has borrowed it."""
