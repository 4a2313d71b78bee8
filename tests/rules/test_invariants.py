import contextlib

from hypothesis import given, settings
from hypothesis import strategies as st

from companion.rules import Refusal
from companion.rules.log import Log
from companion.rules.record import read_record, write_lines
from companion.words import explain
from tests.records import claim, correct, header, played, resolve, undo

seeded = settings(derandomize=True, max_examples=20, deadline=None, database=None)
randoms = st.randoms(use_true_random=True)


def random_round(state, random):
    """Legal claims, right about half the time."""
    hidden = [card for card in state.unwon if card not in state.face_up]
    cards = sorted(state.face_up) + random.sample(hidden, min(len(hidden), 9 - len(state.face_up)))
    purses = [seat.own for seat in state.seats]
    claims = []
    for igloo in random.sample(range(2, 14), random.randint(0, 12)):
        player = random.randrange(len(purses))
        right = [card for card in cards if igloo in card.numbers]
        card = random.choice(right if right and random.random() < 0.6 else cards)
        if purses[player]:
            purses[player] -= 1
            claims.append(claim(player, list(card.numbers), igloo, estimated=random.random() < 0.2))
    return claims


def random_game(random, players):
    log = played(players=players, ending=random.choice(["stop", "last-round"]))
    while not log.state.finished:
        for event in (*random_round(log.state, random), resolve()):
            log.play(event)
    return log


@seeded
@given(randoms, st.integers(2, 6))
def test_60_thalers_and_33_cards_are_conserved(random, players):
    log = random_game(random, players)
    unused = 10 * (6 - players)
    for state in (move.after for move in log.moves):
        assert unused + sum(seat.own + seat.captured + seat.lost for seat in state.seats) == 60
        assert min(seat.own for seat in state.seats) >= 0
        cards = [*state.unwon, *(card for seat in state.seats for card in seat.cards)]
        assert len(cards) == len(set(cards)) == 33
        assert state.face_up <= set(state.unwon)


@seeded
@given(randoms, st.integers(2, 6))
def test_the_order_of_claims_does_not_matter(random, players):
    one, other = played(players=players), played(players=players)
    while not one.state.finished:
        claims = random_round(one.state, random)
        for log, order in ((one, claims), (other, random.sample(claims, len(claims)))):
            for event in (*order, resolve()):
                log.play(event)
        assert one.state == other.state


@seeded
@given(randoms)
def test_undoing_everything_passes_back_through_every_state(random):
    log = random_game(random, 3)
    states = [played(players=3, **log.raw_header["options"]).state, *(move.after for move in log.moves)]
    for expected in reversed(states[:-1]):
        log.play(undo())
        assert log.state == expected


@seeded
@given(randoms)
def test_an_amended_game_equals_one_that_was_entered_right(random):
    log = random_game(random, 4)
    for _ in range(15):
        target = random.randint(1, log.revision)
        other = claim(random.randrange(4), [random.randint(2, 13)], random.randint(2, 13))
        with contextlib.suppress(Refusal):
            log.play(random.choice([undo(target), correct(target, other)]))
    clean = played(*(move.event.model_dump() for move in log.moves), players=4, **log.raw_header["options"])
    assert clean.state.seats == log.state.seats
    assert read_record(write_lines([log.raw_header, *log.events])).state == log.state


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 15) | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)
FIELDS = ["type", "player", "card", "card_copy", "igloo", "round", "id", "target", "event", "if_revision"]


@settings(seeded, max_examples=150)
@given(
    st.sampled_from([claim(1, [8], 8), resolve(), undo(1), correct(1, resolve())]),
    st.dictionaries(st.sampled_from(FIELDS), json_values, max_size=2),
)
def test_any_event_is_either_played_or_refused_in_one_line(event, damage):
    log = Log(header())
    log.play(claim(0, [7], 7))
    try:
        log.play(event | damage)
    except Refusal as refusal:
        lines = explain(refusal, log.header.names).splitlines()
    else:
        lines = None
    assert log.revision == 2 if lines is None else (log.revision, len(lines)) == (1, 1)
