"""The ticker, and what the health check makes of it."""

from companion.jobs import STALLED_SECONDS
from tests.processes import eventually


def break_ticking(app, monkeypatch, table_id):
    ticks = []
    monkeypatch.setattr(app.parts.equipped[table_id].trainer, "tick", lambda: ticks.append(1) or 1 / 0)
    return ticks


def test_a_failure_at_one_table_is_logged_once_and_the_others_tick_on(app, monkeypatch, caplog):
    other, ticked = app.parts.tables.add("Other"), []
    break_ticking(app, monkeypatch, app.table.id)
    monkeypatch.setattr(app.parts.equipped[other.id].trainer, "tick", lambda: ticked.append(app.now))
    app.wait(1)
    app.wait(1)
    assert ticked == [1001, 1002]
    assert [record.message for record in caplog.records] == ["Could not update table 1"]


def test_a_ticker_that_keeps_failing_makes_the_server_unhealthy_until_it_recovers(app, server, monkeypatch):
    assert server.is_healthy()
    ticks = break_ticking(app, monkeypatch, app.table.id)
    eventually(lambda: len(ticks) >= 2)
    assert server.is_healthy()
    app.now += STALLED_SECONDS
    assert not server.is_healthy()
    monkeypatch.undo()
    eventually(server.is_healthy)


def test_so_does_a_table_that_is_stuck(app, server):
    with app.table.lock.reading():
        app.now += STALLED_SECONDS
        assert not server.is_healthy()
    eventually(server.is_healthy)
