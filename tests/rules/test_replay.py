import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import companion
from companion.cli import main
from companion.rules import Malformed, Standing, replay
from companion.rules.record import MAX_RECORD_BYTES, read_record, write_lines
from companion.words import sentences
from tests.records import as_record, claim, header, resolve

EXAMPLES = Path(__file__).parent / "examples"
EXPECTED = [json.loads(line) for line in (EXAMPLES / "expected.jsonl").read_text().splitlines()]
GOOD = as_record(header(["Zoë", "李\u2028🐧"]), claim(0, [4, 5], 5), resolve())


def run(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_replay_agrees_with_a_second_implementation(expected, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    result = run(expected["file"], "--json")
    assert expected.items() <= json.loads(result.stdout).items()
    assert result.exit_code == ("line" in expected)


def test_every_file_gets_its_line_in_order_even_after_a_refusal(tmp_path):
    files = [EXAMPLES / "illegal-igloo-pop-igloo-twice.jsonl", tmp_path / "gone", tmp_path, tmp_path / "good"]
    files[-1].write_bytes(GOOD)
    result = run(*files, "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["file"] for line in lines] == [str(file) for file in files]
    assert lines[0]["error"] == "Igloo 5 is already on the 4-5 card."
    assert "No such file" in lines[1]["error"]
    assert "directory" in lines[2]["error"]
    assert lines[3]["scores"] == [12, 10]
    assert result.exit_code == 1


def test_a_file_of_several_games_gets_one_line_with_each_of_them(tmp_path):
    (tmp_path / "all").write_bytes(GOOD + b"\xef\xbb\xbf" + as_record(header(["Cy", "Di"])))
    told = json.loads(run(tmp_path / "all", "--json").stdout)
    assert [(game["players"][0], game["scores"]) for game in told["games"]] == [
        ("Zoë", [12, 10]),
        ("Cy", [10, 10]),
    ]
    assert told["games"][-1].items() <= told.items()
    assert re.search("(?s)Zoë 12.*Cy", run(tmp_path / "all").stdout)


def test_a_person_is_told_where_each_thaler_went():
    assert run(EXAMPLES / "rulebook-igloo-pop-figure-9.jsonl").stdout.splitlines()[1:8] == [
        "Round 1",
        "  Card 4-5 goes to Red (+2).",
        "    Red's igloo 9 is wrong, and the winner's own: the thaler leaves the game.",
        "    Violet's igloo 6 is wrong: Red captures the thaler.",
        "    Red's igloo 5 is right: the thaler goes home.",
        "    Green's igloo 4 is right, but not the highest: the thaler goes home.",
        "  Scores: Red 12, Green 10, Violet 9",
    ]


def test_a_person_is_told_why_the_game_ended():
    told = run(EXAMPLES / "rulebook-igloo-pop-ruling-no-card-left.jsonl").stdout
    assert told.endswith("The game ends: every card has been won. Red wins.\n")


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + GOOD,
        GOOD.replace(b"\n", b"\r\n"),
        GOOD.replace(b"\n", b" \n\n"),
        GOOD.rstrip(),
        GOOD.decode().encode("utf-16"),
    ],
    ids=["byte order mark", "windows line ends", "blank lines", "no last line end", "utf-16"],
)
def test_a_record_as_editors_save_it_reads_the_same(saved):
    assert replay(saved) == Standing(False, (12, 10), ())
    log = read_record(saved)
    assert write_lines([log.raw_header, *log.events]) == GOOD


@pytest.mark.parametrize(
    ("record", "line", "says"),
    [
        (b"", 1, "empty"),
        (GOOD + b'{"type": "resolve", "note": "\xe9"}', 4, "UTF-8"),
        (GOOD + GOOD[:-5], 6, "not one whole JSON object"),
        (GOOD[:-5], 3, "not one whole JSON object"),
        (GOOD + b"[1]\n", 4, "not an object"),
        (GOOD + b"[" * 100_000, 4, "not one whole JSON object"),
        (as_record(resolve()), 1, "no game record"),
        (as_record({**header(), "version": 2, "new": 1}), 1, "newer"),
        (as_record({**header(), "version": True}), 1, "'version'"),
        (as_record({**header(), "game": "chess"}), 1, "no game 'chess'"),
        (as_record(header(1)), 1, "2 to 6 players, not 1"),
        (as_record(header([" ", "B"])), 1, "blank"),
        (as_record(header(["\x1b[2J", "B"])), 1, "control character"),
        (as_record(header(endng="stop")), 1, "no field 'endng'"),
        (as_record({**header(), "players": [{"name": n, "colour": "red"} for n in "AB"]}), 1, "colour red"),
        (as_record(header(), claim(True, [4], 4)), 2, "'player'"),
        (as_record(header(), claim(0, [4], "4")), 2, "'igloo'"),
        (as_record(header(), {"type": "claim", "player": 0, "card": [4]}), 2, "'igloo' is missing"),
        (as_record(header(), {"type": ["claim"]}), 2, "no event type"),
        (as_record(header(), resolve(id="a"), resolve(id="a")), 3, "already has the id 'a'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_record_gets_one_line_that_names_the_cause(record, line, says, tmp_path):
    (tmp_path / "r.jsonl").write_bytes(record)
    result = run(tmp_path / "r.jsonl")
    (message,) = result.stderr.splitlines()
    assert f"r.jsonl, line {line}: " in message
    assert says in message
    assert (result.exit_code, result.stdout) == (1, "")


def test_an_oversized_record_is_refused_unread():
    with pytest.raises(Malformed, match="record-too-large"):
        replay(GOOD + b"\n" * MAX_RECORD_BYTES)


def test_every_refusal_in_the_source_has_words():
    source = "".join(path.read_text() for path in Path(companion.__file__).parent.rglob("*.py"))
    raised = re.findall(
        r'(?:Illegal|Malformed|NotFound)\(\s*"([a-z0-9-]+)"(?: if .* else "([a-z-]+)")?', source
    )
    codes = {code for pair in raised for code in pair if code}
    assert len(codes) > 30
    assert codes <= sentences().keys()
