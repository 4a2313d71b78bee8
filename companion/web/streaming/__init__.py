"""Server-sent events, and the HTTP server that carries them."""
