"""Moving the box to another Wi-Fi network. The server asks, and systemd runs `joining.py` to do it."""
