"""Whole refereed games of random legal moves."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from companion.rules import Standing, replay
from companion.rules.igloo_igloo.events import MOVE_TYPES, tile_played
from companion.rules.igloo_igloo.position import Hand
from companion.rules.log import Log
from companion.rules.record import write_lines
from companion.words import describe, headline, tell
from companion.words.language import speaking
from tests.records import as_record
from tests.rules import igloo_igloo_naive as naive
from tests.rules.igloo_igloo_tables import after, header, move, random_move, refusal, tally_of

SEEDS = range(12)
BOX = Counter({1: 8 + 3, 2: 12 + 4, 3: 8 + 3, 4: 4})


@pytest.fixture(scope="module")
def games():
    logs = [Log(header(2 + seed % 3, expert=seed % 2 == 1)) for seed in SEEDS]
    for seed, log in zip(SEEDS, logs, strict=True):
        chance = random.Random(seed)
        while not log.state.finished and log.revision < 2000:
            log.play(random_move(log.state.view(), chance))
    return logs


def steps(log):
    return [(each.before.position, each.event, each.after.position) for each in log.moves]


def test_every_game_ends_and_scores_as_a_tally_of_its_last_position(games):
    for log in games:
        last = tally_of(log.state.view())
        expected = Standing(True, *naive.result(last, log.header.options["expert"]))
        assert (
            replay(write_lines([log.raw_header, *log.events]))
            == replay(as_record(log.raw_header, last))
            == expected
        )


def test_the_games_use_every_move_and_every_harpoon(games):
    events = [event for log in games for event in log.events]
    assert {event["type"] for event in events} == MOVE_TYPES.keys() - {"tally"}
    assert {event["type"] for event in events if event.get("harpoon")} == {"hunt", "defend", "walk", "kayak"}


def test_no_piece_appears_or_vanishes(games):
    for log in games:
        boxed, melted, kept = Counter(), 0, 0
        for before, event, now in steps(log):
            board = now.board
            if event.type == "thaw" or (event.type == "step" and event.value == 4):
                scene = event.square if event.type == "thaw" else event.to
                boxed.update(animal.value for animal in before.board.animals if animal.square == scene)
            melted += event.type == "thaw" or (event.type == "melt" and event.tile != "pack")
            kept += (event.type == "melt" and event.tile == "kept") - bool(tile_played(event))
            values = [piece[-1] for piece in (*now.supply, *board.animals)]
            assert Counter(values + [value for tribe in board.tribes for value in tribe.catch]) + boxed == BOX
            assert (len(board.ice), sum(len(hand.tiles) for hand in now.hands)) == (56 - melted, kept)
            assert len(board.pack & board.ice) - len(before.board.pack) == (
                getattr(event, "tile", 0) == "pack"
            )
            assert len(board.igloos) - len(before.board.igloos) == (event.type == "build")
            if now.stage != "place":
                assert {len(tribe.inuit) for tribe in board.tribes} == {5 if now.players == 2 else 3}


def test_every_piece_stands_where_it_may(games):
    for log in games:
        for _, _, now in steps(log):
            board, danger = now.board, now.turn.danger
            for square, species, _ in board.animals:
                assert square in {"fish": board.water, "fox": board.ice}.get(species, board.ice | board.water)
            assert len([animal for animal in board.animals if animal.square in board.bears]) == len(
                board.bears
            )
            for seat, tribe in enumerate(board.tribes):
                assert set(tribe.igloos) <= board.ice
                for square in set(tribe.inuit) - {danger and danger.square}:
                    assert square in board.ice or square in naive.CORNERS
                    assert square not in board.bears or square in tribe.igloos
                    assert not now.expert or board.igloos.get(square, seat) == seat


def test_the_view_offers_what_is_legal_and_nothing_else(games):
    chance, squares = random.Random(1), [file + rank for file in "abcdefgh" for rank in "12345678"]
    for log in games:
        for each in chance.sample(log.moves, 10):
            state = each.before
            event, choices, public = each.event.model_dump(), state.view()["choices"], state.seen_by(())
            if event["type"] not in ("melt", "name-tile", "set-up"):
                for field in event.keys() & {"square", "to", "aside"}:
                    for other in (event | {field: square} for square in squares):
                        assert (other in choices) == (refusal(public, other) is None)


def test_nothing_public_depends_on_what_a_kept_tile_is(games):
    for log in games[:2]:
        for each in log.moves[::5]:
            state = each.after
            hands = tuple(Hand(("thaw",) * len(hand.tiles), hand.ever_named) for hand in state.position.hands)
            twin = replace(state, position=replace(state.position, hands=hands))
            assert twin.seen_by(()) == state.seen_by(())
            assert twin.view() | {"hands": None} == state.view() | {"hands": None}
            assert twin.needs_seat(each.event) == state.needs_seat(each.event)


def test_a_name_is_secret_until_the_end_and_only_then_do_kept_tiles_need_their_seat(games):
    log = next(log for log in games if any(event["type"] == "name-tile" for event in log.events))
    named = next(each for each in log.moves if each.event.type == "name-tile")
    before, seat = named.before, named.event.player
    thaw = MOVE_TYPES["thaw"](**move("thaw", "c3", player=seat))
    assert [state.secret_of(named.event) for state in (named.after, log.state)] == [seat, None]
    assert [state.needs_seat(thaw) for state in (before, named.after)] == [None, seat]
    assert named.event.tile in named.after.seen_by([seat]).view()["hands"][seat]
    assert after(before, move("name-tile", player=seat, tile=None)).seen_by(()) == named.after.seen_by(())


@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_move_and_moment_has_its_words(games, language):
    for log in games:
        with speaking(language):
            for each in log.moves:
                assert describe(log.header, each.event, each.before)
                assert headline(log.header, each.after)
        assert [line for line in tell(log) if line.startswith("Round")][-1] == f"Round {log.state.round}"
