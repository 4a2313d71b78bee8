"""Slow work holds up no table. Each piece is stopped half-way, and an entry must get through meanwhile."""

import pkgutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.records import as_record, claim, example

WORK = {
    "replaying a stored game for a stranger": (
        "companion.storage.games.StoredGame.replay",
        lambda app, old: app.client().get(f"/api/games/{old}"),
    ),
    "replaying it for the history": (
        "companion.storage.games.StoredGame.replay",
        lambda app, old: app.owner.get(f"/history/games/{old}"),
    ),
    "telling its rounds": (
        "companion.history.playback.Playback.rounds",
        lambda app, old: app.owner.get(f"/history/games/{old}"),
    ),
    "writing the record of the game in play": (
        "companion.history.exports.write_lines",
        lambda app, _: app.owner.get(f"/api/games/{app.table.game.id}/record"),
    ),
    "importing a record": (
        "companion.web.owner.history_api.read_records",
        lambda app, _: app.owner.put("/_history/records", data=as_record(*example("icecool2"))),
    ),
    "reading a photo": (
        "companion.sensing.photo.photo_queue.PhotoQueue._ask",
        lambda app, _: app.owner.put("/_table/1/photo", data=b"no photo"),
    ),
    "measuring a shake": (
        "companion.igloo_pop.inputs.measure_shake",
        lambda app, _: (app.chore("trial"), app.shake(2)),
    ),
    "fitting a model": (
        "companion.igloo_pop.box.calibration.Calibration._fit",
        lambda app, _: (
            app.box.calibration.takes.remove(min(app.box.calibration.takes.all)),
            app.jobs.fit_models(),
        ),
    ),
}


@pytest.mark.parametrize("name", WORK)
def test_an_entry_gets_through_during(name, calibrated, monkeypatch):
    app, (slow, ask) = calibrated, WORK[name]
    old = app.owner.put("/_history/records", data=as_record(*example("balloon-pop"))).json["id"]
    events = app.start_game() + "/events"
    original, began, may_end = pkgutil.resolve_name(slow), threading.Event(), threading.Event()

    def stopped(*arguments):
        began.set()
        may_end.wait()
        return original(*arguments)

    monkeypatch.setattr(slow, stopped)
    with ThreadPoolExecutor() as threads:
        try:
            asked = threads.submit(ask, app, old)
            assert began.wait(20)
            entry = threads.submit(app.phone().post, events, json=claim(0, [7], 7))
            assert entry.result(20).json == {"revision": 1, "added": True}
        finally:
            app.box.calibration.close()
            may_end.set()
        asked.result()
