"""Tables that can be pasted into the docs."""


class Table:
    def __init__(self, *headings: str) -> None:
        self._rows = [headings, ("---",) * len(headings)]

    def add_row(self, *cells: str) -> None:
        self._rows.append(cells)

    def __str__(self) -> str:
        return "".join(f"| {' | '.join(row)} |\n" for row in self._rows)
