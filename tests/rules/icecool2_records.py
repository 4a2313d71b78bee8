"""ICECOOL2's headers and events, in the words of the table."""

from companion.rules.log import Log

NAMES = ["Ada", "Ben", "Cleo", "Dan", "Eve", "Finn", "Gus", "Hana"]
END = {"type": "end-round"}


def header(players=3, **options):
    seats = [{"name": name} for name in (NAMES[:players] if isinstance(players, int) else players)]
    return {"format": "igloo-record", "version": 1, "game": "icecool2", "players": seats, "options": options}


def move(kind, player, **more):
    return {"type": kind, "player": player, **more}


def fish(player, times=1):
    return [move("fish", player)] * times


def catch(player, by):
    return move("catch", player, by=by)


def cards(player, *values):
    return [move("card", player, value=value) for value in values]


def duel():
    """A whole game for two, in which each catcher catches twice: 4 cards each."""
    return [event for by in (0, 1, 0, 1) for event in (catch(1 - by, by), catch(1 - by, by), END)]


def played(*events, players=3, **options):
    log = Log(header(players, **options))
    for event in events:
        log.play(event)
    return log
