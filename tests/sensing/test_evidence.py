"""Pooling shakes: of one igloo, and of the different igloos of a round."""

import itertools

import numpy as np
import pytest

from companion.sensing.errors import SensingError
from companion.sensing.evidence import Evidence, distinct, draw, same
from companion.sensing.shake.regression import Reading

COUNTS = range(2, 14)


def shake(sounds_like, spread=0.06, hand_spread=0.0):
    return Evidence(np.log(sounds_like), tuple(np.log(COUNTS)), (spread,) * 12, hand_spread)


def chances(estimate):
    return np.array([estimate.probabilities[count] for count in COUNTS])


def test_more_shakes_make_an_unsure_count_sure():
    once, often = same([shake(9)]), same([shake(9)] * 5)
    assert (once.count, once.sure) == (9, False)
    assert (often.count, often.sure) == (9, True)


def read(sounds_like, calibrated_spread):
    return Reading(np.log(sounds_like), np.log(COUNTS), np.full(12, calibrated_spread), 1, 0).evidence()


def test_takes_that_agreed_closely_make_no_high_count_sure():
    assert same([read(4, 0.01)]).sure
    assert not any(same([read(count, 0.01)]).sure for count in range(9, 13))


def test_sure_answers_hold_on_a_day_when_shakes_stray_more_than_the_calibration_did():
    chance = np.random.default_rng(0)
    counts = np.tile(COUNTS, 250)
    heard = counts * chance.lognormal(0, 0.06, len(counts))
    answers = [same([read(sounds_like, 0.03)]) for sounds_like in heard]
    right = [answer.count == count for answer, count in zip(answers, counts, strict=True) if answer.sure]
    assert len(right) > len(counts) / 12
    assert np.mean(right) >= 0.97


def test_no_number_of_shakes_outweighs_a_strange_hands_bias():
    assert same([shake(9, hand_spread=0.12)] * 100).probabilities[9] < 0.5


@pytest.mark.parametrize("seed", range(5))
def test_distinct_agrees_with_listing_every_possibility(seed):
    shakes = [shake(count, 0.15) for count in np.random.default_rng(seed).uniform(4, 9, 3)]
    alone = [chances(same([each])) for each in shakes]
    expected = np.zeros((3, 12))
    for a, b, c in itertools.permutations(range(12), 3):
        expected[[0, 1, 2], [a, b, c]] += alone[0][a] * alone[1][b] * alone[2][c]
    found = [chances(estimate) for estimate in distinct([[each] for each in shakes])]
    assert found == pytest.approx(expected / expected[0].sum())


def test_twelve_igloos_reveal_a_hand_that_reads_high():
    igloos = [[shake(count * 1.2, 0.03, 0.1)] for count in COUNTS]
    assert same(igloos[5]).count == 8
    assert [estimate.count for estimate in distinct(igloos)] == list(COUNTS)


def test_one_known_count_reveals_the_hand_too():
    igloos = [[shake(count * 1.2, 0.02, 0.1)] for count in (5, 10)]
    assert [estimate.count for estimate in distinct(igloos)] == [6, 12]
    assert [estimate.count for estimate in distinct(igloos, [5, None])] == [5, 10]


def test_the_last_igloo_needs_no_shake():
    last = distinct([[]] * 12, [*range(3, 14), None])[-1]
    assert (last.count, last.sure) == (2, True)


def test_igloos_that_sound_alike_still_get_different_counts():
    estimates = distinct([[shake(2, 0.01)] * 20] * 12)
    assert sorted(estimate.count for estimate in estimates) == list(COUNTS)
    assert not any(estimate.sure for estimate in estimates)


def test_draws_follow_the_probabilities_and_never_repeat_a_count():
    igloos = [[shake(7, 0.1, 0.1)], [shake(7.5, 0.1, 0.1)], [], [shake(9, 0.1, 0.1)]]
    known = [None, None, None, 8]
    drawn = draw(igloos, known, 20_000, seed=1)
    assert np.diff(np.sort(drawn, axis=1), axis=1).min() > 0
    for column, estimate in zip(drawn.T, distinct(igloos, known), strict=True):
        assert np.bincount(column, minlength=14)[2:] / 20_000 == pytest.approx(chances(estimate), abs=0.015)


@pytest.mark.parametrize("known", [[7, 7], [1], [None] * 13])
def test_an_impossible_round_is_refused(known):
    with pytest.raises(SensingError):
        distinct([[]] * len(known), known)
