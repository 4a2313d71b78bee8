import cProfile
import pstats
import tracemalloc

import pytest

from companion.rules import Illegal, Malformed
from tests.records import claim, correct, lose_all_thalers, played, redo, resolve, undo

SEVEN = claim(0, [7], 7, id="seven")


def counts(log):
    return [stake.igloo for stake in log.state.stakes]


def test_bare_undos_walk_back_through_the_moves():
    log = played(SEVEN, claim(1, [8], 8), resolve(), undo(), undo())
    assert (counts(log), log.state.scores, log.revision) == ([7], (10, 10), 5)


@pytest.mark.parametrize("target", ["seven", 1])
def test_an_earlier_event_is_undone_by_id_or_revision(target):
    assert played(SEVEN, claim(1, [8], 8), resolve(), undo(target)).state.scores == (10, 13)


def test_undo_reopens_a_finished_game():
    log = played(*lose_all_thalers(0), undo())
    assert not log.state.finished
    assert len(counts(log)) == 10


def test_a_correction_rescores_a_finished_game():
    log = played(*lose_all_thalers(0), correct(1, claim(1, [13], 13)))
    assert (log.state.finished, log.state.scores) == (False, (1, 22))


def test_undoing_a_correction_brings_back_what_it_replaced():
    log = played(SEVEN, correct("seven", claim(0, [7], 8)), correct("seven", claim(0, [7], 9)))
    for expected in ([8], [7], []):
        log.play(undo())
        assert counts(log) == expected


@pytest.mark.parametrize(
    ("events", "code"),
    [
        ([undo()], "nothing-to-undo"),
        ([SEVEN, undo("nope")], "no-such-event"),
        ([SEVEN, undo(0)], "no-such-event"),
        ([SEVEN, undo("seven"), undo("seven")], "already-undone"),
        ([SEVEN, correct(1, claim(0, [7], 8)), undo(1), undo(2)], "already-undone"),
        ([SEVEN, undo(), correct("seven", claim(0, [7], 8))], "already-undone"),
        ([SEVEN, undo(), undo(2)], "target-is-undo"),
        ([SEVEN, correct(1, claim(0, [7], 14))], "no-such-igloo"),
        ([SEVEN, claim(1, [8], 8), correct(1, claim(0, [7], 8))], "breaks-later"),
        ([SEVEN, resolve(), claim(1, [8], 7), undo(2)], "breaks-later"),
        ([SEVEN, resolve(if_revision=0)], "stale"),
    ],
)
def test_a_refused_event_changes_nothing(events, code):
    log = played(*events[:-1])
    before = log.state
    with pytest.raises(Illegal) as refused:
        log.play(events[-1])
    assert refused.value.code == code
    assert (log.state, log.revision) == (before, len(events) - 1)


def test_a_correction_cannot_be_an_undo():
    with pytest.raises(Malformed, match="unknown-event"):
        played(SEVEN, correct(1, undo()))


def test_the_limits_on_a_games_length_and_an_amendments_reach(monkeypatch):
    monkeypatch.setattr("companion.rules.moves.MAX_REACH", 2)
    monkeypatch.setattr("companion.rules.log.MAX_EVENTS", 4)
    log = played(resolve(), resolve(), resolve())
    with pytest.raises(Illegal, match="too-far-back"):
        log.play(undo(1))
    log.play(undo(2))
    with pytest.raises(Illegal, match="too-many-events"):
        log.play(resolve())


@pytest.mark.parametrize("undone", ["none", "each", "the move"])
def test_an_event_costs_little_more_after_a_thousand_corrections_of_one_move(undone):
    def cost(corrections):
        again = [correct("seven", claim(0, [7], 8)), *[undo()] * (undone == "each")]
        log = played(claim(1, [9], 9), SEVEN, *again * corrections, *[undo("seven")] * (undone == "the move"))
        with cProfile.Profile() as profile:
            for event in (undo(), redo(), claim(1, [5], 5), undo()):
                log.play(event)
            next(log.standing_revisions())
        return pstats.Stats(profile).total_calls

    assert cost(1000) < 3 * cost(10)


def test_corrections_of_one_move_take_memory_in_proportion_to_their_number():
    def held(corrections):
        tracemalloc.start()
        log = played(SEVEN, *[correct("seven", claim(0, [7], 8))] * corrections)
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size / log.revision

    assert held(1000) < 1.5 * held(100)
