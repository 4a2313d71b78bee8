from benchmarks.kills import WRITERS, run


def test_a_killed_server_loses_no_acknowledged_event_and_doubles_none(tmp_path):
    tally = run(tmp_path, kills=3, seed=0)
    assert (tally.kills, tally.lost, tally.doubled) == (3, set(), set())
    assert tally.acknowledged >= 3 + WRITERS
    assert not (tmp_path / "damaged").exists()
