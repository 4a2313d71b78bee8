import pytest

from benchmarks.kills import WRITERS, run, run_migrations, run_restores


def test_a_killed_server_loses_no_acknowledged_event_and_doubles_none(tmp_path):
    tally = run(tmp_path, kills=2, seed=0)
    assert (tally.kills, tally.lost, tally.doubled) == (2, set(), set())
    assert tally.acknowledged >= 2 + WRITERS
    assert not (tmp_path / "damaged").exists()


@pytest.mark.parametrize("kill_during", [run_restores, run_migrations])
def test_a_killed_restore_or_migration_loses_nothing(tmp_path, kill_during):
    tally = kill_during(tmp_path, kills=2, seed=0)
    assert (tally.lost, tally.doubled, tally.broken) == (set(), set(), 0)
    assert tally.acknowledged
