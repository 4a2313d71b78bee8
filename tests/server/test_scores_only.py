"""A game that was scored by hand, from its record to the history."""

import pytest

from companion.rules import Refusal, Standing, replay
from companion.rules.record import read_record
from companion.rules.registry import GAMES
from companion.words import tell
from tests.records import as_record, claim, correct, header, scores, scores_only, undo


def enter(app, *points, game="igloo-pop"):
    path = app.owner.post("/api/games?table=1", json=scores_only(["Ada", "Ben"], game)).headers["Location"]
    app.wait(300)
    assert app.play(scores(*points)).status_code == 201
    return path


def ladder(app, game="igloo-pop"):
    return [(row["name"], row["wins"]) for row in app.parts.history.past_games.leaderboard(game, 9)]


@pytest.mark.parametrize(
    ("event", "winners"),
    [(scores(9, 12, 3), (1,)), (scores(9, 9, 3), (0, 1)), (scores(9, 9, 3, winners=[1]), (1,))],
)
def test_the_highest_score_wins_unless_the_table_broke_a_tie(event, winners):
    assert replay(as_record(scores_only(3), event)) == Standing(True, tuple(event["scores"]), winners)


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        ([scores_only(), scores(1, 2, 3)], "score-count"),
        ([scores_only(), scores(1, 2, winners=[0])], "winner-behind"),
        ([scores_only(), scores(1, 2, winners=[])], "winner-behind"),
        ([scores_only(), scores(1, 10_000)], "bad-field"),
        ([scores_only(), scores(-1, True)], "bad-field"),
        ([scores_only(), scores(1, 2), scores(1, 2)], "game-over"),
        ([scores_only(), claim(0, [7], 7)], "unknown-event"),
        ([header(), scores(1, 2)], "unknown-event"),
        ([scores_only(5, "balloon-pop")], "player-count"),
        ([scores_only(bonus=True)], "unknown-field"),
    ],
)
def test_what_no_table_could_have_scored_is_refused(lines, code):
    with pytest.raises(Refusal) as refused:
        replay(as_record(*lines))
    assert refused.value.code == code


def test_it_is_told_in_two_lines():
    assert tell(read_record(as_record(scores_only(), scores(4, 7)))) == ["Red 4, Green 7", "Green wins!"]


@pytest.mark.parametrize("game", GAMES)
def test_it_is_rated_and_corrected_and_undone(app, game):
    enter(app, 12, 21, game=game)
    assert ladder(app, game) == [("Ben", 1), ("Ada", 0)]
    app.play(correct(1, scores(22, 21)))
    assert ladder(app, game) == [("Ada", 1), ("Ben", 0)]
    app.play(undo([1, 2]))
    assert ladder(app, game) == []


def test_it_has_a_date_but_no_duration_or_steps(app):
    page = enter(app, 12, 21).replace("/api", "/history")
    past = app.parts.history.past_games
    (play,) = past.plays(9)
    assert (bool(play.started), play.seconds, past.totals()["igloo-pop"]["seconds"]) == (True, None, 0)
    assert [(feat.kind, feat.value) for feat in past.bests("igloo-pop")] == [("score", 21), ("margin", 9)]
    assert "Final scores only" in app.owner.get(page).text
    assert "/steps" not in app.owner.get(page).text
    assert app.owner.get(f"{page}/steps").status_code == 404


def test_it_outlasts_a_restart_needs_no_station_and_moves_to_another_server(app, open_app, tmp_path):
    path = enter(app, 12, 21)
    app.close()
    app, other = open_app(app.data), open_app(tmp_path / "other")
    assert (app.view()["game"]["headline"], app.press("confirm")) == ("Ben wins!", "refused")
    record = app.owner.get(f"{path}/record").data
    assert [other.owner.put("/_history/records", data=record).json["added"] for _ in "12"] == [True, False]
    assert ladder(other) == [("Ben", 1), ("Ada", 0)]
