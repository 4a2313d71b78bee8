"""Past games, their players and their ratings. docs/play/history.md has the rules that they follow."""
