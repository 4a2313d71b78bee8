"""A real igloo lies on one card only. The station cannot see that, so the demo must keep it so."""

from companion.rules.schema import Json


class StakedIgloos:
    """Knows each igloo by its count. `table` is the view that a spectator gets."""

    def __init__(self) -> None:
        self._shaken: dict[tuple[str, int], set[int]] = {}  # by game and claim

    def note_shake(self, table: Json, count: int) -> None:
        game, check = table["game"], table["check"]
        if check and check["player"] is not None:  # the shake makes a claim, which is the next event
            self._shaken[game["id"], game["revision"] + 1] = {count}
        for claim in _claims(table):
            if claim["revision"] == check["in_cradle"] and claim["igloo"] is None:
                self._shaken.setdefault((game["id"], claim["revision"]), set()).add(count)

    def elsewhere(self, table: Json) -> set[int]:
        """The igloos of this round's claims, but for the one in the cradle, which may be shaken again."""
        counts: set[int] = set()
        for claim in _claims(table):
            if claim["revision"] != table["check"]["in_cradle"]:
                counts |= self._shaken.get((table["game"]["id"], claim["revision"]), set())
                if claim["igloo"] is not None and not claim["estimated"]:
                    counts.add(claim["igloo"])
        return counts


def _claims(table: Json) -> list[Json]:
    return table["game"]["state"]["claims"] if table["check"] and not table["busy"] else []
