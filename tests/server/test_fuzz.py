"""Damaged records and requests get a refusal that can be read, and never a 500."""

import json
import os
import random
import re

import pytest

from companion.rules import Refusal
from companion.rules.record import read_record
from companion.rules.registry import GAMES
from companion.words import explain, tell
from companion.words.language import LANGUAGES, speaking
from tests.records import as_record, example

# For a longer run: FUZZ=20 make test ARGS=tests/server/test_fuzz.py
SCALE = int(os.environ.get("FUZZ", "1"))
ODD = [
    *(None, True, False, 0, -1, 1, 2, 3, 7, 8, 13, 2**31, 2**64, -(10**30), 0.5, 1e308),
    *("", " ", "a1", "h9", "r", "rrrr", "{name}", "%s", "<b>", "李🐧", "\0", "\n", "undo", "x" * 300),
    *([], [[]], [0], [-1, 9], [2**64, 0], ["a1"], [None], {}, {"type": "undo"}, {"": {}}),
]
ODD_IN_PATHS = [
    "0",
    "1",
    "-1",
    "9" * 30,
    "9" * 5000,
    "%00",
    "%ff",
    "..%2f..",
    "%E6%9D%8E",
    "x" * 300,
    "²",
    "fr",
]


def damaged(value, chance):
    """With one part replaced, dropped or doubled."""
    if not isinstance(value, dict | list) or not value or chance.random() < 0.05:
        return chance.choice(ODD)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if (roll := chance.random()) < 0.1:
        del copy[key]
    elif roll < 0.2 and isinstance(copy, list):
        copy.append(copy[key])
    else:
        copy[key] = damaged(copy[key], chance)
    return copy


def stray(events, revision, chance):
    """An event out of its place, or an amendment of some earlier one, perhaps damaged."""
    target, event = chance.randint(0, revision + 1), chance.choice(events)
    amendments = [{"type": "undo", "target": target}, {"type": "correct", "target": target, "event": event}]
    event = chance.choice([event, event, *amendments])
    return damaged(event, chance) if chance.random() < 0.6 else event


@pytest.mark.parametrize("game", GAMES)
def test_a_damaged_record_is_played_or_refused_at_a_line(game):
    chance, refused = random.Random(game), 0
    for _ in range(150 * SCALE):
        lines = example(game, chance.randrange(10))[: chance.randint(2, 40)]
        place = chance.randrange(len(lines))
        lines[place] = damaged(lines[place], chance)
        record = bytearray(as_record(*lines))
        if chance.random() < 0.2:
            record[chance.randrange(len(record))] = chance.randrange(256)
        try:
            assert tell(read_record(bytes(record)))
        except Refusal as refusal:
            refused += 1
            with speaking(chance.choice(list(LANGUAGES))):
                said = explain(refusal)
            assert (refusal.line >= 1, len(said.splitlines())) == (True, 1), said  # noqa: PT017
    assert 50 * SCALE < refused < 150 * SCALE


@pytest.mark.parametrize("game", GAMES)
def test_a_game_under_stray_events_always_answers_and_equals_its_record(app, game):
    chance, phone = random.Random(game), app.phone()
    for _ in range(2 * SCALE):
        header, *events = example(game, chance.randrange(10))
        for _ in range(10):
            assert phone.post("/api/games", json=damaged(header, chance)).status_code < 500
        public = phone.post("/api/games", json=header).headers["Location"]
        private, revision = public.replace("/api/", "/_table/"), 0
        for event in events[:40]:
            strays = [stray(events, revision, chance) for _ in range(max(1, 40 // len(events)))]
            for sent in (event, *strays):
                language = f"?language={chance.choice(list(LANGUAGES))}"
                tried = phone.post(f"{private}/preview{language}", json=sent)
                answer = phone.post(f"{public}/events{language}", json=sent)
                assert max(tried.status_code, answer.status_code) < 500, sent
                revision += answer.status_code == 201
        assert [who.get(f"{private}/log").status_code for who in (phone, app.client())] == [200, 200]
        log, view = read_record(app.owner.get(f"{public}/record").data), app.owner.get(public).json
        assert (log.revision, list(log.state.standing().scores)) == (revision, view["scores"])


def test_no_route_gives_a_500(app):
    chance, game = random.Random(0), app.start_game().rpartition("/")[2]
    bodies = [
        {"seats": [0]},
        {"name": "Table"},
        {"cards": [[2], [3, 4]]},
        {"key": "a key"},
        {"ticket": "t" * 20},
        {"count": 7},
        {"type": "wizard", "goal": 3, "igloo": 7},
        {"type": "tags", "target": {"kind": "card", "card": [7]}},
        {"id": "a", "round": f"{game} 1", "observation": {"kind": "card", "card": [7], "card_copy": 1}},
        {"id": "b", "round": f"{game} 1", "observation": {"kind": "trust", "claim": 1}},
        {"id": "c", "age": 0.0, "round": None, "observation": {"kind": "shake", "shake": "s", "final": True}},
    ]

    def fill(part):
        right = game if "game" in part[0] else "a4" if "any(" in part[0] else "1"
        return right if chance.random() < 0.7 else chance.choice(ODD_IN_PATHS)

    for rule in sorted(app.flask.url_map.iter_rules(), key=str):
        for _ in range(12 * SCALE):
            method = chance.choice(sorted(rule.methods - {"OPTIONS", "HEAD"}))
            names = chance.sample(["table", "before", "after", "code", "language", "step", "game", "name"], 2)
            query = "&".join(f"{name}={chance.choice(ODD_IN_PATHS)}" for name in names)
            path, sent = re.sub(r"<.*?>", fill, rule.rule), damaged(chance.choice(bodies), chance)
            if path.startswith("/_station/"):
                who, body = app.station, {"data": {"report": json.dumps(sent)}}
            else:
                who, body = app.owner, {"json": sent}
            with who.open(f"{path}?{query}", method=method, **body) as answer:
                assert answer.status_code < 500, (method, path, query, sent)
