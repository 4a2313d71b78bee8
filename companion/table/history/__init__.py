"""Past games, their players and their ratings. docs/history.md has the rules that they follow."""
