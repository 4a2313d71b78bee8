"""What a game's claims say of each player's ears, and the training that starts from it."""

import uuid
from dataclasses import astuple

import pytest

from companion.igloo_pop.hearing_report import hearing_reports
from companion.igloo_pop.training import rattles
from companion.igloo_pop.training.trainer import Played
from tests.records import claim, correct, header, lose_all_thalers, played, resolve, undo

# Right about 3 and 12, and too high on 5, 6 and 8.
ROUND = [
    *(claim(0, [3], 3), claim(0, [11, 12], 12), claim(0, [7], 5), claim(0, [7], 6), claim(0, [9, 10], 8)),
    resolve(),
]


def first_ears(*events, **options):
    return astuple(hearing_reports(played(*events, **options))[0])[1:]


def test_ears_tell_how_often_right_which_way_wrong_and_on_which_counts():
    assert first_ears(*ROUND) == (5, 2, "high", [3, 12], [5, 6, 8])
    too_low = [claim(0, [2, 3], count) for count in (4, 5, 6, 13)]
    assert first_ears(*too_low, resolve()) == (4, 0, "low", [], [5, 6, 13])
    assert first_ears(*ROUND, *too_low[:2], resolve())[2] == "both"


def test_ears_follow_a_correction_and_an_undo_and_leave_out_an_open_round():
    assert first_ears(*ROUND, correct(3, claim(0, [7], 7))) == (5, 3, None, [3, 7, 12], [6, 8])
    assert first_ears(*ROUND, undo()) == (0, 0, None, [], [])


def test_three_stakes_say_only_how_often_right():
    assert first_ears(*ROUND[2:]) == (3, 0, None, [], [])


@pytest.mark.parametrize(("source", "worst"), [("springboard", [5, 6, 8]), ("phone", [5, 6])])
def test_an_estimate_names_a_count_only_if_a_sensor_was_sure_of_it(source, worst):
    estimate = correct(5, claim(0, [9, 10], 8, estimated=True), source=source)
    stakes, right, _, _, found = first_ears(*ROUND, estimate)
    assert (stakes, right, found) == (5, 2, worst)


def test_the_giant_has_no_ears_and_the_others_get_theirs_at_the_end(app):
    app.start_game(giant={"seat": 2, "level": 1})
    for event in ROUND:
        app.play(event)
    assert "ears" not in app.view()["check"]
    for event in lose_all_thalers(1):
        app.play(event)
    assert [(ears["seat"], ears["stakes"]) for ears in app.view()["check"]["ears"]] == [(0, 5), (1, 10)]


def test_training_starts_from_the_last_games_weak_counts_until_each_is_guessed(app, monkeypatch):
    monkeypatch.setattr(rattles, "rattle", lambda count, _: Played("simulated", count, b"", {}, None))
    app.owner.post("/api/games?table=1", json=header(["Zoë", "Ben"]))
    for event in (*ROUND, *lose_all_thalers(1)):
        app.play(event)
    app.start_game()  # the table has moved on
    phone, base = app.phone(), "/_table/1/training"

    def advice(name="zoë"):
        record = phone.get(f"{base}/record", query_string={"name": name}).json
        return record["from_game"], record["practise"]

    def go():
        order = {"id": uuid.uuid4().hex}
        phone.post(base, json={**order, "type": "play", "name": "Zoë"})
        count = app.parts.equipped[1].trainer.turns[order["id"]].truth
        phone.post(base, json={**order, "type": "guess", "count": count})
        return count

    assert (advice(), advice("Cleo")) == (([5, 6, 8], [5, 6, 8]), ([], []))
    assert {5, 6, 8} <= {go() for _ in range(5)} <= set(range(4, 10))
    assert advice() == ([], [])
