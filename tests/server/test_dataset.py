"""What a box keeps from play, the accuracy that it shows, and the set that it saves."""

import io
import json
import random
import shutil
import time
import zipfile

import pytest
from click.testing import CliRunner

from benchmarks import counting, ring_rounds, rings
from companion.igloo_pop.box.calibration import TakeId, Takes
from companion.igloo_pop.dataset.contents import split_shakes
from companion.igloo_pop.dataset.kept import KeptPhoto, KeptRings, KeptRounds, Press
from tests.records import claim, correct, resolve, undo
from tests.released.folders import RELEASED, command, entries, zipped
from tests.rings import drift, logs
from tests.server.test_look import eye_of, seen
from tests.server.test_springboard import weigh, with_board
from tests.shakes import recording

BOX = "/_owner/tables/1"


def scores(app):
    app.owner.post(f"{BOX}/scores")
    assert app.owner_view()["dataset"]["scores"] == {}
    app.parts.equipped[1].dataset.catch_up()
    return app.owner_view()["dataset"]["scores"]


def saved(app):
    return entries(app.owner.get(f"{BOX}/set.zip").data)


def unzip_set(app, folder):
    zipfile.ZipFile(io.BytesIO(app.owner.get(f"{BOX}/set.zip").data)).extractall(folder)


def answers(app, part):
    return [line.split(",")[1:3] for line in saved(app)[f"{part}/answers.csv"].decode().splitlines()[1:]]


def test_a_new_box_has_nothing_to_score_or_save(app):
    scored = scores(app)
    assert (scored["shakes"], scored["rings"]["of"], scored["photos"]["of"]) == ([], 0, 0)
    assert (answers(app, "rings"), saved(app)["photos/answers.jsonl"]) == ([], b"")


def test_the_counting_benchmark_takes_a_set_with_nothing_held_out(app, tmp_path):
    unzip_set(app, tmp_path / "set")
    result = CliRunner().invoke(counting.main, [str(tmp_path / "set")])
    assert (result.exit_code, "no shakes to test on" in result.output) == (0, True)


@pytest.mark.parametrize("year", [1971, 2110])
def test_zips_are_written_whatever_the_clock_says(app, monkeypatch, year):
    monkeypatch.setattr(time, "time", lambda: (year - 1970) * 366 * 86_400)
    app.box.calibration.takes.add(TakeId(7, "take"), recording(7))
    assert "shakes/calibration/7/take.flac" in saved(app)
    assert "boxes/1/calibration/7/take.flac" in entries(app.owner.get("/_owner/backups/now.zip").data)


def test_a_set_has_each_microphone_apart_whichever_is_listening(app):
    phone = app.box.microphones.add("a" * 24, "iPhone")
    phone.takes.add(TakeId(5, "wizarda-1"), recording(5))
    app.box.calibration.takes.add(TakeId(7, "wizardb-1"), recording(7))
    assert [score["phone"] for score in scores(app)["shakes"]] == ["", "iPhone 1"]
    assert [name for name in saved(app) if name.endswith(".flac")] == [
        "shakes/calibration/7/wizardb-1.flac",
        "shakes-iphone-1/calibration/5/wizarda-1.flac",
    ]


@pytest.mark.parametrize(
    ("sittings", "held_out"),
    [
        ({"wizarda": 8}, set()),
        ({"wizarda": 2, "wizardb": 2}, set()),
        ({"wizarda": 3, "wizardb": 5}, {"wizarda"}),
        ({"wizarda": 3, "game1": 5}, {"game1"}),
        ({"wizarda": 4, "game1": 2, "game2": 2, "game3": 2, "training": 1}, {"game1", "game2", "training"}),
    ],
)
def test_whole_sittings_are_held_out_while_the_rest_can_calibrate(tmp_path, sittings, held_out):
    takes = Takes(tmp_path)
    names = [f"{name}-{number}" for name, each in sittings.items() for number in range(each)]
    takes.all = {TakeId(count, name) for count in range(2, 14) for name in names} | {TakeId(7, "wizardz-1")}
    split = {(shake.sitting, shake.is_held_out) for shake in split_shakes(takes)}
    assert split == {(name, name in held_out) for name in (*sittings, "wizardz")}


@pytest.mark.long
def test_shakes_are_scored_by_a_model_that_never_had_them_even_as_an_import(calibrated, tmp_path):
    app, calibration = calibrated, calibrated.box.calibration
    for spare in [take for count in range(2, 14) for take in calibration.takes.of(count)[3:]]:
        calibration.takes.remove(spare)
    for count, label in ((2, 2), (3, 3), (4, 13)):
        calibration.takes.add(TakeId(label, f"game1-{count}x1"), recording(count))
    unzip_set(app, tmp_path / "set")
    assert calibration.import_folder(tmp_path / "set/shakes/looked-at") == 3
    assert scores(app)["shakes"] == [{"phone": "", "right": 2, "of": 3, "taught": 36, "from_games": 3}]
    assert answers(app, "shakes") == [["2", "game1"], ["3", "game1"], ["13", "game1"]]


@pytest.fixture
def rung(app):
    """A scored round: a 5 that nobody looked under, a 9 that was right, and a 7 that the drift made an 8."""
    board = with_board(app)
    app.tap([5]), app.ring(board.ring(0))
    weigh(app, board, [5], "red", 5), weigh(app, board, [9], "green", 9), app.supply("igloo", igloo=9)
    drift(board, 1)
    weigh(app, board, [7], "red", 7)
    app.play(correct(app.table.game.log.moves[-1].revision, claim(0, [7], 7)))
    assert not list(app.data.glob("boxes/1/rings/*"))
    assert app.press("confirm") == "resolved"


@pytest.mark.usefixtures("rung")
def test_a_ring_is_scored_as_it_was_read_before_the_look_and_follows_the_log(app):
    assert scores(app)["rings"] == {"right": 1, "of": 2}
    assert answers(app, "rings") == [["0", "empty"], ["", "unlabelled"], *[[n, "looked-at"] for n in "97"]]
    last = app.table.game.log.moves[-1].before.claimed[-1].revision
    app.play(undo())
    assert scores(app)["rings"] == {"right": 0, "of": 0}
    app.play(correct(last, claim(0, [7], 8))), app.play(resolve())
    assert (scores(app)["rings"], len(app.parts.equipped[1].dataset.rings.all)) == ({"right": 2, "of": 2}, 1)
    app.box.springboard.stored.replace(logs())
    assert (scores(app)["rings"]["of"], answers(app, "rings")) == (0, [])


@pytest.mark.usefixtures("rung")
def test_rings_come_back_from_a_backup_and_the_benchmarks_read_them(app, open_app, tmp_path):
    command("backup", tmp_path / "b.zip", "--data", app.data)
    command("restore", tmp_path / "b.zip", "--data", tmp_path / "new")
    unzip_set(open_app(tmp_path / "new"), tmp_path / "set")
    (evening,) = rings.evenings_of(tmp_path / "set/rings")
    assert [played.counts for played in ring_rounds._played_rounds(evening, random.Random(0))] == [[9, 7]]


def photograph_a_round(app, eye, count):
    """The first photo has one thaler's colour wrong, and a second has it right."""
    for colour in ("violet", "green"):
        eye.photograph(seen(count, (13,), "red"), seen(count + 1, (2,), colour), whole=colour.encode())
    assert app.play(resolve()).status_code == 201


def test_photos_are_kept_only_while_the_owner_wants_and_are_in_no_backup(app, monkeypatch):
    eye = eye_of(app, monkeypatch)
    photograph_a_round(app, eye, 3)
    assert (app.view()["check"]["keeps_photos"], list(app.data.glob("boxes/1/photos/*"))) == (False, [])

    app.owner.put(f"{BOX}/photos", json={"on": True})
    photograph_a_round(app, eye, 5)
    assert app.view()["check"]["keeps_photos"]
    assert scores(app)["photos"] == {"right": 1, "of": 2, "photos": 1}
    files = saved(app)
    answer = json.loads(files["photos/answers.jsonl"])
    assert files[f"photos/{answer['file']}"] == b"violet"
    assert {(each["igloo"], each["colour"]) for each in answer["claims"]} == {(5, "red"), (6, "green")}
    assert [name for name in entries(app.owner.get("/_owner/backups/now.zip").data) if "photo" in name] == []

    app.owner.put(f"{BOX}/photos", json={"on": False})
    photograph_a_round(app, eye, 7)
    assert app.owner_view()["dataset"]["photos"]["kept"] == 1
    app.owner.delete(f"{BOX}/photos")
    assert list(app.data.glob("boxes/1/photos/*")) == []


def test_the_oldest_rounds_make_way(tmp_path):
    photos = KeptRounds(tmp_path, KeptPhoto, most_bytes=700)
    for number in range(1, 5):
        photos.add("ab", number, KeptPhoto(claims=[]), {"photo.jpg": b"jpeg"})
    assert [kept.round for kept in KeptRounds(tmp_path, KeptPhoto, 700).all] == [3, 4]


def test_released_rounds_are_read_and_newer_or_damaged_ones_passed_over(tmp_path):
    def thawed(name, facts):
        (tmp_path / name).mkdir()
        files = entries(shutil.copy(RELEASED / f"{name}.zip", tmp_path / name / "1-ab-1.zip").read_bytes())
        files["round.json"] = json.dumps({**json.loads(files["round.json"]), "version": 2})
        (tmp_path / name / "2-ab-2.zip").write_bytes(zipped(files))
        (tmp_path / name / "3-ab-3.zip").write_bytes(b"damaged")
        (only,) = KeptRounds(tmp_path / name, facts, 1).readable()
        return only

    kept, rung = thawed("round-rings-1", KeptRings)
    assert rung.presses == [
        Press(is_empty=True, claim=None, answer=None),
        Press(is_empty=False, claim=1, answer=7),
    ]
    assert kept.read("1.csv").startswith(b"t,ax,ay,az")
    kept, reading = thawed("round-photo-1", KeptPhoto)
    assert (reading.claims, kept.read("photo.jpg")[:2]) == ([(3, (3, 4), "red")], b"\xff\xd8")
