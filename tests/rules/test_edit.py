"""Editing several moves as one, redo, and renaming."""

import random
from pathlib import Path

import pytest

from companion.rules import Illegal, Refusal, replay
from companion.rules.record import read_record, write_lines
from tests.records import claim, correct, edit, lose_all_thalers, played, redo, rename, resolve, undo
from tests.rules import icecool2_records as icecool2

SEVEN, EIGHT, NINE = claim(0, [7], 7), claim(1, [8], 8), claim(1, [9], 9)
SWAPPED = [claim(0, [7], 8), claim(1, [8], 7), resolve()]
NEXT_GAME = {"type": "next-game"}


def counts(log):
    return [stake.igloo for stake in log.state.stakes]


def test_the_frozen_record_with_every_amendment():
    log = read_record((Path(__file__).parents[1] / "released" / "amendments.jsonl").read_bytes())
    assert (log.header.names, log.state.scores) == (["Ada", "Ben"], (13, 12))


def test_two_swapped_numbers_are_put_right_as_one_and_one_undo_takes_that_back():
    log = played(*SWAPPED, edit((1, SEVEN), (2, EIGHT)))
    assert (log.state.scores, log.revision) == ((13, 13), 4)
    log.play(undo())
    assert log.state.scores == (9, 9)
    log.play(redo())
    assert log.state.scores == (13, 13)


def test_added_moves_keep_their_order_and_can_be_amended_by_their_numbers():
    log = played(SEVEN, edit({"before": 1, "event": EIGHT}, {"before": 1, "event": NINE}))
    assert [stake.revision for stake in log.state.stakes] == [1_000_002, 2_000_002, 1]
    log.play(edit({"before": 2_000_002, "event": claim(0, [2], 2)}, {"event": claim(0, [3], 3)}))
    log.play(correct(1_000_002, claim(1, [8], 5)))
    log.play(undo(2_000_002))
    assert counts(log) == [5, 2, 7, 3]
    log.play(undo(2))
    assert counts(log) == [2, 7, 3]


def test_redo_walks_forward_again_and_brings_a_moves_corrections_with_it():
    log = played(SEVEN, correct(1, claim(0, [7], 6)), EIGHT, undo(3), undo(1))
    for expected in ([6], [6, 8]):
        log.play(redo())
        assert counts(log) == expected


def test_one_undo_may_take_back_several_moves():
    assert counts(played(SEVEN, EIGHT, NINE, undo([3, 1]))) == [8]


def test_a_long_games_next_game_can_stand_although_a_correction_reopened_the_last():
    events = [*lose_all_thalers(0), NEXT_GAME, SEVEN, resolve()]
    log = played(*events, edit((1, None), (12, NEXT_GAME | {"early": True})), long_game=True)
    assert (log.state.game, log.state.scores) == (2, (14, 20))


def test_a_rename_changes_the_name_and_nothing_else():
    log = played(SEVEN, rename(1, "Zoë"))
    assert (log.header.names, log.raw_header["players"][1]) == (["Red", "Zoë"], {"name": "Green"})
    log.play(undo())
    assert (log.header.names, counts(log)) == (["Red", "Zoë"], [])


def test_a_seat_that_takes_anothers_colour_gives_it_its_own():
    assert played(rename(1, "Zoë") | {"colour": "blue"}).header.colours == ["red", "blue"]
    assert played(rename(1, "Zoë") | {"colour": "red"}).header.colours == ["green", "red"]


def test_an_ability_that_names_its_cards_leaves_none_behind_when_it_is_undone():
    log = icecool2.played(*icecool2.fish(1, 2), icecool2.move("skates", 1, naming=True))
    assert log.state.standing().scores == (0, 2, 0)
    log.play(undo())
    assert log.state.view()["hands"][1]["unnamed"] == 2


@pytest.mark.parametrize(
    ("events", "code"),
    [
        ([redo()], "nothing-to-redo"),
        ([SEVEN, undo(), redo(2), redo(2)], "nothing-to-redo"),
        ([SEVEN, undo(), claim(1, [8], 7), redo()], "breaks-later"),
        ([SEVEN, undo(), redo(), undo(3)], "target-is-undo"),
        ([SEVEN, edit((1, None)), undo(1)], "already-undone"),
        ([SEVEN, edit((1, None)), correct(2, SEVEN)], "already-undone"),
        ([SEVEN, edit((1, None), (1, SEVEN))], "target-twice"),
        ([SEVEN, edit({"event": None})], "missing-field"),
        ([SEVEN, edit({"target": 1, "before": 1, "event": SEVEN})], "target-and-before"),
        ([SEVEN, edit((1_000_001, None))], "no-such-event"),
        ([SEVEN, edit({"event": undo()})], "unknown-event"),
        ([*SWAPPED, edit((1, SEVEN))], "breaks-later"),
        ([*SWAPPED, edit((1, SEVEN), (2, EIGHT)), correct(4, SEVEN)], "target-is-edit"),
        ([NEXT_GAME | {"early": True}], "game-not-over"),
        ([rename(2, "Cleo")], "no-such-seat"),
        ([rename(0, " ")], "bad-name"),
    ],
)
def test_a_refused_amendment_changes_nothing(events, code):
    log = played(*events[:-1])
    before = log.state
    with pytest.raises(Refusal) as refused:
        log.play(events[-1])
    assert (refused.value.code, log.state, log.revision) == (code, before, len(events) - 1)


def test_additions_cannot_nest_without_end():
    log = played(resolve())
    with pytest.raises(Illegal, match="too-many-additions"):  # noqa: PT012
        for _ in range(200):
            log.play(edit({"before": log.moves[0].revision, "event": resolve()}))


@pytest.mark.parametrize("seed", range(20))
def test_random_edits_do_to_the_moves_what_they_would_do_to_a_list_and_undo_and_redo_retrace_them(seed):
    chance, log = random.Random(seed), played()
    lists = [[]]

    def some_move():
        return (
            resolve() if chance.random() < 0.3 else claim(chance.randrange(2), [2, 3], chance.randint(4, 13))
        )

    def standing():
        return [move.event.model_dump(exclude_unset=True) for move in log.moves]

    for _ in range(40):
        wanted, changes = [[event] for event in lists[-1]], []
        for index in chance.sample(range(len(wanted)), min(len(wanted), chance.randrange(3))):
            number, event = log.moves[index].revision, some_move()
            wanted[index], change = chance.choice(
                [
                    ([], (number, None)),
                    ([event], (number, event)),
                    ([event, *wanted[index]], {"before": number, "event": event}),
                ]
            )
            changes.append(change)
        last = some_move()
        try:
            log.play(edit(*changes, {"event": last}) if changes else last)
        except Illegal:
            continue
        lists.append([event for events in (*wanted, [last]) for event in events])
        assert standing() == lists[-1]
    assert len(lists) > 10
    assert replay(write_lines([log.raw_header, *log.events])) == played(*lists[-1]).state.standing()
    for event, expected in [
        *((undo(), each) for each in lists[-2::-1]),
        *((redo(), each) for each in lists[1:]),
    ]:
        log.play(event)
        assert standing() == expected
