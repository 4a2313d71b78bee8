"""The check from a picture of the table: all its claims at once, and a question for each doubt."""
