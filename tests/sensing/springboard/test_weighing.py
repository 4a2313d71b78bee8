"""Calibrating a springboard, and counting an evening's rings with it."""

import json
from pathlib import Path

import numpy as np
import pytest

from companion.igloo_pop.box.ring_wizard import STEPS
from companion.sensing.errors import NotARing, SensingError
from companion.sensing.evidence import Evidence, Weight, distinct, same
from companion.sensing.motion_log import format_log
from companion.sensing.springboard.calibration import RingTake, fit_board
from companion.sensing.springboard.model import Board
from companion.sensing.springboard.weighing import weigh_in_order
from companion.sensing.springboard.wrong_igloos import summary
from firmware.emulated.springboard import EmulatedSpringboard
from tests.rings import drift, logs, model, read, springboard, takes, usual_takes
from tests.sensing.shake.test_commands import igloo, lines

RELEASED = Path(__file__).parent / "released"
ROUND = [7, 2, 13, 9, 4, 11, 5]


def answers(board_model, motions):
    """A reason's code, or the count, with a question mark if more than a thaler leaves it in doubt."""
    weights = weigh_in_order(board_model, [read(motion) for motion in motions])
    return [each.code if isinstance(each, NotARing) else said(each) for each in weights]


def said(weight):
    return weight.likeliest if max(weight.alone) > 0.99 * sum(weight.alone) else f"{weight.likeliest}?"


def estimates(motions):
    weights = weigh_in_order(model(), [read(motion) for motion in motions])
    return [same([each]) if isinstance(each, Weight) else None for each in weights]


@pytest.mark.parametrize("beads", [0, 1, -1.4, 8])
def test_an_empty_press_zeroes_a_board_that_has_drifted(beads):
    board = springboard()
    drift(board, beads)
    assert answers(model(), map(board.ring, [0, *ROUND])) == ["empty", *ROUND]


def test_one_ring_of_a_board_that_was_not_zeroed_is_wrong_but_the_whole_box_is_right():
    board = springboard()
    drift(board, 1)
    assert answers(model(), [board.ring(7)]) == ["8?"]
    assert [each.count for each in estimates(map(board.ring, range(2, 14)))] == list(range(2, 14))


def test_a_slip_in_mid_round_is_followed_but_alone_it_gets_no_sure_count():
    board = springboard()
    before = [board.ring(count) for count in (0, 7, 2)]
    drift(board, 0.4)
    after = [board.ring(count) for count in (9, 4, 11, 5, 0)]
    assert answers(model(), [*before, after[0]])[3] in ("no-igloo", "9?")
    assert answers(model(), before + after) == ["empty", 7, 2, 9, 4, 11, 5, "empty"]


def test_a_thaler_left_in_gets_no_count_however_often_and_spoils_no_other_ring():
    board = springboard()
    with_thalers = [board.ring(count, extra=2.5 * board.bead) for count in (13, 4, 4, 4, 8)]
    motions = [board.ring(0), *with_thalers, board.ring(0), board.ring(3)]
    assert answers(model(), motions) == ["empty", *["no-igloo"] * 5, "empty", 3]


@pytest.mark.parametrize("beads", [2, 2.05, 3, 4])
def test_a_thaler_that_weighs_whole_beads_gives_no_sure_wrong_count(beads):
    board = springboard()
    before = [read(board.ring(count)) for count in (0, 7, 2, 13)]
    for count in (2, 5, 9):
        ring = read(board.ring(count, extra=beads * board.bead))
        estimate = same([weigh_in_order(model(), [*before, ring])[-1]])
        assert (estimate.count, estimate.sure) == (count + round(beads), False)


def test_the_rings_of_an_evening_tell_what_a_thaler_weighs():
    board = springboard()
    alone = [board.ring(count) for count in (0, 5, 2)]
    with_thalers = [board.ring(count, extra=4.5 * board.bead) for count in (13, 4, 11, 8, 12)]
    before, after = (
        weigh_in_order(model(), list(map(read, rings)))[1] for rings in (alone, alone + with_thalers)
    )
    assert (
        after.thaler_chance < before.thaler_chance / 2
    )  # few igloos with such a thaler are as light as the 5


@pytest.mark.parametrize(
    ("thalers", "sure"), [((1, 0), True), ((0, 1), True), ((0,) * 4, False), ((1,) * 4, False)]
)
def test_a_press_with_the_thaler_and_one_without_are_proof_but_a_repeat_is_not(thalers, sure):
    board = springboard()
    rings = [
        read(board.ring(count, extra=n * 3 * board.bead)) for count, n in [(0, 0), *((7, n) for n in thalers)]
    ]
    pooled = same(
        [each for each in weigh_in_order(model(), rings, of_one_igloo=True) if isinstance(each, Weight)]
    )
    assert (pooled.count, pooled.sure) == (10 if all(thalers) else 7, sure)


def test_a_board_that_is_touched_hardly_pressed_or_rebuilt_gives_no_count():
    touched, rebuilt = springboard(), springboard()
    touched.damping *= 3
    rebuilt.stiffness *= 1.3
    faint = (springboard().ring(7) - (0, 0, 9.81)) / 8
    assert answers(model(), [touched.ring(7), faint, rebuilt.ring(0)]) == ["damped", "too-gentle", "changed"]


def test_twins_are_named_never_sure_and_parted_as_advised():
    board = springboard(twins=True)
    (pair,) = summary(model(twins=True))["alike"]
    assert pair["counts"] == (5, 6)
    _, *weights = weigh_in_order(model(twins=True), [read(board.ring(count)) for count in (0, *[5] * 6)])
    assert same(weights).probabilities[5] + same(weights).probabilities[6] > 0.98
    assert not same(weights).sure
    board.igloos[pair["add_to"]] += pair["beads"] * board.bead
    assert summary(fit_board(takes(board)))["alike"] == []


def test_a_shake_or_the_other_twin_settles_a_ring():
    board = springboard(twins=True)
    _, weight = weigh_in_order(model(twins=True), [read(board.ring(count)) for count in (0, 6)])
    heard_as_six = Evidence(6.0, tuple(range(2, 14)), (0.5,) * 12, hand_spread=0.1)
    alone = [same([clue]).probabilities[6] for clue in (weight, heard_as_six)]
    assert same([weight, heard_as_six]).probabilities[6] > max(alone)
    assert distinct([[weight], []], known=[None, 5])[0].probabilities[6] > 0.95


@pytest.mark.parametrize("millimetres", [3.5, 5])
def test_clear_counts_are_right_whatever_the_beads(millimetres):
    sure = []
    for seed in range(2):
        board = EmulatedSpringboard(100 + seed, millimetres)
        fitted = fit_board(takes(board))
        board.wait(86_400)
        counts = [0, *range(2, 14), 0, *range(13, 1, -1)]
        said = zip(answers(fitted, map(board.ring, counts)), counts, strict=True)
        sure += [answer == count for answer, count in said if isinstance(answer, int)]
    assert all(sure)
    assert len(sure) > 30 if millimetres == 5 else len(sure) < 20


@pytest.mark.parametrize("filled", [{}, {9: 10}, {2: 1}, {4: 7, 7: 4}])
def test_an_igloo_that_is_one_bead_off_stands_out(filled):
    board = springboard()
    shells = np.random.default_rng(0).normal(8e-3, 30e-6, 14)
    board.igloos = {count: shells[count] + filled.get(count, count) * board.bead for count in board.igloos}
    line = summary(fit_board(takes(board)))
    assert {each["count"]: each["weighs_like"] for each in line["misfilled"]} == filled
    assert [round(beads) for beads in line["beads"].values()] == [filled.get(n, n) for n in range(2, 14)]


@pytest.mark.parametrize("filled", [{6: 7, 7: 6}, {9: 11.5}])
def test_the_command_learns_nothing_from_igloos_that_it_calls_wrong(filled, tmp_path):
    wrong, board = springboard(), springboard()
    wrong.igloos |= {count: 8e-3 + beads * board.bead for count, beads in filled.items()}
    for place, count in enumerate(STEPS):
        (tmp_path / str(count)).mkdir(exist_ok=True)
        (tmp_path / f"{count}/{place}.csv").write_bytes(format_log(wrong.ring(count), 1000))
    assert "rings are left out" in igloo("calibrate", tmp_path, "--model", tmp_path / "m.json").stderr
    _, *weights = weigh_in_order(Board.load(tmp_path / "m.json"), [read(board.ring(n)) for n in (0, *filled)])
    assert [weight.likeliest for weight in weights] == list(filled)


def test_a_slip_while_calibrating_moves_no_weight():
    board = springboard()
    before = takes(board)[:6]
    drift(board, 0.6)
    assert fit_board(before + takes(board)[6:]).loads == pytest.approx(model().loads, abs=0.0015)


@pytest.mark.parametrize("pressed", [0, 8])
def test_the_wrong_thing_pressed_once_is_left_out(pressed):
    board = springboard()
    made = takes(board)
    made[6] = RingTake("slip", 7, read(board.ring(pressed)))
    fitted = fit_board(made)
    assert [take.name for take in fitted.left_out] == ["slip"]
    assert fitted.loads == pytest.approx(model().loads, abs=0.0015)


@pytest.mark.parametrize(
    ("relabel", "says"),
    [
        (lambda count: count or 2, "no usable ring of the empty board"),
        (lambda count: 8 if count == 9 else count, "no usable ring of 9 beads"),
        (lambda count: count and 15 - count, "Were the numbers mixed up"),
        (lambda count: {0: 2, 2: 0}.get(count, count), "Was it empty"),
    ],
)
def test_a_calibration_that_cannot_work_says_why(relabel, says):
    with pytest.raises(SensingError, match=says):
        fit_board([RingTake("", relabel(take.count), take.ring) for take in usual_takes()])


def test_the_commands_learn_from_rings_and_count_them_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for place, (count, log) in enumerate([*logs(twins=True), (4, b"nonsense")]):
        Path(str(count)).mkdir(exist_ok=True)
        Path(f"{count}/ring {place}.csv").write_bytes(log)
    calibrated = igloo("calibrate", ".", "--model", "board.json")
    assert "igloos 5 and 6 weigh alike" in calibrated.stderr
    assert "ring 27.csv: no header" in calibrated.stderr
    board = springboard(twins=True)
    for name, motion in (("a", board.ring(0)), ("b", board.ring(9)), ("c", board.ring(9, "finger"))):
        Path(f"{name}.csv").write_bytes(format_log(motion, 1000))

    def count(*arguments):
        return lines(igloo("count", "--model", "board.json", "--json", *arguments))

    empty, nine, finger = count("a.csv", "b.csv", "c.csv")
    assert (empty["count"], empty["code"], nine["count"]) == (None, "empty", 9)
    assert (empty["hertz"] > nine["hertz"] > 3, finger["hertz"], finger["code"]) == (True, None, "held")
    assert count("--same", "a.csv", "b.csv", "b.csv")[0].items() >= {"count": 9, "shakes": 1}.items()
    evening = [path for place in range(26) for path in Path().glob(f"*/ring {place}.csv")]
    first_round = [line["count"] for line in count("--distinct", *evening)[1:13]]
    assert sorted(first_round) == list(range(2, 14))


def test_a_released_model_counts_another_simulator_s_flick(tmp_path):
    rings = RELEASED / "empty-board.csv", RELEASED / "flicked-eleven.csv"
    counted = lines(igloo("count", *rings, "--model", RELEASED / "springboard-1.json", "--json"))[1]
    assert (counted["count"], counted["probabilities"]["11"] > 0.95) == (11, True)
    stored = json.loads((RELEASED / "springboard-1.json").read_bytes())
    for change, says in (({"version": 2}, "newer version"), ({"hertz": stored["hertz"][::-1]}, "damaged")):
        (tmp_path / "model.json").write_text(json.dumps(stored | change))
        assert says in igloo("count", *rings, "--model", tmp_path / "model.json").stderr
