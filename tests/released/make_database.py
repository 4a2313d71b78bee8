"""Freezes a data folder of the present version, which every later version must then open.

python -m tests.released.make_database
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from companion.igloo_pop.box.calibration import TakeId
from companion.igloo_pop.observations import CardTag, IglooTag
from companion.station.reports import ColourTag
from companion.storage.formats import VERSION
from tests.records import claim, correct, deal, header, lose_all_thalers, resolve, undo
from tests.server.app import App
from tests.shakes import recording

NAMES = ["Zoë", "李", "🐧", "O'Neil", "<b>"]
DECK = [[2], [3, 4], [7], [7], [5, 6, 7], [13], [9], [10], [11], [12]]
TAGS = {"04a1": CardTag(card=[7], card_copy=2), "04a2": ColourTag(colour="red"), "04a3": IglooTag(igloo=9)}
AMENDED_ROUND = [
    deal([7], [13], [3, 4]),
    claim(0, [7], 6, id="slip", note="sous l'igloo"),
    correct("slip", claim(0, [7], 7)),
    claim(2, [13], 12),
    undo(),
    claim(1, [3, 4], 4, estimated=True),
    resolve(),
]
EXAMPLES = Path(__file__).parent.parent / "rules" / "examples"


def play(app, first_line, events, table=None):
    path = app.owner.post(f"/api/games{f'?table={table}' if table else ''}", json=first_line).location
    for event in events:
        answer = app.owner.post(f"{path}/events", json=event)
        assert answer.status_code == 201, answer.text
    return path


def other_games():
    """The shortest example of each that plays to its end."""
    results = map(json.loads, (EXAMPLES / "expected.jsonl").read_bytes().splitlines())
    finished = [EXAMPLES / Path(result["file"]).name for result in results if result.get("finished")]
    records = [[*map(json.loads, path.read_bytes().splitlines())] for path in finished]
    shortest = {record[0]["game"]: record for record in sorted(records, key=len, reverse=True)}
    return [record for game, record in shortest.items() if game != "igloo-pop"]


def take_seat(phone, game, seat):
    return phone.put(f"/_table/games/{game}/seats", json={"seats": [seat]})


def fill(app):
    """Returns what this version says of it all."""
    second = app.parts.tables.add("Café <i>")
    app.box.edit_deck(DECK)
    for uid, tag in TAGS.items():
        app.box.set_tag(uid, tag)
    app.box.calibration.takes.add(TakeId(9, "take"), recording(9, seconds=1.3))
    games = [
        play(app, header(NAMES), [*AMENDED_ROUND, *lose_all_thalers(3)], table=1),
        play(app, header(NAMES[:3], deck=DECK), [*AMENDED_ROUND, claim(2, [13], 13)], table=1),
        play(app, header(NAMES[3:]), [*lose_all_thalers(0), undo(), resolve()], table=second.id),
        play(app, header(NAMES[1:3]), [claim(0, [7], 7)]),
        *(play(app, record[0], record[1:]) for record in other_games()),
    ]
    history, gone = app.parts.history, app.parts.tables.add("Removed")
    games.append(play(app, header(["Bob", "Kleo", "Cleo B."]), lose_all_thalers(1), table=gone.id))
    app.parts.tables.remove(gone)
    history.renaming.rename(history.players.find("Bob"), "Robert")
    history.renaming.rename(history.players.find("Kleo"), "Zoë")
    history.renaming.reassign(games[-1].rpartition("/")[2], 2, "Cleo C.")
    phones = {}
    for seat in (0, 2):
        phone = app.phone()
        assert take_seat(phone, app.table.game.id, seat).status_code == 200
        phones[phone.get_cookie("igloo_phone").value] = [seat]
    facts = ("revision", "finished", "scores", "winners")
    return {
        "tables": [[table.name, table.join_code, table.game.id] for table in app.parts.tables.all()],
        "games": {path: {fact: app.owner.get(path).json[fact] for fact in facts} for path in games},
        "records": {path: app.owner.get(f"{path}/record").text for path in games},
        "phones": phones,
        "deck": app.box.edited_deck,
        "tags": {uid: tag.model_dump() for uid, tag in TAGS.items()},
        "takes": [[take.count, take.name] for take in sorted(app.box.calibration.takes.all)],
    }


def main(parent):
    target = parent / f"data-{VERSION}"
    if target.exists():
        sys.exit(f"{target} is frozen already.")
    with tempfile.TemporaryDirectory() as scratch:
        with App(Path(scratch)) as app:
            expected = fill(app)
        passing = shutil.ignore_patterns("lock", "reserve", "backups", "*.key", "*-shm", "*-wal")
        shutil.copytree(scratch, target, ignore=passing)
    text = json.dumps(expected, ensure_ascii=False, indent=1) + "\n"
    target.with_suffix(".json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(__file__).parent)
