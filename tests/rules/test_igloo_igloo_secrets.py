"""Kept tiles, through the server: two games that differ only in a secret look the same to everyone else."""

import contextlib

import pytest

from tests.rules.igloo_igloo_tables import SET_UP, header, move, tally, tribe
from tests.server.app import App

OPENING = [
    SET_UP,
    *(move("place", "d1", player=n % 2) for n in range(10)),
    move("melt", "d3", tile="kept"),
    move("end-turn"),
    move("melt", "d2", player=1, tile="bear"),
    move("end-turn", player=1),
    move("melt", "e3", tile="kept"),
]
LATER = [
    move("end-turn"),
    move("melt", "c3", player=1, tile="kept"),
    move("animal-move", player=1),
    move("step", "d2", "d1", player=1, value=4),
    move("defend", harpoon=False),
]
PRYING = [
    move("thaw", "c4"),
    move("endurance", points=1),
    move("defend", harpoon=True),
    move("name-tile", tile="thaw", was="harpoon"),
    {"type": "undo", "target": "secret"},
    {"type": "correct", "target": "secret", "event": move("name-tile", tile="thaw")},
]


class Family:
    def __init__(self, app, secret):
        self.game = app.owner.post("/api/games?table=1&now=1e9", json=header()).headers["Location"]
        self.id = self.game.rpartition("/")[2]
        self.private = f"/_table/games/{self.id}"
        self.holder, self.rival, self.spectator = app.phone(), app.phone(), app.client()
        self.rival.put(f"{self.private}/seats", json={"seats": [1]})
        for event in (*OPENING, move("name-tile", tile=secret, id="secret"), move("name-tile", tile=secret)):
            self.play(event)

    def play(self, event):
        assert self.holder.post(f"{self.game}/events", json=event).status_code == 201

    def all_that_others_get(self):
        got = []
        for other in (self.rival, self.spectator):
            got += [
                other.get(path).data for path in (self.game, f"{self.private}/log", f"{self.game}/record")
            ]
            for path in (f"{self.game}/stream", "/_table/1/stream"):
                with other.get(path, buffered=False) as stream:
                    got.append(next(chunk for chunk in stream.response if chunk.startswith(b"data: ")))
            for path in (f"{self.private}/preview", f"{self.game}/events"):
                answers = [other.post(path, json=event) for event in PRYING]
                assert all(answer.status_code >= 400 for answer in answers)
                got += [answer.data for answer in answers]
        return [each.replace(self.id.encode(), b"") for each in got]


@pytest.fixture
def holding(tmp_path):
    with contextlib.ExitStack() as running:
        yield lambda secret: Family(running.enter_context(App(tmp_path / secret)), secret)


def test_views_streams_logs_exports_and_refusals_are_the_same_whatever_is_held(holding):
    def story(secret):
        family = holding(secret)
        assert family.holder.get(family.game).json["state"]["hands"] == [[secret, secret], []]
        got = family.all_that_others_get()
        for event in LATER:
            family.play(event)
            if event["player"] == 0 or event["type"] == "step":
                got += family.all_that_others_get()
        return got

    assert story("harpoon") == story("thaw")


def test_the_record_is_held_back_until_the_tiles_are_void(holding):
    family = holding("harpoon")
    assert family.rival.get(f"{family.game}/record").status_code == 403
    family.play(tally("", tribe(), tribe()))
    assert b'"harpoon"' in family.rival.get(f"{family.game}/record").data
