"""Playing for the history, and reading it, in its owner's verbs."""

import csv
import io

from tests.records import header, lose_all_thalers


def play(app, *names, loser=1, table=1):
    """A short game, in which all but the loser share the win."""
    path = "/api/games" + (f"?table={table}" if table else "")
    game_id = app.owner.post(path, json=header(list(names))).json["id"]
    for event in lose_all_thalers(loser):
        assert enter(app, game_id, event).status_code == 201
    return game_id


def enter(app, game_id, event):
    return app.owner.post(f"/api/games/{game_id}/events", json=event)


def results(app):
    return list(csv.DictReader(io.StringIO(app.owner.get("/_history/results.csv").data.decode("utf-8-sig"))))


def ladder(app, columns=("wins", "played")):
    assert app.parts.history.results.catch_up()
    rows = app.parts.history.past_games.leaderboard("igloo-pop", 20)
    return {row["name"]: tuple(row[column] for column in columns) for row in rows}


def rename(app, old, new, **more):
    player = app.parts.history.players.find(old)
    return app.owner.put(f"/_history/players/{player}", json={"name": new, **more})


def free(app, name):
    return app.owner.delete(
        f"/_history/players/{app.parts.history.players.find(name)}/names", json={"name": name}
    )


def reassign(app, game_id, seat, name):
    return app.owner.put(f"/_history/games/{game_id}/seats/{seat}", json={"name": name})


def record_of(app, game_id):
    return app.owner.get(f"/api/games/{game_id}/record").data


def upload(app, record, query=""):
    return app.owner.put(f"/_history/records{query}", data=record)
